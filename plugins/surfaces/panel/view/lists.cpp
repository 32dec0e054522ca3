#include "lists.hpp"

#include <fmt/format.h>

#include <ranges>
#include <squads/support/format.hpp>
#include <squads/support/text.hpp>

namespace squads::panel {
namespace {

struct Look {
    std::string_view status;
    std::string_view mark;
    Tone tone;
};

constexpr std::array looks{
    Look{"running", "●", Tone::Busy},   Look{"started", "●", Tone::Busy},
    Look{"completed", "✓", Tone::Good}, Look{"delivered", "✓", Tone::Good},
    Look{"failed", "✗", Tone::Bad},     Look{"undeliverable", "✗", Tone::Bad},
    Look{"asks", "?", Tone::Wary},      Look{"asked", "?", Tone::Wary},
    Look{"paused", "‖", Tone::Wary},    Look{"waiting", "↻", Tone::Wary},
    Look{"cancelled", "–", Tone::Wary}, Look{"interrupted", "!", Tone::Wary},
    Look{"queued", "○", Tone::Wary},    Look{"denied", "!", Tone::Wary},
    Look{"health", "!", Tone::Wary},    Look{"rejected", "!", Tone::Wary},
    Look{"notice", "!", Tone::Wary},    Look{"message", "○", Tone::Strong},
    Look{"pending", "○", Tone::Faint},  Look{"idle", "○", Tone::Faint},
    Look{"skipped", "–", Tone::Faint},  Look{"left", "–", Tone::Faint},
    Look{"stopped", "!", Tone::Wary}};

Look look_of(std::string_view status) {
    const auto* found = std::ranges::find(looks, status, &Look::status);
    return found == looks.end() ? Look{status, "·", Tone::Faint} : *found;
}

// A heading, or one of the rows that can be selected.
struct Slot {
    std::string heading;
    size_t row = 0;
};

std::vector<Slot> slots_of(const State& state, const std::vector<const TaskReport*>& rows) {
    std::vector<Slot> slots{{}};
    for (size_t row = 1; row < rows.size(); ++row) {
        if (state.run.team && (row == 1 || rows[row - 1]->teammate != rows[row]->teammate)) {
            const std::string tasks = state.only_of.empty() ? "Tasks" : "Tasks of " + state.only_of;
            slots.push_back({rows[row]->teammate ? "Teammates" : tasks});
        }
        slots.push_back({"", row});
    }
    return slots;
}

// The most telling thing that there is to say beside its name.
Line remark_on(const State& state, const TaskReport& task) {
    Line line;
    if (const TaskReport* work = task.teammate ? work_of(state, task) : nullptr) {
        return line.add(label_of(work->task) + " ").add(clip(work->title, 200), Tone::Faint);
    }
    if (task.question) {
        line.add(clip(first_line(*task.question), 200), Tone::Wary);
    } else if (task.status == TaskStatus::Running) {
        line.add(state.transcript.activity_of(task.task).latest, Tone::Faint);
    } else if (task.status == TaskStatus::Failed || task.status == TaskStatus::Waiting) {
        line.add(clip(task.error.value_or(""), 200), Tone::Bad);
    } else if (task.status == TaskStatus::Blocked && !task.depends_on.empty()) {
        Row needed;
        std::ranges::transform(task.depends_on | std::views::take(20), std::back_inserter(needed),
                               label_of);
        line.add(fmt::format("← {}", fmt::join(needed, ", ")), Tone::Faint);
    } else if (task.teammate) {
        line.add(task.backend + " " + task.model, Tone::Faint);
    }
    const bool both = !task.title.empty() && line.width() > 0;
    return Line(clip(task.title, 200)).add(both ? " · " : "", Tone::Faint).add(line);
}

// Its mark says that a task is running or has completed, so those get their time in words' place.
std::string standing_or_time(const State& state, const TaskReport& task) {
    const std::string_view standing = standing_of(state, task);
    const std::int64_t started = state.transcript.activity_of(task.task).started_at;
    if (!task.teammate && standing == "running" && started > 0) {
        const std::int64_t elapsed = std::max<std::int64_t>(state.now - started, 0);
        return elapsed < 60'000 ? fmt::format("{}s", elapsed / 1000) : format_duration(elapsed);
    }
    return standing == "completed" && task.duration_ms > 0 ? format_duration(task.duration_ms)
                                                           : std::string(standing);
}

double cost_with_tasks(const State& state, const TaskReport& task) {
    double cost = task.cost_usd;
    for (size_t other = 0; task.teammate && other < state.run.results.size(); ++other) {
        const TaskReport& owned = state.run.results[other];
        cost += !owned.teammate && owned.owner == task.task ? owned.cost_usd : 0;
    }
    return cost;
}

struct Columns {
    size_t teammate = 0;
    size_t name = 0;
    size_t owner = 0;
    size_t standing = 7;
    size_t cost = 0;
};

// From all rows, so that nothing shifts as the list scrolls.
Columns columns_of(const State& state, size_t width) {
    Columns columns;
    for (const TaskReport& task : state.run.results) {
        size_t& name = task.teammate ? columns.teammate : columns.name;
        name = std::max(name, display_width(shown_name(state, task.task)));
        columns.owner = std::max(columns.owner, display_width(task.owner.value_or("")));
        if (task.status != TaskStatus::Completed || task.duration_ms == 0) {
            columns.standing = std::max(columns.standing, name_of(task.status).size());
        }
    }
    columns.teammate = std::min(columns.teammate, width / 3);
    columns.name = std::min(columns.name, width / 3);
    columns.owner = width < 48 ? 0 : std::min(columns.owner, width / 6);
    columns.cost = width >= 40 && state.run.cost_usd > 0 ? 8 : 0;
    return columns;
}

Line task_line(const State& state, const TaskReport& task, const Columns& columns, size_t width) {
    const Look look = look_of(standing_of(state, task));
    Line left(look.mark, look.tone);
    left.add(" ")
        .add(Line(shown_name(state, task.task), Tone::Strong)
                 .fit(task.teammate ? columns.teammate : columns.name))
        .add("  ")
        .add(remark_on(state, task));
    Line right(" ");
    if (columns.owner > 0 && !task.teammate) {
        right.add(Line(task.owner.value_or("")).fit(columns.owner)).add(" ");
    }
    right.add(fmt::format("{:>{}}", standing_or_time(state, task), columns.standing), look.tone);
    if (columns.cost > 0) {
        const double cost = cost_with_tasks(state, task);
        right.add(fmt::format("{:>{}}", cost > 0 ? format_usd(cost) : "", columns.cost));
    }
    return spread(left, right.add(" "), width);
}

Line run_line(const State& state, const RunReport& run, size_t width) {
    const Look look = look_of(name_of(run.status));
    Line left(look.mark, look.tone);
    left.add(" " + run.id + "  ", Tone::Strong);
    if (state.scope == Scope::All) {
        left.add(Line(run.project.filename().string()).fit(width / 7)).add(" ");
    }
    left.add(Line(run.target).fit(std::max<size_t>(width / 8, 8)))
        .add(" ")
        .add(clip(first_line(run.task), 200), Tone::Faint);
    Line right;
    if (width >= 60) {
        right.add(fmt::format(" {:>11}", look.status), look.tone)
            .add(fmt::format("{:>8} ", format_usd(run.cost_usd)));
    }
    return spread(left, right, width);
}

}  // namespace

Tone tone_of(std::string_view status) {
    return look_of(status).tone;
}

std::string_view standing_of(const State& state, const TaskReport& task) {
    if (task.question) {
        return "asks";
    }
    if (task.teammate && task.status == TaskStatus::Completed) {
        return "left";
    }
    const TaskReport* work = task.teammate ? work_of(state, task) : nullptr;
    if (task.teammate && task.status != TaskStatus::Failed &&
        state.run.status != RunStatus::Running && (work == nullptr || !work->question)) {
        return "stopped";
    }
    const bool engaged = work != nullptr && (work->question || work->status != TaskStatus::Paused);
    return engaged ? standing_of(state, *work) : name_of(task.status);
}

size_t first_in_sight(size_t selected, size_t rows, size_t height) {
    return std::min(less(selected, height / 2), less(rows, height));
}

Line row_lead(size_t number, bool selected) {
    return Line(selected ? "▸" : " ", Tone::Strong)
        .add(number <= 9 ? fmt::format("{} ", number) : "  ", Tone::Faint);
}

size_t task_list_height(const State& state) {
    return slots_of(state, listed(state)).size();
}

Lines task_list(const State& state, Size size) {
    const std::vector<const TaskReport*> rows = listed(state);
    const std::vector<Slot> slots = slots_of(state, rows);
    const size_t selected = selected_row(state, rows);
    const size_t slot = std::ranges::find(slots, selected, &Slot::row) - slots.begin();
    const Columns columns = columns_of(state, size.width);
    Lines lines;
    for (size_t at = first_in_sight(slot, slots.size(), size.height);
         at < slots.size() && lines.size() < size.height; ++at) {
        const auto& [heading, row] = slots[at];
        if (!heading.empty()) {
            lines.emplace_back(" " + heading, Tone::Faint);
            continue;
        }
        Line line = row_lead(row, row == selected);
        line.add(row == 0 ? Line("≡ The whole run")
                          : task_line(state, *rows[row], columns, size.width - line.width()));
        line.fit(size.width);
        lines.push_back(row == selected && state.focus == Focus::List ? line.reverse() : line);
    }
    return lines;
}

Lines run_list(const State& state, Size size) {
    if (!state.runs) {
        return {};
    }
    if (state.runs->empty()) {
        return wrap(Line(" "),
                    "There are no runs yet. One that starts appears here; `squads demo` is free.",
                    Tone::Faint, size.width);
    }
    const size_t picked = picked_row(state);
    Lines lines;
    for (size_t row = first_in_sight(picked, state.runs->size(), size.height);
         row < state.runs->size() && lines.size() < size.height; ++row) {
        Line line = row_lead(row + 1, row == picked);
        line.add(run_line(state, (*state.runs)[row], size.width - line.width()));
        lines.push_back(row == picked ? line.reverse() : line);
    }
    return lines;
}

}  // namespace squads::panel
