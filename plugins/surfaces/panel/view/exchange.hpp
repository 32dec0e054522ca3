// What the view asks of the host, and what it is told.
#pragma once

#include <squads/orders.hpp>
#include <squads/report.hpp>
#include <variant>

namespace squads::panel {

enum class Tab { Transcript, Inbox, Diff, Details };
enum class Scope { Project, All };

// What a tab is about: a task, a teammate, or with no name the whole run.
struct Subject {
    Tab tab = Tab::Transcript;
    std::string task;
    bool operator==(const Subject&) const = default;
};

// What is on the screen, and so has to be kept fresh.
struct Interest {
    std::string run;
    Subject subject;
    std::optional<Scope> picker;
    bool operator==(const Interest&) const = default;
};

struct Action {
    Call call;
    std::string done;  // For the status line, if it succeeds.
};

struct Quit {};

using Request = std::variant<Interest, Action, Quit>;

struct Progress {
    std::string run;
    std::optional<RunReport> report;
    std::int64_t after = 0;  // The event that those below follow.
    std::vector<RunEvent> events;
    std::optional<std::map<std::string, std::string>> shown_names;
};

// What a tab shows that neither the report nor the events have.
struct Content {
    Subject subject;
    std::vector<Message> messages;
    Row diff;
    std::string prompt;
    std::string result;
    std::string remark;  // Why it is missing, or not whole.
};

struct RunList {
    Scope scope = Scope::Project;
    std::vector<RunReport> runs;
};

struct Outcome {
    std::string text;
    bool failed = false;
};

using Update = std::variant<Progress, Content, RunList, Outcome>;

}  // namespace squads::panel
