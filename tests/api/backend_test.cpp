#include "api.hpp"

namespace squads::testing {
namespace {

class EachProvider : public ApiTest, public ::testing::WithParamInterface<std::string> {};

INSTANTIATE_TEST_SUITE_P(Api, EachProvider, ::testing::Values("anthropic", "openai", "google"),
                         [](const auto& each) { return each.param; });

ModelReply read_notes() {
    ModelReply reply = use("read_file", {{"path", "notes.txt"}});
    reply.text = "Let me look.";
    return reply;
}

TEST_P(EachProvider, ReadsAFileAndAnswersWithExactUsage) {
    write("notes.txt", "one\ntwo é\n");
    const ModelServer server([](const ModelRequest& request) {
        return request.turn == 0 ? read_notes() : say("THE ANSWER");
    });
    connect(GetParam(), server.url());
    const Json report = run();
    EXPECT_EQ(answer_of(report), "THE ANSWER");
    ASSERT_EQ(server.requests().size(), 2);
    const ModelRequest last = server.requests().back();
    EXPECT_TRUE(last.is_from("a"));
    EXPECT_THAT(last.said, AllOf(HasSubstr("THE TASK"), HasSubstr("1\tone\n2\ttwo é\n")));
    EXPECT_THAT(last.tools, ElementsAre("read_file", "list_dir", "grep"));
    EXPECT_EQ(report["tokens"], Json(server.tokens()));
    EXPECT_EQ(report["costEstimated"], false);
    EXPECT_EQ(holders_of(dummy_key), "");
}

TEST_P(EachProvider, WorksInASandboxThatReachesOnlyItsModel) {
    if (find_program("bwrap") == std::nullopt) {
        GTEST_SKIP() << "there is no bubblewrap";
    }
    write("notes.txt", "THE NOTES\n");
    write("mine.txt", "THE NOTES\n");
    write(home / ".config/git/ignore", "mine.txt\n");
    const ModelServer server([](const ModelRequest& request) {
        return request.turn == 0 ? use("grep", {{"pattern", "NOTES"}}) : say(request.said);
    });
    connect(GetParam(), server.url());
    EXPECT_THAT(answer_of(json({"run", "r.json", "x", "--sandbox", "--sandbox-network", "none"})),
                AllOf(HasSubstr("notes.txt:1:"), Not(HasSubstr("mine.txt"))));
}

TEST_P(EachProvider, TellsFailuresApart) {
    ModelReply next;
    const ModelServer server([&](const ModelRequest&) { return next; });
    connect(GetParam(), server.url());
    for (const auto& [reply, code] : std::vector<std::pair<ModelReply, std::string>>{
             {http_error(401, "authentication_error", fmt::format("bad key {}", dummy_key)),
              "auth"},
             {http_error(404, "not_found_error"), "model"},
             {http_error(400, "invalid_request_error", "prompt is too long"), "context_too_long"},
             {http_error(429, "insufficient_quota", "You exceeded your current quota"), "quota"},
             {http_error(429, "rate_limit_error"), "rate_limit"},
             {http_error(503, "overloaded_error"), "outage"},
             {say(""), "empty_answer"}}) {
        next = reply;
        next.headers["retry-after-ms"] = "1";
        const size_t before = server.requests().size();
        EXPECT_EQ(error_code(), code) << report_;
        EXPECT_EQ(server.requests().size() - before,
                  code == "rate_limit" || code == "outage" ? 5 : 1);
    }
    EXPECT_EQ(holders_of(dummy_key), "");
}

TEST_P(EachProvider, StopsAtTheCapAndResumesItsConversation) {
    write("notes.txt", "THE NOTES\n");
    const ModelServer server(
        [](const ModelRequest& request) { return request.turn == 0 ? read_notes() : say("done"); });
    connect(GetParam(), server.url());
    const Json stopped = json({"run", "r.json", "THE TASK", "--budget", "0.0001"});
    EXPECT_THAT(text_of(task_of(stopped, "a")["errorCode"]), HasSubstr("budget"));
    ASSERT_EQ(server.requests().size(), 1);

    EXPECT_EQ(answer_of(json({"resume", "last", "--budget", "1"})), "done");
    ASSERT_EQ(server.requests().size(), 2);
    EXPECT_THAT(server.requests().back().said,
                AllOf(HasSubstr("THE TASK"), HasSubstr("THE NOTES")));
}

using Api = ApiTest;

TEST_F(Api, WithAKeyAndNoAssistantAReadOnlyRecipeRuns) {
    const ModelServer server([](const ModelRequest&) { return say("found"); });
    connect("anthropic", server.url());
    const Json report = json({"run", "onboard", "THE TASK"});
    ASSERT_EQ(report["status"], "completed") << report;
    EXPECT_EQ(report["results"][0]["backend"], "api");
    EXPECT_EQ(cost_of(report), server.bill());
    EXPECT_THAT(squads({"run", "feature", "x"}).err, HasSubstr("cannot hold an agent to 'edit'"));
}

TEST_F(Api, WithoutAKeyItIsNeitherReadyNorChosen) {
    EXPECT_EQ(squads({"doctor"}).exit, 1);
    EXPECT_THAT(squads({"run", "onboard", "x"}).err, HasSubstr("'claude' is not installed"));
    const Result named = squads({"run", "r.json", "x"});
    EXPECT_EQ(named.exit, 2);
    EXPECT_THAT(named.err, HasSubstr("ANTHROPIC_API_KEY"));
}

TEST_F(Api, UsesAStoredKeyOnlyForItsOwnServer) {
    const ModelServer server([](const ModelRequest&) { return say("found"); });
    write(home / ".squad/secrets.yaml",
          Json{{"credentials", {{"anthropic", {{server.url(), {{"secret", dummy_key}}}}}}}}.dump());
    variables["ANTHROPIC_BASE_URL"] = server.url();
    EXPECT_EQ(answer_of(run()), "found");
    variables["ANTHROPIC_BASE_URL"] = replace_all(server.url(), "127.0.0.1", "localhost");
    EXPECT_EQ(squads({"run", "r.json", "x"}).exit, 2);
}

TEST_F(Api, TheModelOrElseTheKeyChoosesTheProvider) {
    const ModelServer server([](const ModelRequest& request) { return say(request.model); });
    const auto model_for = [&](const char* name) {
        return answer_of(json({"run", "r.json", "x", "--model", name}));
    };
    connect("google", server.url());
    EXPECT_THAT(model_for("haiku"), HasSubstr("gemini"));
    connect("openai", server.url());
    EXPECT_THAT(model_for("opus"), HasSubstr("gpt"));
    EXPECT_THAT(model_for("google/sonnet"), HasSubstr("gemini"));
    EXPECT_EQ(model_for("openai/meta/llama-4"), "meta/llama-4");
    EXPECT_EQ(model_for("qwen3:8b"), "qwen3:8b");

    // squad-kit's variable is for any provider, but not for one that the key is plainly not of.
    read_step({{"model", "claude-sonnet-5"}});
    variables["ANTHROPIC_BASE_URL"] = server.url();
    EXPECT_EQ(error_code(), "auth");
    variables["SQUAD_PLANNER_API_KEY"] = "sk-ant-dummy";
    EXPECT_EQ(answer_of(run()), "claude-sonnet-5");
}

TEST_F(Api, AProjectCannotSendTheSharedKeyToAnotherProvider) {
    const ModelServer server([](const ModelRequest&) { return say("sent"); });
    variables["OPENAI_BASE_URL"] = server.url() + "/v1";
    write(".squad/config.yaml", "planner: {provider: openai}");
    read_step({{"model", "openai/haiku"}});
    for (const char* key : {"sk-ant-dummy", dummy_key}) {
        variables["SQUAD_PLANNER_API_KEY"] = key;
        EXPECT_EQ(error_code(), "auth");
    }
    EXPECT_EQ(server.requests().size(), 0);
    squads({"trust"});
    EXPECT_EQ(answer_of(run()), "sent");
}

TEST_F(Api, AMessageReachesTheNextCallEvenAfterAnAnswer) {
    std::atomic<bool> asked = false;
    std::atomic<bool> steered = false;
    const ModelServer server([&](const ModelRequest& request) {
        asked = true;
        eventually([&] { return steered.load(); });
        return say(request.mentions("USE TABS") ? "second" : "first");
    });
    connect("anthropic", server.url());
    Child running = start({"run", "r.json", "x", "--json"});
    ASSERT_TRUE(eventually([&] { return asked.load(); }));
    EXPECT_EQ(squads({"steer", "last", "a", "USE TABS"}).exit, 0);
    steered = true;
    const Json report = running.wait().json();
    EXPECT_EQ(answer_of(report), "first\n\nsecond");
    EXPECT_EQ(task_of(report, "a")["attempts"], 1);
}

TEST_F(Api, WaitsOutAShortLimitAndLeavesALongOneToTheHost) {
    std::string wait = "1";
    size_t calls = 0;
    const ModelServer server([&](const ModelRequest&) {
        ModelReply limited = http_error(429, "rate_limit_error");
        limited.headers["retry-after"] = wait;
        return ++calls == 2 ? say("through") : limited;
    });
    connect("anthropic", server.url());
    EXPECT_EQ(answer_of(run()), "through");
    EXPECT_THAT(events(), HasSubstr("retry 1 of 4 in 1.0s"));
    wait = "86400";
    EXPECT_EQ(error_code(), "quota");
    EXPECT_THAT(text_of(task_of(report_, "a")["error"]), HasSubstr("until"));
    EXPECT_EQ(server.requests().size(), 3);
}

TEST_F(Api, ContinuesAnAnswerThatWasCutOffButNotForEver) {
    int whole_at = 2;
    const ModelServer server([&](const ModelRequest& request) {
        return ModelReply{.text = std::to_string(request.turn),
                          .stop_reason = request.turn < whole_at ? "max_tokens" : ""};
    });
    connect("anthropic", server.url());
    EXPECT_EQ(answer_of(run()), "012");
    whole_at = 100;
    const Json report = run();
    EXPECT_THAT(text_of(task_of(report, "a")["error"]), HasSubstr("cut off"));
    EXPECT_EQ(read(text_of(report["runDir"]) + "/logs/a.1.stdout"), "0123");
}

TEST_F(Api, ARefusalIsNoAnswer) {
    const ModelServer server([](const ModelRequest&) {
        return ModelReply{.text = "I cannot", .stop_reason = "refusal"};
    });
    connect("anthropic", server.url());
    EXPECT_EQ(error_code(), "refusal");
}

TEST_F(Api, NamesABadSetting) {
    connect("anthropic", "ftp://127.0.0.1:1");
    EXPECT_THAT(text_of(failure()["hint"]), HasSubstr("ANTHROPIC_BASE_URL"));
    variables["SQUADS_API_MAX_READS"] = "many";
    EXPECT_EQ(failure()["error"], "SQUADS_API_MAX_READS cannot be 'many'");
}

TEST_F(Api, PassesTheConformanceKit) {
    const Result result = squads({"plugin", "check", BUILD_DIR "/lib/squads/plugins/api.so"});
    EXPECT_EQ(result.exit, 0) << result.out << result.err;
    EXPECT_THAT(shell("ldd " + shell_quote(BUILD_DIR "/lib/squads/plugins/api.so")).out,
                Not(HasSubstr("curl")));
}

}  // namespace
}  // namespace squads::testing
