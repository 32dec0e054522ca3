#include "footer.hpp"

#include <fmt/format.h>

#include <squads/support/text.hpp>

#include "lists.hpp"

namespace squads::panel {
namespace {

struct Hint {
    std::string_view key;
    std::string_view meaning;
};

using Hints = std::vector<Hint>;

Hints selection_hints(const State& state) {
    const TaskReport* task = find_task(state, state.subject.task);
    if (task == nullptr) {
        if (state.run.status == RunStatus::Running) {
            return state.run.team ? Hints{{"m", "message all"}, {"x", "cancel run"}}
                                  : Hints{{"x", "cancel run"}};
        }
        return state.run.status == RunStatus::Completed ? Hints{} : Hints{{"p", "resume run"}};
    }
    if (task->teammate) {
        return {{"m", "message"}, {"t", "tasks"}, {"a", "abort"}, {"k", "kill"}};
    }
    if (task->status == TaskStatus::Completed) {
        return {};
    }
    Hints hints{{"m", "message"}, {"p", is_halted(*task) ? "resume" : "pause"}, {"x", "cancel"}};
    if (state.run.team) {
        hints.insert(hints.end(), {{"r", "reassign"}, {"u", "unassign"}});
    }
    if (task->status != TaskStatus::Running) {
        hints.push_back({"c", "complete"});
    }
    return hints;
}

// The most useful come first, since a narrow screen drops the rest.
Hints hints_of(const State& state) {
    if (std::holds_alternative<Confirmation>(state.dialog)) {
        return {{"y", "yes"}, {"n", "no"}};
    }
    if (std::holds_alternative<TextInput>(state.dialog)) {
        return {{"Enter", "send"}, {"Esc", "back"}, {"↑", "last text"}};
    }
    if (std::holds_alternative<Choice>(state.dialog)) {
        return {{"Enter", "choose"}, {"Esc", "back"}, {"↑↓", "move"}};
    }
    Hints hints;
    switch (state.focus) {
        case Focus::Question:
            return {{"y", "approve"}, {"n", "deny"}, {"↑↓", "scroll"}, {"Esc", "later"}};
        case Focus::Help:
            return {{"Esc", "back"}, {"↑↓", "scroll"}};
        case Focus::Picker:
            return {{"Enter", "open"},
                    {"a", state.scope == Scope::All ? "this project" : "all projects"},
                    {"Esc", "back"},
                    {"q", "quit"}};
        case Focus::Pane:
            hints = {{"Esc", "back"}, {"↑↓", "scroll"}, {"←→", "tab"}};
            break;
        case Focus::List:
            hints = {{"Enter", "open"}, {"←→", "tab"}};
            break;
    }
    std::ranges::copy(selection_hints(state), std::back_inserter(hints));
    hints.push_back({"l", "runs"});
    return hints;
}

Line hint_line(const Hints& hints, size_t width) {
    Line line;
    for (const auto& [key, meaning] : hints) {
        Line hint(" ");
        hint.add(key, Tone::Strong).add(fmt::format(" {} ", meaning), Tone::Faint);
        if (line.width() + hint.width() > width) {
            break;
        }
        line.add(hint);
    }
    return line;
}

Line keys_line(const State& state) {
    const size_t width = state.size.width;
    const bool in_run = std::holds_alternative<std::monostate>(state.dialog) &&
                        (state.focus == Focus::List || state.focus == Focus::Pane);
    const Line always = in_run ? hint_line({{"?", "keys"}, {"q", "quit"}}, width / 3) : Line();
    return spread(hint_line(hints_of(state), width - always.width()), always, width);
}

// Keeps the cursor in sight by dropping the beginning.
Line input_line(const TextInput& input, size_t width) {
    const std::string before = printable_line(input.before);
    std::string_view hidden = before;
    for (size_t used = 0; !hidden.empty() && used + 8 < width;) {
        used += display_width(last_character(hidden));
        hidden.remove_suffix(last_character(hidden).size());
    }
    const std::string_view under = first_character(input.after);
    return Line(hidden.empty() ? " > " : " … ", Tone::Faint)
        .add(before.substr(hidden.size()))
        .add(Line(under.empty() ? " " : under).reverse())
        .add(input.after.substr(under.size()));
}

Lines choice_lines(const Choice& choice, size_t height) {
    Lines lines;
    for (size_t row = first_in_sight(choice.chosen, choice.options.size(), height);
         row < choice.options.size() && lines.size() < height; ++row) {
        Line name(choice.options[row].first);
        lines.push_back(row_lead(row + 1, row == choice.chosen)
                            .add(row == choice.chosen ? name.reverse() : name));
    }
    return lines;
}

Lines said(const State& state, std::string_view text, Tone tone) {
    Lines lines = wrap(Line(" "), text, tone, state.size.width - 1);
    lines.resize(std::min(lines.size(), state.size.height / 4));
    return lines;
}

Lines dialog_lines(const State& state) {
    Lines lines;
    if (const auto* confirmation = std::get_if<Confirmation>(&state.dialog)) {
        lines = said(state, confirmation->question, Tone::Wary);
    } else if (const auto* input = std::get_if<TextInput>(&state.dialog)) {
        lines = said(state, input->label + ":", Tone::Strong);
        lines.push_back(input_line(*input, state.size.width));
    } else if (const auto* choice = std::get_if<Choice>(&state.dialog)) {
        lines = said(state, choice->label + ":", Tone::Strong);
        append(lines, choice_lines(*choice, state.size.height / 4));
    }
    return lines;
}

Lines waiting_lines(const State& state) {
    Row asking;
    for (const TaskReport& task : state.run.results) {
        if (task.question) {
            asking.push_back(label_of(task.task));
        }
    }
    if (asking.empty() || (state.focus != Focus::List && state.focus != Focus::Pane)) {
        return {};
    }
    return {Line(" v", Tone::Strong)
                .add(fmt::format(" to approve or deny: {}", fmt::join(asking, ", ")), Tone::Wary)};
}

}  // namespace

Lines footer(const State& state) {
    Lines lines = dialog_lines(state);
    if (lines.empty()) {
        lines = waiting_lines(state);
    }
    if (lines.empty() || !state.status.text.empty()) {
        const Tone tone = state.status.failed ? Tone::Bad : Tone::Plain;
        const Lines status = said(state, state.status.text, tone);
        lines.insert(lines.begin(), status.begin(), status.end());
    }
    lines.push_back(keys_line(state));
    // The header, two rules and a line of text always stay.
    const size_t excess = less(lines.size(), state.size.height - 4);
    lines.erase(lines.begin(), lines.begin() + static_cast<std::ptrdiff_t>(excess));
    return lines;
}

}  // namespace squads::panel
