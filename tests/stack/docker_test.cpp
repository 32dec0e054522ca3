// No engine runs. The stand-in for `docker` has the real Compose read our file and our options.
#include "stack_fixture.hpp"

namespace squads::testing {
namespace {

constexpr const char* docker_script = R"sh(#!/bin/sh
[ "$1" = info ] && exit 0
shift
[ "$1" = version ] && exec "$COMPOSE" version
"$COMPOSE" "$@" --help >/dev/null || exit 1
[ "$5" = up ] && { "$COMPOSE" "$1" "$2" "$3" "$4" config --format json >"$HOME/config" || exit 1; }
shift 4
echo "$*" >>"$HOME/calls"
case $1 in
up) touch "$HOME/running" ;;
down) rm -f "$HOME/running" ;;
ps) [ ! -e "$HOME/running" ] || printf 'langfuse\nlangfuse-worker\n' ;;
logs) echo Ready ;;
esac
)sh";

class Containers : public Stack {
protected:
    void SetUp() override {
        if (!is_file(COMPOSE)) {
            GTEST_SKIP() << "Install Docker Compose, or micromamba to have it fetched.";
        }
        variables["COMPOSE"] = COMPOSE;
        variables["DOCKER_HOST"] = "unix://" + (root / "none.sock").string();
        variables["LANGFUSE_PORT"] = site_.url().substr(site_.url().rfind(':') + 1);
        write_program(root / "bin/docker", docker_script);
    }

private:
    LoopbackSite site_{[](const auto&, auto& out, size_t) { out.body = R"({"status":"OK"})"; }};
};

TEST_F(Containers, TheComposeFileIsValidPinnedAndOnLoopback) {
    succeeds({"stack", "up", "langfuse"});
    const Json config = parse_json(read(home / "config"))["services"];
    for (const char* name : {"postgres", "redis", "neo4j", "langfuse", "mem0", "engram", "otel"}) {
        EXPECT_FALSE(config.at(name).at("ports").empty());
    }
    for (const Json& service : config) {
        if (service.value("pull_policy", "") != "never") {
            EXPECT_THAT(text_of(service["image"]),
                        ::testing::ContainsRegex(":([0-9]+[.][0-9]+[.][0-9]+|RELEASE[.])"));
        }
        for (const Json& port : service.value("ports", Json::array())) {
            EXPECT_EQ(port["host_ip"], "127.0.0.1");
        }
    }
    EXPECT_EQ(config["postgres"]["environment"]["POSTGRES_PASSWORD"],
              saved()["values"]["POSTGRES_PASSWORD"]);
    EXPECT_EQ(config["langfuse"]["environment"]["LANGFUSE_INIT_PROJECT_SECRET_KEY"],
              json({"stack", "env"})["LANGFUSE_SECRET_KEY"]);
}

TEST_F(Containers, TheBridgeRunsBesideThemAndDownKeepsVolumes) {
    succeeds({"stack", "up", "langfuse", "bridge"});
    const Json running = services({"stack", "status"});
    EXPECT_EQ(running["langfuse"]["status"], "running");
    EXPECT_EQ(running["langfuse"]["engine"], "docker");
    EXPECT_EQ(running["bridge"]["engine"], "native");
    EXPECT_EQ(squads({"stack", "logs", "langfuse", "-n", "7"}).out, "Ready\n");
    EXPECT_THAT(squads({"stack", "init", "--engine", "native"}).err, HasSubstr("stack down"));
    succeeds({"stack", "down", "langfuse"});
    EXPECT_THAT(read(home / "calls"), ::testing::EndsWith("stop langfuse langfuse-worker\n"));
    EXPECT_EQ(services({"stack", "down"}).size(), 2);
    EXPECT_THAT(read(home / "calls"),
                AllOf(HasSubstr("up --detach langfuse\n"), HasSubstr("--tail 7 langfuse\n"),
                      HasSubstr("\ndown\n")));

    succeeds({"stack", "init", "engram"});
    EXPECT_EQ(saved()["services"], Json({"engram", "mem0", "postgres", "neo4j"}));
    write_program(root / "bin/docker", "#!/bin/sh\necho Cannot connect >&2; exit 1\n");
    for (const char* verb : {"up", "down"}) {
        Json outcomes = services({"stack", verb, "postgres", "bridge"});
        EXPECT_THAT(outcomes["docker"].dump(), HasSubstr("Cannot connect"));
        EXPECT_EQ(outcomes["bridge"]["ok"], true);
    }
}

}  // namespace
}  // namespace squads::testing
