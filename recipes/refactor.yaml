name: refactor
description: Restructure code without changing what it does
agents:
  - name: architect
    description: Plans the restructuring and lists what must not change
    model: opus
    permissions: read
    maxBudgetUsd: 2.5
    timeoutSec: 900
    prompt: |
      Plan this refactoring:

      <goal>
      {{task}}
      </goal>

      Read the code, and find every use of it, including uses by name in configuration, scripts and
      documents. Answer with:

      1. The structure to aim for, and what it makes easier.
      2. Numbered invariants: the interfaces, outputs, errors, formats and order of side effects
         that must stay as they are, oddities included.
      3. For each invariant, the test that guards it, or "unguarded".
      4. The steps, each small enough to leave the project working.

      You are done when the steps can be followed without a further design decision. List any bugs
      that you notice apart: fixing them is not part of this.

  - name: refactorer
    description: Carries out the plan, one safe step at a time
    dependsOn: [architect]
    model: sonnet
    maxBudgetUsd: 5
    timeoutSec: 2400
    check: project
    prompt: |
      Carry out this refactoring:

      <goal>
      {{task}}
      </goal>

      <plan>
      {{architect}}
      </plan>

      The project's check command: {{checkCommand}}

      Run the check first. Add a test for each unguarded invariant, and see it pass on the old code.
      Then take the steps in order, running the check as you go; undo a step that breaks it before
      trying another way. Existing tests may follow a move or a new name, but what they assert must
      not change. Remove the code that you have replaced. Do not commit.

      Answer with what moved where, any step that you left out and why, and the check's result
      before and after.

  - name: verifier
    description: Confirms that the behaviour is the same
    dependsOn: [refactorer]
    model: opus
    maxBudgetUsd: 2.5
    timeoutSec: 1200
    check: project
    reviews: [refactorer]
    prompt: |
      Decide whether this refactoring kept the behaviour:

      <goal>
      {{task}}
      </goal>

      <plan>
      {{architect}}
      </plan>

      <report>
      {{refactorer}}
      </report>

      The project's check command: {{checkCommand}}

      Change no file. Run the check yourself. Compare the old code with the new in `git diff HEAD`,
      invariant by invariant, with most care for error paths, defaults, order and changed tests.
      Search for names that no longer exist.

      Mark each invariant as held, broken or not verified, with the evidence, and say whether the
      goal was reached. If one is broken, ask for rework.
