// Orders: each is checked against the run as it now is, and then goes into one commit with its
// answer.
#include <fmt/format.h>

#include <charconv>
#include <squads/support/format.hpp>
#include <squads/support/graph.hpp>

#include "runner/prompt.hpp"
#include "runner/runner.hpp"
#include "runner/shared_caps.hpp"

namespace squads::runner {
namespace {

long number_in(std::string_view name) {
    long number = 0;
    const auto [end, fault] = std::from_chars(name.begin(), name.end(), number);
    return fault == std::errc() && end == name.end() && name.size() < 18 ? number : 0;
}

// A graph speaks of a recipe's steps.
void check_graph(const Plan& plan) {
    try {
        [[maybe_unused]] const TaskGraph graph(plan.tasks);
    } catch (const TaskError& trouble) {
        const Problem& problem = trouble.problem();
        throw invalid(problem.code,
                      "task" + replace_all(problem.message.substr(4), "earlier step",
                                           "earlier task or teammate"),
                      problem.hint);
    }
}

}  // namespace

void Runner::obey_inbox() {
    for (; !orders_.empty() && engine_.takes_orders(); orders_.pop_front()) {
        const Message message = orders_.front();
        try {
            const Row added = obey(from_text<std::vector<Order>>(message.text), false);
            recorder_.settle_message(message.id, MessageStatus::Delivered, to_text(added));
        } catch (const Error& trouble) {
            recorder_.settle_message(message.id, MessageStatus::Undeliverable,
                                     to_text(trouble.problem()));
        }
    }
}

Row Runner::obey(const std::vector<Order>& orders, bool from_judge) {
    Row added;
    for (const Order& order : orders) {
        if (engine_.has_ended()) {
            throw invalid("finished", "the run has ended");
        }
        if (order.verb == Verb::Add) {
            std::ranges::move(add(order.tasks, from_judge), std::back_inserter(added));
        } else if (order.verb == Verb::Budget) {
            run_.snapshot.run.budget = run_.snapshot.run.settings.budget_micros =
                run_.assignments.rules.budget = order.micros;
            recorder_.add_event("", Notice::type,
                                Notice{"the budget is now " + format_usd(to_usd(order.micros))});
            step(event::Ordered{.verb = order.verb, .micros = order.micros});
        } else if (order.verb == Verb::Close) {
            step(event::Ordered{order.verb});
        } else if (order.verb == Verb::Dismiss || order.verb == Verb::Kill) {
            const TaskId teammate = find(order.task, true);
            require(run_.snapshot.tasks[teammate].status != TaskStatus::Completed, teammate,
                    "has already left");
            step(event::Ordered{order.verb, teammate});
        } else if (order.verb == Verb::Clear && positions_.contains(order.task) &&
                   run_.plan.tasks[positions_.at(order.task)].part == Part::Teammate) {
            const TaskId teammate = find(order.task, true);
            require(engine::has_ended(run_.snapshot.tasks[teammate].status), teammate,
                    "has not left");
            recorder_.change_task(teammate).cleared = true;
        } else {
            const bool is_answer = order.verb == Verb::Approve || order.verb == Verb::Decline;
            obey_on_task(order, is_answer && positions_.contains(order.task)
                                    ? positions_.at(order.task)
                                    : find(order.task, false));
        }
    }
    return added;
}

TaskId Runner::find(const std::string& name, bool teammate) const {
    const auto is_wanted = [&](const journal::TaskRecord& task) {
        return (task.part == Part::Teammate) == teammate;
    };
    if (const auto found = positions_.find(name);
        found != positions_.end() && is_wanted(run_.snapshot.tasks[found->second])) {
        return found->second;
    }
    Row names;
    for (const journal::TaskRecord& task : run_.snapshot.tasks) {
        if (is_wanted(task) && !task.cleared) {
            names.push_back(task.name);
        }
    }
    throw invalid(
        teammate ? "unknown_teammate" : "unknown_task",
        fmt::format("there is no {} '{}'", teammate ? "teammate" : "task", clip(name, 120)),
        suggest(name, names));
}

void Runner::require(bool holds, TaskId task, std::string_view otherwise) const {
    if (!holds) {
        const journal::TaskRecord& record = run_.snapshot.tasks[task];
        throw invalid(record.status == TaskStatus::Completed ? "finished" : "wrong_state",
                      fmt::format("{}'{}' {}", record.part == Part::Teammate ? "" : "the task ",
                                  record.name, otherwise));
    }
}

void Runner::obey_on_task(const Order& order, TaskId task) {
    using enum TaskStatus;
    const journal::TaskRecord& record = run_.snapshot.tasks[task];
    const TaskStatus status = record.status;
    require(status != Completed || order.verb == Verb::Clear, task, "has already completed");
    require(!run_.plan.tasks[task].race, task, "stands for a race; name one of its racers");
    std::optional<TaskId> other;
    switch (order.verb) {
        case Verb::Link:
        case Verb::Unlink:
            return link(order, task);
        case Verb::Withdraw:
        case Verb::Clear:
            return withdraw(order, task);
        case Verb::Approve:
        case Verb::Decline:
            return answer(order, task);
        case Verb::Assign:
            require(record.part == Part::Board, task, "is not on a team's board");
            if (!order.other.empty()) {
                other = find(order.other, true);
                require(!engine::has_ended(run_.snapshot.tasks[*other].status), *other,
                        "has left the team");
            }
            if (record.owner == order.other) {
                return;
            }
            break;
        case Verb::Pause:
            require(!engine::has_ended(status), task, "has ended, so it cannot be paused");
            require(status != Paused || record.question.empty(), task,
                    "is already waiting, for your approval");
            if (status == Paused) {
                return;
            }
            break;
        case Verb::Resume:
            require(status != Paused || record.question.empty(), task,
                    "is waiting for `squads approve` or `squads deny`");
            require(status == Paused || engine::has_ended(status) || engine_.is_pausing(task), task,
                    "is not paused or stopped");
            recorder_.change_task(task).cleared = false;
            break;
        default:
            require(status != Running, task, "is running; pause it first");
            write_artifact(session_.places(), run_.snapshot.run, record.name,
                           order.text.empty() ? "The user has marked this as done.\n" : order.text);
    }
    step(event::Ordered{order.verb, task, other});
}

void Runner::link(const Order& order, TaskId task) {
    const TaskId dependency = find(order.other, false);
    require(run_.snapshot.tasks[task].status != TaskStatus::Running, task,
            "is running; pause it first");
    Row& depends_on = run_.plan.tasks[task].depends_on;
    const Row before = depends_on;
    require(std::erase(depends_on, order.other) > 0 || order.verb == Verb::Link, task,
            fmt::format("does not wait for '{}'", order.other));
    if (order.verb == Verb::Link) {
        depends_on.push_back(order.other);
    }
    try {
        check_graph(run_.plan);
    } catch (const Error&) {
        depends_on = before;
        throw;
    }
    recorder_.amend(task).depends_on = depends_on;
    step(event::Ordered{order.verb, task, dependency});
}

void Runner::withdraw(const Order& order, TaskId task) {
    const journal::TaskRecord& record = run_.snapshot.tasks[task];
    if (record.status != TaskStatus::Completed && !engine::is_withdrawn(record.failure)) {
        Row needers;
        for (const journal::TaskRecord& other : run_.snapshot.tasks) {
            if (other.status != TaskStatus::Completed && !engine::is_withdrawn(other.failure) &&
                std::ranges::count(other.depends_on, record.name) > 0 &&
                !run_.plan.tasks[positions_.at(other.name)].race) {
                needers.push_back(other.name);
            }
        }
        if (!needers.empty()) {
            throw invalid("needed",
                          fmt::format("the task '{}' is needed by {}", record.name,
                                      clip(fmt::to_string(fmt::join(needers, ", ")), 500)),
                          "Cancel those first, or remove their dependency on it.");
        }
        step(event::Ordered{order.verb, task});
    }
    recorder_.change_task(task).cleared |= order.verb == Verb::Clear;
}

void Runner::answer(const Order& order, TaskId task) {
    const journal::TaskRecord& record = run_.snapshot.tasks[task];
    const std::string question = record.question;
    const bool approved = order.verb == Verb::Approve;
    require(!question.empty(), task, "is not waiting for an approval");
    require(order.other.empty() || order.other == question, task,
            "is asking something else by now");
    if (record.status == TaskStatus::Running) {
        answer_ask(task, approved, order.text, approved ? "approved" : "denied");
        return;
    }
    recorder_.add_event(
        record.name, "answered",
        Notice{(approved ? "approved" : "denied") + (order.text.empty() ? "" : ": " + order.text)});
    PlanTask& planned = run_.plan.tasks[task];
    const bool is_gate = !planned.approval.empty();
    const bool is_judges = !is_gate && recorder_.last_attempt(task)->unjudged;
    if (!approved && is_judges) {
        recorder_.change_attempt(task).unjudged = order.text.empty();
    }
    if (!approved && (is_gate || order.text.empty())) {
        step(event::Ordered{Verb::Decline, task});
        return;
    }
    if (approved && !is_gate && !is_judges) {
        const TaskId teammate = positions_.at(record.owner);
        run_.plan.tasks[teammate].plans_first = false;
        recorder_.amend(teammate);
    }
    if (approved) {
        planned.approval.clear();
        for (Call& judge : is_judges ? std::span(planned.judges) : std::span<Call>()) {
            judge.request["approved"] = true;
        }
        recorder_.amend(task);
    }
    if (!is_gate && !(approved && is_judges)) {
        post({.to = record.name, .text = verdict_prompt(approved, question, order.text)});
    } else if (!order.text.empty() && planned.command.empty() && is_gate) {
        post({.to = record.name, .text = order.text});
    }
    step(event::Ordered{Verb::Approve, task});
}

Row Runner::add(std::vector<PlanTask> tasks, bool from_judge) {
    if (!run_.plan.team && !from_judge) {
        throw invalid("no_team", "tasks can be added only to a team or a swarm");
    }
    std::vector<PlanTask>& planned = run_.plan.tasks;
    const size_t first = planned.size();
    std::map<TaskId, PlanTask> replaced;
    long number = 0;
    for (const std::vector<PlanTask>* each : {&planned, &tasks}) {
        std::ranges::for_each(
            *each, [&](const PlanTask& task) { number = std::max(number, number_in(task.name)); });
    }
    std::vector<TaskId> positions;
    for (PlanTask& task : tasks) {
        task.name = task.name.empty() ? std::to_string(++number) : task.name;
        const auto known = positions_.find(task.name);
        const bool has_left = known != positions_.end() && task.part == Part::Teammate &&
                              planned[known->second].part == Part::Teammate &&
                              engine::has_ended(run_.snapshot.tasks[known->second].status) &&
                              !replaced.contains(known->second);
        if (has_left) {
            replaced[positions.emplace_back(known->second)] =
                std::exchange(planned[known->second], std::move(task));
        } else if (known == positions_.end() || !from_judge) {
            positions.push_back(planned.size());
            planned.push_back(std::move(task));
        }
    }
    try {
        check_graph(run_.plan);
        admit(positions);
    } catch (const Error&) {
        planned.resize(first);
        for (auto& [position, task] : replaced) {
            planned[position] = std::move(task);
        }
        run_.assignments.tasks.resize(first);
        run_.assignments.rules.tasks.resize(first);
        throw;
    }
    Row names;
    run_.snapshot.tasks.resize(planned.size());
    for (const TaskId task : positions) {
        names.push_back(name_of(task));
        positions_[names.back()] = task;
        enrol(recorder_.amend(task), planned[task], run_.assignments.tasks[task]);
        run_.snapshot.tasks[task].cleared = false;
        recorder_.add_event(names.back(), "added", Notice{planned[task].title});
    }
    const engine::RunRules& rules = run_.assignments.rules;
    event::Added added{{rules.tasks.begin() + static_cast<ptrdiff_t>(first), rules.tasks.end()},
                       {},
                       rules.free_lanes};
    for (TaskId task = first; task < planned.size(); ++task) {
        const journal::TaskRecord& record = run_.snapshot.tasks[task];
        added.states.push_back({.status = record.status,
                                .owner = record.owner.empty()
                                             ? std::nullopt
                                             : std::optional(positions_.at(record.owner))});
    }
    step(added);
    for (const auto& [teammate, before] : replaced) {
        step(event::Rejoined{teammate, rules.tasks[teammate]});
    }
    return names;
}

void Runner::admit(const std::vector<TaskId>& tasks) {
    for (const TaskId task : tasks) {
        const PlanTask& planned = run_.plan.tasks[task];
        if (planned.name == lead_name || planned.name == runner_name) {
            throw invalid("bad_name", fmt::format("the name '{}' is taken", planned.name),
                          "Choose another.");
        }
        const bool comes_too = std::ranges::any_of(tasks, [&](TaskId other) {
            return !planned.owner.empty() && name_of(other) == planned.owner;
        });
        if (!planned.owner.empty() && !comes_too) {
            const TaskId owner = find(planned.owner, true);
            require(!engine::has_ended(run_.snapshot.tasks[owner].status), owner,
                    "has left the team");
        }
    }
    assign_more(session_, run_.plan, run_.snapshot.run.settings, tasks, run_.assignments);
    arrange_more(session_, run_.plan, run_.assignments, tasks);
    for (const TaskId task : tasks) {
        run_.assignments.rules.tasks[task].pools =
            pools_of(run_.plan.tasks[task], run_.snapshot.run);
    }
}

}  // namespace squads::runner
