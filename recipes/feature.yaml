name: feature
description: Research, design, build, test and review a feature
agents:
  - name: researcher
    description: Finds out how the code that the feature touches works today
    model: sonnet
    permissions: read
    allowedTools: [Bash(git log *)]
    maxBudgetUsd: 1.5
    timeoutSec: 900
    prompt: |
      A feature is to be added to this repository:

      <feature>
      {{task}}
      </feature>

      Find out what the person who designs it needs to know. Do not design it yourself.

      Read the project's own guidance first, then follow the code from its entry point to where
      the feature would go. Report, with a path and line for each claim:

      1. The code that will have to change, and what calls it.
      2. The closest existing feature, as a pattern to follow, and helpers that can be reused.
      3. How this area is tested and documented.
      4. Anything that could break: stored data, public interfaces, other callers.
      5. What the request leaves open.

      You are done when someone new to the repository could design the change from your report
      alone. Keep it under 600 words, and mark what you inferred but did not confirm.

  - name: architect
    description: Designs the smallest change that delivers the feature
    dependsOn: [researcher]
    model: opus
    permissions: read
    maxBudgetUsd: 2.5
    timeoutSec: 900
    prompt: |
      Design this feature:

      <feature>
      {{task}}
      </feature>

      <research>
      {{researcher}}
      </research>

      Open the files that your design depends on; the research may be wrong. Choose the smallest
      design that delivers all of the feature and looks as if the project's authors had written it.
      Add no dependency or abstraction that the feature does not need. Give:

      1. The behaviour, as a user will see it, including on bad input. Settle each open question.
      2. The changes, file by file and in order, with the signatures of anything new.
      3. Numbered acceptance criteria, each of which a test can decide.
      4. What is out of scope, and the main alternative with your reason for rejecting it.

      You are done when it can be built without a further design decision.

  - name: coder
    description: Builds the feature as designed
    dependsOn: [architect]
    model: sonnet
    maxBudgetUsd: 5
    timeoutSec: 2400
    check: project
    prompt: |
      Build this feature:

      <feature>
      {{task}}
      </feature>

      <research>
      {{researcher}}
      </research>

      <design>
      {{architect}}
      </design>

      The project's check command: {{checkCommand}}

      Make the change, in the style of the code around it, and update any documentation that it
      outdates. Where the design turns out to be wrong, depart from it as little as you can. Leave
      unrelated code and the user's uncommitted work alone, and do not commit. Never weaken a test
      to make it pass.

      You are done when every acceptance criterion is implemented, with no stub, and the check
      passes. Answer with the files you changed and why, any departure from the design, and the
      check's result.

  - name: tester
    description: Proves with tests that the feature works, or finds where it does not
    dependsOn: [coder]
    model: sonnet
    maxBudgetUsd: 3
    timeoutSec: 1800
    check: project
    prompt: |
      Test this feature, which has just been built:

      <feature>
      {{task}}
      </feature>

      <research>
      {{researcher}}
      </research>

      <design>
      {{architect}}
      </design>

      <coder_report>
      {{coder}}
      </coder_report>

      The project's check command: {{checkCommand}}

      Take the expected behaviour from the design, not from the code. In the project's own test
      style, cover each acceptance criterion, the boundaries and bad input. Every test must be one
      that would fail without the feature or with a plausible mistake in it.

      Run the check. If a test exposes a bug, fix the bug. If the fix needs a design decision,
      take the one nearest to the design, and say so.

      Answer with each criterion and the test that covers it, the bugs you found, what is still
      untested, and the last lines of the check's output.

  - name: reviewer
    description: Decides whether the change is ready to merge
    dependsOn: [tester]
    reviews: [coder, tester]
    model: opus
    permissions: read
    allowedTools: [Bash(git diff *), Bash(git status *), Bash(git log *)]
    maxBudgetUsd: 2.5
    timeoutSec: 900
    prompt: |
      Review the change that is meant to deliver this feature:

      <feature>
      {{task}}
      </feature>

      <research>
      {{researcher}}
      </research>

      <design>
      {{architect}}
      </design>

      <coder_report>
      {{coder}}
      </coder_report>

      <tester_report>
      {{tester}}
      </tester_report>

      The reports are claims; the code is the evidence. Read `git diff HEAD` and the new files that
      `git status` lists. Look, in this order, for: parts of the request that are missing, wrong
      behaviour, harm to existing callers, security faults, tests that cannot fail or were
      weakened, and needless complexity.

      List the findings, worst first, each with its path and line, a case that triggers it, and the
      fix. Leave out matters of taste, and ask for rework only for what should stop a merge. Then
      give two sentences that could be the commit message.
