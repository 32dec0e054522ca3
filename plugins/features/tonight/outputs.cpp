#include "outputs.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <squads/support/format.hpp>

namespace squads::tonight {
namespace {

constexpr std::array ending_words{"is running",
                                  "ended with no work left that it could do",
                                  "ended at a cost cap",
                                  "ended at its stop time",
                                  "was stopped",
                                  "was cut off: its runner was killed, or the machine went down",
                                  "ended because every goal had failed"};
constexpr std::array outcome_words{"not started", "working",     "waiting", "reported reached",
                                   "no progress", "round limit", "failed",  "unfinished"};

void add_section(View& blocks, const char* heading, const Row& lines) {
    if (!lines.empty()) {
        blocks.push_back(view::heading(heading));
        for (const std::string& line : lines) {
            blocks.push_back(view::text("- " + printable_line(line)));
        }
    }
}

View overview(const MorningReport& report) {
    std::vector<Row> rows;
    rows.reserve(report.goals.size());
    for (const GoalReport& goal : report.goals) {
        rows.push_back({std::to_string(rows.size() + 1),
                        outcome_words.at(static_cast<size_t>(goal.outcome)),
                        std::to_string(goal.rounds), std::to_string(goal.commits),
                        format_usd(goal.cost_usd), goal.title});
    }
    return {view::heading("Night " + report.id), view::text(headline_of(report)),
            view::text(fmt::format(
                "Began {}; {} {}; stop time {}.", format_moment(report.started_at),
                report.ending == Ending::Running || report.ending == Ending::Killed ? "last active"
                                                                                    : "ended",
                format_moment(report.last_event_at), format_moment(report.stop_at))),
            view::table({"goal", "outcome", "rounds", "commits", "cost", "what"}, std::move(rows))};
}

Row accepted_work(const MorningReport& report) {
    Row lines;
    for (const TaskReport& task : report.results) {
        if (const Receipt receipt = task.receipt.value_or(Receipt{}); receipt.commit) {
            lines.push_back(fmt::format("{} {}: {}, {}", receipt.commit->substr(0, 7), task.task,
                                        format_count(receipt.changed_files, "file"),
                                        receipt.result == CheckResult::Passed
                                            ? "passed " + receipt.check.value_or("")
                                            : "NOT CHECKED"));
            if (!receipt.changed_tests.empty()) {
                lines.back() += fmt::format("; it changed existing tests: {}",
                                            fmt::join(receipt.changed_tests, ", "));
            }
        }
    }
    return lines;
}

Row general_troubles(const MorningReport& report) {
    Row lines = report.notices;
    for (size_t goal = 0; goal < report.goals.size(); ++goal) {
        if (const std::optional<std::int64_t> time = report.goals[goal].retry_at) {
            lines.push_back(fmt::format("Goal {} waits until {}.", goal + 1, format_moment(*time)));
        }
    }
    return lines;
}

Row troubles(const MorningReport& report) {
    Row lines = general_troubles(report);
    for (const TaskReport& task : report.results) {
        if (task.question) {
            lines.push_back(
                fmt::format("{} Answer with `squads approve` or `squads deny`.", *task.question));
        } else if (task.status != TaskStatus::Completed && task.status != TaskStatus::Running &&
                   (task.attempts > 0 || task.status == TaskStatus::Failed ||
                    (task.error && failure_of(task) != FailureKind::Dependency &&
                     failure_of(task) != FailureKind::Withdrawn))) {
            const std::string status(name_of(task.status));
            lines.push_back(fmt::format("{}: {} after {}", task.task, status,
                                        format_count(task.attempts, "attempt")));
            if (task.error && task.error != status) {
                lines.back() +=
                    fmt::format(" ({}): {}", task.error_code.value_or(""), clip(*task.error, 600));
            }
            lines.back() += task.hint ? " " + *task.hint : "";
        }
        for (const Denial& denial : task.denied) {
            lines.push_back(fmt::format("{} was denied {} {}", task.task, denial.tool,
                                        clip(denial.detail, 200)));
        }
    }
    return lines;
}

Row next_steps(const MorningReport& report) {
    Row lines = report.edits.next;
    if (report.ending == Ending::Running) {
        lines = {"Watch it: squads attach " + report.id, "Stop it: squads tonight stop"};
    } else if (report.ending == Ending::Killed && now_ms() < report.stop_at) {
        lines.push_back(fmt::format("Go on with it: squads resume {} --detach", report.id));
    }
    // A killed runner has saved nothing of the attempts that were under way.
    for (const TaskReport& task : report.results) {
        if (task.status == TaskStatus::Interrupted && task.workspace &&
            is_folder(*task.workspace)) {
            lines.push_back(fmt::format("What {} had begun is in {}", task.task, *task.workspace));
        }
    }
    if (!report.edits.text.empty()) {
        lines.insert(lines.begin(), report.edits.text);
    }
    return lines;
}

// Agents' words must not become links, images or HTML in whatever shows the file.
std::string escaped(std::string_view text) {
    std::string result;
    for (const char c : printable_line(text)) {
        result += std::string_view("\\|<[").find(c) == std::string_view::npos ? "" : "\\";
        result += c;
    }
    return result;
}

std::string markdown_row(Row cells) {
    std::ranges::transform(cells, cells.begin(), escaped);
    return fmt::format("| {} |\n", fmt::join(cells, " | "));
}

}  // namespace

std::string format_moment(std::int64_t time) {
    return format_local_time(time, "%a %H:%M %Z");
}

std::string headline_of(const MorningReport& report) {
    size_t commits = 0;
    for (const GoalReport& goal : report.goals) {
        commits += goal.commits;
    }
    return fmt::format("The night {}. {} for {}, of which {} failed; {}{} of {} spent.",
                       ending_words.at(static_cast<size_t>(report.ending)),
                       format_count(commits, "commit"), format_count(report.goals.size(), "goal"),
                       std::ranges::count(report.goals, Outcome::Failed, &GoalReport::outcome),
                       report.cost_estimated ? "about " : "", format_usd(report.cost_usd),
                       format_usd(report.cost_cap));
}

View status_view(const MorningReport& report) {
    View blocks = overview(report);
    add_section(blocks, "Not done, and why", troubles(report));
    add_section(blocks, "Next", next_steps(report));
    return blocks;
}

View report_view(const MorningReport& report) {
    Row said;
    for (size_t goal = 0; goal < report.goals.size(); ++goal) {
        if (!report.goals[goal].said.empty()) {
            said.push_back(fmt::format("Goal {}: {}", goal + 1, report.goals[goal].said));
        }
    }
    Row restarts;
    for (const Restart& restart : report.restarts) {
        restarts.push_back(fmt::format("{}: {} on {}, after {}", format_moment(restart.at),
                                       restart.task, restart.backend, restart.after));
    }
    View blocks = overview(report);
    add_section(blocks, "Accepted work", accepted_work(report));
    add_section(blocks, "In the agents' words", said);
    add_section(blocks, "Not done, and why", troubles(report));
    add_section(blocks, "Restarts", restarts);
    add_section(blocks, "Next", next_steps(report));
    return blocks;
}

std::string report_markdown(const MorningReport& report) {
    std::string text;
    for (const Block& block : report_view(report)) {
        if (block.kind == BlockKind::Heading) {
            text += fmt::format("{} {}\n\n", text.empty() ? "#" : "\n##", block.text);
        } else if (block.kind == BlockKind::Table) {
            text +=
                "\n" + markdown_row(block.columns) + markdown_row(Row(block.columns.size(), "---"));
            for (const Row& row : block.rows) {
                text += markdown_row(row);
            }
        } else {
            text += escaped(block.text) + "\n";
        }
    }
    return text;
}

// An event is one line and they count from 1, so the file itself says how far it has come.
void extend_log(const Host& host, const Night& night) {
    const Descriptor lock = lock_outputs(night.run.project);
    const fs::path path = night.log_path();
    const Descriptor log = open_file(path, O_WRONLY | O_CREAT | O_APPEND | O_NOFOLLOW);
    std::string lines;
    for (const RunEvent& event :
         events_of(host, night, std::ranges::count(read_file(path), '\n'))) {
        lines += printable_line(fmt::format("{} {} {} {}", format_local_time(event.at, "%F %T %Z"),
                                            event.task.empty() ? "night" : event.task, event.type,
                                            event.text)) +
                 "\n";
    }
    write_all(log, lines, path);
}

void save_outputs(const Host& host, const Night& night, const MorningReport& report) {
    extend_log(host, night);
    replace_file(night.report_path(), report_markdown(report));
}

}  // namespace squads::tonight
