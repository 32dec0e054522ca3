name: squads
description: Runs a recipe with squads, and uploads the run's folder

inputs:
  recipe:
    description: A recipe's name or file, or a squad
    required: true
  task:
    description: What the agents are to do
    default: ''
  budget:
    description: The most that the run may spend, in dollars
    default: '5'
  parallel:
    description: Tasks at once; 0 is no limit
    default: ''
  retry:
    description: Further attempts after a failure
    default: ''
  backend:
    description: The backend of every agent, such as api, claude or echo
    default: ''
  model:
    description: The model of every agent
    default: ''
  squad-version:
    description: The version of squads that the job needs; latest accepts any
    default: latest
  package:
    description: The path or https address of a .deb or .tar.gz of squads
    default: ''
  package-sha256:
    description: The checksum that the package must have
    default: ''
  working-directory:
    description: Where the project is
    default: .
  artifact-name:
    description: What to call the upload; squads- and the run's id by default
    default: ''

outputs:
  run-id:
    description: The run's id
    value: ${{ steps.run.outputs.run-id }}
  status:
    description: completed, failed, cancelled or interrupted
    value: ${{ steps.run.outputs.status }}
  cost-usd:
    description: What the run spent
    value: ${{ steps.run.outputs.cost-usd }}
  run-folder:
    description: The copy of the run's folder that is uploaded
    value: ${{ steps.run.outputs.run-folder }}

# Inputs reach the scripts only as variables, so an issue's title in `task` stays text.
runs:
  using: composite
  steps:
    - name: Install squads
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/install.sh"
      env:
        INPUT_VERSION: ${{ inputs.squad-version }}
        INPUT_PACKAGE: ${{ inputs.package }}
        INPUT_PACKAGE_SHA256: ${{ inputs.package-sha256 }}
    - name: Run the recipe
      id: run
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      run: exec bash "$GITHUB_ACTION_PATH/run.sh"
      env:
        INPUT_RECIPE: ${{ inputs.recipe }}
        INPUT_TASK: ${{ inputs.task }}
        INPUT_BUDGET: ${{ inputs.budget }}
        INPUT_PARALLEL: ${{ inputs.parallel }}
        INPUT_RETRY: ${{ inputs.retry }}
        INPUT_BACKEND: ${{ inputs.backend }}
        INPUT_MODEL: ${{ inputs.model }}
    - name: Upload the run's folder
      if: always() && steps.run.outputs.run-folder != ''
      uses: actions/upload-artifact@v6
      with:
        name: ${{ inputs.artifact-name || format('squads-{0}', steps.run.outputs.run-id) }}
        path: ${{ steps.run.outputs.run-folder }}
