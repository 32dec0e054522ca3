// The engine's invariants, over random graphs, orders of events, crashes and resumes.
#include <numeric>

#include "unit/simulation.hpp"

namespace squads::testing {
namespace {

engine::RunRules random_rules(Dice& dice) {
    engine::RunRules rules{.parallel = dice.below(4)};
    rules.tasks.resize(1 + dice.below(10));
    // A task may depend on one that comes later in the plan.
    std::vector<engine::TaskId> order;
    for (engine::TaskId id = 0; id < rules.tasks.size(); ++id) {
        order.insert(order.begin() + static_cast<int>(dice.below(id + 1)), id);
    }
    for (size_t position = 0; position < order.size(); ++position) {
        engine::TaskRules& task = rules.tasks[order[position]];
        std::copy_if(order.begin(), order.begin() + static_cast<int>(position),
                     std::back_inserter(task.dependencies), [&](auto) { return dice.one_in(4); });
        task.paid = !dice.one_in(4);
        task.retries = static_cast<int>(dice.below(3));
        if (dice.one_in(2)) {
            task.cap = 1 + dice.below(20);
        }
    }
    if (dice.one_in(2)) {
        rules.budget = 1 + dice.below(60);
    }
    return rules;
}

// Stands in for one runner: it keeps its own account, and holds every effect against it.
class CheckingRunner {
public:
    using Journal = std::vector<engine::TaskState>;

    CheckingRunner(const engine::RunRules& rules, Journal& journal, Dice& dice)
        : rules_(rules), journal_(journal), dice_(dice), engine_(rules, journal) {
        for (const engine::TaskState& state : journal) {
            spent_.push_back(state.spent);
        }
    }

    // Anything may happen, a crash between two effects included.
    void run_roughly() {
        may_crash_ = dice_.one_in(2);
        if (dice_.one_in(30)) {
            step(halt());
        }
        for (begin(); is_alive();) {
            step(random_event());
        }
    }

    void run_smoothly() {
        for (begin(); is_alive();) {
            step(finish(running_.begin()->first, std::nullopt));
        }
    }

    std::optional<RunStatus> outcome() const { return ended_; }

private:
    struct Attempt {
        Micros spent_before;
        bool stopped = false;
    };

    bool is_alive() const { return !ended_ && !crashed_ && !::testing::Test::HasFailure(); }
    Micros total() const { return std::reduce(spent_.begin(), spent_.end()); }
    bool is_completed(engine::TaskId id) const {
        return journal_[id].status == TaskStatus::Completed;
    }
    bool is_unblocked(engine::TaskId id) const {
        return std::ranges::all_of(rules_.tasks[id].dependencies,
                                   [&](engine::TaskId other) { return is_completed(other); });
    }

    std::optional<Micros> money_left(engine::TaskId id) const {
        const engine::TaskRules& task = rules_.tasks[id];
        std::vector<Micros> limits;
        if (task.paid && task.cap) {
            limits.push_back(*task.cap - spent_[id]);
        }
        if (task.paid && rules_.budget) {
            limits.push_back(*rules_.budget - total());
        }
        return limits.empty() ? std::nullopt : std::optional(std::ranges::min(limits));
    }

    void begin() {
        begun_ = true;
        step(event::Begin{});
    }

    engine::Event halt() {
        const RunStatus status = dice_.one_in(2) ? RunStatus::Cancelled : RunStatus::Interrupted;
        halted_ = halted_.value_or(status);
        return event::Halt{status};
    }

    Micros charge(engine::TaskId id) {
        const auto cost = static_cast<Micros>(rules_.tasks[id].paid ? dice_.below(12) : 0);
        spent_[id] = running_.at(id).spent_before + cost;
        return cost;
    }

    engine::Event finish(engine::TaskId id, std::optional<Failure> failure) {
        const Micros cost = charge(id);
        running_.erase(id);
        if (!failure) {
            succeeded_.insert(id);
        }
        return event::Finished{id, cost, std::move(failure)};
    }

    engine::Event random_event() {
        using enum FailureKind;
        const engine::TaskId id = dice_.below(journal_.size());
        if (dice_.one_in(150)) {
            return halt();
        }
        if (sleeping_.erase(id) > 0) {
            return event::Woke{id};
        }
        if (dice_.one_in(10)) {
            mail_[++messages_] = id;
            return event::Posted{messages_, id};
        }
        // A timer may fire for an attempt that has just ended.
        if (!running_.contains(id) || dice_.one_in(12)) {
            return event::TimedOut{id};
        }
        const auto letter =
            std::ranges::find(mail_, id, [](const auto& entry) { return entry.second; });
        if (letter != mail_.end() && dice_.one_in(2)) {
            return event::Received{letter->first, id};
        }
        if (dice_.one_in(2)) {
            return event::Spent{id, charge(id)};
        }
        if (dice_.one_in(running_.at(id).stopped ? 2 : 4)) {
            return finish(id, Failure{one_of<FailureKind>(
                                  dice_, {Error, Outage, Timeout, Auth, ConversationLost})});
        }
        return finish(id, std::nullopt);
    }

    void step(const engine::Event& happened) {
        for (const engine::Effect& asked : engine_.step(happened)) {
            ASSERT_FALSE(ended_) << "an effect came after the end";
            if (may_crash_ && dice_.one_in(40)) {
                crashed_ = true;
                return;
            }
            std::visit([this](const auto& each) { this->check(each); }, asked);
        }
        if (begun_) {
            check_nothing_is_left_idle();
            check_nothing_is_left_running();
        }
    }

    void check(const effect::Changed& changed) {
        EXPECT_FALSE(is_completed(changed.task)) << "a completed task changed";
        EXPECT_EQ(changed.state.status == TaskStatus::Completed, succeeded_.contains(changed.task));
        EXPECT_EQ(changed.state.spent, spent_[changed.task]);
        const int added = changed.state.status == TaskStatus::Running ? 1 : 0;
        EXPECT_EQ(changed.state.attempts, journal_[changed.task].attempts + added);
        journal_[changed.task] = changed.state;
    }

    void check(const effect::Start& start) {
        EXPECT_EQ(journal_[start.task].status, TaskStatus::Running) << "it was not recorded first";
        EXPECT_EQ(start.attempt, journal_[start.task].attempts);
        EXPECT_TRUE(is_unblocked(start.task));
        EXPECT_FALSE(halted_);
        EXPECT_FALSE(sleeping_.contains(start.task));
        EXPECT_EQ(start.allowance, money_left(start.task));
        EXPECT_GT(start.allowance.value_or(1), 0);
        EXPECT_TRUE(running_.emplace(start.task, Attempt{spent_[start.task]}).second);
        EXPECT_TRUE(rules_.parallel == 0 || running_.size() <= rules_.parallel);
        EXPECT_EQ(std::ssize(start.messages),
                  std::ranges::count(mail_, start.task, [](auto& entry) { return entry.second; }));
    }

    void check(const effect::Stop& stop) {
        ASSERT_TRUE(running_.contains(stop.task));
        if (stop.reason == FailureKind::TaskCap || stop.reason == FailureKind::RunCap) {
            EXPECT_LE(money_left(stop.task).value_or(1), 0);
        }
        running_.at(stop.task).stopped = true;
    }

    static void check(const effect::Hook&) { ADD_FAILURE() << "there was no team"; }
    static void check(const effect::Won&) { ADD_FAILURE() << "there was no race"; }
    static void check(const engine::effect::Rest&) { ADD_FAILURE() << "no reset was named"; }

    void check(const effect::Sleep& sleep) {
        EXPECT_LE(++retries_[sleep.task], rules_.tasks[sleep.task].retries);
        EXPECT_TRUE(sleeping_.insert(sleep.task).second);
    }

    void check(const effect::Deliver& deliver) {
        EXPECT_EQ(mail_.at(deliver.message), deliver.task);
        EXPECT_FALSE(running_.at(deliver.task).stopped);
    }

    void check(const effect::Settled& settled) {
        ASSERT_TRUE(mail_.contains(settled.message)) << "a message was settled twice";
        EXPECT_EQ(settled.status == MessageStatus::Undeliverable,
                  is_completed(mail_.at(settled.message)));
        mail_.erase(settled.message);
    }

    void check(const effect::End& end) {
        ended_ = end.status;
        EXPECT_TRUE(running_.empty());
        bool all_completed = true;
        for (const engine::TaskState& state : journal_) {
            using enum TaskStatus;
            all_completed &= state.status == Completed;
            EXPECT_TRUE(state.status != Running && state.status != Waiting);
            EXPECT_TRUE(halted_ == RunStatus::Interrupted ||
                        (state.status != Pending && state.status != Blocked));
            EXPECT_TRUE(state.failure || (state.status != Failed && state.status != Skipped));
        }
        EXPECT_EQ(end.status,
                  all_completed ? RunStatus::Completed : halted_.value_or(RunStatus::Failed));
    }

    // A task that could start waits only for a place, or for a reservation to be released.
    void check_nothing_is_left_idle() const {
        const bool is_full = rules_.parallel != 0 && running_.size() == rules_.parallel;
        const bool has_reservation =
            rules_.budget && std::ranges::any_of(running_, [&](const auto& entry) {
                return rules_.tasks[entry.first].paid && rules_.tasks[entry.first].cap;
            });
        for (engine::TaskId id = 0; id < journal_.size() && !halted_; ++id) {
            const engine::TaskState& state = journal_[id];
            const bool is_held = state.status == TaskStatus::Blocked ||
                                 (state.failure && state.failure->kind == FailureKind::Dependency);
            EXPECT_EQ(is_held, !is_unblocked(id)) << "task " << id;
            EXPECT_TRUE(state.status != TaskStatus::Pending || is_full || has_reservation);
        }
        const bool awaits_an_event = !running_.empty() || (!sleeping_.empty() && !halted_);
        EXPECT_NE(awaits_an_event, ended_.has_value());
    }

    void check_nothing_is_left_running() {
        for (const auto& [id, attempt] : running_) {
            EXPECT_TRUE(attempt.stopped || (!halted_ && money_left(id).value_or(1) > 0));
        }
        if (ended_) {
            EXPECT_TRUE(engine_.step(event::Halt{RunStatus::Cancelled}).empty());
        }
    }

    const engine::RunRules& rules_;
    Journal& journal_;
    Dice& dice_;
    engine::Engine engine_;

    std::vector<Micros> spent_;
    std::map<engine::TaskId, Attempt> running_;
    std::set<engine::TaskId> sleeping_;
    std::set<engine::TaskId> succeeded_;
    std::map<engine::TaskId, int> retries_;
    std::map<engine::MessageId, engine::TaskId> mail_;  // Those not yet settled.
    engine::MessageId messages_ = 0;
    std::optional<RunStatus> halted_;
    std::optional<RunStatus> ended_;
    bool begun_ = false;
    bool may_crash_ = false;
    bool crashed_ = false;
};

}  // namespace

TEST(Engine, KeepsItsInvariantsThroughAnyEventsCrashesAndResumes) {
    std::set<std::optional<RunStatus>> outcomes;
    for_seeds(1500, [&](Dice& dice) {
        engine::RunRules rules = random_rules(dice);
        CheckingRunner::Journal journal(rules.tasks.size());
        for (int runs = 0; runs < 3; ++runs) {
            CheckingRunner runner(rules, journal, dice);
            runner.run_roughly();
            outcomes.insert(runner.outcome());
        }

        // Whatever has happened, a resume with enough money and no failures completes the run.
        rules.budget.reset();
        for (engine::TaskRules& task : rules.tasks) {
            task.cap.reset();
        }
        CheckingRunner last(rules, journal, dice);
        last.run_smoothly();
        EXPECT_EQ(last.outcome(), RunStatus::Completed);
    });
    EXPECT_THAT(outcomes, ElementsAre(std::nullopt, RunStatus::Completed, RunStatus::Failed,
                                      RunStatus::Cancelled, RunStatus::Interrupted));
}

}  // namespace squads::testing
