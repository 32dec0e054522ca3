#!/usr/bin/env bash
# Runs the recipe, and leaves a copy of the run's folder for the upload. It exits as the run does.
set -euo pipefail

if [[ -z ${INPUT_RECIPE-} || $INPUT_RECIPE == -* || -z ${INPUT_BUDGET-} ]]; then
    echo "::error::the inputs recipe and budget need values, and a recipe cannot begin with '-'"
    exit 2
fi

temporary=$(mktemp -d "$RUNNER_TEMP/squads.XXXXXX")
arguments=("$INPUT_RECIPE" --detach)
for option in budget parallel retry backend model; do
    input=INPUT_${option^^}
    [[ -z ${!input-} ]] || arguments+=("--$option=${!input}")
done
if [[ -n ${INPUT_TASK-} ]]; then
    printf '%s' "$INPUT_TASK" >"$temporary/task"
    arguments+=("--task-file=$temporary/task")
fi

# The log shows what agents say, which must not be taken for commands to GitHub's runner.
marker=$(</proc/sys/kernel/random/uuid)
echo "::stop-commands::$marker"
trap 'echo "::$marker::"' EXIT

# Nor may they write the files that set later steps' variables and PATH.
squads() {
    env -u GITHUB_ENV -u GITHUB_PATH -u GITHUB_OUTPUT -u GITHUB_STATE -u GITHUB_STEP_SUMMARY \
        squads "$@" 2>&1
}

field() {
    sed -n "s/^  \"$1\": \"\?\(.*[^\",]\)\"\?,\?\$/\1/p" <<<"$report" | sed 's/\\\(.\)/\1/g'
}

status=0
report=$(squads run "${arguments[@]}" --json) || status=$?
if ((status != 0)); then
    echo "$report"
    exit "$status"
fi
grep '^warning:' <<<"$report" || true
id=$(field id)

trap 'squads cancel "$id" || true' INT TERM
squads attach "$id" &
wait $! || status=$?
wait

report=$(squads runs show "$id" --json)
# The upload follows links, which an agent can leave, and refuses a ':' in a name.
mkdir "$temporary/run"
(cd "$(field runDir)" && find . -type f -print0 | tar --null --files-from - -c) |
    tar -x -C "$temporary/run" --transform 's/[:"<>|*?]/_/g'
# GitHub masks secrets in the log, but not in an upload. As there, each line of a value counts.
# shellcheck disable=SC2016
find "$temporary/run" -type f -exec perl -0777 -i -pe '
    BEGIN {
        @names = grep { /KEY$|TOKEN|SECRET|PASSWORD|CREDENTIALS$|_PAT$/i } keys %ENV;
        @values = grep { length() >= 8 } map { split /\s*\n\s*/ } grep { !m{^/} || !-e } @ENV{@names};
        @values = sort { length($b) <=> length($a) } map { ($_, s/(["\\])/\\$1/gr) } @values;
    }
    for $value (@values) { s/\Q$value\E/***/g }' {} +
{
    echo "run-id=$id"
    echo "status=$(field status)"
    echo "cost-usd=$(field costUsd)"
    echo "run-folder=$temporary/run"
} >>"$GITHUB_OUTPUT"
echo "squads run \`$id\`: $(field status), \$$(field costUsd)" >>"$GITHUB_STEP_SUMMARY"
exit "$status"
