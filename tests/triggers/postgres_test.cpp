// Against a real PostgreSQL, as its superuser.
#include <netinet/in.h>
#include <sys/socket.h>

#include <thread>

#include "trigger_fixture.hpp"

namespace squads::testing {
namespace {

using PostgresTriggers = Triggers;

TEST_F(PostgresTriggers, ConditionsWorkAndCanOnlyRead) {
    ASSERT_NO_FATAL_FAILURE(start_postgres());
    ASSERT_EQ(psql("SHOW is_superuser"), "on");
    expect_the_manuals_example_to_work();
    EXPECT_EQ(psql("SELECT status FROM squads_triggers.trigger_firings"), "completed");

    psql("CREATE TABLE public.orders AS SELECT 3 AS late");
    const std::string own_file = root / "tmp/own";
    write(own_file, "1");
    expect_refused({{"DELETE FROM orders RETURNING 1", "(denied|read-only)"},
                    {"SELECT 0; DROP TABLE orders", "one statement"},
                    {"COMMIT", "only be a SELECT"},
                    {fmt::format("COPY orders TO '{}'", own_file), "only be a SELECT"},
                    {fmt::format("SELECT pg_read_file('{}')", own_file), "permission denied"},
                    {"SELECT set_config('role', 'none', true) = ''", "cannot set parameter"},
                    {"SELECT set_config('session_authorization', 'squads', true) = ''",
                     "cannot set parameter"},
                    {"SELECT set_config('transaction_read_only', 'off', true) = ''", "read-write"},
                    {"SELECT 'yes'", "neither a boolean"},
                    {"SELECT set_config('statement_timeout', '0', true) = '', pg_sleep(60)",
                     "stopped after"}});
    EXPECT_EQ(read(own_file), "1");
    sync("  - {name: late, condition: 'SELECT late FROM orders; -- yours'}\n");
    EXPECT_THAT(fired_and_done(), ElementsAre("ops/late"));

    // Another project shares the database, but no metric.
    succeeds({"metric", "set", "mine", "1"});
    directory = root / "other";
    write(directory / squad_file,
          "---\ntriggers:\n  - name: a\n    condition: SELECT value FROM "
          "latest_metrics WHERE name = 'mine'\n---\n");
    write(directory / ".agents/squads/ops/lead.md", "Lead.\n");
    succeeds({"trigger", "sync"});
    EXPECT_THAT(fired(), IsEmpty());

    const std::string url = std::exchange(variables["SQUADS_DATABASE_URL"], "");
    EXPECT_THAT(squads({"trigger", "tick"}).err, HasSubstr("were synced to PostgreSQL"));

    variables["SQUADS_DATABASE_URL"] = url;
    psql("CREATE ROLE plain LOGIN PASSWORD 'dummy'");
    psql("CREATE DATABASE plain OWNER plain");
    variables["SQUADS_DATABASE_URL"] = "postgresql://plain:dummy@127.0.0.1:5433/plain";
    directory = project;
    variables["HOME"] = root / "plain";
    expect_first_uses_at_once_to_work();
    expect_refused({{"DELETE FROM metric_values RETURNING 1", "read-only"}});

    variables["HOME"] = home;
    variables["SQUADS_DATABASE_URL"] = url;
    Child locker = spawn({"psql", url, "-c", "BEGIN", "-c", "LOCK squads_triggers.trigger_firings",
                          "-c", "SELECT pg_sleep(60)"});
    ASSERT_TRUE(eventually([&] {
        return psql("SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'PgSleep'") == "1";
    }));
    EXPECT_THAT(squads({"trigger", "tick"}).err, HasSubstr("no answer in 3 s"));
}

TEST_F(PostgresTriggers, OnlyASyncMovesToTheStackAndNothingIsLost) {
    sync(
        "  - {name: cooling, condition: SELECT 1}\n"
        "  - {name: stopped, condition: SELECT 1}\n"
        "  - {name: high, condition: \"SELECT value > 1 FROM latest_metrics WHERE name = 'x'\"}\n");
    succeeds({"trigger", "disable", "stopped"});
    ASSERT_NO_FATAL_FAILURE(start_postgres());
    EXPECT_THAT(succeeds({"trigger", "list"}).err, HasSubstr("were synced to SQLite"));
    variables.erase("SQUADS_DATABASE_URL");
    EXPECT_THAT(fired_and_done(), ElementsAre("ops/cooling"));
    succeeds({"metric", "set", "x", "2"});

    EXPECT_THAT(one_line(succeeds({"trigger", "sync"}).out), HasSubstr("were carried over"));
    EXPECT_THAT(json({"trigger", "status"})["store"].get<std::string>(), HasSubstr("PostgreSQL"));
    EXPECT_THAT(fired_and_done(), ElementsAre("ops/high"));
}

TEST_F(PostgresTriggers, EachConditionOfABatchGetsItsOwnVerdict) {
    ASSERT_NO_FATAL_FAILURE(start_postgres());
    psql("CREATE TABLE public.orders AS SELECT 0 AS late");
    std::string list = "  - {name: broken, condition: SELECT late FROM orders}\n";
    for (int number = 0; number < 250; ++number) {
        list += fmt::format("  - {{name: t{0}, condition: 'SELECT {0} % 100 = 42'}}\n", number);
    }
    sync(list);
    psql("DROP TABLE orders");
    const Json tick = squads({"--json", "trigger", "tick"}).json();
    wait_for_runs();
    ASSERT_EQ(tick["errors"].size(), 1);
    EXPECT_THAT(tick["errors"][0].get<std::string>(), HasSubstr("ops/broken: the condition fails"));
    const std::string ran(trim(read("ran")));
    EXPECT_THAT(split(ran, '\n'), ::testing::UnorderedElementsAre(
                                      "t42 smart lead", "t142 smart lead", "t242 smart lead"));
}

// Two share a journal, as on one machine. The third has its own, so only the database is between
// it and them.
TEST_F(PostgresTriggers, ThreeSchedulersFireEachOnceUnderKills) {
    ASSERT_NO_FATAL_FAILURE(start_postgres());
    const size_t count = environment("SQUADS_TEST_ALL").empty() ? 16 : 200;
    std::string list;
    Words expected;
    for (size_t number = 0; number < count; ++number) {
        const bool by_event = number % 2 == 0;
        list += fmt::format("  - {{name: t{}, condition: '{}'}}\n", number,
                            by_event ? "event: go" : "SELECT true");
        expected.push_back(fmt::format("t{} {} lead", number, by_event ? "event" : "smart"));
    }
    const fs::path homes[] = {home, home, root / "elsewhere"};
    configure(homes[2]);
    for (const fs::path& each : homes) {
        variables["HOME"] = each;
        sync(list);
    }
    succeeds({"trigger", "emit", "go"});

    std::optional<Child> schedulers[3];
    const auto replace = [&](size_t which) {
        schedulers[which].reset();
        variables["HOME"] = homes[which];
        schedulers[which].emplace(start({"trigger", "run", "--every", "0.01", "-p", "0"}));
    };
    for (size_t which = 0; which < 3; ++which) {
        replace(which);
    }
    Dice dice(4);
    size_t kills = 0;
    // A run's folder appears between its claim and its record, which is where a kill matters.
    for (size_t folders = 0; folders < count;) {
        const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(20);
        while (names_in(project / ".squad/runs").size() == folders) {
            ASSERT_LT(std::chrono::steady_clock::now(), deadline);
            std::this_thread::sleep_for(std::chrono::microseconds(200));
        }
        std::this_thread::sleep_for(std::chrono::microseconds(dice.below(6000)));
        const size_t spared = dice.below(6);
        for (size_t which = 0; which < 3; ++which) {
            if (which != spared) {
                replace(which);
                ++kills;
            }
        }
        folders = names_in(project / ".squad/runs").size();
    }
    EXPECT_GT(kills, 2);
    const std::string outcomes =
        "SELECT status, count(*) FROM squads_triggers.trigger_firings "
        "GROUP BY status";
    EXPECT_TRUE(eventually([&] { return psql(outcomes) == fmt::format("completed|{}", count); }))
        << psql(outcomes);
    const std::string ran(trim(read("ran")));
    EXPECT_THAT(split(ran, '\n'), ::testing::UnorderedElementsAreArray(expected));
    size_t runs = 0;
    for (const fs::path& each : {homes[0], homes[2]}) {
        variables["HOME"] = each;
        runs += json({"exec", "list", "-n", "0"})["executions"].size();
    }
    EXPECT_EQ(runs, count);
    RecordProperty("kills", static_cast<int>(kills));
}

TEST_F(PostgresTriggers, AServerThatIsDownOrSilentIsNamedWithoutItsPassword) {
    for (const char* rest : {"hunter2@[broken", "a@hunter2@127.0.0.1/db", "1/hunter2@127.0.0.1"}) {
        variables["SQUADS_DATABASE_URL"] = std::string("postgresql://localhost:") + rest;
        EXPECT_THAT(squads({"trigger", "tick"}).err,
                    AllOf(HasSubstr("malformed"), Not(HasSubstr("hunter2"))));
    }

    variables["SQUADS_DATABASE_URL"] = "postgresql://me:hunter2@127.0.0.1:5544/db";
    EXPECT_THAT(squads({"trigger", "tick"}).err,
                AllOf(HasSubstr("127.0.0.1:5544/db"), HasSubstr("refused")));

    const Descriptor silent(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
    const sockaddr_in address{AF_INET, htons(5544), {htonl(INADDR_LOOPBACK)}};
    ASSERT_EQ(::bind(silent.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address), 0);
    ASSERT_EQ(::listen(silent.get(), 4), 0);
    const Result result = squads({"trigger", "tick"});
    EXPECT_EQ(result.exit, 1);
    EXPECT_THAT(result.err, AllOf(HasSubstr("no answer in 3 s"), Not(HasSubstr("hunter2"))));
    succeeds({"run", "ops"});
}

}  // namespace
}  // namespace squads::testing
