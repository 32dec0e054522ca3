// The real assistants, installed only on the other machine.
#include "assistants/live_team.hpp"
#include "assistants/profile.hpp"
#include "remote/ssh.hpp"

namespace squads::testing {

class AssistantOverSsh : public SshTask, public ::testing::WithParamInterface<std::string> {
protected:
    void SetUp() override {
        if (GetParam() != "claude" && environment("SQUADS_TEST_ALL").empty()) {
            GTEST_SKIP() << "slow";
        }
        SshTask::SetUp();
        config["backend"] = GetParam();
    }

    const Profile& profile() const { return profiles().at(GetParam()); }

    // Its settings and variables go to the other machine, and this one keeps none.
    void serve(const ModelServer::Script& script) {
        const auto own = std::exchange(variables, {{"PATH", "/usr/bin:/bin"}});
        const fs::path own_home = std::exchange(home, far->home);
        profile().connect(*this, server.emplace(script).url());
        std::string exports;
        for (const auto& [name, value] : std::exchange(variables, own)) {
            exports += fmt::format("export {}={}\n", name, shell_quote(value));
            if (name == "OPENCODE_CONFIG_CONTENT") {  // Its backend replaces the one over there.
                variables[name] = value;
            }
        }
        home = own_home;
        far->install("squads", fmt::format("{}exec '{}' \"$@\"", exports, program));
        config["ssh"].erase("program");
        config["ssh"]["forward"] = {"IS_SANDBOX", "OPENCODE_CONFIG_CONTENT"};
    }

    std::optional<ModelServer> server;
};

TEST_P(AssistantOverSsh, EditsIsMeteredAndIsStoppedAtItsBudget) {
    serve([this, calls = 0](const ModelRequest&) mutable {
        return ++calls == 1 ? profile().shell("hostname > made.txt")
               : calls == 2 ? say("THE ANSWER")
                            : profile().shell(fmt::format("sleep 0.2; echo {}", calls));
    });
    const Json step{{"name", "a"}, {"prompt", "Go"}, {"permissions", "full"}, {"maxBudgetUsd", 20}};
    variables["IS_SANDBOX"] = "1";  // Claude Code refuses root a full shell without it.
    const Json run = completed({step});
    EXPECT_EQ(read("made.txt"), "far\n");
    EXPECT_EQ(run["tokens"], Json(server->tokens()));

    const Json capped = begin({step}, {"--budget", "0.002"}).wait().json();
    EXPECT_EQ(task_of(capped, "a")["errorCode"], "budget") << capped;
    EXPECT_LE(server->requests().size(), 5);
}

TEST_P(AssistantOverSsh, TakesMessagesAndUsesTheTeamsTools) {
    serve([this, calls = 0](const ModelRequest& request) mutable {
        if (++calls == 1) {
            write(root / "held", "");
            eventually([&] { return has(root / "go"); });
        }
        return request.mentions("ON THE BOARD") ? say("THE ANSWER") : list_board(GetParam());
    });
    save_config();
    LiveTeam team(*this);
    team.command({"spawn", "ann", "--on", "ssh"});
    team.command({"task", "add", "x", "--name", "later", "--title", "ON THE BOARD", "--paused"});
    team.command({"task", "add", "THE TASK", "--name", "now"});
    ASSERT_TRUE(eventually([&] { return has(root / "held"); })) << events();
    team.command({"dm", "ann", "A WORD FROM THE LEAD"});
    write(root / "go", "");
    EXPECT_TRUE(eventually([&] {
        const ModelRequest last = server->requests().back();
        return last.mentions("A WORD FROM THE LEAD") && last.mentions("ON THE BOARD");
    })) << events();
    EXPECT_TRUE(team.reaches("now", "completed"));
}

TEST_F(SshTask, TheApiBackendUsesTheKeyThatIsStoredOverThere) {
    const ModelServer server([](const ModelRequest& request) {
        return say(request.mentions("Go") ? "THE ANSWER" : "?");
    });
    variables["ANTHROPIC_BASE_URL"] = server.url();
    config["ssh"]["forward"] = "ANTHROPIC_BASE_URL";
    const Json step{{"name", "a"}, {"prompt", "Go"}, {"backend", "api"}, {"permissions", "read"}};
    EXPECT_EQ(task_of(begin({step}).wait().json(), "a")["errorCode"], "auth");

    const Result stored = shell(fmt::format(
        "cd / && echo dummy | HOME='{}' '{}' secrets set anthropic", far->home.string(), program));
    ASSERT_EQ(stored.exit, 0) << stored.err;
    EXPECT_THAT(answer(completed({step}), "a"), HasSubstr("THE ANSWER"));
}

INSTANTIATE_TEST_SUITE_P(Real, AssistantOverSsh,
                         ::testing::Values("claude", "codex", "gemini", "copilot", "opencode",
                                           "pi"),
                         [](const auto& each) { return each.param; });

}  // namespace squads::testing
