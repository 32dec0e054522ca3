#include "invocation.hpp"

#include <fmt/format.h>

#include <squads/support/format.hpp>
#include <squads/support/node.hpp>

#include "scripts.hpp"

namespace squads::gates {
namespace {

constexpr int contract_version = 1;
constexpr size_t most_subject_bytes = 1000;
constexpr size_t most_description_bytes = 8000;
constexpr size_t most_dependencies = 200;

Json text_or_null(const std::string& text) {
    return text.empty() ? Json() : Json(text);
}

Json task_context(const Invocation& hook, const PlanTask& task) {
    const std::string description = description_of(task);
    Row blocked_by = task.depends_on;
    blocked_by.resize(std::min(blocked_by.size(), most_dependencies));
    return {{"id", task.name},
            {"subject",
             clip(task.title.empty() ? first_line(description) : task.title, most_subject_bytes)},
            {"description", clip(description, most_description_bytes)},
            {"owner", text_or_null(hook.request.teammate)},
            // The contract has no status for a task that has failed.
            {"status", hook.event == Event::TaskCompleted ? "completed" : "pending"},
            {"blockedBy", blocked_by},
            {"blocks", Json::array()},
            {"metadata", Json::object()}};
}

Json context_of(const Invocation& hook) {
    const HookRequest& request = hook.request;
    return {{"version", contract_version},
            {"event", hook.event},
            {"team",
             {{"id", request.run},
              {"dir", request.run_dir},
              {"taskListId", request.run},
              {"style", hook.settings.style}}},
            {"member", text_or_null(request.teammate)},
            {"timestamp", format_iso_time(hook.began)},
            {"task", request.task ? task_context(hook, *request.task) : Json()}};
}

std::map<std::string, std::string> environment_of(const Invocation& hook) {
    const Json whole = context_of(hook);
    const Node context(whole);
    const std::pair<const char*, std::string> values[] = {
        {"HOOK_EVENT", context["event"].text()},
        {"HOOK_CONTEXT_VERSION", std::to_string(contract_version)},
        {"HOOK_CONTEXT_JSON", to_text(whole)},
        {"TEAM_ID", context["team"]["id"].text()},
        {"TEAM_DIR", context["team"]["dir"].text()},
        {"TASK_LIST_ID", context["team"]["taskListId"].text()},
        {"STYLE", context["team"]["style"].text()},
        {"MEMBER", context["member"].text()},
        {"EVENT_TIMESTAMP", context["timestamp"].text()},
        {"TASK_ID", context["task"]["id"].text()},
        {"TASK_SUBJECT", printable_line(context["task"]["subject"].text())},
        {"TASK_OWNER", context["task"]["owner"].text()},
        {"TASK_STATUS", context["task"]["status"].text()}};
    std::map<std::string, std::string> variables;
    for (const char* prefix : variable_prefixes) {
        for (const auto& [name, value] : values) {
            if (!value.empty()) {
                variables[fmt::format("{}{}", prefix, name)] = value;
            }
        }
    }
    return variables;
}

fs::path log_folder(const Invocation& hook) {
    return hook.request.run_dir / "hook-logs";
}

}  // namespace

std::string description_of(const PlanTask& task) {
    return std::string(trim(task.prompt.empty() ? task.command : task.prompt[0].text));
}

CommandRequest command_request(const Invocation& hook) {
    std::string command = "exec";
    for (const std::string& word : command_for(hook.script)) {
        command += " " + shell_quote(word);
    }
    return {.label = "on_" + hook.request.event,
            .command = command,
            .directory = hook.request.directory,
            .timeout_ms = hook.settings.timeout_ms,
            .environment = environment_of(hook),
            .readable = {hook.script.parent_path()}};
}

void write_log(const Invocation& hook, bool reopened) {
    const Json log{{"invocation", context_of(hook)},
                   {"result",
                    {{"ran", true},
                     {"hookPath", hook.script},
                     {"command", command_for(hook.script)},
                     {"exitCode", hook.result.timed_out ? Json() : Json(hook.result.exit_status)},
                     {"timedOut", hook.result.timed_out},
                     {"durationMs", hook.duration_ms},
                     {"stdout", hook.result.output},
                     {"stderr", ""},
                     {"contractVersion", contract_version}}},
                   {"reopened", reopened}};
    make_folders(log_folder(hook));
    const auto name_at = [&](std::int64_t time) {
        return fmt::format("{}_{}_{}.json", replace_all(format_iso_time(time), ":", "-"),
                           hook.subject(), hook.request.event);
    };
    std::int64_t time = hook.began;
    while (!create_file(log_folder(hook) / name_at(time), to_text(log, 2) + "\n")) {
        ++time;
    }
}

int count_reopens(const Invocation& hook) {
    const std::string mark = fmt::format("Z_{}_task_", hook.subject());
    int count = 0;
    for (const std::string& name : names_in(log_folder(hook))) {
        if (name.find(mark) != std::string::npos) {
            const Json log = parse_json_if_any(read_file(log_folder(hook) / name));
            const bool is_own = Node(log)["invocation"]["task"]["id"] == hook.subject();
            count += is_own && Node(log)["reopened"].is_true() ? 1 : 0;
        }
    }
    return count;
}

}  // namespace squads::gates
