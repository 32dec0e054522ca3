#include "stack_fixture.hpp"

namespace squads::testing {
namespace {

TEST_F(Stack, BeforeInitOnlyTheEnvironmentCounts) {
    add_stubborn_plugin(*this);
    EXPECT_EQ(json({"peek-settings"}), Json::object());
    EXPECT_EQ(squads({"health"}).exit, 0);
    variables["SQUADS_POSTGRES_URL"] = "postgres://127.0.0.1/x";
    EXPECT_EQ(json({"peek-settings"}), Json({{"SQUADS_DATABASE_URL", "postgres://127.0.0.1/x"}}));
    EXPECT_EQ(services({"stack", "status"})["postgres"]["status"], "external");
    EXPECT_FALSE(has(folder()));
}

TEST_F(Stack, InitMakesPrivatePasswordsOnce) {
    succeeds({"stack", "init"});
    const Json first = saved();
    EXPECT_EQ(first["engine"], "native");
    EXPECT_EQ(fs::status(folder() / "stack.json").permissions(), fs::perms(0600));
    EXPECT_EQ(fs::status(folder()).permissions(), fs::perms(0700));
    EXPECT_NE(first["values"]["REDIS_PASSWORD"], first["values"]["POSTGRES_PASSWORD"]);

    variables["REDIS_PORT"] = "7000";
    succeeds({"stack", "init", "Redis"});
    EXPECT_EQ(json({"stack", "env"}),
              Json({{"REDIS_URL", fmt::format("redis://:{}@127.0.0.1:7000",
                                              text_of(first["values"]["REDIS_PASSWORD"]))}}));
}

TEST_F(Stack, ThePasswordsOutliveTheirFile) {
    succeeds({"stack", "init", "postgres"});
    const Json first = saved();
    const std::string password = first["values"]["POSTGRES_PASSWORD"];
    const std::string text = read(folder() / "stack.json");
    write(folder() / "stack.json", text.substr(0, text.find(password) + password.size()));
    EXPECT_THAT(squads({"stack", "init"}).err,
                AllOf(HasSubstr("stack.json:"), HasSubstr("delete it"),
                      Not(HasSubstr(password.substr(0, 8))), Not(HasSubstr(password.substr(56)))));

    fs::remove(folder() / "stack.json");
    succeeds({"stack", "init"});
    EXPECT_EQ(saved(), first);
    EXPECT_EQ(fs::status(folder() / "stack.json.last").permissions(), fs::perms(0600));

    Json edited = first;
    edited["values"].erase("POSTGRES_PASSWORD");
    write(folder() / "stack.json", edited.dump());
    succeeds({"stack", "init"});
    EXPECT_EQ(saved(), first);
}

TEST_F(Stack, OurTokenIsNeverPairedWithAnotherServer) {
    add_stubborn_plugin(*this);
    succeeds({"stack", "init", "bridge"});
    EXPECT_EQ(json({"peek-settings"}),
              Json({{"SQUADS_BRIDGE_URL", "http://127.0.0.1:8088"},
                    {"SQUADS_BRIDGE_TOKEN", saved()["values"]["BRIDGE_TOKEN"]}}));
    variables["SQUADS_BRIDGE_URL"] = "http://127.0.0.1:9";
    EXPECT_EQ(json({"stack", "env"}), Json({{"SQUADS_BRIDGE_URL", "http://127.0.0.1:9"}}));
}

TEST_F(Stack, AnyValueSurvivesTheShell) {
    variables["SQUADS_BRIDGE_URL"] = "http://127.0.0.1:9";
    Dice dice(7);
    for (int round = 0; round < 10; ++round) {
        const std::string token =
            "t" + dice.text({"'", "\"", "$(touch x)", "${A}", "${", "`", " ", "\n", "\\", "é"}, 8);
        variables["SQUADS_BRIDGE_TOKEN"] = token;
        EXPECT_EQ(with_exports("printf %s \"$OTEL_EXPORTER_OTLP_LOGS_HEADERS\"").out,
                  "Authorization=Bearer " + token);
    }
    EXPECT_FALSE(has("x"));
}

TEST_F(Stack, BadInputIsNamedAndChangesNothing) {
    const auto refused = [&](Words arguments) {
        const Result result = squads(std::move(arguments));
        EXPECT_EQ(result.exit, 2);
        return result.err;
    };
    EXPECT_THAT(refused({"stack", "up", "postgress"}), HasSubstr("Did you mean 'postgres'"));
    EXPECT_THAT(refused({"stack", "logs", "../x"}), HasSubstr("no service"));
    EXPECT_THAT(refused({"stack", "up", "neo4j"}), HasSubstr("without Docker"));
    EXPECT_THAT(refused({"stack", "init", "--engine", "docker"}), HasSubstr("docker info"));
    variables["REDIS_PORT"] = "70000";
    EXPECT_THAT(refused({"stack", "init"}), HasSubstr("REDIS_PORT must be"));
    EXPECT_FALSE(has(folder() / "stack.json"));

    const std::string broken = "{\"engine\": \"native\",\n\"values\": {\"A\": \"x\\nbind *\"}}";
    write(folder() / "stack.json", broken);
    EXPECT_THAT(refused({"stack", "init"}), HasSubstr("stack.json:2"));
    EXPECT_EQ(read(folder() / "stack.json"), broken);
}

}  // namespace
}  // namespace squads::testing
