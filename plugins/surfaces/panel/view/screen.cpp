#include "screen.hpp"

#include <fmt/format.h>

#include <squads/support/format.hpp>
#include <squads/support/tally.hpp>
#include <squads/support/text.hpp>

#include "footer.hpp"
#include "lists.hpp"
#include "panes.hpp"

namespace squads::panel {
namespace {

constexpr size_t wide_from = 100;

// The room between the header and the footer. Each part has a rule above it; one of no height is
// left out.
struct Layout {
    Size list;
    Size text;
    bool side_by_side = false;
};

Line totals(const State& state) {
    const RunReport& run = state.run;
    size_t tasks = 0;
    size_t completed = 0;
    for (const TaskReport& task : run.results) {
        tasks += counts(task) ? 1 : 0;
        completed += counts(task) && task.status == TaskStatus::Completed ? 1 : 0;
    }
    Line line(name_of(run.status), tone_of(name_of(run.status)));
    line.add(fmt::format("  {}/{}  {}", completed, tasks, format_usd(run.cost_usd)));
    if (run.budget_usd) {
        line.add(" of " + format_usd(*run.budget_usd),
                 run.cost_usd >= *run.budget_usd * 0.8 ? Tone::Wary : Tone::Faint);
    }
    const bool counting = run.status == RunStatus::Running && state.run_as_of > 0;
    const std::int64_t since =
        counting ? std::max<std::int64_t>(state.now - state.run_as_of, 0) : 0;
    // An idle team's time would stand still on the screen, and so be wrong.
    if (state.size.width >= 50 && (run.status != RunStatus::Running || is_ticking(state))) {
        line.add("  " + format_duration(run.duration_ms + since));
    }
    return line.add(" ");
}

Lines header(const State& state) {
    const size_t width = state.size.width;
    if (state.focus == Focus::Picker) {
        return {Line(" squads", Tone::Strong)};
    }
    Line name(" " + state.run.target, Tone::Strong);
    name.add(width >= 80 ? "  " + state.run.id : "", Tone::Faint);
    Lines lines{spread(name, Line(" ").add(totals(state)), width)};
    if (state.size.height >= 16 && !trim(state.run.task).empty()) {
        lines.emplace_back(" " + one_line(state.run.task));
    }
    return lines;
}

Layout layout_of(const State& state) {
    const size_t width = state.size.width;
    const size_t height = less(state.size.height, header(state).size() + footer(state).size() + 2);
    const bool in_run = state.focus == Focus::List || state.focus == Focus::Pane;
    if (in_run && width >= wide_from) {
        const size_t list = std::min<size_t>(width / 2, 72);
        return {{list, height}, {width - list - 3, height}, true};
    }
    if (state.focus != Focus::List && state.focus != Focus::Picker) {
        return {.text = {width - 2, height}};
    }
    if (state.focus == Focus::Picker || height < 10) {
        return {.list = {width, height}};
    }
    const size_t list = std::min(task_list_height(state), height * 3 / 5);
    return {{width, list}, {width - 2, height - list - 1}};
}

Line rule(const Line& title, size_t width, std::string_view remark = "") {
    const Line right(remark.empty() ? "" : fmt::format(" {} ─", remark), Tone::Faint);
    Line line("─", Tone::Faint);
    if (title.width() > 0) {
        line.add(" ").add(title).add(" ");
    }
    return line.fit(less(width, right.width()), "─").add(right);
}

Line list_rule(const State& state, size_t width, size_t height) {
    if (state.focus == Focus::Picker) {
        const char* scope = state.scope == Scope::All ? "all projects" : "this project";
        return rule(Line(fmt::format("Runs of {}", scope), Tone::Strong), width);
    }
    const std::vector<const TaskReport*> rows = listed(state);
    return rule({}, width,
                task_list_height(state) > height
                    ? fmt::format("{} of {}", selected_row(state, rows), rows.size() - 1)
                    : "");
}

Line text_title(const State& state, size_t width) {
    if (state.focus == Focus::Help) {
        return Line("Keys", Tone::Strong);
    }
    if (state.focus == Focus::Question) {
        const TaskReport* task = find_task(state, state.question.task);
        const bool stands = task != nullptr && task->question == state.question.text;
        return Line(label_of(state.question.task) + (stands ? " asks" : " no longer asks this"),
                    Tone::Wary);
    }
    Line title;
    if (!state.subject.task.empty()) {
        title.add(fit_width(printable_line(label_of(state.subject.task)), width / 4) + ": ",
                  Tone::Strong);
    }
    const auto open = static_cast<size_t>(state.subject.tab);
    const bool all_fit = title.width() + 39 <= width;
    for (size_t tab = 0; tab < tab_names.size(); ++tab) {
        if (tab == open) {
            Line name(fmt::format("[{}]", tab_names[tab]), Tone::Strong);
            title.add(state.focus == Focus::Pane ? name.reverse() : name);
        } else if (all_fit) {
            title.add(fmt::format(" {} ", tab_names[tab]), Tone::Faint);
        }
    }
    return title;
}

Lines list_part(const State& state, Size size) {
    Lines lines{list_rule(state, size.width, size.height)};
    append(lines, state.focus == Focus::Picker ? run_list(state, size) : task_list(state, size));
    lines.resize(size.height + 1);
    return lines;
}

Lines text_part(const State& state, Size size) {
    const bool page = state.focus == Focus::Question || state.focus == Focus::Help;
    const Scroll& scroll = page ? state.page_scroll : state.scroll;
    const Document text = text_in_focus(state, size.width);
    const char* more = page ? "more ↓" : "↓";
    Lines lines{rule(text_title(state, size.width), size.width + 2,
                     shows_end(text, scroll, size.height) ? "" : more)};
    for (const Line& line : in_sight(text, scroll, size.height)) {
        lines.push_back(Line(" ").add(line));
    }
    lines.resize(size.height + 1);
    return lines;
}

Lines body(const State& state) {
    const auto [list, text, side_by_side] = layout_of(state);
    Lines lines = list.height > 0 ? list_part(state, list) : Lines();
    const Lines right = text.height > 0 ? text_part(state, text) : Lines();
    Line bottom;
    if (side_by_side) {
        for (size_t row = 0; row < lines.size(); ++row) {
            lines[row].fit(list.width).add(row == 0 ? "┬" : "│", Tone::Faint).add(right[row]);
        }
        bottom.fit(list.width, "─").add("┴", Tone::Faint);
    } else {
        append(lines, right);
    }
    lines.push_back(bottom.fit(state.size.width, "─"));
    return lines;
}

}  // namespace

Lines render(const State& state) {
    Lines lines;
    if (is_too_small(state.size)) {
        lines = wrap({}, "The window is too small. q quits.", Tone::Plain, state.size.width);
    } else {
        lines = header(state);
        append(lines, body(state));
        append(lines, footer(state));
    }
    lines.resize(state.size.height);
    for (Line& line : lines) {
        line.fit(state.size.width);
    }
    return lines;
}

Size area_in_focus(const State& state) {
    if (is_too_small(state.size)) {
        return {};
    }
    const Layout layout = layout_of(state);
    return state.focus == Focus::List || state.focus == Focus::Picker ? layout.list : layout.text;
}

}  // namespace squads::panel
