name: debug
description: Narrow down a bug that is hard to reproduce
agents:
  - name: hypothesizer
    description: Lists the likely causes, and the evidence that would tell them apart
    model: opus
    permissions: read
    allowedTools: [Bash(git log *), Bash(git show *)]
    maxBudgetUsd: 2.5
    timeoutSec: 900
    prompt: |
      This problem is hard to reproduce:

      <problem>
      {{task}}
      </problem>

      Read the code on its path, the settings that govern it, and its recent history. Consider
      timing, shared state, limits, timeouts, retries and differences between environments.

      Answer with three to five hypotheses, likeliest first. For each give the mechanism with its
      paths and lines, why it would strike only sometimes, and the observation that would confirm
      it and the one that would rule it out.

      You are done when one set of observations could tell them all apart.

  - name: instrumenter
    description: Adds the probes that test the hypotheses, and gathers what they show
    dependsOn: [hypothesizer]
    model: sonnet
    maxBudgetUsd: 3
    timeoutSec: 1800
    check: none
    prompt: |
      Gather evidence about this problem:

      <problem>
      {{task}}
      </problem>

      <hypotheses>
      {{hypothesizer}}
      </hypotheses>

      The project's check command: {{checkCommand}}

      Add the fewest probes that tell the hypotheses apart, using the project's own logging. Mark
      each with a comment holding DEBUG-PROBE, so that it is easy to remove. A probe must not change
      behaviour, or record secrets or personal data. Try to provoke the problem with a test, and run
      the check. Do not fix anything, and do not commit.

      Answer with each probe's place and the hypothesis that it tests, what you ran, and what it
      printed, word for word. If the problem did not appear, say how to collect the evidence where
      it does.

  - name: analyst
    description: Weighs the evidence and says what to do next
    dependsOn: [instrumenter]
    model: opus
    permissions: read
    maxBudgetUsd: 2
    timeoutSec: 900
    prompt: |
      Weigh the evidence about this problem:

      <problem>
      {{task}}
      </problem>

      <hypotheses>
      {{hypothesizer}}
      </hypotheses>

      <evidence>
      {{instrumenter}}
      </evidence>

      Mark each hypothesis as confirmed, ruled out or open, quoting the evidence. That a rare
      problem did not appear rules nothing out. Check in the code that each probe measures what it
      is said to.

      Begin your answer with the cause and how sure you are, or with "Not found yet". Then give the
      fix and a test for it, or else the one next experiment and what each outcome would mean. End
      with the probes to remove.
