// Telemetry reaches the ledger, and no call counts twice.
#include "bridge.hpp"

namespace squads::testing {

class Telemetry : public BridgeTest {
protected:
    const std::int64_t began = now_ms() - 60'000;

    void SetUp() override { open_bridge(); }

    // In the shape that Claude Code sends.
    Json event(int number, int input, int output, const Json& changes = Json::object()) const {
        Json values{{"session.id", "one"},      {"event.name", "api_request"},
                    {"event.sequence", number}, {"model", "claude-sonnet-4-5"},
                    {"input_tokens", input},    {"output_tokens", output}};
        values.merge_patch(changes);
        Json record{{"timeUnixNano", fmt::format("{}000000", began + number)}};
        for (const auto& [key, value] : values.items()) {
            record["attributes"].push_back(
                {{"key", key},
                 {"value", {{value.is_string() ? "stringValue" : "intValue", value}}}});
        }
        return record;
    }

    static Json logs(const std::vector<Json>& records) {
        Json document;
        document["resourceLogs"][0]["scopeLogs"][0]["logRecords"] = records;
        return document;
    }

    Json send(const std::vector<Json>& records) { return post("/v1/logs", logs(records)); }

    std::string written(int number, int input, int output, const std::string& session = "one") {
        return line(fmt::format("msg_{}", number), output,
                    {{"sessionId", session},
                     {"timestamp", format_iso_time(began + number)},
                     {"message", {{"usage", {{"input_tokens", input}}}}}});
    }

    void point_claude_here() {
        variables.insert(
            {{"CLAUDE_CODE_ENABLE_TELEMETRY", "1"},
             {"OTEL_LOGS_EXPORTER", "otlp"},
             {"OTEL_EXPORTER_OTLP_LOGS_PROTOCOL", "http/json"},
             {"OTEL_EXPORTER_OTLP_LOGS_ENDPOINT", url + "/v1/logs"},
             {"OTEL_EXPORTER_OTLP_LOGS_HEADERS", fmt::format("Authorization=Bearer {}", token)}});
    }

    size_t reports() {
        return std::stoul(
            spawn({"sqlite3", ledger / "ledger.db", "SELECT count(*) FROM reports"}).wait().out);
    }
};

TEST_F(Telemetry, TheRealClaudeCodeCountsOnce) {
    const ModelServer server(*this, [](const ModelRequest& request) {
        return request.turn == 0 ? use("Glob", {{"pattern", "*"}}) : say("THE ANSWER");
    });
    point_claude_here();
    const auto expect_the_bill = [&] {
        const Json totals = everything()["totals"];
        EXPECT_EQ(reports(), server.requests().size());
        EXPECT_EQ(totals["calls"], server.requests().size());
        EXPECT_EQ(Json(tokens_in(totals)), Json(server.tokens()));
        EXPECT_EQ(cost_of(totals), server.bill());
    };
    ASSERT_EQ(shell("echo go | claude -p --no-session-persistence").exit, 0);
    expect_the_bill();  // From telemetry alone.
    ASSERT_EQ(shell("echo go | claude -p").exit, 0);
    expect_the_bill();  // And in a transcript.
    EXPECT_THAT(found({"answer", "-r", "assistant"}), ElementsAre("THE ANSWER"));
    recipe({{{"name", "a"}, {"prompt", "go"}, {"backend", "claude"}}});
    ASSERT_EQ(json({"run", "r.json"})["status"], "completed");
    expect_the_bill();  // And in the journal.
}

TEST_F(Telemetry, NoOrderOfArrivalChangesATotal) {
    Dice dice(1);
    std::vector<std::function<void()>> arrivals;
    int calls = 0;
    int outputs = 0;
    for (; calls < 60; ++calls) {
        // So few sizes that different calls look alike.
        const int input = 1 + static_cast<int>(dice.below(3));
        const int output = 2 + static_cast<int>(dice.below(3));
        outputs += output;
        for (size_t copies = 1 + dice.below(2); copies > 0; --copies) {
            arrivals.emplace_back([=, this] { send({event(calls, input, output)}); });
        }
        const std::string text = written(calls, input, dice.one_in(4) ? 1 : output);
        if (!dice.one_in(3)) {
            arrivals.emplace_back([=, this] { append(transcript, text); });
        }
    }
    while (!arrivals.empty()) {
        std::swap(arrivals[dice.below(arrivals.size())], arrivals.back());
        arrivals.back()();
        arrivals.pop_back();
        if (dice.one_in(15)) {
            everything();
        }
    }
    const Json totals = json({"cost", "--since", "7d"})["totals"];
    EXPECT_EQ(totals["calls"], calls);
    EXPECT_EQ(totals["outputTokens"], outputs);
}

TEST_F(Telemetry, ACallThatAForkHasTakenIsNotCountedAgain) {
    send({event(1, 5, 10)});
    append(transcript, written(1, 5, 10));
    append(transcript.parent_path() / "fork.jsonl", written(1, 5, 10, "fork"));
    EXPECT_EQ(output_tokens(), 10);
}

TEST_F(Telemetry, ManySendersAtOnceCountOnce) {
    std::vector<std::jthread> senders;
    while (senders.size() < 8) {
        senders.emplace_back([&] { send({event(1, 5, 10), event(2, 5, 10)}); });
    }
    senders.clear();
    EXPECT_EQ(output_tokens(), 20);
}

TEST_F(Telemetry, AttributesNameTheProjectAndTheSquad) {
    send({event(1, 5, 0,
                {{"squads.project", project}, {"squads.squad", "web"}, {"output_tokens", "7"}}),
          event(2, 5, 100, {{"session.id", "elsewhere"}})});
    EXPECT_EQ(outputs(json({"cost", "--since", "7d"})), (Json{{"web", 7}}));
    EXPECT_EQ(output_tokens(), 107);
}

TEST_F(Telemetry, AVeryLongListIsReadAndBracketsInTextAreNotNesting) {
    Json document = logs({event(1, 5, 10, {{"note", "\"" + std::string(100, '[')}})});
    document["more"] = std::vector<Json>(300'000, Json::object());
    post("/v1/logs", document);
    EXPECT_EQ(output_tokens(), 10);
}

TEST_F(Telemetry, BadInputIsRefusedAndTheRestCounts) {
    const Json reply = send({event(1, 5, -1), event(2, 5, 1, {{"session.id", nullptr}}),
                             event(3, 5, 1, {{"event.name", "api_error"}}), event(4, 5, 9)});
    EXPECT_EQ(reply["partialSuccess"]["rejectedLogRecords"], "2");
    for (const std::string& body :
         Words{"", "[]", "{\"resourceLogs\":3}", "{\"a\":" + std::string(100'000, '[')}) {
        EXPECT_EQ(client().Post("/v1/logs", body, "application/json")->status, 400);
    }
    EXPECT_EQ(client().Post("/v1/logs", "x", "application/x-protobuf")->status, 415);
    EXPECT_EQ(client().Get("/v1/logs")->status, 405);
    EXPECT_EQ(client().Get("/v2")->status, 404);
    post("/v1/metrics", Json::object());
    EXPECT_EQ(output_tokens(), 9);
}

TEST_F(Telemetry, AnyValueInAnyPlaceIsSurvived) {
    Dice dice(2);
    const Json odd = parse_json(R"([null, -1, 1e300, "", "nan", "1e999", [], {}, [[1]], true])");
    const Json flat = logs({event(1, 5, 10)}).flatten();
    for (const auto& [place, value] : flat.items()) {
        for (auto at = Json::json_pointer(place); at.to_string().size() > 15; at.pop_back()) {
            Json document = flat.unflatten();
            document[at] = odd[dice.below(odd.size())];
            post("/v1/logs", document);
        }
    }
    EXPECT_GE(output_tokens(), 10);
}

TEST_F(Telemetry, OnlyHealthIsOpen) {
    httplib::Client stranger(url);
    EXPECT_EQ(body_of(stranger.Get("/health"))["status"], "healthy");
    EXPECT_EQ(stranger.Get("/api/conversations/recent")->status, 401);
    stranger.set_bearer_token_auth("another-token");
    EXPECT_EQ(stranger.Post("/v1/logs", logs({event(1, 5, 10)}).dump(), "application/json")->status,
              401);
    EXPECT_EQ(output_tokens(), 0);
    variables.erase("SQUADS_BRIDGE_TOKEN");
    EXPECT_EQ(json({"bridge", "serve", "--port", "0"})["error"]["code"], "no_token");
}

}  // namespace squads::testing
