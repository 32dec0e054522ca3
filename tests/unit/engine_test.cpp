// The engine by example: order, retries, halts, messages and resumes.
#include "unit/simulation.hpp"

namespace squads::testing {

using ::testing::FieldsAre;

TEST(Engine, FailureBlocksOnlyDescendants) {
    Simulation run({{"a"}, {"b", after("a")}, {"c", after("b")}, {"d"}});
    run.fail("a");
    EXPECT_EQ(run.status("b"), TaskStatus::Skipped);
    EXPECT_EQ(run.failure("c").kind, FailureKind::Dependency);
    EXPECT_EQ(run.status("d"), TaskStatus::Running);
    EXPECT_EQ(run.outcome(), RunStatus::Running);
    run.finish("d");
    EXPECT_EQ(run.outcome(), RunStatus::Failed);
}

TEST(Engine, TaskStartsTheMomentItsOwnDependenciesFinish) {
    Simulation run(
        {{"slow"}, {"quick"}, {"next", after("quick")}, {"last", after("slow", "next")}});
    run.finish("quick");
    EXPECT_EQ(run.status("next"), TaskStatus::Running);
    run.finish("next");
    EXPECT_EQ(run.status("last"), TaskStatus::Blocked);
    run.finish("slow");
    run.finish("last");
    EXPECT_EQ(run.outcome(), RunStatus::Completed);
}

TEST(Engine, LongestPathGoesFirstAndThenThePlansOrder) {
    Simulation run({{"alone"}, {"x"}, {"y", after("x")}, {"z", after("y")}}, {.parallel = 1});
    run.finish("x");
    run.finish("y");
    run.finish("alone");
    EXPECT_THAT(run.started(), ElementsAre("x", "y", "alone", "z"));
}

TEST(Engine, ParallelLimitHoldsTasksBackUntilOneEnds) {
    Simulation run({{"a"}, {"b"}, {"c"}, {"d"}}, {.parallel = 2});
    EXPECT_THAT(run.started(), ElementsAre("a", "b"));
    run.fail("b");
    EXPECT_THAT(run.started(), ElementsAre("a", "b", "c"));
    EXPECT_EQ(run.status("d"), TaskStatus::Pending);
}

TEST(Engine, RetriesBackOffUpToAMinuteAndThenRunOut) {
    Simulation run({{.name = "a", .retries = 9}});
    std::vector<std::int64_t> waits;
    for (int retry = 0; retry < 9; ++retry) {
        run.fail("a");
        waits.push_back(run.all<effect::Sleep>().at(retry).milliseconds);
        run.wake("a");
    }
    EXPECT_THAT(waits, ElementsAre(500, 1000, 2000, 4000, 8000, 16'000, 32'000, 60'000, 60'000));
    run.fail("a");
    EXPECT_EQ(run.state("a").attempts, 10);
    EXPECT_EQ(run.outcome(), RunStatus::Failed);
}

TEST(Engine, TaskThatWaitsToRetryGivesUpItsPlace) {
    Simulation run({{.name = "a", .retries = 1}, {"b"}}, {.parallel = 1});
    run.fail("a");
    run.wake("a");
    EXPECT_EQ(run.status("a"), TaskStatus::Pending);
    run.finish("b");
    EXPECT_THAT(run.started(), ElementsAre("a", "b", "a"));
}

TEST(Engine, OnlyFailuresThatMayPassAreRetried) {
    using enum FailureKind;
    const auto status_after = [](FailureKind kind) {
        Simulation run({{.name = "a", .retries = 1}});
        run.fail("a", kind);
        return run.status("a");
    };
    for (const FailureKind kind : {Error, RateLimit, Outage, EmptyAnswer, Crash, Timeout}) {
        EXPECT_EQ(status_after(kind), TaskStatus::Waiting) << kind;
    }
    for (const FailureKind kind : {Auth, Quota, Model, ContextTooLong, Refusal, TaskCap}) {
        EXPECT_EQ(status_after(kind), TaskStatus::Failed) << kind;
    }
}

TEST(Engine, LostConversationStartsAfreshWithoutUsingARetry) {
    Simulation run({{"a"}});
    run.fail("a", FailureKind::ConversationLost);
    EXPECT_EQ(run.last_start("a").attempt, 2);
    EXPECT_EQ(run.last_start("a").after, FailureKind::ConversationLost);
}

TEST(Engine, TimeoutStopsTheAttemptOnceAndTheRetryIsToldOfIt) {
    Simulation run({{.name = "a", .retries = 1}, {"b"}});
    run.time_out("a");
    run.time_out("a");
    EXPECT_THAT(run.stops("a"), ElementsAre(FailureKind::Timeout));
    EXPECT_THAT(run.stops("b"), IsEmpty());
    run.fail("a", FailureKind::Timeout);
    run.wake("a");
    EXPECT_EQ(run.last_start("a").after, FailureKind::Timeout);
}

TEST(Engine, CancelStopsWhatRunsAndEndsOnlyOnceItHasStopped) {
    Simulation run({{"a"}, {"b", after("a")}, {.name = "c", .retries = 1}});
    run.fail("c");
    run.halt(RunStatus::Cancelled);
    EXPECT_THAT(run.stops("a"), ElementsAre(FailureKind::Cancelled));
    EXPECT_EQ(run.outcome(), RunStatus::Running);
    run.wake("c");
    run.fail("a");
    for (const char* name : {"a", "b", "c"}) {
        EXPECT_EQ(run.status(name), TaskStatus::Cancelled) << name;
    }
    EXPECT_EQ(run.outcome(), RunStatus::Cancelled);
}

TEST(Engine, AnswerThatArrivesAfterACancelIsKept) {
    Simulation run({{"a"}, {"b", after("a")}});
    run.halt(RunStatus::Cancelled);
    run.finish("a");
    EXPECT_EQ(run.status("a"), TaskStatus::Completed);
    EXPECT_THAT(run.started(), ElementsAre("a"));
    EXPECT_EQ(run.outcome(), RunStatus::Cancelled);
}

TEST(Engine, CancelBeforeTheBeginningStartsNothing) {
    const Simulation run({{"a"}}, {}, {event::Halt{RunStatus::Cancelled}});
    EXPECT_THAT(run.started(), IsEmpty());
    EXPECT_EQ(run.outcome(), RunStatus::Cancelled);
}

TEST(Engine, InterruptionLeavesUnstartedTasksAsTheyAre) {
    Simulation run({{"a"}, {"b", after("a")}});
    run.halt(RunStatus::Interrupted);
    run.fail("a");
    EXPECT_EQ(run.status("a"), TaskStatus::Interrupted);
    EXPECT_EQ(run.status("b"), TaskStatus::Blocked);
    EXPECT_EQ(run.outcome(), RunStatus::Interrupted);
}

TEST(Engine, MessageToARunningTaskIsSettledOnlyWhenItArrives) {
    Simulation run({{"a"}});
    run.post(7, "a");
    EXPECT_EQ(run.all<effect::Deliver>("a").at(0).message, 7);
    EXPECT_THAT(run.all<effect::Settled>(), IsEmpty());
    run.receive(7, "a");
    run.finish("a");
    EXPECT_THAT(run.all<effect::Settled>(), ElementsAre(FieldsAre(7, MessageStatus::Delivered)));
}

TEST(Engine, MessagesToALaterTaskGoWithItsPrompt) {
    Simulation run({{"a"}, {"b", after("a")}});
    run.post(1, "b");
    run.post(2, "b");
    run.finish("a");
    EXPECT_THAT(run.all<effect::Deliver>(), IsEmpty());
    EXPECT_THAT(run.last_start("b").messages, ElementsAre(1, 2));
}

TEST(Engine, MessageThatAFailedAttemptNeverReadGoesToTheNext) {
    Simulation run({{.name = "a", .retries = 1}});
    run.post(1, "a");
    run.post(2, "a");
    run.receive(1, "a");
    run.fail("a");
    run.wake("a");
    EXPECT_THAT(run.last_start("a").messages, ElementsAre(2));
}

TEST(Engine, MessagesThatComeTooLateAreUndeliverable) {
    Simulation run({{"a"}, {"b"}});
    run.post(1, "a");
    run.finish("a");
    run.post(2, "a");
    EXPECT_THAT(run.all<effect::Settled>(),
                ElementsAre(FieldsAre(1, MessageStatus::Undeliverable),
                            FieldsAre(2, MessageStatus::Undeliverable)));
}

TEST(Engine, ResumeRunsAllButTheCompletedTasks) {
    Simulation run({{"done"}, {"failed"}, {"skipped", after("failed")}, {"cut", after("done")}});
    run.finish("done");
    run.fail("failed", FailureKind::Auth);
    run.resume();
    EXPECT_THAT(run.started(), ElementsAre("failed", "cut"));
    EXPECT_EQ(run.last_start("failed").after, FailureKind::Auth);
    EXPECT_EQ(run.last_start("cut").after, FailureKind::Interrupted);
    EXPECT_EQ(run.last_start("cut").attempt, 2);
    run.finish("failed");
    EXPECT_EQ(run.last_start("skipped").after, std::nullopt);
}

TEST(Engine, ResumeOfACompletedRunEndsAtOnce) {
    Simulation run({{"a"}});
    run.finish("a");
    run.resume();
    EXPECT_THAT(run.started(), IsEmpty());
    EXPECT_EQ(run.outcome(), RunStatus::Completed);
}

}  // namespace squads::testing
