// kill -9, at any moment of a snapshot, a merge, a check, a landing or a clean-up.
#include <thread>

#include "support/repository.hpp"

namespace squads::testing {

class MergeSurvival : public RepositoryTest {
protected:
    static constexpr int task_count = 4;

    // Each start of an agent writes a file of its own, and then says that it has. The check refuses
    // an agent's first try, and notes each set of files that it passes.
    void SetUp() override {
        check(R"sh(sleep 0.01; ! ls edit-* 2>/dev/null | grep -q flaw || exit 1
echo $(LC_ALL=C ls -d edit-* 2>/dev/null) >> "$SEEN/passed")sh");
        std::vector<Json> steps;
        for (int number = 0; number < task_count; ++number) {
            steps.push_back(
                agent(fmt::format("s{}", number), R"sh(own=edit-$SQUADS_RUN_ID-$SQUADS_AGENT
if ls $own-* >/dev/null 2>&1; then rm -f $own-flaw; else touch $own-flaw; fi
echo "$own-$TRY" > $own-$TRY; echo $own-$TRY >> "$SEEN/edits")sh",
                      {{"dependsOn", number < task_count - 1 ? Words() : Words{"s0"}}}));
        }
        recipe(steps);
    }

    // Returns whether it was cut short.
    bool strike(const Words& arguments, size_t within_ms) {
        Child child = start(arguments);
        std::this_thread::sleep_for(std::chrono::microseconds(dice_.below(1000 * within_ms)));
        child.signal(SIGKILL);
        const Result result = child.wait();
        EXPECT_TRUE(eventually([&] { return processes().empty(); }));
        EXPECT_TRUE(result.exit == 0 || result.exit == 128 + SIGKILL) << result.out << result.err;
        expect_nothing_lost_or_unchecked();
        kills += result.exit == 0 ? 0 : 1;
        return result.exit != 0;
    }

    void expect_nothing_lost_or_unchecked() {
        git("fsck --no-dangling");
        const std::string kept = shell(
                                     "for ref in $(git for-each-ref '--format=%(refname)'); do git "
                                     "ls-tree --name-only $ref; done;"
                                     "ls ~/.local/state/squads/worktrees/*/*/*/")
                                     .out;
        for (const std::string edits = seen("edits");
             const std::string_view edit : split(edits, '\n')) {
            EXPECT_THAT(kept, HasSubstr(std::string(edit) + "\n"));
        }
        const std::string tips =
            shell(
                "for ref in $(git for-each-ref '--format=%(refname)' refs/heads/squads); do "
                "echo $(git ls-tree --name-only $ref | grep ^edit-); done")
                .out;
        for (const std::string_view files : split(tips, '\n')) {
            EXPECT_THAT("\n" + seen("passed"), HasSubstr(fmt::format("\n{}\n", files)));
        }
    }

    // Each command is struck until it gets through. It is then given longer, so that it does.
    void persist(const Words& arguments, size_t usual_ms) {
        for (size_t within = usual_ms; strike(arguments, within) && !HasFailure();
             within += usual_ms) {
        }
    }

    int kills = 0;

private:
    Dice dice_{5};
};

TEST_F(MergeSurvival, KillsAtRandomMomentsLoseNoEditAndMergeNothingUnchecked) {
    const int wanted = environment("SQUADS_TEST_ALL").empty() ? 20 : 200;
    write("mine.txt", "uncommitted\n");
    for (Json last; kills < wanted && !HasFailure();) {
        strike({"run", "r.json"}, 600);
        const Json runs = json({"runs"})["runs"];
        if (runs.empty() || runs[0]["id"] == last) {
            continue;
        }
        last = runs[0]["id"];
        for (size_t within = 200; json({"runs", "show"})["status"] != "completed" && !HasFailure();
             within += 100) {
            strike({"resume"}, within);
            persist({"gc"}, 60);
        }
        persist({"land", "last"}, 60);
        EXPECT_EQ(shell("git status --porcelain").out, "?? mine.txt\n");
        EXPECT_EQ(git(fmt::format("log --format=%s --grep='Run: {}' | sort", text_of(last))),
                  "s0: r\ns1: r\ns2: r\ns3: r");
        persist({"gc"}, 60);
        EXPECT_EQ(git("for-each-ref '--format=%(refname)'; git worktree list | wc -l"),
                  "refs/heads/main\n1");
    }
}

}  // namespace squads::testing
