// An engine with named tasks, and a record of what it has asked for.
#pragma once

#include "engine/engine.hpp"
#include "unit/checks.hpp"

namespace squads::testing {

namespace effect = engine::effect;
namespace event = engine::event;

struct SimulatedTask {
    std::string name;
    Words after;
    std::optional<Micros> cap;
    int retries = 0;
    bool paid = true;
    std::vector<size_t> pools;
    int rework = 0;
    bool race = false;
    Part part = Part::Plain;
    std::string specialty;
    std::string question;
    bool claims = true;
};

struct Limits {
    std::optional<Micros> budget;
    size_t parallel = 0;
    std::vector<Micros> pools;  // What is left in each.
    bool stays_open = false;
    bool hooked = false;
};

class Simulation {
public:
    // `early` happens before the run begins.
    explicit Simulation(std::vector<SimulatedTask> tasks, Limits limits = {},
                        const std::vector<engine::Event>& early = {})
        : tasks_(std::move(tasks)), states_(tasks_.size()) {
        resume(std::move(limits), early);
    }

    // A new engine takes over from what has been recorded, as it does after a crash.
    void resume(Limits limits = {}, const std::vector<engine::Event>& early = {}) {
        engine::RunRules rules{.budget = limits.budget,
                               .parallel = limits.parallel,
                               .stays_open = limits.stays_open,
                               .hooked = limits.hooked};
        for (const SimulatedTask& task : tasks_) {
            rules.tasks.push_back(rules_of(task));
        }
        for (size_t pool = 0; pool < limits.pools.size(); ++pool) {
            rules.pools.push_back({FailureKind::SharedCap, fmt::format("pool {} is empty", pool)});
        }
        engine_.emplace(std::move(rules), states_);
        effects_.clear();
        step(event::Balances{std::move(limits.pools)});
        for (const engine::Event& happened : early) {
            step(happened);
        }
        step(event::Begin{});
    }

    void step(const engine::Event& happened) {
        for (const engine::Effect& asked : engine_->step(happened)) {
            effects_.push_back(asked);
            if (const auto* changed = std::get_if<effect::Changed>(&asked)) {
                states_[changed->task] = changed->state;
            }
        }
    }

    void add(const SimulatedTask& task) {
        tasks_.push_back(task);
        states_.emplace_back();
        step(event::Added{{rules_of(task)}});
    }

    void order(Verb verb, const std::string& name = "", const std::string& other = "") {
        step(event::Ordered{verb, id(name),
                            other.empty() ? std::nullopt : std::optional(id(other))});
    }

    std::string owner(const std::string& name) const {
        return state(name).owner ? tasks_[*state(name).owner].name : "";
    }

    void finish(const std::string& name, Micros cost = 0) { step(event::Finished{id(name), cost}); }
    void fail(const std::string& name, FailureKind kind = FailureKind::Error, Micros cost = 0) {
        step(event::Finished{id(name), cost, Failure{kind, "it went wrong"}});
    }
    void reject(const std::string& name, FailureKind kind = FailureKind::Check,
                const Words& send_back = {}, Micros cost = 0) {
        event::Finished finished{id(name), cost, Failure{.kind = kind, .evidence = "the evidence"}};
        for (const std::string& other : send_back) {
            finished.send_back.push_back(id(other));
        }
        step(finished);
    }
    void spend(const std::string& name, Micros cost) { step(event::Spent{id(name), cost}); }
    void time_out(const std::string& name) { step(event::TimedOut{id(name)}); }
    void wake(const std::string& name) { step(event::Woke{id(name)}); }
    void halt(RunStatus status) { step(event::Halt{status}); }
    void post(engine::MessageId message, const std::string& name) {
        step(event::Posted{message, id(name)});
    }
    void receive(engine::MessageId message, const std::string& name) {
        step(event::Received{message, id(name)});
    }

    const engine::TaskState& state(const std::string& name) const { return states_[id(name)]; }
    TaskStatus status(const std::string& name) const { return state(name).status; }
    Failure failure(const std::string& name) const { return state(name).failure.value(); }

    // The effects of one kind since the last resume: all of them, or those for one task.
    template <class Effect>
    std::vector<Effect> all() const {
        std::vector<Effect> found;
        for (const engine::Effect& asked : effects_) {
            if (const auto* wanted = std::get_if<Effect>(&asked)) {
                found.push_back(*wanted);
            }
        }
        return found;
    }

    template <class Effect>
    std::vector<Effect> all(const std::string& name) const {
        std::vector<Effect> found = all<Effect>();
        std::erase_if(found, [&](const Effect& asked) { return asked.task != id(name); });
        return found;
    }

    effect::Start last_start(const std::string& name) const {
        const std::vector<effect::Start> starts = all<effect::Start>(name);
        return starts.at(starts.size() - 1);
    }

    Words started() const {
        Words names;
        for (const effect::Start& start : all<effect::Start>()) {
            names.push_back(tasks_[start.task].name);
        }
        return names;
    }

    std::vector<FailureKind> stops(const std::string& name) const {
        std::vector<FailureKind> reasons;
        for (const effect::Stop& stop : all<effect::Stop>(name)) {
            reasons.push_back(stop.reason);
        }
        return reasons;
    }

    RunStatus outcome() const {
        const std::vector<effect::End> ends = all<effect::End>();
        return ends.empty() ? RunStatus::Running : ends.back().status;
    }

    engine::TaskId id(const std::string& name) const {
        return std::ranges::find(tasks_, name, &SimulatedTask::name) - tasks_.begin();
    }

private:
    engine::TaskRules rules_of(const SimulatedTask& task) const {
        engine::TaskRules rules{.paid = task.paid,
                                .cap = task.cap,
                                .retries = task.retries,
                                .pools = task.pools,
                                .rework = task.rework,
                                .race = task.race,
                                .question = task.question,
                                .part = task.part,
                                .specialty = task.specialty,
                                .claims = task.claims};
        for (const std::string& name : task.after) {
            rules.dependencies.push_back(id(name));
        }
        return rules;
    }

    std::vector<SimulatedTask> tasks_;
    std::vector<engine::TaskState> states_;
    std::optional<engine::Engine> engine_;
    engine::Effects effects_;
};

template <class... Names>
Words after(Names... names) {
    return {std::string(names)...};
}

}  // namespace squads::testing
