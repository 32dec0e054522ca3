// Runs as traces, against stand-ins for a collector and for Langfuse.
#include "bridge.hpp"

namespace squads::testing {

class Traces : public BridgeTest {
protected:
    LoopbackSite site{[](auto&, auto& out, size_t) { out.set_content("{}", "application/json"); }};

    void SetUp() override {
        recipe({{{"name", "a"}, {"prompt", "PRIVATE PROMPT {{task}}"}, {"backend", "echo"}}});
    }

    // Those of one request by name, each with its attributes as an object.
    std::map<std::string, Json> spans(size_t request) const {
        std::map<std::string, Json> spans;
        const Json body = parse_json(site.requests().at(request).body);
        for (Json span : body.at("/resourceSpans/0/scopeSpans/0/spans"_json_pointer)) {
            for (const Json& attribute : Json(span["attributes"])) {
                span[text_of(attribute["key"])] = attribute["value"].front();
            }
            spans[span.contains("parentSpanId") ? text_of(span["name"]) : "run"] = span;
        }
        return spans;
    }
};

TEST_F(Traces, ARunIsExportedWithoutItsText) {
    variables["OTEL_EXPORTER_OTLP_ENDPOINT"] = site.url() + "/";
    variables["OTEL_EXPORTER_OTLP_HEADERS"] = "x-team=a%20b, x-key=c=";
    recipe({{{"name", "a"}, {"prompt", "PRIVATE PROMPT {{task}}"}, {"backend", "echo"}},
            {{"name", "b"}, {"run", "echo PRIVATE OUTPUT >&2; exit 3"}, {"dependsOn", {"a"}}}});
    const Json run = json({"run", "r.json", "PRIVATE TASK"});
    ASSERT_EQ(site.requests().size(), 1) << run;
    const httplib::Request request = site.requests()[0];
    EXPECT_EQ(request.path, "/v1/traces");
    EXPECT_EQ(request.get_header_value("x-team"), "a b");
    EXPECT_EQ(request.get_header_value("x-key"), "c=");
    EXPECT_THAT(request.body, Not(HasSubstr("PRIVATE")));
    auto sent = spans(0);
    EXPECT_EQ(sent["run"]["squads.run"], run["id"]);
    EXPECT_THAT(text_of(sent["run"]["traceId"]), ::testing::MatchesRegex("[0-9a-f]{32}"));
    EXPECT_EQ(sent["a"]["parentSpanId"], sent["run"]["spanId"]);
    EXPECT_FALSE(sent["a"].contains("status"));
    EXPECT_EQ(sent["b"]["status"]["code"], 2);
}

TEST_F(Traces, TextIsSentMaskedWhenAsked) {
    variables["OTEL_EXPORTER_OTLP_TRACES_ENDPOINT"] = site.url() + "/whole";
    variables["SQUADS_TRACE_TEXT"] = "1";
    json({"run", "r.json", "password=swordfish"});
    EXPECT_EQ(spans(0)["a"]["input.value"], "PRIVATE PROMPT password=[secret]");
    EXPECT_THAT(text_of(spans(0)["a"]["output.value"]), HasSubstr("PRIVATE PROMPT"));
    EXPECT_THAT(site.requests()[0].body, Not(HasSubstr("swordfish")));
    EXPECT_EQ(site.requests()[0].path, "/whole");
}

TEST_F(Traces, LangfuseGetsWhatWasSpentOnceAcrossAResume) {
    const ModelServer server(*this, [](const ModelRequest&) { return say("done"); });
    variables.insert({{"LANGFUSE_HOST", site.url()},
                      {"LANGFUSE_PUBLIC_KEY", "pk"},
                      {"LANGFUSE_SECRET_KEY", "sk"}});
    recipe({{{"name", "a"}, {"prompt", "go"}, {"backend", "claude"}},
            {{"name", "b"}, {"run", "test -e mended"}, {"dependsOn", {"a"}}}});
    EXPECT_EQ(json({"run", "r.json"})["status"], "failed");
    write("mended", "");
    EXPECT_EQ(json({"resume", "last"})["status"], "completed");
    ASSERT_EQ(site.requests().size(), 2);
    EXPECT_EQ(site.requests()[0].path, "/api/public/otel/v1/traces");
    EXPECT_EQ(site.requests()[0].get_header_value("Authorization"), "Basic cGs6c2s=");
    const Json cost = parse_json(text_of(spans(0)["a"]["langfuse.observation.cost_details"]));
    EXPECT_EQ(to_micros(cost["total"]), server.bill());
    EXPECT_EQ(spans(0)["a"]["gen_ai.usage.input_tokens"], "4200");
    EXPECT_FALSE(spans(1).contains("a"));
    EXPECT_EQ(spans(1)["b"]["traceId"], spans(0)["b"]["traceId"]);
    EXPECT_NE(spans(1)["b"]["spanId"], spans(0)["b"]["spanId"]);
}

TEST_F(Traces, TheStacksCollectorIsFoundWithoutAVariable) {
    write_program(root / "bin/docker", "#!/bin/sh\necho 2\n");
    variables["OTEL_PORT"] = site.url().substr(site.url().rfind(':') + 1);
    const Result chosen = squads({"stack", "init", "otel", "--engine", "docker"});
    ASSERT_EQ(chosen.exit, 0) << chosen.err;
    variables.erase("OTEL_PORT");
    json({"run", "r.json", "go"});
    EXPECT_EQ(site.requests().size(), 1);
}

TEST_F(Traces, ServicesThatHangOrAreDownFailNoRun) {
    const HangingSite hanging;
    site.stop();
    variables.insert({{"OTEL_EXPORTER_OTLP_ENDPOINT", hanging.url()},
                      {"LANGFUSE_HOST", site.url()},
                      {"LANGFUSE_PUBLIC_KEY", "pk"},
                      {"LANGFUSE_SECRET_KEY", "sk"}});
    const Result result = squads({"run", "r.json", "go"});
    EXPECT_EQ(result.exit, 0);
    EXPECT_THAT(result.err, AllOf(HasSubstr("was not exported"), HasSubstr("Langfuse")));
}

TEST_F(Traces, NothingOfAProjectsCountsAndNoLibcurlIsLoaded) {
    for (const char* name : {".env", ".squadsrc", ".squad/.env"}) {
        write(name, "OTEL_EXPORTER_OTLP_ENDPOINT=" + site.url());
    }
    variables["LD_DEBUG"] = "files";
    EXPECT_THAT(squads({"run", "r.json", "go"}).err,
                AllOf(HasSubstr("traces.so"), Not(HasSubstr("libcurl"))));
    EXPECT_THAT(squads({"memory", "search", "go"}).err, Not(HasSubstr("libcurl")));
    EXPECT_THAT(site.requests(), IsEmpty());
}

}  // namespace squads::testing
