#include "state.hpp"

namespace squads::panel {
namespace {

void absorb(State& state, Progress& progress) {
    // News can still be on its way from before the run was left and picked again.
    if (progress.run != state.run.id || progress.after > state.last_event) {
        return;
    }
    if (progress.report) {
        if (progress.report->duration_ms != state.run.duration_ms) {
            state.run_as_of = state.now;
        }
        state.run = std::move(*progress.report);
    }
    for (const RunEvent& event : progress.events) {
        if (event.sequence > state.last_event) {
            state.last_event = event.sequence;
            state.transcript.add(event);
            state.run_as_of = std::max(state.run_as_of, event.at);
        }
    }
    if (progress.shown_names) {
        state.shown_names = std::move(*progress.shown_names);
    }
    if (selected_row(state, listed(state)) == 0) {
        show(state, {state.subject.tab, ""});
    }
}

void absorb(State& state, Content& content) {
    if (content.subject == state.subject) {
        state.content = std::move(content);
    }
}

void absorb(State& state, RunList& list) {
    if (list.scope == state.scope) {
        state.runs = std::move(list.runs);
    }
}

void absorb(State& state, Outcome& outcome) {
    state.status = std::move(outcome);
}

}  // namespace

void open_run(State& state, RunReport run) {
    if (run.id != state.run.id) {
        state = {.size = state.size, .now = state.now, .run = std::move(run), .scope = state.scope};
    }
    state.focus = Focus::List;
}

void open_picker(State& state, Scope scope) {
    state.focus = Focus::Picker;
    state.scope = scope;
    state.runs.reset();
    state.picked = state.run.id;
}

void show(State& state, Subject subject) {
    if (subject != state.subject) {
        const bool grows = subject.tab == Tab::Transcript || subject.tab == Tab::Inbox;
        state.scroll = grows ? Scroll() : Position{};
        state.subject = std::move(subject);
        state.content.reset();
    }
}

void take_in(State& state, Update update) {
    std::visit([&](auto& news) { absorb(state, news); }, update);
}

Interest interest_of(const State& state) {
    return {state.run.id, state.subject,
            state.focus == Focus::Picker ? std::optional(state.scope) : std::nullopt};
}

bool is_ticking(const State& state) {
    return state.focus != Focus::Picker &&
           std::ranges::count(state.run.results, TaskStatus::Running, &TaskReport::status) > 0;
}

std::vector<const TaskReport*> listed(const State& state) {
    std::vector<const TaskReport*> rows{nullptr};
    for (const bool teammates : {true, false}) {
        for (const TaskReport& task : state.run.results) {
            const bool admitted =
                state.only_of.empty() || task.task == state.only_of || task.owner == state.only_of;
            if (task.teammate == teammates && !task.cleared && admitted) {
                rows.push_back(&task);
            }
        }
    }
    return rows;
}

size_t selected_row(const State& state, const std::vector<const TaskReport*>& rows) {
    const auto found = std::ranges::find(rows, find_task(state, state.subject.task));
    return found == rows.end() ? 0 : found - rows.begin();
}

size_t picked_row(const State& state) {
    const auto found = std::ranges::find(*state.runs, state.picked, &RunReport::id);
    return found == state.runs->end() ? 0 : found - state.runs->begin();
}

bool is_halted(const TaskReport& task) {
    using enum TaskStatus;
    return task.status == Paused || task.status == Failed || task.status == Cancelled ||
           task.status == Interrupted;
}

const TaskReport* find_task(const State& state, const std::string& name) {
    const auto found = std::ranges::find(state.run.results, name, &TaskReport::task);
    return found == state.run.results.end() ? nullptr : &*found;
}

const TaskReport* work_of(const State& state, const TaskReport& teammate) {
    const TaskReport* held = nullptr;
    for (const TaskReport& task : state.run.results) {
        if (task.teammate || task.owner != teammate.task) {
            continue;
        }
        if (task.status == TaskStatus::Running || task.status == TaskStatus::Waiting) {
            return &task;
        }
        held = held == nullptr && task.status == TaskStatus::Paused ? &task : held;
    }
    return held;
}

std::string label_of(const std::string& name) {
    const bool numbered = !name.empty() && name.find_first_not_of("0123456789") == name.npos;
    return numbered ? "#" + name : name;
}

std::string shown_name(const State& state, const std::string& name) {
    const auto found = state.shown_names.find(name);
    return found == state.shown_names.end() ? label_of(name) : found->second;
}

}  // namespace squads::panel
