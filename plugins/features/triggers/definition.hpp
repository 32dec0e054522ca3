// The triggers and routines that a SQUAD.md declares. A routine is a trigger on a schedule.
#pragma once

#include <functional>
#include <squads/host.hpp>

namespace squads::triggers {

// The names are the values of SQUADS_TRIGGER.
enum class Kind { Sql, Schedule, Event, Manual };
SQUADS_ENUM(Kind, "smart", "scheduled", "event", "manual")

struct Trigger {
    std::string squad;
    std::string name;
    Row agents;  // They run in turn. With none, the squad runs.
    Kind kind = Kind::Sql;
    std::string condition;  // A statement, a cron line or an event's name.
    std::int64_t cooldown_ms = 0;
    int priority = 5;  // 1 is the most urgent.
    bool paused = false;
    std::string model;
    std::string task;
    std::string context;  // JSON
    SQUADS_SPARSE_FIELDS(squad, name, agents, kind, condition, cooldown_ms, priority, paused, model,
                         task, context)

    std::string id() const { return squad + "/" + fold_name(); }
    std::string fold_name() const;
    Row targets() const;

    bool operator==(const Trigger&) const = default;
};

// What only the caller can check. Each throws to refuse, and the reader adds the file and line.
struct Checks {
    std::function<void(const std::string& statement)> sql;
    std::function<void(const std::string& target)> target;
};

struct Declared {
    std::vector<Trigger> triggers;
    std::vector<Problem> problems;  // The first few.
    Row warnings;                   // Of what is ignored, or is unlikely to do what it seems to.
};

// Of all the project's squads.
Declared read_declared(const Host& host, const Checks& checks = {});

// Refuses what cannot be the name of an event or a metric, and folds the case of what can.
std::string plain_key(std::string_view name, std::string_view noun);

}  // namespace squads::triggers
