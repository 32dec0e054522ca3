name: release
description: Prepare a release, from the changelog to the announcement
agents:
  - name: auditor
    description: Works out what is in the release
    model: sonnet
    permissions: read
    allowedTools:
      [Bash(git log *), Bash(git show *), Bash(git diff *), Bash(git describe *), Bash(git status *)]
    maxBudgetUsd: 2
    timeoutSec: 900
    prompt: |
      Work out what goes into this release:

      <release>
      {{task}}
      </release>

      Find the previous release, and read the commits since; open the diff wherever a message is
      unclear. Answer with:

      1. The changes that users will notice, each with its commit: breaking, added, changed, fixed.
      2. For each breaking change, what a user has to do.
      3. Whether the version number suits those changes under the project's own scheme.
      4. Every file that states the version, and the project's release procedure if it has one.
      5. Anything that should hold the release up, such as uncommitted work.

      You are done when every commit is either listed or known to be internal.

  - name: scribe
    description: Writes the changelog and sets the version
    dependsOn: [auditor]
    model: sonnet
    maxBudgetUsd: 1.5
    timeoutSec: 900
    check: project
    prompt: |
      Prepare the files for this release:

      <release>
      {{task}}
      </release>

      <audit>
      {{auditor}}
      </audit>

      Add the release to the changelog in its existing style, or start a CHANGELOG.md. Write for
      users: what they can now do, with breaking changes first and their upgrade steps. Set the
      version in every file that states it, leaving dependencies' versions and past entries alone.
      Do not commit, tag or publish.

      Answer with the files that you changed and the changelog entry.

  - name: verifier
    description: Checks that the release is ready to tag
    dependsOn: [scribe]
    model: sonnet
    maxBudgetUsd: 1.5
    timeoutSec: 1500
    check: project
    reviews: [scribe]
    prompt: |
      Decide whether this release is ready to tag:

      <release>
      {{task}}
      </release>

      <audit>
      {{auditor}}
      </audit>

      <preparation>
      {{scribe}}
      </preparation>

      The project's check command: {{checkCommand}}

      Change no file. Run the check. Search for the old version number. Confirm that the changelog
      and the commits agree both ways, and that `git diff HEAD` holds only release changes.

      Say whether it is ready, with the evidence, and if so give the commands that the maintainer
      would run to commit, tag and publish it. Ask for rework only if the changelog or a version
      number is wrong.

  - name: announcer
    description: Drafts the announcement
    dependsOn: [verifier]
    model: opus
    permissions: read
    maxBudgetUsd: 1
    timeoutSec: 600
    prompt: |
      Draft the announcement of this release:

      <release>
      {{task}}
      </release>

      <audit>
      {{auditor}}
      </audit>

      <changelog>
      {{scribe}}
      </changelog>

      <verification>
      {{verifier}}
      </verification>

      If the release was found not to be ready, begin by saying so, with what is in the way.

      Write release notes of at most 250 words: the change that matters most to users, with an
      example, then breaking changes and how to upgrade, then the rest in brief. Add one post of at
      most 280 characters. Use plain words, and no claim or figure that the material above lacks.
