// The journal's rows. schema.sql says how each is stored.
#pragma once

#include <squads/spending.hpp>

#include "engine/engine.hpp"
#include "journal/claim.hpp"

namespace squads::journal {

struct RunRecord {
    RunNumber number = 0;
    std::string id;
    fs::path project;
    std::string target;
    std::string headline;
    RunStatus status = RunStatus::Running;
    std::int64_t started_at = 0;
    std::int64_t duration_ms = 0;
    std::optional<Micros> budget;
    RunSettings settings;
    fs::path workspace;
    bool team = false;

    // Every process of the run carries a mark that begins with this.
    std::string mark() const { return id + "/"; }

    // Text, because building a path piece by piece costs more than all else an echo task does.
    std::string folder() const { return project.native() + "/.squad/runs/" + id; }
    std::string artifact_folder() const { return folder() + "/artifacts"; }
    std::string artifact(const std::string& task) const {
        return artifact_folder() + "/" + task + ".md";
    }
};

struct RunFilter {
    std::string prefix;
    size_t limit = 0;  // 0 is none.
    bool teams = false;
    bool running = false;
    bool all = false;  // Of every project.
    SQUADS_FIELDS(prefix, limit, teams, running, all)
};

struct TaskRecord {
    std::string name;
    std::string backend;
    std::string model;
    TaskStatus status = TaskStatus::Blocked;
    std::optional<Failure> failure;
    std::string agent;
    std::string account;
    std::string evidence;
    int reworks = 0;
    std::optional<Receipt> receipt;
    std::string title;
    Row depends_on;
    Part part = Part::Plain;
    std::string owner;
    std::string question;
    bool cleared = false;
    bool leaving = false;
};

struct Spend {
    Micros cost = 0;
    bool estimated = false;
    Tokens tokens;
    bool operator==(const Spend&) const = default;
};

// What an attempt has spent on one model, or a change in that.
struct Consumption {
    std::int64_t calls = 0;
    Micros cost = 0;
    Tokens tokens;
    bool operator==(const Consumption&) const = default;
};
using Bill = std::map<std::string, Consumption>;  // By model.

struct UsageRecord {
    size_t attempt = 0;  // Its position in the Snapshot.
    std::string conversation;
    std::string model;
    Consumption change;
};

struct AttemptRecord {
    engine::TaskId task = 0;
    int number = 0;
    std::string backend;
    std::string model;
    std::int64_t started_at = 0;
    std::int64_t duration_ms = 0;
    Spend spend;
    std::string conversation;
    std::vector<Denial> denials;
    std::string directory;
    bool unjudged = false;
    std::string teammate;
    Bill bill;  // Known only to the runner that began it.
};

struct EventRecord {
    std::int64_t sequence = 0;
    std::int64_t at = 0;
    std::string task;
    std::string type;
    Json data;
};

struct Settlement {
    engine::MessageId message;
    MessageStatus status;
    std::string reason;
};

// A run with all its rows but its events.
struct Snapshot {
    RunRecord run;
    std::vector<TaskRecord> tasks;
    std::vector<AttemptRecord> attempts;  // A task's own are in order.
    std::int64_t last_sequence = 0;
};

// What one commit writes: rows of a Snapshot, by position, and their events.
struct Changes {
    std::set<size_t> tasks;
    std::set<size_t> attempts;
    std::vector<EventRecord> events;
    std::vector<Settlement> messages;
    std::map<size_t, std::string> amendments;
    std::vector<UsageRecord> usage;
    std::vector<LimitMet> limits;
    bool durable = false;
};

}  // namespace squads::journal
