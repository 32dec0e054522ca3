// All that the panel knows. Nothing in this folder touches a terminal, a file or the host.
#pragma once

#include "exchange.hpp"
#include "scroll.hpp"
#include "transcript.hpp"

namespace squads::panel {

// Where the keys go. The last three fill the screen.
enum class Focus { List, Pane, Question, Picker, Help };

struct Confirmation {
    std::string question;
    Action action;
};

struct TextInput {
    std::string label;
    std::function<Action(const std::string&)> action;
    bool may_be_empty = false;
    std::string before;  // The cursor is between these two.
    std::string after;
};

struct Choice {
    std::string label;
    std::vector<std::pair<std::string, Action>> options;
    size_t chosen = 0;
};

using Dialog = std::variant<std::monostate, Confirmation, TextInput, Choice>;

// A copy, so that the answer goes to what the user has read even if the task asks anew.
struct Question {
    std::string task;
    std::string text;
};

struct State {
    Size size;
    std::int64_t now = 0;

    RunReport run;  // Without an id until one is picked.
    std::int64_t run_as_of = 0;
    std::int64_t last_event = 0;
    Transcript transcript;
    std::map<std::string, std::string> shown_names;
    std::optional<Content> content;

    Focus focus = Focus::List;
    Subject subject;
    std::string only_of;  // The teammate whose tasks alone are listed.
    Scroll scroll;        // Of the pane.
    Scroll page_scroll;   // Of the question, or the help.
    Question question;

    Scope scope = Scope::Project;
    std::optional<std::vector<RunReport>> runs;
    std::string picked;

    Dialog dialog;
    std::string last_input;
    Outcome status;
    bool closed = false;
};

void open_run(State& state, RunReport run);
void open_picker(State& state, Scope scope);
void show(State& state, Subject subject);
void take_in(State& state, Update update);

Interest interest_of(const State& state);

// Whether a time on the screen is counting up.
bool is_ticking(const State& state);

// The rows that can be selected: null for the run, then its teammates, then its tasks.
std::vector<const TaskReport*> listed(const State& state);
size_t selected_row(const State& state, const std::vector<const TaskReport*>& rows);
size_t picked_row(const State& state);

// It goes no further unless it is resumed.
bool is_halted(const TaskReport& task);

const TaskReport* find_task(const State& state, const std::string& name);
const TaskReport* work_of(const State& state, const TaskReport& teammate);

// A task that is named by a number is "#3", so that it is not taken for the key of its row.
std::string label_of(const std::string& name);

// A teammate's name in the team's naming style, and else the label.
std::string shown_name(const State& state, const std::string& name);

}  // namespace squads::panel
