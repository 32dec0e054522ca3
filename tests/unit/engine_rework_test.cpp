// The engine when finished work is refused: rework, reviews and races.
#include "unit/simulation.hpp"

namespace squads::testing {

TEST(EngineRework, RejectedWorkGoesBackWithItsEvidenceUntilTheRoundsRunOut) {
    Simulation run({{.name = "a", .rework = 2}, {"b", after("a")}});
    run.reject("a");
    EXPECT_EQ(run.last_start("a").evidence, "the evidence");
    run.reject("a");
    EXPECT_EQ(run.status("b"), TaskStatus::Blocked);
    run.reject("a");
    EXPECT_EQ(run.state("a").reworks, 2);
    EXPECT_EQ(run.status("b"), TaskStatus::Skipped);
    EXPECT_EQ(run.outcome(), RunStatus::Failed);

    run.resume();
    EXPECT_EQ(run.last_start("a").evidence, "the evidence");
}

TEST(EngineRework, ReworkStaysInsideTheCap) {
    Simulation run({{.name = "a", .cap = 10, .rework = 5}});
    run.reject("a", FailureKind::Check, {}, 6);
    EXPECT_EQ(run.last_start("a").allowance, 4);
    run.reject("a", FailureKind::Check, {}, 4);
    EXPECT_EQ(run.failure("a").kind, FailureKind::TaskCap);
    EXPECT_EQ(run.state("a").attempts, 2);
}

TEST(EngineRework, ConflictsUseUpNoRoundButHaveABoundOfTheirOwn) {
    Simulation run({{"a"}});
    while (run.outcome() == RunStatus::Running) {
        run.reject("a", FailureKind::Conflict);
    }
    EXPECT_EQ(run.state("a").attempts, 11);
}

TEST(EngineRework, AReviewRedoesTheNamedTaskAndThoseBetweenButNoOther) {
    Simulation run({{"a"},
                    {"other"},
                    {"b", after("a")},
                    {.name = "review", .after = after("b", "other"), .rework = 1}});
    for (const char* name : {"a", "other", "b"}) {
        run.finish(name);
    }
    run.reject("review", FailureKind::Review, {"a"});
    EXPECT_EQ(run.last_start("a").evidence, "the evidence");
    for (const char* name : {"a", "b", "review"}) {
        run.finish(name);
    }
    EXPECT_THAT(run.started(), ElementsAre("a", "other", "b", "review", "a", "b", "review"));
    EXPECT_EQ(run.outcome(), RunStatus::Completed);
}

TEST(EngineRework, ARaceIsWonByTheFirstThatDidSomething) {
    Simulation run({{"idle"},
                    {"quick"},
                    {"slow"},
                    {.name = "race", .after = after("idle", "quick", "slow"), .race = true},
                    {"next", after("race")}});
    run.step(event::Finished{.task = 0, .did_nothing = true});
    EXPECT_EQ(run.status("race"), TaskStatus::Blocked);
    run.finish("quick");
    EXPECT_EQ(run.all<effect::Won>().at(0).winner, 1);
    EXPECT_THAT(run.stops("slow"), ElementsAre(FailureKind::Outrun));
    run.fail("slow");
    run.finish("next");
    EXPECT_EQ(run.outcome(), RunStatus::Completed);
}

TEST(EngineRework, ARaceFailsOnlyWhenEveryRacerHas) {
    Simulation run({{"x"}, {"y"}, {.name = "race", .after = after("x", "y"), .race = true}});
    run.fail("x");
    EXPECT_EQ(run.outcome(), RunStatus::Running);
    run.fail("y");
    EXPECT_EQ(run.status("race"), TaskStatus::Failed);
}

namespace {

std::vector<SimulatedTask> random_reviewed_tasks(Dice& dice) {
    std::vector<SimulatedTask> tasks;
    Words names;
    for (size_t count = 1 + dice.below(7); count > 0; --count) {
        SimulatedTask task{.name = fmt::format("t{}", count),
                           .rework = static_cast<int>(dice.below(3))};
        std::ranges::copy_if(names, std::back_inserter(task.after),
                             [&](auto&) { return dice.one_in(2); });
        names.push_back(task.name);
        if (dice.one_in(4)) {
            for (const char* backend : {"+x", "+y"}) {
                tasks.emplace_back(task).name += backend;
            }
            task = {.name = task.name, .after = {task.name + "+x", task.name + "+y"}, .race = true};
        }
        tasks.push_back(task);
    }
    return tasks;
}

}  // namespace

TEST(EngineRework, AnyRejectionsEndAndAResumeThenCompletes) {
    std::set<RunStatus> outcomes;
    for_seeds(1500, [&](Dice& dice) {
        const std::vector<SimulatedTask> tasks = random_reviewed_tasks(dice);
        const Limits limits{.parallel = dice.below(3)};
        Simulation run(tasks, limits);
        const auto play = [&](bool roughly) {
            for (int steps = 0; run.outcome() == RunStatus::Running; ++steps) {
                std::vector<SimulatedTask> running;
                std::ranges::copy_if(tasks, std::back_inserter(running), [&](const auto& task) {
                    return run.status(task.name) == TaskStatus::Running;
                });
                ASSERT_FALSE(running.empty()) << "it is stuck";
                ASSERT_LT(steps, 2000);
                const SimulatedTask task = one_of(dice, running);
                ASSERT_FALSE(task.race);
                if (!roughly || dice.below(5) < 3) {
                    run.finish(task.name);
                } else if (dice.one_in(8)) {
                    run.resume(limits);
                } else if (task.after.empty() || dice.one_in(2)) {
                    run.reject(task.name);
                } else {
                    run.reject(task.name, FailureKind::Review, {one_of(dice, task.after)});
                }
            }
        };
        play(true);
        outcomes.insert(run.outcome());
        run.resume(limits);
        play(false);
        EXPECT_EQ(run.outcome(), RunStatus::Completed);
        for (const SimulatedTask& task : tasks) {
            const bool is_racer = task.name.find('+') != std::string::npos;
            EXPECT_TRUE(is_racer || run.status(task.name) == TaskStatus::Completed) << task.name;
        }
    });
    EXPECT_THAT(outcomes, ElementsAre(RunStatus::Completed, RunStatus::Failed));
}

}  // namespace squads::testing
