#include "stack_fixture.hpp"

namespace squads::testing {
namespace {

// Each path as its service documents it.
void answer_as_documented(const httplib::Request& in, httplib::Response& out, size_t) {
    const std::map<std::string, std::string> answers{
        {"GET /neo4j/", R"({"bolt_direct":"bolt://localhost:7687","neo4j_version":"5.26.4"})"},
        {"GET /langfuse/api/public/health", R"({"status":"OK","version":"3.174.1"})"},
        {"GET /mem0/openapi.json", R"({"openapi":"3.1.0","paths":{"/memories":{}}})"},
        {"GET /engram/", "ok"},
        {"POST /otel/v1/traces", R"({"partialSuccess":{}})"},
        {"GET /stranger/", "<html>"}};
    const auto found = answers.find(in.method + " " + in.path);
    const bool is_typed =
        in.method == "GET" || in.get_header_value("Content-Type") == "application/json";
    out.status = found == answers.end() ? 404 : is_typed ? 200 : 415;
    out.body = found == answers.end() ? "" : found->second;
}

TEST_F(Stack, WebServicesAreAskedAsTheyDocument) {
    const LoopbackSite site(answer_as_documented);
    variables["NEO4J_HTTP_URL"] = site.url() + "/neo4j";
    variables["LANGFUSE_HOST"] = site.url() + "/langfuse/";
    variables["MEM0_API_URL"] = site.url() + "/mem0";
    variables["ENGRAM_URL"] = site.url() + "/engram";
    variables["OTEL_EXPORTER_OTLP_ENDPOINT"] = site.url() + "/otel";
    EXPECT_THAT(squads({"health"}).out, HasSubstr("5/5 services healthy"));

    variables["NEO4J_HTTP_URL"] = site.url() + "/stranger";
    variables["LANGFUSE_HOST"] = site.url();
    const Result optional_ones = squads({"health"});
    EXPECT_THAT(optional_ones.out, AllOf(HasSubstr("3/5"), HasSubstr("404"), HasSubstr("another")));
    EXPECT_EQ(optional_ones.exit, 0);
    variables["SQUADS_BRIDGE_URL"] = site.url();
    EXPECT_EQ(squads({"health"}).exit, 1);
}

TEST_F(Stack, SilentAndStoppedServicesAreToldApart) {
    SilentPort port;
    port.stand_for_every_service(*this);
    for (const char* expected : {"not responding", "stopped"}) {
        const Json found = services({"stack", "health", "--timeout", "0.5"});
        EXPECT_EQ(found.size(), 8);
        for (const Json& service : found) {
            EXPECT_EQ(service["status"], expected) << service;
        }
        EXPECT_THAT(found.dump(), Not(HasSubstr("hunter2")));
        port.close();
    }
}

TEST_F(Stack, ABadAddressShowsNoPassword) {
    variables["SQUADS_DATABASE_URL"] = "postgresql://u:hunter2@[::1/d";
    variables["REDIS_URL"] = "redis://:hunter2@127.0.0.1:99999";
    variables["LANGFUSE_HOST"] = "http://u:hunter2@127.0.0.1";
    const Json found = services({"health"});
    EXPECT_EQ(found.size(), 3);
    for (const Json& service : found) {
        EXPECT_EQ(service["status"], "unhealthy");
        EXPECT_THAT(service.dump(), Not(HasSubstr("hunter2")));
    }
    for (const char* password : {"hunter2/x", "x@hunter2"}) {
        variables["SQUADS_DATABASE_URL"] = fmt::format("postgresql://u:{}@127.0.0.1/d", password);
        EXPECT_THAT(text_of(services({"health"})["postgres"]["detail"]), HasSubstr("is not like"));
    }
}

TEST_F(Stack, APluginThatHangsOrThrowsIsOnlyAVerdict) {
    add_stubborn_plugin(*this);
    variables["STUBBORN_URL"] = "hang";
    EXPECT_EQ(services({"health", "--timeout", "0.01"})["stubborn"]["status"], "not responding");
    variables["STUBBORN_URL"] = "throw";
    EXPECT_EQ(services({"health"})["stubborn"]["detail"], "it broke");
}

}  // namespace
}  // namespace squads::testing
