// The scheduler of a run, as a pure state machine: step(event) -> effects.
//
// It has no I/O and no clock, so its tests start no process. It also has no layers: a task starts
// the moment its own dependencies have finished, and a failure holds back only its descendants.
#pragma once

#include <queue>
#include <set>
#include <squads/attempt.hpp>
#include <squads/orders.hpp>
#include <variant>

namespace squads::engine {

using TaskId = size_t;  // A position in the plan.
using MessageId = std::int64_t;
using Lane = size_t;  // A backend, whose quota all its tasks share.

inline bool has_ended(TaskStatus status) {
    using enum TaskStatus;
    return status == Completed || status == Failed || status == Skipped || status == Cancelled;
}

inline bool is_withdrawn(const std::optional<Failure>& failure) {
    return failure && failure->kind == FailureKind::Withdrawn;
}

struct TaskRules {
    std::vector<TaskId> dependencies;
    bool paid = false;  // On at least one of its lanes.
    std::optional<Micros> cap;
    int retries = 0;
    std::vector<size_t> pools;   // Those that it draws on.
    std::vector<Lane> lanes{0};  // In the order of falling back.
    int rework = 0;              // How often its rejections may send work back.
    bool race = false;     // It is never started, and completes with the first of its dependencies.
    std::string question;  // It is paused with this until it is approved.
    Part part = Part::Plain;
    std::string specialty;
    bool claims = false;
};

struct RunRules {
    std::vector<TaskRules> tasks;  // Without cycles.
    std::optional<Micros> budget;
    size_t parallel = 0;  // 0 is no limit.
    // Money that other runs draw on too. Each is what a task is told when it is empty.
    std::vector<Failure> pools;
    std::set<Lane> free_lanes;  // No cap stops a task on one of these.
    bool stays_open = false;
    bool hooked =
        false;  // A teammate is lent out when a task of its fails, or it runs out of work.
};

// What a resume needs to know of a task.
struct TaskState {
    TaskStatus status = TaskStatus::Blocked;
    int attempts = 0;
    Micros spent = 0;                // By all its attempts.
    std::optional<Failure> failure;  // Why its last attempt ended, or why it never started.
    std::string evidence;            // Against its last work. It stands until some is accepted.
    int reworks = 0;
    std::optional<TaskId> owner;
    bool leaving = false;  // A teammate, after its present task.
};

namespace event {

struct Begin {
    bool expects_orders = false;  // Then it does not end until they have been Obeyed.
};

struct Obeyed {};

// The running attempt has cost this much in all. The figure may also be corrected downwards.
struct Spent {
    TaskId task;
    Micros cost;
};

// What is left in each pool, after all that this engine has been told of.
struct Balances {
    std::vector<Micros> left;
};

struct Finished {
    TaskId task;
    Micros cost = 0;
    std::optional<Failure> failure;
    std::optional<std::int64_t> reset_in_ms;  // For a quota that is worth waiting for.
    std::vector<TaskId>
        send_back;  // The ancestors that a failure's evidence is for, if not the task itself.
    bool did_nothing = false;
};

// A Rest is over.
struct Rested {
    Lane lane;
};

struct TimedOut {
    TaskId task;
    FailureKind reason = FailureKind::Timeout;
};

// A Sleep is over.
struct Woke {
    TaskId task;
};

// Ends the run, as cancelled or as interrupted.
struct Halt {
    RunStatus status;
};

struct Posted {
    MessageId message;
    TaskId task;
};

struct Received {
    MessageId message;
    TaskId task;
};

struct Added {
    std::vector<TaskRules> tasks;
    std::vector<TaskState> states;
    std::set<Lane> free_lanes;
};

struct Rejoined {
    TaskId teammate;
    TaskRules rules;
};

struct Ordered {
    Verb verb;
    TaskId task = 0;
    std::optional<TaskId> other;
    Micros micros = 0;
};

// From a Hook.
struct Returned {
    TaskId teammate;
};

}  // namespace event

namespace effect {

// The task's new state is to be recorded, before any later effect shows outside the runner.
struct Changed {
    TaskId task;
    TaskState state;
};

struct Start {
    TaskId task;
    int attempt;
    std::optional<Micros> allowance;
    std::optional<FailureKind> after;  // How the attempt before it ended.
    std::vector<MessageId> messages;   // To go with the prompt.
    size_t choice = 0;                 // A position in its lanes.
    std::string evidence;
    std::optional<TaskId> teammate;  // Which may be the task itself.
};

// The teammate takes no task until it has Returned.
struct Hook {
    TaskId teammate;
    std::optional<TaskId> failed;
};

// The race is about to complete, with this task's result as its own.
struct Won {
    TaskId race;
    TaskId winner;
};

// The lane takes no task until it has Rested.
struct Rest {
    Lane lane;
    std::int64_t milliseconds;
};

struct Stop {
    TaskId task;
    FailureKind reason;
};

struct Sleep {
    TaskId task;
    std::int64_t milliseconds;
};

struct Deliver {
    TaskId task;
    MessageId message;
};

struct Settled {
    MessageId message;
    MessageStatus status;
};

struct End {
    RunStatus status;
};

}  // namespace effect

using Event =
    std::variant<event::Begin, event::Obeyed, event::Spent, event::Balances, event::Finished,
                 event::TimedOut, event::Woke, event::Rested, event::Halt, event::Posted,
                 event::Received, event::Added, event::Rejoined, event::Ordered, event::Returned>;
using Effect =
    std::variant<effect::Changed, effect::Start, effect::Stop, effect::Sleep, effect::Rest,
                 effect::Deliver, effect::Settled, effect::Won, effect::Hook, effect::End>;
using Effects = std::vector<Effect>;

class Engine {
public:
    // `saved` is how the last runner left the tasks. All but the completed ones will run.
    Engine(RunRules rules, std::vector<TaskState> saved);

    Effects step(const Event& event);

    bool has_ended() const { return ended_; }
    bool takes_orders() const { return begun_ && !ended_ && !halted_; }
    bool is_pausing(TaskId id) const { return tasks_[id].ordered == FailureKind::Paused; }

private:
    // The longest remaining path goes first; among equals, the plan's order.
    struct Ready {
        size_t path_length;
        TaskId task;
        bool operator<(const Ready& other) const {
            return std::tie(path_length, other.task) < std::tie(other.path_length, task);
        }
    };
    using Queue = std::priority_queue<Ready>;  // It may still hold a task that has moved on.

    struct Task : TaskRules, TaskState {
        std::vector<TaskId> dependants;
        size_t unfinished_dependencies = 0;
        size_t path_length = 1;  // Tasks on the longest way from it to the end.
        int failures = 0;        // Since this runner took over.
        Micros spent_before = 0;
        std::optional<FailureKind> stopping;
        std::vector<MessageId> mail;
        size_t choice = 0;
        std::set<Lane> given_up;  // In this round of falling back.
        int waits = 0;
        bool on_free_lane = false;
        int rounds = 0;  // Of rework, since this runner took over, as are its conflicts.
        int conflicts = 0;
        bool did_nothing = false;
        std::optional<TaskId> winner;

        std::optional<FailureKind> ordered;  // What becomes of it when it has stopped.
        std::optional<TaskId> next_owner;
        bool changes_hands = false;

        // Of a teammate.
        std::optional<TaskId> current;
        Queue assigned;
        bool has_worked = false;
        bool stuck = false;  // It could not answer its mail, and does not try until there is more.

        bool is_metered() const { return paid && !on_free_lane; }
    };

    void on(const event::Begin& beginning);
    void on(const event::Obeyed&) { expects_orders_ = false; }
    void on(const event::Spent& spent);
    void on(const event::Balances& balances);
    void on(const event::Finished& finished);
    void on(const event::TimedOut& timed_out);
    void on(const event::Woke& woke);
    void on(const event::Rested& rested);
    void on(const event::Halt& halt);
    void on(const event::Posted& posted);
    void on(const event::Received& received);

    void on(const event::Added& added);
    void on(const event::Rejoined& rejoined);
    void on(const event::Ordered& order);
    void on(const event::Returned& returned);

    void add(std::vector<TaskRules> rules, std::vector<TaskState> states);
    void begin(TaskId id);
    void measure_paths();
    void charge(TaskId id, Micros cost);
    void enforce_caps();
    std::optional<FailureKind> cap_reached(const Task& task) const;
    std::optional<size_t> emptiest_pool(const Task& task) const;
    std::optional<Micros> allowance(const Task& task) const;
    bool can_reserve(const Task& task) const;
    Failure explain(FailureKind reason, const Task& task) const;

    void set_status(TaskId id, TaskStatus status);
    void make_ready(TaskId id);
    void dispatch();
    void stop(TaskId id, FailureKind reason);
    void complete(TaskId id);
    std::optional<size_t> open_choice(const Task& task, bool free_only = false) const;
    bool falls_back(Task& task, const event::Finished& finished);
    void park(TaskId id);
    void fail_or_retry(TaskId id, Failure failure);
    void give_up(TaskId id, TaskStatus status, Failure failure);
    void stop_waiting(TaskId id);
    void return_mail(TaskId id);
    void start(TaskId id, size_t choice);
    bool is_over() const;
    void end();

    bool reworks(TaskId id, const event::Finished& finished);
    void send_back(TaskId reviewer, const event::Finished& finished);
    bool has_lost(const Task& task) const;
    void lose(TaskId id);
    void decide(TaskId id);

    std::optional<TaskId> holder_of(TaskId id) const;
    bool hand_out();
    std::optional<TaskId> next_task_of(TaskId id);
    void hold(TaskId holder, TaskId id);
    void step_aside(TaskId teammate, std::optional<TaskId> failed);
    void reassign(TaskId id, std::optional<TaskId> owner);
    void dismiss(TaskId id, bool at_once);
    void depart(TaskId id, TaskStatus status);
    bool retires_holder(TaskId id, const Failure& failure);

    void close();
    void change_budget(Micros budget);
    void link(TaskId id, TaskId dependency, bool linked);
    void interrupt(TaskId id, FailureKind reason);
    void reopen(TaskId id);

    std::vector<Task> tasks_;
    std::optional<Micros> budget_;
    size_t parallel_;
    std::vector<Failure> pools_;
    std::set<Lane> free_lanes_;
    std::vector<Micros> left_;  // In each pool.
    Micros spent_ = 0;
    Queue ready_;
    Queue unreserved_;  // Ready, but waiting for room in the budget.
    std::set<TaskId> running_;
    size_t sleeping_ = 0;
    std::map<Lane, Failure> resting_;
    std::vector<TaskId> parked_;  // Every lane that is left to them is resting.

    std::set<TaskId> paused_;
    std::vector<TaskId> teammates_;
    std::map<std::string, Queue> unclaimed_;  // By specialty.
    std::set<TaskId> asides_;
    bool stays_open_;
    bool hooked_;
    bool closing_ = false;
    bool expects_orders_ = false;

    std::optional<RunStatus> halted_;
    bool begun_ = false;
    bool ended_ = false;
    Effects effects_;
};

}  // namespace squads::engine
