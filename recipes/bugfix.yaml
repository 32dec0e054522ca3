name: bugfix
description: Reproduce a bug, fix its cause, and prove the fix
fixCheck: true
agents:
  - name: investigator
    description: Reproduces the bug and finds its cause
    model: sonnet
    maxBudgetUsd: 3
    timeoutSec: 1500
    check: none
    prompt: |
      Find the cause of this bug:

      <bug>
      {{task}}
      </bug>

      The project's check command: {{checkCommand}}

      Run the check, to learn what already fails. Trace the code from the symptom back to the first
      place where something is wrong. Then add one test, in the project's own style, that fails
      because of this bug, and run it. Change nothing else, and do not fix the bug.

      Answer with:

      1. The cause, with its path and line, and the steps from there to the symptom.
      2. The test, and the failure that it prints.
      3. Other places with the same mistake.
      4. What failed before you began.

      If you cannot reproduce it, say so first, with what you tried and what you would need.

  - name: fixer
    description: Makes the smallest change that removes the cause
    dependsOn: [investigator]
    model: sonnet
    maxBudgetUsd: 3
    timeoutSec: 1500
    check: project
    prompt: |
      Fix this bug:

      <bug>
      {{task}}
      </bug>

      <investigation>
      {{investigator}}
      </investigation>

      The project's check command: {{checkCommand}}

      Confirm the cause in the code, then remove it, there and wherever the same mistake was found.
      Hiding the symptom with a guard, a retry or a swallowed error is no fix. Do not tidy other
      code, change what the reproducing test expects, or commit. If the bug was not reproduced and
      its cause is not evident, change nothing and say why.

      You are done when the reproducing test passes, and the check with it. Answer with the
      change, why it removes the cause, and the check's result.

  - name: tester
    description: Confirms the fix, and looks for what it may have broken
    dependsOn: [fixer]
    model: sonnet
    maxBudgetUsd: 2
    timeoutSec: 1200
    check: project
    reviews: [fixer]
    prompt: |
      Decide whether this bug is fixed:

      <bug>
      {{task}}
      </bug>

      <investigation>
      {{investigator}}
      </investigation>

      <fix_report>
      {{fixer}}
      </fix_report>

      The project's check command: {{checkCommand}}

      Read the change itself. Make sure that the reproducing test is about the reported symptom and
      was not weakened. Add tests for the nearest cases that the fix could have missed or broken,
      and run the check. Change only tests.

      Say whether the bug is fixed. Give the evidence, the tests that you added, and the last lines
      of the check's output. If it is not, ask for rework.
