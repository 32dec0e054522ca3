#include "assistants/profile.hpp"
#include "team.hpp"

namespace squads::testing {
namespace {

class Branch : public TeamTest {
protected:
    // Each is newer than the one before.
    void store(const fs::path& path, const std::vector<Json>& records) {
        std::string lines;
        for (const Json& record : records) {
            lines += to_text(record) + "\n";
        }
        write(home / path, lines + "{\"cut short");
        fs::last_write_time(home / path, changed_ += std::chrono::minutes(1));
    }

    Json claude(const char* role, const Json& content, const char* entrypoint = "cli") const {
        return {{"type", role},
                {"cwd", project},
                {"entrypoint", entrypoint},
                {"message", {{"role", role}, {"content", content}}}};
    }

    static Json blocks(const char* type, const std::string& text) {
        return Json::array({{{"type", type}, {"text", text}}});
    }

    std::string briefing() {
        const std::string name = data({"spawn", "branch", "--no-claim"})["name"];
        const std::string added = data({"task", "add", name + ": Go on"})["task"];
        EXPECT_TRUE(becomes(added, "completed"));
        return seen(name + ".heard");
    }

private:
    fs::file_time_type changed_ = fs::file_time_type::clock::now() - std::chrono::hours(1);
};

TEST_F(Branch, TakesTheNewestSessionOfAPersonInThisProject) {
    store(".claude/projects/p/one.jsonl",
          {claude("user", "We use tabs"), claude("assistant", blocks("text", "Tabs it is")),
           claude("user", blocks("tool_result", "A long listing"))});
    store(".claude/projects/p/agent.jsonl", {claude("user", "An agent's prompt", "sdk-cli")});
    store(".pi/agent/sessions/q/two.jsonl",
          {{{"type", "session"}, {"cwd", project.string() + "-other"}},
           {{"type", "message"}, {"message", {{"role", "user"}, {"content", "Elsewhere"}}}}});
    EXPECT_THAT(briefing(), AllOf(HasSubstr("[user]\nWe use tabs\n\n[assistant]\nTabs it is"),
                                  Not(HasSubstr("A long listing"))));

    const auto codex = [](const std::string& text) {
        return Json{{"type", "response_item"},
                    {"payload", {{"role", "user"}, {"content", blocks("input_text", text)}}}};
    };
    store(".codex/sessions/2026/01/02/rollout-1.jsonl",
          {{{"type", "session_meta"}, {"payload", {{"cwd", project}, {"source", "cli"}}}},
           codex("<environment_context>noise"),
           codex("We use spaces")});
    EXPECT_THAT(briefing(), AllOf(HasSubstr("We use spaces"), Not(HasSubstr("noise"))));

    variables["CLAUDE_CODE_SESSION_ID"] = "one";
    EXPECT_THAT(briefing(), HasSubstr("We use tabs"));
}

TEST_F(Branch, KeepsOnlyTheEndOfALongOne) {
    std::vector<Json> records;
    for (int turn = 0; turn < 200; ++turn) {
        records.push_back(claude("user", fmt::format("Turn {}. {}", turn, repeated("é", 500))));
    }
    store(".claude/projects/p/one.jsonl", records);
    const std::string text = briefing();
    EXPECT_THAT(text, AllOf(HasSubstr("Turn 199."), Not(HasSubstr("Turn 100."))));
    EXPECT_LT(text.size(), 48 << 10);
}

class RealBranch : public Branch, public ::testing::WithParamInterface<Words> {};

// The assistant itself runs the command, so its session is as it stores it in mid-turn.
TEST_P(RealBranch, AnAssistantPassesOnItsOwnConversation) {
    const Profile& profile = profiles().at(GetParam()[0]);
    const ModelServer server([&](const ModelRequest& request) {
        return request.turn == 0
                   ? profile.shell(program + " team spawn bob branch > \"$SEEN/spawned\" 2>&1")
                   : say("Done");
    });
    // Codex runs commands in a login shell, which has another PATH.
    write(".squad/config.yaml", "backend: far\n");
    configure({{"far", {{"command", Json::array({root / "bin/worker"})}}}});
    profile.connect(*this, server.url());
    Words command = GetParam();
    command.insert(command.begin(), "env");
    command.emplace_back("We indent with tabs. Spawn bob.");
    const Result result = spawn(command).wait();
    ASSERT_THAT(seen("spawned"), HasSubstr("bob has joined")) << result.out << result.err;
    ok({"task", "add", "Go on"});
    ASSERT_TRUE(becomes("1", "completed"));
    EXPECT_THAT(seen("1.1"), HasSubstr("<conversation>\n[user]\nWe indent with tabs."));
}

INSTANTIATE_TEST_SUITE_P(, RealBranch,
                         ::testing::Values(Words{"claude", "--allowedTools=Bash", "-p"},
                                           Words{"pi", "-p"},
                                           Words{"codex", "exec", "-s", "danger-full-access"}),
                         [](const auto& each) { return each.param[0]; });

}  // namespace
}  // namespace squads::testing
