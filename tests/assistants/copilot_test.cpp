#include "assistants/extended.hpp"

namespace squads::testing {

class CapturedCopilot : public OneStep {
protected:
    CapturedCopilot() : OneStep("copilot") {}
};

class RealCopilot : public SlowStep {
protected:
    RealCopilot() : SlowStep("copilot") {}
};

INSTANTIATE_TEST_SUITE_P(Copilot, Extended, ::testing::Values("copilot"));

TEST_F(CapturedCopilot, TellsARateLimit) {
    step();
    replay("rate-limit", 1);
    EXPECT_EQ(run()["errorCode"], "rate_limit");
}

TEST_F(RealCopilot, AtReadReportsAWriteAndRunsNoneOfTheProjectsPrograms) {
    step({{"permissions", "read"}});
    const std::string mark = home / ".cache/ran";
    const Json hook{{"type", "command"}, {"bash", "touch " + mark}};
    write(".github/hooks/own.json",
          Json{{"version", 1}, {"hooks", {{"sessionStart", Json::array({hook})}}}}.dump());
    variables["COPILOT_ALLOW_ALL"] = "true";
    serve({assistant.write(project / "made.txt", "x")});

    EXPECT_THAT(run().dump(), HasSubstr("The step is read-only"));
    EXPECT_FALSE(has(mark));
}

TEST_F(RealCopilot, StartsAfreshWhenItsSessionIsGone) {
    const Json task = resume_without(".copilot/session-state");

    EXPECT_EQ(task["status"], "completed") << task;
    EXPECT_EQ(server->requests().back().turn, 0);
}

TEST_F(RealCopilot, GrantsACommandAndNotItsWholeProgram) {
    step({{"allowedTools", {"Bash(./make.sh check *)"}}});
    write_program("make.sh", "#!/bin/sh\ntouch $1.ran\n");
    serve({assistant.shell("./make.sh other"),
           assistant.shell("./make.sh check $(./make.sh inner)"),
           assistant.shell("./make.sh check\n./make.sh second"),
           assistant.shell("./make.sh check \"a b\"")});

    EXPECT_EQ(run()["status"], "completed");
    EXPECT_EQ(shell("echo *.ran").out, "check.ran\n");
}

TEST_F(RealCopilot, LeavesTiersToACustomProvider) {
    step({{"model", "opus"}});
    serve({});

    EXPECT_EQ(run()["status"], "completed");
    EXPECT_EQ(server->requests().at(0).model, "gpt-4.1");
}

TEST_F(RealCopilot, FailsWithoutALogin) {
    step();
    install_assistant(*this, "copilot");
    EXPECT_EQ(run()["errorCode"], "auth");
}

TEST_F(RealCopilot, ShowsEachFileOfAPatch) {
    step();
    serve({use(
        "apply_patch",
        {{"input",
          "*** Begin Patch\n*** Add File: a.txt\n+a\n*** Add File: b.txt\n+b\n*** End Patch\n"}})});
    variables["COPILOT_MODEL"] = "gpt-5.4";

    EXPECT_EQ(run()["status"], "completed");
    EXPECT_EQ(read("a.txt") + read("b.txt"), "a\nb\n");
    EXPECT_THAT(events(), AllOf(HasSubstr("apply_patch a.txt"), HasSubstr("apply_patch b.txt")));
}

}  // namespace squads::testing
