#include "panes.hpp"

#include <fmt/format.h>

#include <squads/support/format.hpp>
#include <squads/support/text.hpp>

#include "lists.hpp"

namespace squads::panel {
namespace {

Document remark_document(std::string_view text, size_t width) {
    return document_of(wrap({}, text, Tone::Faint, width));
}

Document after_remark(std::string_view remark, Document rest, size_t width) {
    if (remark.empty()) {
        return rest;
    }
    const size_t parts = rest.parts + 1;
    return {parts, [first = wrap({}, remark, Tone::Wary, width), rest = std::move(rest)](
                       size_t part) { return part == 0 ? first : rest.lines_of(part - 1); }};
}

Line time_lead(std::int64_t at, size_t width) {
    return Line(format_local_time(at, width < 70 ? "%H:%M " : "%H:%M:%S "), Tone::Faint);
}

Lines entry_lines(Line lead, const Entry& entry, size_t width) {
    // An agent's own words stand behind a bar, so that they cannot pass for an event.
    if (entry.type == "text") {
        const size_t indent = lead.width();
        Lines lines = wrap({}, entry.text, Tone::Plain, less(width, indent + 2));
        for (Line& line : lines) {
            line = std::exchange(lead, {}).fit(indent).add("│ ", Tone::Faint).add(line);
        }
        return lines;
    }
    if (entry.type == "tool") {
        return wrap(lead.add("→ ", Tone::Busy), entry.text, Tone::Faint, width);
    }
    const std::string text = entry.text == entry.type ? entry.type : entry.type + " " + entry.text;
    return wrap(lead, text, tone_of(entry.type), width);
}

// Of the column that says which task an entry is about. One task's transcript has none.
size_t source_width(const State& state, size_t width) {
    size_t widest = 0;
    for (const TaskReport& task : state.run.results) {
        if (state.subject.task.empty() || task.owner == state.subject.task) {
            widest = std::max(widest, display_width(label_of(task.task)));
        }
    }
    return std::min(widest, width / 6);
}

Document transcript_document(const State& state, size_t width) {
    std::vector<const Entry*> entries = state.transcript.about(state.subject.task);
    if (entries.empty() && state.transcript.is_whole()) {
        return remark_document("Nothing has happened yet.", width);
    }
    // A command says nothing as it works, so its result stands for its words.
    std::optional<Entry> result;
    if (state.content && !state.content->result.empty() && !entries.empty() &&
        std::ranges::count(entries, "text", &Entry::type) == 0) {
        result = {.at = entries.back()->at, .type = "text", .text = state.content->result};
    }
    const size_t parts = entries.size() + (result ? 1 : 0);
    const auto lines_of = [&state, entries = std::move(entries), result, width,
                           source = source_width(state, width)](size_t part) {
        const Entry& entry = part < entries.size() ? *entries[part] : *result;
        Line lead = time_lead(entry.at, width);
        if (source > 0) {
            const bool own = entry.task == state.subject.task;
            lead.add(Line(own ? "" : label_of(entry.task), Tone::Strong).fit(source)).add(" ");
        }
        return entry_lines(lead, entry, width);
    };
    return after_remark(
        state.transcript.is_whole() ? "" : "Earlier events are in `squads logs --events`.",
        {parts, lines_of}, width);
}

Lines message_lines(const Message& message, size_t width) {
    const std::string_view status = name_of(message.status);
    Line heading = time_lead(message.at, width);
    const Line indent = Line().fit(heading.width());
    heading.add(message.from + " → " + message.to, Tone::Strong);
    Lines lines{spread(heading, Line(" ").add(status, tone_of(status)), width)};
    if (!message.reason.empty()) {
        append(lines, wrap(indent, message.reason, Tone::Bad, width));
    }
    append(lines, wrap(indent, message.text, Tone::Plain, width));
    return lines;
}

Tone tone_of_diff(std::string_view line) {
    if (line.starts_with("diff ") || line.starts_with("+++ ") || line.starts_with("--- ")) {
        return Tone::Strong;
    }
    if (line.starts_with("@@")) {
        return Tone::Busy;
    }
    if (line.starts_with('+')) {
        return Tone::Good;
    }
    return line.starts_with('-') ? Tone::Bad : Tone::Plain;
}

// The sign stands alone in the first column, so that a wrapped line is not read as another.
Lines diff_lines(std::string_view line, size_t width) {
    const Tone tone = tone_of_diff(line);
    const size_t sign = line.find_first_of("+- ") == 0 ? 1 : 0;
    return wrap(Line(line.substr(0, sign), tone), line.substr(sign), tone, width);
}

using Facts = std::vector<std::pair<std::string, std::string>>;

std::string describe_receipt(const Receipt& receipt) {
    return fmt::format("{} changed; {}{}", format_count(receipt.changed_files, "file"),
                       receipt.check ? *receipt.check + " " : "", name_of(receipt.result));
}

Facts facts_of(const State& state, const TaskReport& task) {
    Facts facts{{task.teammate ? "Teammate" : "Task", shown_name(state, task.task)},
                {"Title", task.title},
                {"Status", std::string(standing_of(state, task))},
                {"Error", task.error.value_or("")},
                {"Hint", task.hint.value_or("")},
                {"Asks", task.question.value_or("")},
                {"Owner", task.owner.value_or("")},
                {"Needs", fmt::to_string(fmt::join(task.depends_on, ", "))},
                {"Backend", task.backend + " " + task.model},
                {"Spent", fmt::format("{} and {} in {}", format_usd(task.cost_usd),
                                      format_duration(task.duration_ms),
                                      format_count(task.attempts, "attempt"))},
                {"Folder", task.workspace.value_or("")},
                {"Work", task.receipt ? describe_receipt(*task.receipt) : ""}};
    for (const Denial& denied : task.denied) {
        facts.emplace_back("Denied", denied.tool + " " + denied.detail);
    }
    return facts;
}

Facts facts_of(const RunReport& run) {
    return {{"Run", run.id},
            {"Target", run.target},
            {"Status", std::string(name_of(run.status))},
            {"Spent", format_usd(run.cost_usd) + (run.cost_estimated ? ", estimated" : "")},
            {"Budget", run.budget_usd ? format_usd(*run.budget_usd) : "none"},
            {"Project", run.project.string()},
            {"Folder", run.run_dir.string()},
            {"Task", run.task}};
}

Document facts_document(Facts facts, size_t label_width, size_t width) {
    std::erase_if(facts, [](const auto& fact) { return trim(fact.second).empty(); });
    const size_t parts = facts.size();
    return {parts, [facts = std::move(facts), label_width, width](size_t part) {
                return wrap(Line(facts[part].first, Tone::Strong).fit(label_width),
                            trim(facts[part].second), Tone::Plain, width);
            }};
}

Document details_document(const State& state, size_t width) {
    const TaskReport* task = find_task(state, state.subject.task);
    Facts facts = task != nullptr ? facts_of(state, *task) : facts_of(state.run);
    if (state.content) {
        facts.insert(facts.end(), {{"Prompt", state.content->prompt},
                                   {"Result", state.content->result},
                                   {"Note", state.content->remark}});
    }
    return facts_document(std::move(facts), 10, width);
}

Document fetched_document(const Content& content, size_t width) {
    const bool inbox = content.subject.tab == Tab::Inbox;
    const size_t parts = inbox ? content.messages.size() : content.diff.size();
    if (parts == 0 && content.remark.empty()) {
        return remark_document(inbox ? "There are no messages." : "There are no changes.", width);
    }
    return after_remark(content.remark,
                        {parts,
                         [&content, inbox, width](size_t part) {
                             return inbox ? message_lines(content.messages[part], width)
                                          : diff_lines(content.diff[part], width);
                         }},
                        width);
}

Document help_document(size_t width) {
    return facts_document(
        {{"↑ ↓, w s", "Move, or scroll; also PgUp, PgDn, Space, Home and End"},
         {"1-9, 0", "Select that row; 0 is the whole run"},
         {"← →, Tab", "Transcript, inbox, diff or details of the selection"},
         {"Enter", "Go into the tab, to scroll it; or read the task's question"},
         {"Esc", "Go back; from the list, leave"},
         {"v", "Read a question; then y approves, and n denies with feedback"},
         {"m, d", "Send a message; on the whole run, to all teammates"},
         {"p", "Pause or resume a task; resume a run that has stopped"},
         {"i", "Put a paused, failed or cancelled task back to work"},
         {"x", "Cancel a task, or the whole run"},
         {"a", "Abort: stop the work on a task, and leave it paused with no owner"},
         {"c", "Complete a task without its agent"},
         {"u, r", "Unassign a task, or reassign it to another teammate"},
         {"t", "List only this teammate's tasks, or all again"},
         {"k", "Kill a teammate; its task goes back on the board"},
         {"l", "List the runs, to pick another"},
         {"q, Ctrl-Q", "Leave the panel; the run goes on"}},
        11, width);
}

}  // namespace

Document text_in_focus(const State& state, size_t width) {
    if (state.focus == Focus::Help) {
        return help_document(width);
    }
    if (state.focus == Focus::Question) {
        return document_of(wrap({}, state.question.text, Tone::Plain, width));
    }
    if (state.subject.tab == Tab::Transcript) {
        return transcript_document(state, width);
    }
    if (state.subject.tab == Tab::Details) {
        return details_document(state, width);
    }
    return state.content ? fetched_document(*state.content, width)
                         : remark_document("Reading…", width);
}

}  // namespace squads::panel
