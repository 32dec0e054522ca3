#include "wording.hpp"

#include <fmt/format.h>

#include <ranges>
#include <squads/support/files.hpp>
#include <squads/support/format.hpp>

namespace squads::mcp {
namespace {

constexpr size_t max_board_rows = 200;
constexpr size_t max_excerpt_bytes = size_t{16} << 10;

std::string short_line(std::string_view text) {
    return printable_line(clip(text, 200));
}

// Indented, so that an agent's text cannot pass for a line of ours.
std::string excerpt(std::string_view text) {
    return "    " + replace_all(printable(clip(trim(text), max_excerpt_bytes)), "\n", "\n    ") +
           "\n";
}

bool is_over(const TaskReport& task) {
    return task.status == TaskStatus::Completed || task.status == TaskStatus::Cancelled;
}

std::string teammate_line(const RunReport& run, const TaskReport& teammate) {
    const auto task = std::ranges::find_if(run.results, [&](const TaskReport& one) {
        return !one.teammate && one.owner == teammate.task && one.status == TaskStatus::Running;
    });
    const std::string_view state =
        teammate.status == TaskStatus::Completed ? "left" : name_of(teammate.status);
    return fmt::format("- {} [{}] {}{}\n", teammate.task,
                       task == run.results.end() ? std::string(state) : "on task " + task->task,
                       teammate.backend,
                       teammate.error ? "; error: " + short_line(*teammate.error) : "");
}

std::string task_line(const TaskReport& task) {
    std::string line = fmt::format("- {} [{}]", task.task, name_of(task.status));
    line += task.title.empty() ? "" : " " + short_line(task.title);
    line += task.owner ? "; owner: " + *task.owner : "";
    if (!task.depends_on.empty()) {
        line += "; after: " + short_line(fmt::to_string(fmt::join(task.depends_on, ", ")));
    }
    line += task.error ? "; error: " + short_line(*task.error) : "";
    return line + "\n";
}

// If they are too many, those that are over give way first.
std::string task_lines(const RunReport& run) {
    std::vector<const TaskReport*> tasks;
    for (const TaskReport& task : run.results) {
        if (!task.teammate && !task.cleared) {
            tasks.push_back(&task);
        }
    }
    if (tasks.size() > max_board_rows) {
        std::ranges::stable_partition(tasks,
                                      [](const TaskReport* task) { return !is_over(*task); });
    }
    std::string text = tasks.empty() ? "There are no tasks.\n" : "Tasks:\n";
    for (const TaskReport* task : tasks | std::views::take(max_board_rows)) {
        text += task_line(*task);
    }
    if (tasks.size() > max_board_rows) {
        text += fmt::format("… and {} more.\n", tasks.size() - max_board_rows);
    }
    return text;
}

const TaskReport& task_named(const RunReport& run, const std::string& name) {
    const auto found = std::ranges::find(run.results, name, &TaskReport::task);
    if (found != run.results.end()) {
        return *found;
    }
    Row names;
    for (const TaskReport& task : run.results | std::views::take(max_board_rows)) {
        names.push_back(task.task);
    }
    throw invalid("unknown_task", fmt::format("{} has no task '{}'", run.id, short_line(name)),
                  suggest(short_line(name), names));
}

std::string question_of(const TaskReport& task) {
    return task.question ? fmt::format("{} waits for the user's answer:\n{}", task.task,
                                       excerpt(*task.question))
                         : "";
}

}  // namespace

std::string text_of(const Reply& reply) {
    Row lines;
    for (const Block& block : reply.view) {
        if (block.kind != BlockKind::Table) {
            lines.push_back(block.text);
        }
        if (!block.columns.empty()) {
            lines.push_back(fmt::to_string(fmt::join(block.columns, " | ")));
        }
        for (const Row& row : block.rows) {
            lines.push_back(fmt::to_string(fmt::join(row, " | ")));
        }
    }
    const std::string text = printable(trim(fmt::to_string(fmt::join(lines, "\n"))));
    if (reply.failed) {
        throw failed("failed", text);
    }
    return text.empty() ? "Done." : text;
}

std::string describe_heading(const RunReport& run) {
    return fmt::format("{} {} [{}] {}{}: {}\n", run.team ? "Team" : "Run", run.id,
                       name_of(run.status), format_usd(run.cost_usd),
                       run.budget_usd ? " of " + format_usd(*run.budget_usd) : "",
                       short_line(run.task.empty() ? run.target : run.task));
}

std::string describe_board(const RunReport& run) {
    std::string teammates;
    std::string questions;
    for (const TaskReport& task : run.results) {
        teammates += task.teammate ? teammate_line(run, task) : "";
        questions += question_of(task);
    }
    return describe_heading(run) + (teammates.empty() ? "" : "Teammates:\n" + teammates) +
           task_lines(run) + questions;
}

std::string describe_task(const Host& host, const RunReport& run, const std::string& name) {
    const TaskReport& task = task_named(run, name);
    std::string text = task.teammate ? teammate_line(run, task) : task_line(task);
    std::string prompt;
    for (const PromptPart& part :
         host.get<PlanTask>("journal.task", {{"id", run.id}, {"task", name}}).prompt) {
        prompt += part.value == Value::Task ? run.task : part.text;
    }
    text += prompt.empty() ? "" : "Instructions:\n" + excerpt(prompt);
    if (task.artifact_path && is_file(*task.artifact_path)) {
        text += fmt::format("Result, from {}:\n{}", *task.artifact_path,
                            excerpt(read_span(*task.artifact_path, {0, max_excerpt_bytes + 4})));
    }
    text += task.hint ? *task.hint + "\n" : "";
    return text + question_of(task);
}

std::string describe_messages(const std::vector<Message>& messages, size_t most) {
    std::string text;
    for (const Message& message :
         messages | std::views::drop(messages.size() - std::min(most, messages.size()))) {
        text += message.kind == MessageKind::Note
                    ? fmt::format("- A {} of {}:\n", message.to, message.from)
                    : fmt::format("- From {} to {} [{}{}]:\n", message.from, message.to,
                                  name_of(message.status),
                                  message.reason.empty() ? "" : ": " + short_line(message.reason));
        text += excerpt(message.text);
    }
    return text;
}

}  // namespace squads::mcp
