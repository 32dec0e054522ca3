name: starter
description: Plans a change, then makes it
agents:
  - name: planner
    description: Works out what to change
    permissions: read
    maxBudgetUsd: 1
    timeoutSec: 600
    prompt: |
      Plan this change: {{task}}

      Read the code that it touches. Answer with the files to change and what to do in each.
  - name: builder
    description: Makes the change
    dependsOn: [planner]
    maxBudgetUsd: 3
    timeoutSec: 1800
    check: project
    prompt: |
      Make this change: {{task}}

      <plan>
      {{planner}}
      </plan>

      Then run the project's check ({{checkCommand}}). Answer with what you changed and what the
      check said.
