// The scheduler, on the embedded store.
#include <squads/support/database.hpp>

#include "trigger_fixture.hpp"

namespace squads::testing {
namespace {

TEST_F(Triggers, TheManualsExampleWorksWithNoServer) {
    expect_the_manuals_example_to_work();
    EXPECT_EQ(json({"exec", "list"})["executions"][0]["trigger"], "smart");
    EXPECT_EQ(json({"trigger", "status"})["outcomes"], Json({{"completed", 1}}));
    variables["LD_DEBUG"] = "files";
    EXPECT_THAT(squads({"trigger", "tick"}).err,
                AllOf(HasSubstr("libsqlite3"), Not(HasSubstr("libpq"))));
}

TEST_F(Triggers, MissedTimesFireOnceAndCooldownsHold) {
    set_clock("2027-01-04 06:30:00");
    sync(
        "  - {name: hourly, schedule: '0 * * * *'}\n"
        "  - {name: slow, condition: SELECT 1, cooldown: 2 days}\n");
    const auto at = [&](const char* time) {
        set_clock(time);
        return fired_and_done();
    };
    EXPECT_THAT(at("2027-01-04 06:59:00"), ElementsAre("ops/slow"));
    EXPECT_THAT(at("2027-01-04 07:00:10"), ElementsAre("ops/hourly"));
    EXPECT_THAT(at("2027-01-04 07:00:40"), IsEmpty());
    EXPECT_THAT(at("2027-01-05 12:10:00"), ElementsAre("ops/hourly"));
    EXPECT_THAT(at("2027-01-05 12:11:00"), IsEmpty());
    EXPECT_THAT(at("2027-01-05 11:00:10"), IsEmpty());
    succeeds({"trigger", "disable", "hourly"});
    set_clock("2027-01-06 07:10:00");
    succeeds({"trigger", "enable", "hourly"});
    EXPECT_THAT(at("2027-01-06 07:11:00"), ElementsAre("ops/slow"));
}

TEST_F(Triggers, ALateFiringDoesNotMoveASchedule) {
    set_clock("2027-01-04 06:30:00");
    sync("  - {name: daily, schedule: '0 7 * * *', cooldown: 1 day}\n");
    for (const auto& [time, firings] : {std::pair("2027-01-04 15:00:00", 1),
                                        {"2027-01-05 15:01:00", 0},
                                        {"2027-01-06 07:02:00", 1},
                                        {"2027-01-07 07:01:00", 0},
                                        {"2027-01-07 07:02:10", 1}}) {
        set_clock(time);
        EXPECT_EQ(fired_and_done().size(), firings) << time;
    }
}

TEST_F(Triggers, FiringByHandDoesNotUseUpAnEvent) {
    sync("  - {name: a, condition: 'event: e'}\n");
    succeeds({"trigger", "emit", "e", "the lint job"});
    succeeds({"trigger", "fire", "a"});
    wait_for_runs();
    EXPECT_THAT(fired_and_done(), ElementsAre("ops/a"));
    EXPECT_THAT(read("prompt-lead"), HasSubstr("the lint job"));
}

TEST_F(Triggers, EventsWaitForTheLastRunAndForRoomByPriority) {
    succeeds({"trigger", "emit", "ci.failed"});
    sync(
        "  - {name: later, condition: 'event: ci.failed', priority: 9}\n"
        "  - {name: first, condition: 'event: ci.failed', priority: 1}\n");
    EXPECT_THAT(fired(), IsEmpty());
    write("hold", "");
    succeeds({"trigger", "emit", "CI.failed"});
    EXPECT_THAT(fired({"-p", "1"}), ElementsAre("ops/first"));
    EXPECT_THAT(fired({"-p", "1"}), IsEmpty());
    succeeds({"trigger", "emit", "ci.failed"});
    succeeds({"trigger", "emit", "ci.failed"});
    EXPECT_THAT(fired(), ElementsAre("ops/later"));
    EXPECT_THAT(squads({"trigger", "fire", "first"}).err, HasSubstr("still going"));
    fs::remove(project / "hold");
    wait_for_runs();
    EXPECT_THAT(fired_and_done(), ElementsAre("ops/first"));
    EXPECT_THAT(fired(), IsEmpty());
}

TEST_F(Triggers, AResumedRunHoldsItsTriggerBackAgain) {
    sync("  - {name: a, condition: 'event: e'}\n");
    write("hold", "");
    const std::string run = json({"trigger", "fire", "a"}).at("run");
    squads({"cancel", run});
    wait_for_runs();
    EXPECT_THAT(fired(), IsEmpty());
    succeeds({"resume", run, "--detach"});
    succeeds({"trigger", "emit", "e"});
    EXPECT_THAT(fired(), IsEmpty());
    fs::remove(project / "hold");
    wait_for_runs();
    EXPECT_THAT(fired_and_done(), ElementsAre("ops/a"));
}

TEST_F(Triggers, ManyFirstUsesAtOnceLoseNothing) {
    expect_first_uses_at_once_to_work();
}

TEST_F(Triggers, ARoutinesAgentsRunInTurnAndAreToldWhy) {
    sync(
        "  - name: r\n    condition: 'event: e'\n    agents: lead, cost-tracker\n"
        "    task: Look at {this}\n    context: {branch: main}\n");
    succeeds({"trigger", "emit", "e", "it's $1; {{task}}"});
    fired_and_done();
    EXPECT_EQ(read("ran"), "r event lead\nr event cost-tracker\n");
    EXPECT_THAT(read("prompt-cost-tracker"),
                AllOf(HasSubstr("result of lead"), HasSubstr("Look at {this}"),
                      HasSubstr(R"("branch":"main")"), HasSubstr("it's $1; {{task}}")));
}

TEST_F(Triggers, ADailyCapRefusesTheRunOnce) {
    configure(home, ", paid: true");
    variables["SQUADS_DAILY_BUDGET"] = "0";
    sync("  - {name: a, condition: SELECT 1}\n");
    const Result tick = squads({"trigger", "tick"});
    EXPECT_EQ(tick.exit, 1);
    EXPECT_THAT(tick.out, HasSubstr("ops/a was refused: nothing can start"));
    EXPECT_THAT(fired(), IsEmpty());
    EXPECT_FALSE(has("ran"));
}

TEST_F(Triggers, AConditionThatBreaksLaterSparesTheOthers) {
    sync(
        "  - {name: a, condition: \"SELECT name FROM latest_metrics WHERE name = 'x'\"}\n"
        "  - {name: b, condition: \"SELECT value FROM latest_metrics WHERE name = 'x'\"}\n");
    succeeds({"metric", "set", "x", "1"});
    Child scheduler = start({"trigger", "run", "--every", "0.01"});
    ASSERT_TRUE(eventually([&] { return has("ran"); }));
    ASSERT_TRUE(eventually([&] { return json({"trigger", "status"})["errors"].size() == 1; }));
    scheduler.signal(SIGTERM);
    wait_for_runs();
    EXPECT_EQ(read("ran"), "b smart lead\n");
}

// Puts the store and the journal as a kill at each step would leave them.
TEST_F(Triggers, AHalfDoneClaimIsFinishedOnce) {
    sync("  - {name: a, condition: SELECT 1}\n");
    fired_and_done();
    const fs::path state = home / ".local/state/squads";
    Database store(state / "triggers" / names_in(state / "triggers").at(0) / "store.db");

    store.execute("UPDATE trigger_firings SET status = 'claimed', run = ''");
    EXPECT_THAT(fired_and_done(), IsEmpty());
    EXPECT_EQ(json({"trigger", "status"})["outcomes"], Json({{"completed", 1}}));

    store.execute("UPDATE trigger_firings SET status = 'claimed', run = '', token = 'unstarted'");
    EXPECT_THAT(fired_and_done(), ElementsAre("ops/a"));
    EXPECT_THAT(fired_and_done(), IsEmpty());
    EXPECT_EQ(read("ran"), "a smart lead\na smart lead\n");

    store.execute("UPDATE trigger_format SET version = 2");
    EXPECT_THAT(squads({"trigger", "tick"}).err, HasSubstr("later release"));
}

TEST_F(Triggers, TheUnitNamesThisProjectAndSparesItsRuns) {
    variables["SQUADS_DAILY_BUDGET"] = "5";
    variables["PATH"] += ":/50% \"off\"";
    EXPECT_THAT(succeeds({"trigger", "unit"}).out,
                AllOf(HasSubstr("\nWorkingDirectory=" + project.string() + "\n"),
                      HasSubstr("/squads\" trigger run\n"), HasSubstr(R"(:/50%% \"off\"")"),
                      HasSubstr("\nEnvironment=\"SQUADS_DAILY_BUDGET=5\"\n"),
                      HasSubstr("\nKillMode=process\n")));
}

}  // namespace
}  // namespace squads::testing
