#include "assistants/extended.hpp"

namespace squads::testing {

class CapturedOpenCode : public OneStep {
protected:
    CapturedOpenCode() : OneStep("opencode") {}
};

class RealOpenCode : public SlowStep {
protected:
    RealOpenCode() : SlowStep("opencode") {}
};

INSTANTIATE_TEST_SUITE_P(OpenCode, Extended, ::testing::Values("opencode"));

TEST_F(CapturedOpenCode, EndingAtARefusalIsNoAnswer) {
    step();
    replay("rejected", 0);
    EXPECT_EQ(run()["errorCode"], "error");
}

TEST_F(CapturedOpenCode, TellsARateLimit) {
    step();
    replay("rate-limit", 1);
    EXPECT_EQ(run()["errorCode"], "rate_limit");
}

TEST_F(CapturedOpenCode, SumsItsOwnPrices) {
    step();
    replay("write");
    EXPECT_EQ(cost_of(run()), 3 * 1140);
}

TEST_F(CapturedOpenCode, RefusesAConfigThatItCannotAddTo) {
    step();
    replay("write");
    variables["OPENCODE_CONFIG_CONTENT"] = "{";
    EXPECT_THAT(run().dump(), HasSubstr("cannot add to OPENCODE_CONFIG_CONTENT"));
}

TEST_F(RealOpenCode, AtReadReportsAWriteAndStartsNoneOfTheProjectsServers) {
    step({{"permissions", "read"}});
    const std::string mark = home / ".cache/ran";
    const Json own{{"type", "local"}, {"command", {"touch", mark}}};
    write("opencode.json", Json{{"mcp", {{"own", own}}}}.dump());
    serve({assistant.write(project / "made.txt", "x")});

    EXPECT_THAT(run().dump(), HasSubstr("The step is read-only"));
    EXPECT_FALSE(has(mark));
}

TEST_F(RealOpenCode, StartsAfreshWhenItsSessionIsGone) {
    const Json task = resume_without(".local/share/opencode");

    EXPECT_EQ(task["status"], "completed") << task;
    EXPECT_EQ(server->requests().back().turn, 0);
}

TEST_F(RealOpenCode, NamesAnUnknownModel) {
    step({{"model", "mock/nowhere-9"}});
    serve({});
    EXPECT_EQ(run()["errorCode"], "model");
}

TEST_F(RealOpenCode, ShowsEachFileOfAPatch) {
    step({{"model", "mock/gpt-5"}});
    serve({use(
        "apply_patch",
        {{"patchText",
          "*** Begin Patch\n*** Add File: a.txt\n+a\n*** Add File: b.txt\n+b\n*** End Patch\n"}})});
    std::string& config = variables["OPENCODE_CONFIG_CONTENT"];
    config.replace(config.find("m1"), 2, "gpt-5");

    EXPECT_EQ(run()["status"], "completed");
    EXPECT_EQ(read("a.txt") + read("b.txt"), "a\nb\n");
    EXPECT_THAT(events(), AllOf(HasSubstr("apply_patch a.txt"), HasSubstr("apply_patch b.txt")));
}

}  // namespace squads::testing
