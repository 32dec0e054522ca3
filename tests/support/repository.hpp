// A git repository, and agents that are shell scripts of the test's own.
#pragma once

#include <squads/support/text.hpp>

#include "support/stand_in.hpp"

namespace squads::testing {

class RepositoryTest : public StandInTest {
protected:
    // An agent's script has $TRY, which counts its starts, and `await NAME` for another's `tell
    // NAME`.
    RepositoryTest() {
        install("worker", R"sh(printf x >> "$SEEN/$SQUADS_AGENT.tries"
TRY=$(wc -c < "$SEEN/$SQUADS_AGENT.tries")
cat > "$SEEN/$SQUADS_AGENT.$TRY"
pwd > "$SEEN/$SQUADS_AGENT.folder"
tell() { touch "$SEEN/$1"; }
await() { until [ -e "$SEEN/$1" ]; do sleep 0.01; done; }
merged() { until git cat-file -e "squads/$SQUADS_RUN_ID:$1" 2>/dev/null; do sleep 0.01; done; }
. "$HOME/agents/$SQUADS_AGENT"
echo done)sh");
        make_folders(home / ".cache");
        write(home / ".squad/config.yaml",
              "backend: worker\nbackends: {worker: {command: worker}, rival: {command: worker}}\n");
        write(".gitignore", "r.json\n.squad/\n*.log\n");
        write("one.txt", "1\n2\n3\n4\n5\n6\n7\n8\n9\n");
        write("two.txt", "two\n");
        git("init -q -b main");
        commit();
    }

    std::string git(const std::string& arguments) {
        const Result result = shell("git " + arguments);
        EXPECT_EQ(result.exit, 0) << arguments << ": " << result.err;
        return std::string(trim(result.out));
    }

    void commit() { git("add -A && git commit -q --allow-empty -m Mine"); }

    // Gives the project a check, which notes each of its runs.
    void check(const std::string& script) {
        write_program("check.sh", "#!/bin/sh\nprintf x >> \"$SEEN/checks\"\n" + script + "\n");
        set("check", "./check.sh");
        commit();
    }

    void set(const std::string& key, const std::string& value) {
        const Result result = squads({"config", "set", key, value});
        EXPECT_EQ(result.exit, 0) << result.err;
    }

    Json agent(const std::string& name, const std::string& script, Json step = Json::object()) {
        write(home / "agents" / name, script + "\n");
        step.update({{"name", name}, {"prompt", "Do the part of " + name}});
        return step;
    }

    void recipe(const std::vector<Json>& steps) { Scratch::recipe(steps); }

    Json run(const std::vector<Json>& steps, Words more = {}) {
        recipe(steps);
        more.insert(more.begin(), {"run", "r.json", "The job"});
        return json(more);
    }

    Json completed(const std::vector<Json>& steps, Words more = {}) {
        const Json report = run(steps, std::move(more));
        EXPECT_EQ(report.value("status", ""), "completed") << report.dump(2);
        return report;
    }

    static std::string branch_of(const Json& run) { return "squads/" + text_of(run["id"]); }
    std::string on_branch(const Json& run, const std::string& path) {
        return git(fmt::format("show '{}:{}'", branch_of(run), path));
    }

    size_t tries(const std::string& name) const { return seen(name + ".tries").size(); }
    size_t checks_run() const { return seen("checks").size(); }
    fs::path folder_of(const std::string& name) const { return trim(seen(name + ".folder")); }

    // All that a run in worktrees must leave as it is.
    std::string checkout() {
        return shell(
                   "git rev-parse HEAD; git symbolic-ref HEAD; git stash list; git ls-files -s; "
                   "git --no-optional-locks status --porcelain; git diff")
            .out;
    }

    void expect_refusal(const Words& arguments, const std::string& cause) {
        const std::string before = checkout();
        const Result result = squads(arguments);
        EXPECT_EQ(result.exit, 2) << result.out;
        EXPECT_THAT(result.err, HasSubstr(cause));
        EXPECT_EQ(checkout(), before);
    }

    void TearDown() override {
        EXPECT_THAT(processes(), IsEmpty());
        if (has(".git")) {
            git("fsck --no-dangling");
        }
    }
};

}  // namespace squads::testing
