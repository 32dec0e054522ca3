#include "keys.hpp"

#include <squads/support/text.hpp>

#include "commands.hpp"
#include "panes.hpp"
#include "screen.hpp"

namespace squads::panel {
namespace {

constexpr long far = 1'000'000;

char letter_of(const Key& key) {
    return key.name == KeyName::Character && key.text.size() == 1 ? key.text[0] : '\0';
}

// How many rows the key moves by; 0 if it is no such key.
long step_of(const Key& key, Size area) {
    const auto page = static_cast<long>(std::max<size_t>(less(area.height, 1), 1));
    switch (key.name) {
        case KeyName::Up:
            return -1;
        case KeyName::Down:
            return 1;
        case KeyName::PageUp:
            return -page;
        case KeyName::PageDown:
            return page;
        case KeyName::Home:
            return -far;
        case KeyName::End:
            return far;
        default:
            break;
    }
    const char letter = letter_of(key);
    return letter == ' ' ? page : static_cast<long>(letter == 's') - (letter == 'w' ? 1 : 0);
}

size_t stepped(size_t row, long step, size_t rows) {
    return std::clamp(static_cast<long>(row) + step, 0L, static_cast<long>(less(rows, 1)));
}

std::optional<size_t> number_of(const Key& key) {
    const char letter = letter_of(key);
    return letter >= '1' && letter <= '9' ? std::optional<size_t>(letter - '0') : std::nullopt;
}

void scroll_by(const State& state, Scroll& scroll, long step, Size area) {
    if (std::abs(step) == far) {
        scroll = step < 0 ? Scroll(Position{}) : std::nullopt;
    } else {
        scroll = scrolled(text_in_focus(state, area.width), scroll, area.height, step);
    }
}

void edit(TextInput& input, const Key& key) {
    auto& [label, action, may_be_empty, before, after] = input;
    const std::string last(last_character(before));
    const std::string next(first_character(after));
    switch (key.name) {
        case KeyName::Character:
        case KeyName::Paste:
            before += key.text;
            break;
        case KeyName::Left:
            after.insert(0, last);
            [[fallthrough]];
        case KeyName::Backspace:
            before.resize(before.size() - last.size());
            break;
        case KeyName::Right:
            before += next;
            [[fallthrough]];
        case KeyName::Delete:
            after.erase(0, next.size());
            break;
        case KeyName::Home:
            after.insert(0, before);
            [[fallthrough]];
        case KeyName::EraseLine:
            before.clear();
            break;
        case KeyName::End:
            before += std::exchange(after, {});
            break;
        case KeyName::EraseWord:
            before.resize(before.find_last_of(' ', before.find_last_not_of(' ')) + 1);
            break;
        default:
            break;
    }
}

std::optional<Action> type_text(State& state, TextInput& input, const Key& key) {
    const std::string text = input.before + input.after;
    if (key.name == KeyName::Enter && (input.may_be_empty || !trim(text).empty())) {
        state.last_input = text;
        return input.action(std::string(trim(text)));
    }
    if (key.name == KeyName::Up && text.empty()) {
        input.before = state.last_input;
    }
    edit(input, key);
    return std::nullopt;
}

std::optional<Action> choose(Choice& choice, const Key& key) {
    if (key.name == KeyName::Enter) {
        return choice.options[choice.chosen].second;
    }
    const std::optional<size_t> number = number_of(key);
    choice.chosen = number && *number <= choice.options.size()
                        ? *number - 1
                        : stepped(choice.chosen, step_of(key, {}), choice.options.size());
    return std::nullopt;
}

std::optional<Action> press_in_dialog(State& state, const Key& key) {
    std::optional<Action> action;
    bool dismissed = key.name == KeyName::Escape;
    if (auto* input = std::get_if<TextInput>(&state.dialog)) {
        action = type_text(state, *input, key);
    } else if (auto* choice = std::get_if<Choice>(&state.dialog)) {
        action = choose(*choice, key);
    } else if (letter_of(key) == 'y') {
        action = std::get<Confirmation>(state.dialog).action;
    } else {
        dismissed = true;
    }
    if (action || dismissed) {
        state.dialog = {};
    }
    return action;
}

void press_in_picker(State& state, const Key& key, Size area) {
    if (key.name == KeyName::Escape) {
        state.focus = Focus::List;
        state.closed = state.run.id.empty();
    } else if (key.name == KeyName::Tab || letter_of(key) == 'a') {
        open_picker(state, state.scope == Scope::All ? Scope::Project : Scope::All);
    } else if (state.runs && !state.runs->empty()) {
        const std::vector<RunReport>& runs = *state.runs;
        const std::optional<size_t> number = number_of(key);
        const size_t row = number && *number <= runs.size()
                               ? *number - 1
                               : stepped(picked_row(state), step_of(key, area), runs.size());
        state.picked = runs[row].id;
        if (key.name == KeyName::Enter) {
            open_run(state, runs[row]);
        }
    }
}

std::optional<Action> press_in_page(State& state, const Key& key, Size area) {
    const char letter = state.focus == Focus::Question ? letter_of(key) : '\0';
    if (key.name == KeyName::Escape || letter_of(key) == '?') {
        state.focus = Focus::List;
    } else if (const long step = step_of(key, area); step != 0) {
        scroll_by(state, state.page_scroll, step, area);
    } else if (letter == 'n') {
        state.dialog = denial(state);
    } else if (letter == 'y') {
        if (shows_end(text_in_focus(state, area.width), state.page_scroll, area.height)) {
            return approval(state);
        }
        state.status = {"There is more. Scroll to the end to approve.", true};
    }
    return std::nullopt;
}

void select_row(State& state, const std::vector<const TaskReport*>& rows, size_t row) {
    if (row < rows.size()) {
        show(state, {state.subject.tab, row == 0 ? "" : rows[row]->task});
    }
}

void turn_tab(State& state, size_t by) {
    const size_t tab = (static_cast<size_t>(state.subject.tab) + by) % tab_names.size();
    show(state, {static_cast<Tab>(tab), state.subject.task});
}

void go_back(State& state) {
    if (state.focus == Focus::Pane) {
        state.focus = Focus::List;
    } else {
        state.closed = std::exchange(state.only_of, {}).empty();
    }
}

void go_in(State& state) {
    const TaskReport* task = find_task(state, state.subject.task);
    if (task != nullptr && task->question) {
        review(state);
    } else {
        state.focus = Focus::Pane;
    }
}

std::optional<Action> press_in_run(State& state, const Key& key, Size area) {
    const char letter = letter_of(key);
    const std::vector<const TaskReport*> rows = listed(state);
    if (const long step = step_of(key, area); step != 0 && state.focus == Focus::Pane) {
        scroll_by(state, state.scroll, step, area);
    } else if (step != 0) {
        select_row(state, rows, stepped(selected_row(state, rows), step, rows.size()));
    } else if (letter >= '0' && letter <= '9') {
        select_row(state, rows, letter - '0');
    } else if (key.name == KeyName::Tab || key.name == KeyName::Right) {
        turn_tab(state, 1);
    } else if (key.name == KeyName::BackTab || key.name == KeyName::Left) {
        turn_tab(state, tab_names.size() - 1);
    } else if (key.name == KeyName::Enter) {
        go_in(state);
    } else if (key.name == KeyName::Escape) {
        go_back(state);
    } else if (letter == 'v') {
        review(state);
    } else if (letter == 'l') {
        open_picker(state, state.scope);
    } else if (letter == '?') {
        state.focus = Focus::Help;
        state.page_scroll = Position{};
    } else if (std::string_view("mdpixakturc").find(letter) != std::string_view::npos) {
        return run_command(state, letter);
    }
    return std::nullopt;
}

}  // namespace

std::optional<Action> press(State& state, const Key& key) {
    // As the user saw it: the status line can take rows from it.
    const Size area = area_in_focus(state);
    const bool in_dialog = !std::holds_alternative<std::monostate>(state.dialog);
    state.status = {};
    std::optional<Action> action;
    if (key.name == KeyName::Close || (letter_of(key) == 'q' && !in_dialog)) {
        state.closed = true;
    } else if (is_too_small(state.size)) {
        return std::nullopt;
    } else if (in_dialog) {
        action = press_in_dialog(state, key);
    } else if (state.focus == Focus::Picker) {
        press_in_picker(state, key, area);
    } else if (state.focus == Focus::Question || state.focus == Focus::Help) {
        action = press_in_page(state, key, area);
    } else {
        action = press_in_run(state, key, area);
    }
    if (action) {
        state.status = {"Waiting for the run…"};
        state.focus = state.focus == Focus::Question ? Focus::List : state.focus;
    }
    return action;
}

}  // namespace squads::panel
