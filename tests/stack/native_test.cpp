// Debian's PostgreSQL and Redis, and our own bridge, all real.
#include <sys/prctl.h>
#include <sys/wait.h>

#include <thread>

#include "stack_fixture.hpp"

namespace squads::testing {
namespace {

TEST_F(Stack, RealServersNeedTheirPasswordsAndKeepTheirData) {
    Child rival = start({"stack", "up"});
    succeeds({"stack", "up"});
    EXPECT_EQ(rival.wait().exit, 0);
    variables["PGSSLMODE"] = "require";  // Meant for the user's other databases.
    EXPECT_EQ(json({"stack", "health"})["healthy"], 3);
    EXPECT_THAT(names_in(project), IsEmpty());

    const Json running = services({"stack", "status"});
    for (const char* name : {"postgres", "redis", "bridge"}) {
        const std::string process = fmt::format("/proc/{}/", running[name]["pid"].get<int>());
        EXPECT_THAT(read(process + "cmdline"), Not(::testing::ContainsRegex("[0-9a-f]{64}")));
    }
    const std::string listeners = shell("awk '$4 == \"0A\" {print $2}' /proc/net/tcp*").out;
    EXPECT_THAT(split_words(one_line(listeners)),
                ::testing::UnorderedElementsAre("0100007F:1539", "0100007F:18EB", "0100007F:1F98"));

    const std::string sql = "psql -Atq \"$SQUADS_DATABASE_URL\" -c ";
    const std::string redis = "redis-cli -a " + text_of(saved()["values"]["REDIS_PASSWORD"]);
    ASSERT_EQ(
        with_exports(sql + "'create table t as select 41 as n' && " + redis + " set k v").exit, 0);
    succeeds({"stack", "down"});
    EXPECT_EQ(services({"stack", "health"})["postgres"]["status"], "stopped");
    EXPECT_THAT(squads({"health", "-v"}).out, HasSubstr("database system is shut down"));
    EXPECT_THAT(processes(), IsEmpty());
    succeeds({"stack", "up"});
    EXPECT_EQ(with_exports(sql + "'select n from t' && " + redis + " get k").out, "41\nv\n");

    variables.erase("PGSSLMODE");
    variables["SQUADS_DATABASE_URL"] = "postgresql://squads:hunter2@127.0.0.1:5433/squads";
    variables["REDIS_URL"] = "redis://127.0.0.1";
    const Json refused = services({"health"});
    EXPECT_EQ(refused["postgres"]["status"], "unhealthy");
    EXPECT_THAT(text_of(refused["postgres"]["detail"]), HasSubstr("authentication failed"));
    EXPECT_THAT(text_of(refused["redis"]["detail"]), HasSubstr("NOAUTH"));
    variables["REDIS_URL"] = "redis://:hunter2@127.0.0.1";
    EXPECT_THAT(squads({"health"}).out, AllOf(HasSubstr("WRONGPASS"), Not(HasSubstr("hunter2"))));
}

TEST_F(Stack, PostgresRunsForRootInAUserNamespace) {
    const Result result = shell(
        fmt::format("unshare --map-root-user sh -c '\"$0\" stack up postgres; s=$?; \"$0\" stack "
                    "down; exit $s' {}",
                    shell_quote(program)));
    EXPECT_EQ(result.exit, 0) << result.out << result.err;
}

TEST_F(Stack, DownSparesAProcessThatHasOnlyThePid) {
    succeeds({"stack", "up", "redis"});
    Json record = parse_json(read(folder() / "redis/process.json"));
    ::kill(record["pid"], SIGKILL);
    ASSERT_TRUE(
        eventually([&] { return services({"stack", "status"})["redis"]["status"] == "stopped"; }));

    Child bystander = spawn({"sleep", "100"});
    record["pid"] = bystander.pid();
    write(folder() / "redis/process.json", record.dump());
    EXPECT_THAT(squads({"stack", "down"}).out, HasSubstr("Nothing was running"));
    bystander.signal(SIGUSR1);
    EXPECT_EQ(bystander.wait().exit, 128 + SIGUSR1);
    succeeds({"stack", "up"});
}

TEST_F(Stack, AKilledPostgresStartsAgainThoughInitIsSlowToCollectIt) {
    ::prctl(PR_SET_CHILD_SUBREAPER, 1);
    succeeds({"stack", "up", "postgres"});
    ::prctl(PR_SET_CHILD_SUBREAPER, 0);
    const pid_t server = services({"stack", "status"})["postgres"]["pid"];
    ::kill(server, SIGKILL);
    siginfo_t ended{};
    ASSERT_EQ(::waitid(P_PID, server, &ended, WEXITED | WNOWAIT), 0);
    Child again = start({"stack", "up"});
    std::this_thread::sleep_for(std::chrono::milliseconds(500));
    ::waitpid(server, nullptr, 0);
    const Result result = again.wait();
    EXPECT_EQ(result.exit, 0) << result.out;
}

TEST_F(Stack, DamagedFilesDoNotKeepAServerRunning) {
    succeeds({"stack", "up", "redis"});
    write(folder() / "postgres/process.json", R"({"pid": "x"})");
    fs::remove(folder() / "stack.json");
    EXPECT_EQ(services({"stack", "status"})["redis"]["status"], "running");
    write(folder() / "stack.json", "{");
    EXPECT_EQ(services({"stack", "down"})["redis"]["detail"], "stopped");
    EXPECT_EQ(read(folder() / "stack.json"), "{");
}

TEST_F(Stack, APortChangesOnlyByInitAndWhileItsServerIsDown) {
    succeeds({"stack", "up", "redis"});
    variables["REDIS_PORT"] = "7000";
    EXPECT_THAT(squads({"stack", "up"}).err, HasSubstr("redis keeps port 6379"));
    EXPECT_THAT(squads({"stack", "init"}).err, HasSubstr("stack down redis"));
    EXPECT_EQ(saved()["values"]["REDIS_PORT"], "6379");
    succeeds({"stack", "down"});
    succeeds({"stack", "init"});
    EXPECT_EQ(saved()["values"]["REDIS_PORT"], "7000");
}

TEST_F(Stack, AServerIsOnRecordBeforeItRuns) {
    write_program(root / "bin/redis-server",
                  "#!/bin/sh\nread -r record </proc/self/fd/3/process.json\n"
                  "echo \"$record\" | grep -qw $$ && echo recorded first\n");
    ASSERT_EQ(shell("chmod -R o+rx ../bin && chmod o+x ..").exit, 0);
    EXPECT_THAT(squads({"stack", "up", "redis"}).out, HasSubstr("recorded first"));
}

TEST_F(Stack, AFrozenServerIsNotRespondingAndCanBeStopped) {
    succeeds({"stack", "up", "redis"});
    ::kill(services({"stack", "status"})["redis"]["pid"], SIGSTOP);
    EXPECT_EQ(services({"health", "--timeout", "0.1"})["redis"]["status"], "not responding");
    succeeds({"stack", "down", "redis"});
    EXPECT_THAT(squads({"stack", "logs", "redis", "-n", "1"}).out,
                ::testing::MatchesRegex("[^\n]*bye bye[^\n]*\n"));
    EXPECT_EQ(json({"stack", "logs", "redis", "-n", "0"})["log"], "");
}

TEST_F(Stack, ATakenPortIsNamedAndHoldsUpNoOther) {
    const SilentPort taken;
    variables["POSTGRES_PORT"] = taken.port();
    const Result result = squads({"stack", "up", "postgres", "redis"});
    EXPECT_EQ(result.exit, 1);
    EXPECT_THAT(result.out, AllOf(HasSubstr("port " + taken.port()), HasSubstr("POSTGRES_PORT=")));
    EXPECT_EQ(services({"stack", "status"})["redis"]["status"], "running");
}

TEST_F(Stack, AFailedStartShowsTheLogAndLeavesNoHalfMadeData) {
    write_program(root / "bin/initdb", "#!/bin/sh\ntouch \"$2/half\"; echo disk is full; exit 1\n");
    write_program(root / "bin/redis-server", "#!/bin/sh\necho bad config; exit 1\n");
    ASSERT_EQ(shell("chmod -R o+rx ../bin && chmod o+x ..").exit, 0);
    const Result result = squads({"stack", "up", "postgres", "redis"});
    EXPECT_EQ(result.exit, 1);
    EXPECT_THAT(result.out, AllOf(HasSubstr("disk is full"), HasSubstr("bad config")));
    EXPECT_FALSE(has(folder() / "postgres/data"));
}

TEST_F(Stack, TheExportsLeadRealClaudeCodeToTheBridge) {
    const ModelServer model(*this, [](const ModelRequest&) { return say("hello"); });
    const LoopbackSite bridge([](const auto&, auto& out, size_t) { out.body = "{}"; });
    variables["BRIDGE_PORT"] = bridge.url().substr(bridge.url().rfind(':') + 1);
    succeeds({"stack", "init", "bridge"});
    ASSERT_EQ(with_exports("claude -p hi </dev/null").exit, 0);
    ASSERT_THAT(bridge.requests(), Not(IsEmpty()));
    const httplib::Request sent = bridge.requests().front();
    EXPECT_EQ(sent.path, "/v1/logs");
    EXPECT_EQ(sent.get_header_value("Authorization"),
              "Bearer " + text_of(saved()["values"]["BRIDGE_TOKEN"]));
    EXPECT_TRUE(parse_json(sent.body).contains("resourceLogs"));
}

}  // namespace
}  // namespace squads::testing
