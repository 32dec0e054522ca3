// The real assistants' transcripts, against the scripted server's bill.
#include "assistants/profile.hpp"
#include "ledger.hpp"

namespace squads::testing {

class RealTranscripts : public LedgerTest {
protected:
    std::optional<ModelServer> server;

    // It gets these replies in order, and then an answer.
    void serve(const std::string& name, const std::vector<ModelReply>& replies) {
        server.emplace([replies, next = size_t{0}](const ModelRequest&) mutable {
            return next < replies.size() ? replies[next++] : say("THE ANSWER");
        });
        profiles().at(name).connect(*this, server->url());
        shell("git init -q");
    }

    void run_on(const std::string& backend) {
        recipe({{{"name", "a"}, {"prompt", "go"}, {"backend", backend}, {"maxBudgetUsd", 20}}});
        const Json run = json({"run", "r.json"});
        ASSERT_EQ(run["status"], "completed") << run;
    }

    void by_hand(const std::string& command) {
        const Result result = shell("echo go | " + command);
        ASSERT_EQ(result.exit, 0) << result.out << result.err;
    }

    // With no --all, so each call must have this project's folder.
    Json expect_the_bill(const std::string& by) {
        Json report = json({"cost", "--by", by});
        EXPECT_EQ(Json(tokens_in(report.at("totals"))), Json(server->tokens())) << report;
        EXPECT_EQ(report["totals"]["calls"], server->requests().size());
        EXPECT_EQ(report["unreadable"]["lines"], 0);
        EXPECT_THAT(report["unreadable"]["errors"], IsEmpty());
        return report;
    }

    // With the journal, and then from the transcripts alone.
    void expect_one_session_with_the_bill() {
        EXPECT_EQ(expect_the_bill("session")["rows"].size(), 1);
        fs::remove_all(ledger.parent_path());
        EXPECT_EQ(expect_the_bill("session")["rows"].size(), 1);
    }

    static bool is_quick() { return environment("SQUADS_TEST_ALL").empty(); }
};

struct HandRun {
    std::string name;
    std::string first;
    std::string then;  // It forks the last session if it can, and else goes on with it.
};

void PrintTo(const HandRun& run, std::ostream* out) {  // NOLINT(readability-identifier-naming)
    *out << run.name;
}

class EachAssistant : public RealTranscripts, public ::testing::WithParamInterface<HandRun> {
protected:
    const std::string& name = GetParam().name;

    void SetUp() override {
        if (is_quick() && name != "claude" && name != "codex") {
            GTEST_SKIP();
        }
        serve(name, {profiles().at(name).shell("ls")});
    }
};

TEST_P(EachAssistant, ByHandItsTranscriptsAddUpToTheBill) {
    by_hand(GetParam().first);
    expect_the_bill("backend");

    by_hand(GetParam().then);

    const Json report = expect_the_bill("backend");
    EXPECT_GE(server->requests().size(), 3);
    EXPECT_EQ(report["rows"].at(0)["key"], name);
    if (name == "claude") {
        EXPECT_EQ(cost_of(report["totals"]), server->bill());
    }
}

TEST_P(EachAssistant, InARunEachCallCountsOnce) {
    run_on(name);

    EXPECT_EQ(json({"cost"})["today"], json({"runs", "show", "last"})["costUsd"]);
    expect_one_session_with_the_bill();
}

INSTANTIATE_TEST_SUITE_P(
    Real, EachAssistant,
    ::testing::Values(
        HandRun{"claude", "claude -p --model sonnet", "claude -p --model sonnet -c --fork-session"},
        HandRun{"codex", "codex exec -m gpt-5.4 -", "codex exec -m gpt-5.4 resume --last -"},
        HandRun{"gemini", "gemini --skip-trust -m gemini-2.5-flash",
                "gemini --skip-trust -m gemini-2.5-flash --resume latest"},
        HandRun{"pi", "pi -p", "pi -p --fork ~/.pi/agent/sessions/*/*.jsonl"},
        HandRun{"opencode", "opencode run --title t", "opencode run -c --fork"},
        HandRun{"copilot", "copilot", "copilot --continue"}),
    [](const auto& info) { return info.param.name; });

TEST_F(RealTranscripts, ClaudesUsageLimitIsShownOnceWithItsResetTime) {
    const std::int64_t reset = now_ms() / 1000 + 3600;
    const ModelReply refusal{
        .status = 429,
        .error_type = "rate_limit_error",
        .headers = {{"anthropic-ratelimit-unified-status", "rejected"},
                    {"anthropic-ratelimit-unified-reset", std::to_string(reset)},
                    {"anthropic-ratelimit-unified-representative-claim", "five_hour"}}};
    serve("claude", {refusal});
    variables.erase("ANTHROPIC_API_KEY");
    variables["CLAUDE_CODE_OAUTH_TOKEN"] = "dummy";
    recipe({{{"name", "a"}, {"prompt", "go"}}});
    const Child run = start({"run", "r.json"});
    ASSERT_TRUE(eventually(
        [&] { return squads({"logs", "--events"}).out.find("reset") != std::string::npos; }));
    const auto expect_limit = [&](const char* window) {
        const Json limits = json({"cost"})["limits"];
        ASSERT_EQ(limits.size(), 1) << limits;
        EXPECT_EQ(limits[0]["status"], "limited");
        EXPECT_EQ(limits[0]["window"], window);
        EXPECT_EQ(limits[0]["resetsAt"], format_iso_time(reset * 1000));
    };

    expect_limit("5h");

    fs::remove_all(home / ".claude");
    fs::remove_all(ledger);
    expect_limit("");
}

class SlowTranscripts : public RealTranscripts {
protected:
    void SetUp() override {
        if (is_quick()) {
            GTEST_SKIP();
        }
    }
};

TEST_F(SlowTranscripts, ClaudesSubagentCountsToItsSession) {
    serve("claude", {use("Agent", {{"description", "part"}, {"prompt", "THE PART"}})});
    run_on("claude");

    EXPECT_GE(server->requests().size(), 3);
    expect_one_session_with_the_bill();
}

TEST_F(SlowTranscripts, CodexsSubagentCountsToItsSession) {
    serve("codex",
          {use("collaboration::spawn_agent", {{"task_name", "part"}, {"message", "THE PART"}}),
           profiles().at("codex").shell("sleep 2")});
    run_on("codex");

    EXPECT_GE(server->requests().size(), 4);
    expect_one_session_with_the_bill();
}

TEST_F(SlowTranscripts, OpenCodesChildSessionCountsToItsParent) {
    serve("opencode",
          {use("task",
               {{"description", "part"}, {"prompt", "THE PART"}, {"subagent_type", "general"}})});
    by_hand("opencode run --title t");

    EXPECT_EQ(server->requests().size(), 3);
    expect_one_session_with_the_bill();
}

TEST_F(SlowTranscripts, OverAcpATranscriptAddsTheTokensThatTheJournalLacksAndNoCost) {
    serve("opencode", {profiles().at("opencode").shell("ls")});
    Json config = parse_json(variables["OPENCODE_CONFIG_CONTENT"]);
    config["provider"]["mock"]["models"]["m1"]["cost"] = {{"input", 1}, {"output", 10}};
    config["agent"]["title"]["disable"] = true;  // It keeps no record of that call.
    variables["OPENCODE_CONFIG_CONTENT"] = config.dump();
    write(home / ".squad/config.yaml", "backends:\n  own: {acp: [opencode, acp]}\n");
    run_on("own");

    EXPECT_EQ(json({"cost"})["today"], json({"runs", "show", "last"})["costUsd"]);
    expect_one_session_with_the_bill();
}

}  // namespace squads::testing
