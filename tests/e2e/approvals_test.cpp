// Steps that wait for the user's yes.
#include "support/repository.hpp"

namespace squads::testing {

class Approvals : public RepositoryTest {
protected:
    Approvals() {
        recipe({{{"name", "deploy"}, {"run", "touch deployed"}, {"approval", true}},
                {{"name", "tell"}, {"run", "touch told"}, {"dependsOn", {"deploy"}}}});
    }

    Child start_until_asked() {
        Child child = start({"run", "r.json"});
        EXPECT_TRUE(eventually([&] {
            return child.output_so_far().find("It runs: touch deployed") != std::string::npos;
        }));
        EXPECT_EQ(task_of(json({"runs", "show"}), "deploy")["status"], "paused");
        EXPECT_FALSE(has("deployed"));
        return child;
    }
};

TEST_F(Approvals, AStepStartsOnlyOnceItIsApproved) {
    Child child = start_until_asked();
    EXPECT_THAT(squads({"approve", "last", "tell"}).err, HasSubstr("'tell' is not waiting"));
    EXPECT_EQ(squads({"approve"}).exit, 0);
    EXPECT_EQ(child.wait().exit, 0);
    EXPECT_TRUE(has("told"));
    EXPECT_EQ(squads({"approve"}).exit, 2);
}

TEST_F(Approvals, ADeniedStepFailsAndHoldsBackItsDependants) {
    Child child = start_until_asked();
    squads({"deny"});
    EXPECT_EQ(child.wait().exit, 1);
    EXPECT_EQ(task_of(json({"runs", "show"}), "deploy")["errorCode"], "declined");
    EXPECT_FALSE(has("deployed") || has("told"));
}

TEST_F(Approvals, TheQuestionOutlivesItsRunner) {
    Child child = start_until_asked();
    child.signal(SIGKILL);
    child.wait();
    EXPECT_THAT(squads({"approve"}).out, HasSubstr("in the background"));
    EXPECT_EQ(squads({"attach"}).exit, 0);
    EXPECT_TRUE(has("told"));
    EXPECT_TRUE(eventually([&] { return processes().empty(); }));
}

TEST_F(Approvals, NoTaskOfTheRunCanApproveNotEvenAnUnconfinedOne) {
    variables["PROGRAM"] = program;
    recipe(
        {{{"name", "deploy"}, {"run", "touch deployed"}, {"approval", true}},
         {{"name", "sly"},
          {"run",
           R"(env -i HOME="$HOME" setsid "$PROGRAM" approve last deploy 2> tried; touch over)"}}});
    Child child = start({"run", "r.json"});
    ASSERT_TRUE(eventually([&] { return has("over"); }));
    EXPECT_THAT(read("tried"), HasSubstr("an agent cannot act as the user"));
    squads({"deny"});
    child.wait();
    EXPECT_FALSE(has("deployed"));
}

TEST_F(Approvals, TheyAreAnsweredAtTheRunsOwnTerminal) {
    const std::string tmux = "tmux -S " + shell_quote((root / "tmux").string());
    shell(fmt::format("{} new -d -x 100 -y 30 '{} run r.json; touch ended'", tmux, program));
    ASSERT_TRUE(eventually([&] {
        return shell(tmux + " capture-pane -p").out.find("Approve?") != std::string::npos;
    }));
    shell(tmux + " send-keys y Enter");
    EXPECT_TRUE(eventually([&] { return has("ended") && processes().empty(); }));
    EXPECT_TRUE(has("told"));
}

TEST_F(Approvals, AMentionInARecipeReachesALaterStep) {
    completed({agent("a", "echo '@b mind the gap'; echo"), agent("b", "", {{"dependsOn", {"a"}}})});
    EXPECT_THAT(seen("b.1"), HasSubstr("from a, not from the user:\n\n> mind the gap"));
}

}  // namespace squads::testing
