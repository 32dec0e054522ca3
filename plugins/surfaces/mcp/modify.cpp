#include "modify.hpp"

#include <fmt/format.h>

#include <map>
#include <squads/support/format.hpp>

#include "wording.hpp"

namespace squads::mcp {
namespace {

// An action that is one operation, whose arguments have the tool's names.
struct Forwarded {
    const char* operation;
    Row required;

    bool of_any_run() const { return std::string_view(operation).starts_with("runs."); }
};

const std::map<std::string, Forwarded>& forwarded_actions() {
    static const std::map<std::string, Forwarded> actions{
        {"add_task", {"teams.task_add", {"text"}}},
        {"cancel_task", {"teams.task_cancel", {"task"}}},
        {"pause_task", {"teams.task_pause", {"task"}}},
        {"resume_task", {"teams.task_resume", {"task"}}},
        {"assign", {"teams.task_assign", {"task", "name"}}},
        {"spawn", {"teams.spawn", {"name"}}},
        {"shutdown", {"teams.shutdown", {}}},
        {"approve", {"runs.approve", {}}},
        {"deny", {"runs.deny", {}}}};
    return actions;
}

std::string forward(const Host& host, const std::string& action, Json request) {
    const Forwarded& target = forwarded_actions().at(action);
    for (const std::string& key : target.required) {
        if (request.value(key, "").empty()) {
            throw invalid("usage", fmt::format("{} needs '{}'", action, key));
        }
    }
    const std::string run = request.value("run", "");
    request.update({{"run", target.of_any_run() ? run_meant(host, run).id : run},
                    {"team", run},
                    {"words", request.value("options", Row())},
                    {"noWait", true}});
    return text_of(host.call(target.operation, request));
}

std::string pause_run(const Host& host, const RunReport& run) {
    OrderRequest request{.id = run.id};
    for (const TaskReport& task : run.results) {
        using enum TaskStatus;
        if (!task.teammate && !task.question &&
            std::ranges::count(std::array{Pending, Blocked, Running, Waiting}, task.status) > 0) {
            request.orders.push_back({.verb = Verb::Pause, .task = task.task});
        }
    }
    if (!request.orders.empty()) {
        host.call("engine.order", request);
    }
    return fmt::format("Paused {} of {}.", format_count(request.orders.size(), "task"), run.id);
}

// A task that has asked a question stays paused until it is answered.
std::string resume_run(const Host& host, const RunReport& run) {
    OrderRequest request{.id = run.id, .revive = true};
    for (const TaskReport& task : run.results) {
        if (task.status == TaskStatus::Paused && !task.question) {
            request.orders.push_back({.verb = Verb::Resume, .task = task.task});
        }
    }
    if (!request.orders.empty()) {
        host.call("engine.order", request);
        return fmt::format("Resumed {} of {}.", format_count(request.orders.size(), "task"),
                           run.id);
    }
    if (run.status == RunStatus::Running) {
        return fmt::format("{} is running, and has no paused task to resume.", run.id);
    }
    host.call("runs.resume", {{"run", run.id}, {"detach", true}});
    return fmt::format("Resumed {}.", run.id);
}

std::string cancel_run(const Host& host, const RunReport& run) {
    host.call("runs.cancel", {{"run", run.id}});
    return run.status == RunStatus::Running
               ? fmt::format("{} is stopping. The action resume goes on with it.", run.id)
               : fmt::format("{} is not running.", run.id);
}

}  // namespace

std::vector<RunReport> running_runs(const Host& host) {
    return host.get<std::vector<RunReport>>("journal.runs", {{"running", true}});
}

RunReport run_meant(const Host& host, const std::string& run) {
    std::string name = run;
    if (name.empty()) {
        const std::vector<RunReport> running = running_runs(host);
        name = running.empty() ? "last" : running.front().id;
    }
    return host.get<RunReport>("runs.find", {{"run", name}});
}

std::string modify(const Host& host, const Json& arguments) {
    const std::string action = arguments["action"];
    if (forwarded_actions().contains(action)) {
        return forward(host, action, arguments);
    }
    // To stop a whole run is too much of an answer to a slip.
    if (!arguments.value("task", "").empty()) {
        throw invalid("usage", fmt::format("{} is for a whole run, and takes no 'task'", action),
                      fmt::format("For one task, use {}_task.", action));
    }
    const RunReport run = run_meant(host, arguments.value("run", ""));
    if (action == "cancel") {
        return cancel_run(host, run);
    }
    return action == "pause" ? pause_run(host, run) : resume_run(host, run);
}

}  // namespace squads::mcp
