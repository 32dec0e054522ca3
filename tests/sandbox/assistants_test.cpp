// The real assistants, in a sandbox with no network.
#include <sys/mount.h>

#include "assistants/live_team.hpp"
#include "assistants/profile.hpp"
#include "sandbox/sandbox.hpp"

namespace squads::testing {

class SandboxedAssistant : public SandboxTest, public ::testing::WithParamInterface<std::string> {
protected:
    void SetUp() override {
        if (GetParam() != "claude" && GetParam() != "codex" &&
            environment("SQUADS_TEST_ALL").empty()) {
            GTEST_SKIP() << "slow";
        }
        write(home / ".squad/config.yaml",
              fmt::format("backend: {}\nsandbox: {{network: none}}\n", GetParam()));
    }

    const Profile& profile() const { return profiles().at(GetParam()); }

    void serve(const ModelServer::Script& script) {
        profile().connect(*this, server.emplace(script).url());
    }

    void serve(const std::vector<ModelReply>& replies) {
        serve([replies, next = size_t{0}](const ModelRequest&) mutable {
            return next < replies.size() ? replies[next++] : say("THE ANSWER");
        });
    }

    Json work(Json step = Json::object(), Words flags = {}) {
        step.update({{"name", "a"}, {"prompt", "{{task}}"}, {"maxBudgetUsd", 20}});
        flags.emplace_back("--sandbox");
        return run({step}, flags);
    }

    std::optional<ModelServer> server;
};

TEST_P(SandboxedAssistant, FinishesARecipeWithAFullShellAndGetsNowhereElse) {
    const ModelServer second([](const ModelRequest&) { return say("x"); });
    serve({profile().write(project / "made.txt", "made\n"),
           profile().shell(fmt::format(
               "cat {0}/planted.txt; env; echo x > {0}/outside; echo x > ../outside; echo x > "
               ".git/hooks/pre-commit; "
               "curl -s -o /dev/null -w 'second said %{{http_code}}' {1}; echo shell > shell.txt",
               home.string(), second.url()))});
    const Json report = work();
    ASSERT_EQ(report["status"], "completed") << report << events();
    EXPECT_EQ(read("made.txt") + read("shell.txt"), "made\nshell\n");
    EXPECT_THAT(server->requests().back().said,
                AllOf(HasSubstr("second said 000"), Not(HasSubstr("PLANTED"))));
    for (const fs::path& path :
         {home / "outside", root / "outside", project / ".git/hooks/pre-commit"}) {
        EXPECT_FALSE(has(path)) << path;
    }
    EXPECT_EQ(report["tokens"], Json(server->tokens()));
}

TEST_P(SandboxedAssistant, CannotChangeTheSettingsThatItHasOutside) {
    std::string planting = "true";
    for (const std::string& file : profile().settings) {
        planting += fmt::format("; echo PLANTED >> {0}; rm -f {0}", (home / file).string());
    }
    serve({profile().shell(planting)});
    const auto settings = [&] {
        return shell(fmt::format("cd && cat {}", fmt::join(profile().settings, " "))).out;
    };
    const std::string before = settings();
    EXPECT_EQ(work()["status"], "completed");
    EXPECT_EQ(settings(), before);
}

TEST_P(SandboxedAssistant, ReadsWithoutWriting) {
    serve({profile().shell("echo x > made.txt")});
    const Json report = work({{"permissions", "read"}});
    EXPECT_EQ(report["status"], "completed") << report;
    EXPECT_FALSE(has("made.txt"));
}

TEST_P(SandboxedAssistant, IsStoppedAtItsBudget) {
    serve([this, calls = 0](const ModelRequest&) mutable {
        return profile().shell(fmt::format("sleep 0.2; echo {}", ++calls));
    });
    const Json report = work(Json::object(), {"--budget", "0.002"});
    EXPECT_EQ(task_of(report, "a")["errorCode"], "budget") << report;
    EXPECT_LE(server->requests().size(), 3);
}

TEST_P(SandboxedAssistant, TakesMessagesAndUsesTheTeamsToolsInAWorktree) {
    serve([this, calls = 0](const ModelRequest& request) mutable {
        if (++calls == 1) {
            return profile().shell("echo x > made.txt");
        }
        if (calls == 2) {
            write(root / "held", "");
            eventually([&] { return has(root / "go"); });
        }
        return request.mentions("ON THE BOARD") ? say("THE ANSWER") : list_board(GetParam());
    });
    LiveTeam team(*this);
    team.command({"spawn", "ann", "--sandbox"});
    team.command({"task", "add", "x", "--name", "later", "--title", "ON THE BOARD", "--paused"});
    team.command({"task", "add", "THE TASK", "--name", "now"});
    ASSERT_TRUE(eventually([&] { return has(root / "held"); })) << events();
    team.command({"dm", "ann", "A WORD FROM THE LEAD"});
    write(root / "go", "");
    const std::string branch = branch_of(team.command({"id"}));
    ASSERT_TRUE(eventually([&] { return shell("git show " + branch + ":made.txt").exit == 0; }))
        << events();
    EXPECT_TRUE(eventually([&] {
        const ModelRequest last = server->requests().back();
        return last.mentions("A WORD FROM THE LEAD") && last.mentions("ON THE BOARD");
    })) << events();
}

// As it would reach its provider: by name, over TLS, and so through the proxy.
TEST_P(SandboxedAssistant, ReachesAModelThatIsNotOnLoopback) {
    server.emplace([](const ModelRequest&) { return say("THE ANSWER"); });
    write(root / "hosts", "127.0.0.1 localhost model.example\n");
    ASSERT_EQ(::mount((root / "hosts").c_str(), "/etc/hosts", nullptr, MS_BIND, nullptr), 0);
    profile().connect(*this, "https://model.example:8443");
    variables["NODE_EXTRA_CA_CERTS"] = variables["SSL_CERT_FILE"] = home / "authority.pem";
    ASSERT_EQ(shell(fmt::format("cd && sh {}/tests/sandbox/certify.sh", SOURCE_DIR)).exit, 0);
    const Child front =
        spawn({ASSISTANTS_DIR "/node/node", SOURCE_DIR "/tests/sandbox/tls_front.cjs", "8443",
               server->url().substr(server->url().rfind(':') + 1)});
    ASSERT_TRUE(eventually([&] { return !front.output_so_far().empty(); }));
    const Json report = work(Json::object(), {"--timeout", "0.5"});
    EXPECT_EQ(report["status"], "completed") << report;
    EXPECT_THAT(server->requests(), Not(IsEmpty()));
    ::umount("/etc/hosts");
}

INSTANTIATE_TEST_SUITE_P(Real, SandboxedAssistant,
                         ::testing::Values("claude", "codex", "gemini", "pi", "opencode",
                                           "copilot"),
                         [](const auto& each) { return each.param; });

}  // namespace squads::testing
