// The engine with teammates: claiming, mail, and orders that come while it runs.
#include "unit/simulation.hpp"

namespace squads::testing {
namespace {

SimulatedTask teammate(std::string name, std::string specialty = "") {
    return {.name = std::move(name),
            .retries = 1,
            .part = Part::Teammate,
            .specialty = std::move(specialty)};
}

SimulatedTask on_board(std::string name, Words dependencies = {}, std::string specialty = "") {
    return {.name = std::move(name),
            .after = std::move(dependencies),
            .rework = 1,
            .part = Part::Board,
            .specialty = std::move(specialty)};
}

const Limits open_team{.stays_open = true};

}  // namespace

TEST(EngineTeam, EachTeammateClaimsOneReadyTaskAtATime) {
    Simulation run({teammate("ann"), teammate("bob"), on_board("1"), on_board("2"), on_board("3"),
                    on_board("4", after("3"))},
                   open_team);
    EXPECT_THAT(run.started(), ElementsAre("3", "1"));
    run.finish("1");
    EXPECT_EQ(run.owner("2"), "bob");
    for (const char* name : {"2", "3", "4"}) {
        run.finish(name);
    }
    EXPECT_EQ(run.outcome(), RunStatus::Running);
    run.add(on_board("5"));
    run.order(Verb::Close);
    EXPECT_EQ(run.status("bob"), TaskStatus::Completed);
    run.finish("5");
    EXPECT_EQ(run.outcome(), RunStatus::Completed);
}

TEST(EngineTeam, ATaskThatNoTeammateCanTakeDoesNotKeepASwarmWaiting) {
    Simulation run({teammate("ann", "docs"), on_board("1", {}, "qa"), on_board("2", {}, "docs")});
    run.finish("2");
    EXPECT_EQ(run.status("1"), TaskStatus::Skipped);
    EXPECT_EQ(run.outcome(), RunStatus::Failed);
}

TEST(EngineTeam, MailGoesToTheTaskInHandOrElseWakesTheTeammate) {
    Simulation run({teammate("ann"), on_board("1")}, open_team);
    run.post(7, "ann");
    EXPECT_EQ(run.all<effect::Deliver>("1").size(), 1);
    run.finish("1");
    EXPECT_THAT(run.last_start("ann").messages, ElementsAre(7));
    run.receive(7, "ann");
    run.finish("ann");
    EXPECT_EQ(run.status("ann"), TaskStatus::Idle);
    EXPECT_EQ(run.all<effect::Settled>().at(0).status, MessageStatus::Delivered);
}

TEST(EngineTeam, AReassignedTaskStartsAgainOnlyWhenItHasStopped) {
    Simulation run({teammate("ann"), teammate("bob"), on_board("1")}, open_team);
    run.order(Verb::Assign, "1", "bob");
    EXPECT_EQ(run.owner("1"), "ann");
    run.fail("1", FailureKind::Reassigned);
    EXPECT_EQ(run.last_start("1").teammate, run.id("bob"));
}

TEST(EngineTeam, ATeammateWithABadLoginStopsClaiming) {
    Simulation run({teammate("ann"), on_board("1"), on_board("2")}, open_team);
    run.fail("1", FailureKind::Auth);
    EXPECT_EQ(run.status("ann"), TaskStatus::Failed);
    EXPECT_EQ(run.status("2"), TaskStatus::Pending);
    run.add(teammate("bob"));
    EXPECT_EQ(run.owner("1"), "bob");
}

TEST(EngineTeam, AQuestionHoldsItsTaskAcrossAResumeUntilItIsAnswered) {
    Simulation run({{.name = "deploy", .question = "Now?"}, {"tell", after("deploy")}});
    run.resume();
    EXPECT_EQ(run.failure("deploy").message, "Now?");
    EXPECT_THAT(run.started(), IsEmpty());
    run.order(Verb::Approve, "deploy");
    run.finish("deploy");
    EXPECT_EQ(run.status("tell"), TaskStatus::Running);
}

TEST(EngineTeam, ResumingAFailedTaskBringsBackWhatWasSkipped) {
    Simulation run({teammate("ann"), on_board("1"), on_board("2", after("1"))},
                   {.stays_open = true, .hooked = true});
    run.fail("1");
    run.order(Verb::Resume, "1");
    EXPECT_EQ(run.status("2"), TaskStatus::Blocked);
    EXPECT_EQ(run.status("1"), TaskStatus::Pending) << "its teammate is with the hook";
    run.step(event::Returned{run.all<effect::Hook>().at(0).teammate});
    EXPECT_EQ(run.status("1"), TaskStatus::Running);
}

namespace {

// Plays a team at random, and holds each start against who is doing what.
class TeamPlay {
public:
    explicit TeamPlay(Dice& dice)
        : dice_(dice), limits_{.parallel = dice.below(4), .stays_open = true} {}

    void play_roughly() {
        for (int moves = 0; moves < 80; ++moves) {
            const std::vector<std::function<void()>> choices{
                [&] { add(teammate(fmt::format("m{}", moves)), teammates_); },
                [&] {
                    add(on_board(fmt::format("t{}", moves), tasks_.empty() || dice_.one_in(2)
                                                                ? Words()
                                                                : Words{one_of(dice_, tasks_)}),
                        tasks_);
                },
                [&] { give_order(); },
                [&] { give_order(); },
                [&] { post(); },
                [&] { end_one(true); },
                [&] { end_one(true); }};
            one_of(dice_, choices)();
            dice_.one_in(25) ? crash() : take_starts();
        }
    }

    // With a teammate who claims and nothing more going wrong, all of it gets done.
    void finish() {
        add(teammate("last"), teammates_);
        crash();
        for (int rounds = 0; rounds < 1000 && (!running_.empty() || !paused().empty()); ++rounds) {
            paused().empty() ? end_one(false) : run_.order(Verb::Resume, paused()[0]);
            take_starts();
        }
        run_.order(Verb::Close);
        EXPECT_EQ(run_.outcome(), RunStatus::Completed);
        take_starts();
        EXPECT_THAT(mail_, IsEmpty());
    }

private:
    void add(const SimulatedTask& task, Words& names) {
        names.push_back(task.name);
        run_.add(task);
    }

    Words paused() const {
        Words names;
        std::ranges::copy_if(tasks_, std::back_inserter(names),
                             [&](auto& name) { return run_.status(name) == TaskStatus::Paused; });
        return names;
    }

    // Only those that the runner would let through.
    void give_order() {
        if (tasks_.empty() || teammates_.empty()) {
            return;
        }
        const std::string task = one_of(dice_, tasks_);
        const std::string member = one_of(dice_, teammates_);
        const TaskStatus status = run_.status(task);
        const auto verb = one_of<Verb>(
            dice_, {Verb::Assign, Verb::Pause, Verb::Resume, Verb::Kill, Verb::Dismiss});
        const bool is_there = !engine::has_ended(run_.status(member));
        if ((verb == Verb::Kill || verb == Verb::Dismiss) && is_there) {
            run_.order(verb, member);
        } else if (verb == Verb::Assign && status != TaskStatus::Completed) {
            run_.order(verb, task, is_there ? member : "");
        } else if (verb == Verb::Pause ? !engine::has_ended(status)
                                       : verb == Verb::Resume && (status == TaskStatus::Paused ||
                                                                  status == TaskStatus::Failed)) {
            run_.order(verb, task);
        }
    }

    void post() {
        if (!teammates_.empty()) {
            mail_[++messages_] = one_of(dice_, teammates_);
            run_.post(messages_, mail_[messages_]);
        }
    }

    void end_one(bool roughly) {
        if (running_.empty()) {
            return;
        }
        const auto ending =
            std::next(running_.begin(), static_cast<int>(dice_.below(running_.size())));
        const effect::Start start = running_.extract(ending).mapped();
        if (roughly && dice_.one_in(2)) {
            const auto kind = one_of<FailureKind>(
                dice_, {FailureKind::Refusal, FailureKind::Steered, FailureKind::Check,
                        FailureKind::Auth, FailureKind::Approval});
            run_.step(event::Finished{
                start.task, 0,
                Failure{.kind = kind == FailureKind::Approval && start.teammate == start.task
                                    ? FailureKind::Steered
                                    : kind,
                        .evidence = kind == FailureKind::Check ? "evidence" : ""}});
            return;
        }
        for (const engine::MessageId message : start.messages) {
            run_.step(event::Received{message, start.task});
        }
        run_.step(event::Finished{start.task});
    }

    void crash() {
        take_starts();
        std::vector<engine::Event> queued;
        for (const auto& [message, recipient] : mail_) {
            queued.emplace_back(event::Posted{message, run_.id(recipient)});
        }
        running_.clear();
        starts_ = settled_ = 0;
        run_.resume(limits_, queued);
        take_starts();
    }

    void take_starts() {
        for (const auto starts = run_.all<effect::Start>(); starts_ < starts.size(); ++starts_) {
            const effect::Start& start = starts[starts_];
            ASSERT_TRUE(start.teammate);
            for (const auto& [task, other] : running_) {
                EXPECT_NE(other.teammate, start.teammate) << "a teammate has two tasks";
            }
            EXPECT_TRUE(running_.emplace(start.task, start).second) << "a task has two owners";
            EXPECT_TRUE(std::ranges::is_sorted(start.messages));
        }
        for (const auto settled = run_.all<effect::Settled>(); settled_ < settled.size();
             ++settled_) {
            const auto letter = mail_.extract(settled[settled_].message);
            ASSERT_TRUE(letter) << "a message was settled twice";
            EXPECT_TRUE(settled[settled_].status == MessageStatus::Delivered ||
                        run_.status(letter.mapped()) == TaskStatus::Completed);
        }
    }

    Dice& dice_;
    Limits limits_;
    Simulation run_{{}, limits_};
    Words teammates_;
    Words tasks_;
    std::map<engine::TaskId, effect::Start> running_;
    std::map<engine::MessageId, std::string> mail_;
    engine::MessageId messages_ = 0;
    size_t starts_ = 0;
    size_t settled_ = 0;
};

}  // namespace

TEST(EngineTeam, NoTaskHasTwoOwnersAndNoMailIsLostThroughAnyOrdersAndCrashes) {
    for_seeds(500, [](Dice& dice) {
        TeamPlay play(dice);
        play.play_roughly();
        play.finish();
    });
}

}  // namespace squads::testing
