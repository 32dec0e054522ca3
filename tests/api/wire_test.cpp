// The bytes on the wire, against streams that have the shapes in the providers' own SDKs.
#include "api.hpp"

namespace squads::testing {
namespace {

using Request = httplib::Request;
using Response = httplib::Response;

// Each line of a fixture is one event, and a blank line ends a reply.
Words replies_in(const std::string& fixture) {
    Words replies(1);
    const std::string text = read_file(SOURCE_DIR "/tests/fixtures/api/" + fixture + ".jsonl");
    for (const std::string_view line : split(trim(text), '\n')) {
        if (line.empty()) {
            replies.emplace_back();
        } else {
            replies.back() += fmt::format(": comment\r\ndata: {}\r\n\r\n", line);
        }
    }
    return replies;
}

// In pieces of any size, which may end inside a character.
void trickle(Response& out, const std::string& stream, unsigned seed, bool stays_open = false) {
    out.set_chunked_content_provider("text/event-stream", [=](size_t, httplib::DataSink& sink) {
        Dice dice(seed);
        for (size_t at = 0, size = 0; at < stream.size(); at += size) {
            size = std::min(1 + dice.below(40), stream.size() - at);
            sink.write(stream.data() + at, size);
        }
        eventually([&] { return !stays_open || !sink.write(":\n", 2); });
        sink.done();
        return true;
    });
}

LoopbackSite::Serve replaying(const Words& replies) {
    return [=](const Request&, Response& out, size_t earlier) {
        trickle(out, replies[earlier % replies.size()], earlier);
    };
}

void refuse(Response& out, int status, const Json& error) {
    out.status = status;
    out.set_content(Json{{"error", error}}.dump(), "application/json");
}

class ApiWire : public ApiTest {
protected:
    ApiWire() { write("notes.txt", "THE NOTES\n"); }

    static Json body_of(const LoopbackSite& site, size_t number) {
        return parse_json(site.requests().at(number).body);
    }
};

TEST_F(ApiWire, AnthropicGetsCacheMarksAndItsSignedThinkingBack) {
    const LoopbackSite site(replaying(replies_in("anthropic")));
    connect("anthropic", site.url());
    variables["SQUADS_API_THINKING"] = "adaptive";
    const Json report = run();
    EXPECT_EQ(answer_of(report), "Réponse 数");
    EXPECT_EQ(report["tokens"], Json(Tokens{.input = 30,
                                            .output = 65,
                                            .cache_write = 900,
                                            .cache_write_hour = 100,
                                            .cache_read = 800}));
    EXPECT_EQ(site.requests()[0].get_header_value("x-api-key"), dummy_key);
    Json body = body_of(site, 1);
    EXPECT_EQ(body["thinking"]["type"], "adaptive");
    EXPECT_EQ(body["system"][0]["cache_control"]["type"], "ephemeral");
    EXPECT_EQ(body["messages"][1]["content"], R"([
        {"type": "thinking", "thinking": "PRIVATE THOUGHT", "signature": "c2ln"},
        {"type": "tool_use", "id": "toolu_1", "name": "read_file", "input": {"path": "notes.txt"}}])"_json);
    EXPECT_EQ(body["messages"][2]["content"], R"([
        {"type": "tool_result", "tool_use_id": "toolu_1", "content": "1\tTHE NOTES\n",
         "is_error": false, "cache_control": {"type": "ephemeral"}}])"_json);
    EXPECT_THAT(read(text_of(report["runDir"]) + "/events.jsonl"), HasSubstr(R"("characters":15)"));
    EXPECT_EQ(holders_of("PRIVATE THOUGHT"), "");

    variables["SQUADS_API_CACHE"] = "0";
    run();
    EXPECT_THAT(site.requests().back().body, Not(HasSubstr("cache_control")));
}

TEST_F(ApiWire, ChatCallsArriveInterleavedAndUsageComesLast) {
    const LoopbackSite site(replaying(replies_in("chat")));
    connect("openai", site.url());
    const Json report = run();
    EXPECT_EQ(answer_of(report), "Réponse 数");
    EXPECT_EQ(report["tokens"],
              Json(Tokens{.input = 300, .output = 65, .cache_write = 800, .cache_read = 900}));
    EXPECT_EQ(site.requests()[0].path, "/v1/chat/completions");
    EXPECT_EQ(site.requests()[0].get_header_value("authorization"),
              fmt::format("Bearer {}", dummy_key));
    Json body = body_of(site, 1);
    EXPECT_EQ(body["stream_options"]["include_usage"], true);
    EXPECT_EQ(body["messages"][3],
              R"({"role": "tool", "tool_call_id": "call_1", "content": "1\tTHE NOTES\n"})"_json);
    EXPECT_EQ(
        body["messages"][4],
        R"({"role": "tool", "tool_call_id": "call_2", "content": "notes.txt:1:THE NOTES\n"})"_json);
}

TEST_F(ApiWire, TurnsToResponsesForAModelThatRefusesToolsInChat) {
    const Words replies = replies_in("responses");
    const LoopbackSite site([&](const Request& in, Response& out, size_t earlier) {
        if (in.path == "/v1/responses") {
            trickle(out, replies.at(earlier - 1), earlier);
        } else {
            refuse(out, 400, {{"message", "To use function tools, use /v1/responses."}});
        }
    });
    connect("openai", site.url());
    const Json report = run();
    EXPECT_EQ(answer_of(report), "Réponse 数");
    EXPECT_EQ(report["tokens"],
              Json(Tokens{.input = 300, .output = 65, .cache_write = 800, .cache_read = 900}));
    Json body = body_of(site, 2);
    EXPECT_EQ(body["store"], false);
    EXPECT_EQ(body["input"][1]["encrypted_content"], "c2ln");
    EXPECT_EQ(
        body["input"][3],
        R"({"type": "function_call_output", "call_id": "call_1", "output": "1\tTHE NOTES\n"})"_json);
}

TEST_F(ApiWire, GeminiGetsItsSignatureBackAndNoKeyInTheAddress) {
    const LoopbackSite site(replaying(replies_in("gemini")));
    connect("google", site.url());
    const Json report = run();
    EXPECT_EQ(answer_of(report), "Réponse 数");
    EXPECT_EQ(report["tokens"], Json(Tokens{.input = 1100, .output = 65, .cache_read = 900}));
    EXPECT_EQ(site.requests()[0].params, (httplib::Params{{"alt", "sse"}}));
    EXPECT_EQ(site.requests()[0].get_header_value("x-goog-api-key"), dummy_key);
    Json body = body_of(site, 1);
    EXPECT_EQ(body["contents"][1]["parts"][0]["thoughtSignature"], "c2ln");
    EXPECT_EQ(body["contents"][2]["parts"], R"([{"functionResponse":
        {"id": "f1", "name": "read_file", "response": {"output": "1\tTHE NOTES\n"}}}])"_json);
}

TEST_F(ApiWire, GeminisLimitForOneMinuteIsNoUsedUpQuota) {
    const LoopbackSite site([](const Request&, Response& out, size_t earlier) {
        if (earlier > 0) {
            return trickle(out, replies_in("gemini")[1], 1);
        }
        refuse(out, 429, R"({"code": 429, "message": "You exceeded your current quota", "details": [
            {"violations": [{"quotaId": "GenerateRequestsPerMinutePerProjectPerModel"}]},
            {"retryDelay": "0.02s"}]})"_json);
    });
    connect("google", site.url());
    EXPECT_EQ(answer_of(run()), "Réponse 数");
    EXPECT_THAT(events(), HasSubstr("in 20ms"));
}

TEST_F(ApiWire, AReplyThatBreaksOffIsPaidForAndAskedForAgain) {
    const std::string whole = replies_in("anthropic")[1];
    const std::string half = whole.substr(0, whole.find("数"));
    const std::string error =
        "\n\ndata: " + R"({"type": "error", "error": {"type": "overloaded_error"}})"_json.dump() +
        "\n\n";
    const LoopbackSite site(replaying({half, half + error, whole}));
    connect("anthropic", site.url());
    const Json report = run();
    EXPECT_EQ(answer_of(report), "Réponse 数");
    EXPECT_EQ(report["tokens"]["cacheRead"], 3 * 800);
    EXPECT_EQ(report["costEstimated"], true);
}

TEST_F(ApiWire, ACancelEndsTheCallAndKeepsWhatWasWritten) {
    const std::string whole = replies_in("chat")[1];
    const LoopbackSite site([&](const Request&, Response& out, size_t) {
        trickle(out, whole.substr(0, whole.find("\r\n\r\n") + 4), 1, true);
    });
    connect("openai", site.url());
    Child running = start({"run", "r.json", "x", "--json"});
    ASSERT_TRUE(
        eventually([&] { return json({"runs", "show", "last"}).value("costUsd", 0.0) > 0; }));
    squads({"cancel", "last"});
    const Json report = running.wait().json();
    EXPECT_EQ(report["status"], "cancelled");
    EXPECT_EQ(read(text_of(report["runDir"]) + "/logs/a.1.stdout"), "Réponse ");
    EXPECT_THAT(processes(), IsEmpty());
}

TEST_F(ApiWire, GoesOnWithoutThinkingThatTheModelDoesNotTake) {
    const LoopbackSite site([](const Request& in, Response& out, size_t) {
        if (parse_json(in.body).contains("thinking")) {
            return refuse(out, 400,
                          {{"message", "adaptive thinking is not supported on this model"}});
        }
        trickle(out, replies_in("anthropic")[1], 1);
    });
    connect("anthropic", site.url());
    variables["SQUADS_API_THINKING"] = "adaptive";
    EXPECT_EQ(answer_of(run()), "Réponse 数");
    EXPECT_THAT(events(), HasSubstr("usual thinking"));
}

TEST_F(ApiWire, APageOrARedirectIsNamedAndTheKeyStays) {
    const LoopbackSite other(replaying(replies_in("anthropic")));
    const LoopbackSite site([&](const Request&, Response& out, size_t earlier) {
        earlier == 0 ? out.set_content("<html>Sign in</html>", "text/html")
                     : out.set_redirect(other.url() + "/v1/messages", 307);
    });
    connect("anthropic", site.url());
    EXPECT_THAT(text_of(failure()["error"]), HasSubstr("did not answer with a stream"));
    EXPECT_THAT(text_of(failure()["error"]), HasSubstr("redirected"));
    EXPECT_EQ(other.requests().size(), 0);
}

TEST_F(ApiWire, NoMangledStreamCrashesIt) {
    for (const auto& [provider, fixture] :
         {std::pair{"anthropic", "anthropic"}, {"openai", "chat"}, {"google", "gemini"}}) {
        const Words replies = replies_in(fixture);
        Dice dice(7);
        // Values of the wrong type, in events that are still JSON.
        const auto mangled = [&](std::string stream) {
            const std::string original = stream;
            for (const std::string_view line : split(original, '\n')) {
                Json event = line.starts_with("data: {") ? parse_json(line.substr(6)) : Json();
                if (event.is_object() && dice.one_in(3)) {
                    const Json leaves = event.flatten();
                    const Json::json_pointer leaf(
                        std::next(leaves.begin(), dice.below(leaves.size())).key());
                    const bool is_ending = leaf.back().ends_with("eason") || leaf.back() == "type";
                    const Json values = R"([null, -1, 0.5, "", [], {}, [[]], true])"_json;
                    event[leaf] = is_ending ? event[leaf] : values[dice.below(values.size())];
                    stream = replace_all(stream, line, "data: " + event.dump());
                }
            }
            return stream;
        };
        const LoopbackSite site([&](const Request&, Response& out, size_t earlier) {
            out.set_content(earlier < 40 ? mangled(replies[0]) : replies[1], "text/event-stream");
        });
        connect(provider, site.url());
        read_step({{"model", std::string(provider) + "/haiku"}});
        while (site.requests().size() <= 40) {
            const Json task = failure();
            ASSERT_THAT(task["errorCode"], ::testing::AnyOf(Json(), Json("empty_answer"))) << task;
        }
    }
}

TEST_F(ApiWire, AKeyIsTriedWithoutCallingAModel) {
    const LoopbackSite site([](const Request&, Response& out, size_t earlier) {
        earlier == 0 ? out.set_content("{}", "application/json")
                     : refuse(out, 401, {{"message", "no"}});
    });
    connect("openai", site.url());
    EXPECT_EQ(squads({"secrets", "test", "openai"}).exit, 0);
    EXPECT_EQ(squads({"secrets", "test", "openai"}).exit, 1);
    EXPECT_EQ(site.requests().at(0).path, "/v1/models");
}

}  // namespace
}  // namespace squads::testing
