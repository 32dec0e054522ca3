#include "commands.hpp"

#include <fmt/format.h>

namespace squads::panel {
namespace {

using Result = std::optional<Action>;

Result refuse(State& state, std::string reason) {
    state.status = {std::move(reason), true};
    return std::nullopt;
}

Result confirm(State& state, std::string question, Action action) {
    state.dialog = Confirmation{std::move(question), std::move(action)};
    return std::nullopt;
}

Action ordering(const std::string& run, std::vector<Order> orders, std::string done,
                bool revive = false) {
    return {{"engine.order", OrderRequest{run, std::move(orders), revive}}, std::move(done)};
}

std::string called(const TaskReport& task) {
    return task.teammate ? task.task : "task " + task.task;
}

bool is_at_work(const TaskReport& task) {
    return task.status == TaskStatus::Running || task.status == TaskStatus::Waiting;
}

Result write_message(State& state, const std::string& to) {
    const std::string done =
        state.run.status == RunStatus::Running
            ? fmt::format("Sent to {}.", to)
            : fmt::format(
                  "Queued for {}. The run has stopped; to resume it, press p on its first row.",
                  to);
    state.dialog = TextInput{
        "Message to " + to, [run = state.run.id, to, done](const std::string& text) {
            return Action{{"engine.post", PostRequest{.id = run, .to = to, .text = text}}, done};
        }};
    return std::nullopt;
}

Result write_broadcast(State& state) {
    if (!state.run.team) {
        return refuse(state, "Select the task whose agent the message is for.");
    }
    const bool stopped = state.run.status != RunStatus::Running;
    state.dialog =
        TextInput{stopped ? "Resume the team, with a message to all" : "Message to all teammates",
                  [run = state.run.id, stopped](const std::string& text) {
                      return Action{{"teams.broadcast", {{"team", run}, {"message", text}}},
                                    stopped ? "Resumed the team, and sent it to all."
                                            : "Sent to all teammates."};
                  }};
    return std::nullopt;
}

Result resume_run(State& state) {
    if (state.run.status == RunStatus::Running) {
        return refuse(state, "Select the task to pause or resume.");
    }
    if (state.run.status == RunStatus::Completed) {
        return refuse(state, "The run has completed.");
    }
    return confirm(
        state, "Resume the run in the background?",
        {{"runs.resume", {{"run", state.run.id}, {"detach", true}}}, "Resumed the run."});
}

Result cancel_run(State& state) {
    if (state.run.status != RunStatus::Running && state.run.status != RunStatus::Interrupted) {
        return refuse(state, "The run has ended.");
    }
    return confirm(state, "Cancel the whole run, and stop all its agents?",
                   {{"runs.cancel", {{"run", state.run.id}}}, "Told the run to stop."});
}

Result command_run(State& state, char letter) {
    switch (letter) {
        case 'm':
            return write_broadcast(state);
        case 'p':
        case 'i':
            return resume_run(state);
        case 'x':
            return cancel_run(state);
        default:
            return refuse(state, "Select a task or a teammate first.");
    }
}

Result resume_task(State& state, const TaskReport& task) {
    if (task.question) {
        return refuse(state, "It waits for your answer. Press v to read its question.");
    }
    const bool stopped = state.run.status != RunStatus::Running;
    Action action = ordering(state.run.id, {{Verb::Resume, task.task}},
                             fmt::format("Resumed {}.", called(task)), stopped);
    return stopped ? confirm(state, "The run has stopped. Resume it in the background?", action)
                   : action;
}

Result pause_or_resume(State& state, const TaskReport& task) {
    if (is_halted(task)) {
        return resume_task(state, task);
    }
    return ordering(state.run.id, {{Verb::Pause, task.task}},
                    fmt::format("Paused {}.", called(task)));
}

Result abort_task(State& state, const TaskReport& task) {
    if (!is_at_work(task)) {
        return refuse(state, fmt::format("There is nothing to abort: {} is {}.", called(task),
                                         name_of(task.status)));
    }
    std::vector<Order> orders{{Verb::Pause, task.task}};
    if (task.owner) {
        orders.insert(orders.begin(), {Verb::Assign, task.task});
    }
    return confirm(state, fmt::format("Abort the work on {}, and leave it paused?", called(task)),
                   ordering(state.run.id, orders, fmt::format("Aborted {}.", called(task))));
}

Result unassign(State& state, const TaskReport& task) {
    if (!task.owner) {
        return refuse(state, fmt::format("Nobody has {}.", called(task)));
    }
    Action action = ordering(state.run.id, {{Verb::Assign, task.task}},
                             fmt::format("Unassigned {}.", called(task)));
    return is_at_work(task)
               ? confirm(state,
                         fmt::format("Stop {}, and take {} away?", *task.owner, called(task)),
                         action)
               : action;
}

Result reassign(State& state, const TaskReport& task) {
    Choice choice{is_at_work(task) ? fmt::format("Stop {}, and give it to", called(task))
                                   : fmt::format("Give {} to", called(task))};
    for (const TaskReport& other : state.run.results) {
        const bool present = other.status != TaskStatus::Completed &&
                             other.status != TaskStatus::Failed && !other.cleared;
        if (other.teammate && present && other.task != task.owner) {
            choice.options.emplace_back(
                other.task, ordering(state.run.id, {{Verb::Assign, task.task, other.task}},
                                     fmt::format("Gave {} to {}.", called(task), other.task)));
        }
    }
    if (choice.options.empty()) {
        return refuse(state, "There is no other teammate to give it to.");
    }
    state.dialog = std::move(choice);
    return std::nullopt;
}

Result complete(State& state, const TaskReport& task) {
    if (task.status == TaskStatus::Running) {
        return refuse(state, "Its agent is at work. Pause it first, with p.");
    }
    state.dialog =
        TextInput{fmt::format("Complete {} without its agent. Result (optional)", called(task)),
                  [run = state.run.id, name = task.task](const std::string& text) {
                      return ordering(run, {{.verb = Verb::Complete, .task = name, .text = text}},
                                      fmt::format("Completed task {}.", name));
                  },
                  true};
    return std::nullopt;
}

Result command_task(State& state, const TaskReport& task, char letter) {
    switch (letter) {
        case 'p':
            return pause_or_resume(state, task);
        case 'i':
            return resume_task(state, task);
        case 'a':
            return abort_task(state, task);
        case 'u':
            return unassign(state, task);
        case 'r':
            return reassign(state, task);
        case 'c':
            return complete(state, task);
        default:
            return confirm(state, fmt::format("Cancel {}?", called(task)),
                           ordering(state.run.id, {{Verb::Withdraw, task.task}},
                                    fmt::format("Cancelled {}.", called(task))));
    }
}

Result command_teammate(State& state, const std::string& name, char letter) {
    if (letter == 'k') {
        return confirm(
            state, fmt::format("Kill {}? It leaves at once, and its task goes back.", name),
            ordering(state.run.id, {{Verb::Kill, name}}, fmt::format("Killed {}.", name)));
    }
    state.only_of = name;
    state.focus = Focus::List;
    return std::nullopt;
}

Action answer(const char* operation, const std::string& run, const Question& question,
              const std::string& text, std::string done) {
    return {{operation,
             {{"run", run}, {"task", question.task}, {"text", text}, {"question", question.text}}},
            std::move(done)};
}

}  // namespace

std::optional<Action> run_command(State& state, char letter) {
    letter = letter == 'd' ? 'm' : letter;
    if (letter == 't' && !state.only_of.empty()) {
        state.only_of.clear();
        return std::nullopt;
    }
    if (!state.run.team && std::string_view("ktur").find(letter) != std::string_view::npos) {
        return refuse(state, "This run has no teammates.");
    }
    const TaskReport* task = find_task(state, state.subject.task);
    if (task == nullptr) {
        return command_run(state, letter);
    }
    if (letter == 'm') {
        return write_message(state, task->task);
    }
    if (letter == 'k' || letter == 't') {
        return task->teammate || task->owner
                   ? command_teammate(state, task->teammate ? task->task : *task->owner, letter)
                   : refuse(state, fmt::format("Nobody has {}.", called(*task)));
    }
    const TaskReport* work = task->teammate ? work_of(state, *task) : task;
    return work != nullptr ? command_task(state, *work, letter)
                           : refuse(state, fmt::format("{} is on no task.", task->task));
}

void review(State& state) {
    const TaskReport* asking = nullptr;
    for (const TaskReport& task : state.run.results) {
        const bool selected = task.task == state.subject.task || task.owner == state.subject.task;
        if (task.question && (asking == nullptr || selected)) {
            asking = &task;
        }
    }
    if (asking == nullptr) {
        state.status = {"Nothing waits for your approval."};
        return;
    }
    state.question = {asking->task, *asking->question};
    state.page_scroll = Position{};
    state.focus = Focus::Question;
}

Action approval(const State& state) {
    return answer("runs.approve", state.run.id, state.question, "",
                  fmt::format("Approved {}.", state.question.task));
}

TextInput denial(const State& state) {
    return {fmt::format("Deny {}. Feedback (optional)", state.question.task),
            [run = state.run.id, question = state.question](const std::string& text) {
                return answer("runs.deny", run, question, text,
                              fmt::format("Denied {}.", question.task));
            },
            true};
}

}  // namespace squads::panel
