# Copy this to .github/workflows/ to have each pull request reviewed. It only reads, so it needs a
# key and no assistant.
name: Security review

on: pull_request

permissions:
  contents: read

jobs:
  review:
    # A fork's pull request gets no secrets.
    if: github.event.pull_request.head.repo.full_name == github.repository
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 60
    steps:
      - run: apt-get update && apt-get install -y ca-certificates curl git
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - id: squads
        uses: ./.github/actions/squads
        with:
          package: ${{ vars.SQUADS_PACKAGE }}
          recipe: security-review
          task: ${{ github.event.pull_request.title }}
          backend: api
          budget: 3
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
      - run: cat "$FOLDER/artifacts/reporter.md" >>"$GITHUB_STEP_SUMMARY"
        env:
          FOLDER: ${{ steps.squads.outputs.run-folder }}
