#include "content.hpp"

#include <fmt/format.h>

#include <squads/support/files.hpp>

namespace squads::panel {
namespace {

constexpr size_t most_messages = 1000;
constexpr size_t most_text_bytes = 64 << 10;

void read_inbox(const Host& host, const RunReport& run, Content& content) {
    content.messages = host.get<std::vector<Message>>(
        "journal.messages",
        MessageFilter{.id = run.id, .party = content.subject.task, .limit = most_messages});
    if (content.messages.size() == most_messages) {
        content.remark = fmt::format("These are the last {} messages.", most_messages);
    }
}

// A teammate's work is that of its tasks.
void read_diff(const Host& host, const RunReport& run, Content& content) {
    constexpr size_t most_tasks = 20;
    Row names;
    for (const TaskReport& task : run.results) {
        if (task.owner == content.subject.task && task.workspace) {
            names.push_back(task.task);
        }
    }
    if (names.size() > most_tasks) {
        names.erase(names.begin(), names.end() - most_tasks);
        content.remark = fmt::format("This is the work of its last {} tasks.", most_tasks);
    }
    names.push_back(content.subject.task);
    for (const std::string& name : names) {
        const std::string patch =
            host.call("edits.diff", {{"run", run.id}, {"task", name}}).data.at("diff");
        for (const std::string_view line : split(patch, '\n')) {
            content.diff.push_back(clip(line, most_text_bytes));
        }
    }
}

std::string prompt_text(const PlanTask& task) {
    std::string text = task.command;
    for (const PromptPart& part : task.prompt) {
        const std::string name =
            part.value ? std::string(name_of(*part.value)) : part.artifact + part.path;
        text += name.empty() ? part.text : "{{" + name + (part.path.empty() ? "}}" : "_path}}");
    }
    return clip(text, most_text_bytes);
}

void read_task(const Host& host, const RunReport& run, Content& content) {
    const auto task = std::ranges::find(run.results, content.subject.task, &TaskReport::task);
    if (task == run.results.end() || task->teammate) {
        return;
    }
    if (content.subject.tab == Tab::Details) {
        content.prompt =
            prompt_text(host.get<PlanTask>("journal.task", {{"id", run.id}, {"task", task->task}}));
    }
    if (task->artifact_path) {
        content.result =
            clip(read_span(*task->artifact_path, {0, most_text_bytes + 1}), most_text_bytes);
    }
}

}  // namespace

Content read_content(const Host& host, const RunReport& run, const Subject& subject) {
    Content content{subject};
    try {
        if (subject.tab == Tab::Inbox) {
            read_inbox(host, run, content);
        } else if (subject.tab == Tab::Diff) {
            read_diff(host, run, content);
        } else {
            read_task(host, run, content);
        }
    } catch (...) {
        content.remark = describe_failure();
    }
    return content;
}

std::string describe_failure() {
    const Problem problem = current_error().problem();
    return problem.hint.empty() ? problem.message : problem.message + ". " + problem.hint;
}

}  // namespace squads::panel
