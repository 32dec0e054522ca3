// What runs have spent, call by call, as the journal keeps it.
#pragma once

#include <filesystem>
#include <squads/money.hpp>

namespace squads {

// The request of "journal.usage", whose data is a list of UsageEntries, oldest first.
struct UsageFilter {
    std::int64_t after = 0;  // An entry's id.
    size_t limit = 5000;
    std::string run;  // Only this one's, if given.
    SQUADS_FIELDS(after, limit, run)
};

// A change in what one attempt has spent on one model. Entries are only ever added, so a count is
// below 0 where the assistant's own account has corrected an earlier one.
struct UsageEntry {
    std::int64_t id = 0;
    std::int64_t at = 0;  // Milliseconds since 1970.
    std::filesystem::path project;
    std::string run;
    std::string squad;  // Empty for a recipe's step.
    std::string agent;
    std::string backend;
    std::string conversation;  // As its backend has reported it by now, if it has.
    std::string model;
    std::int64_t calls = 0;
    Tokens tokens;
    Micros cost_micros = 0;
    SQUADS_FIELDS(id, at, project, run, squad, agent, backend, conversation, model, calls, tokens,
                  cost_micros)
};

// An item of "journal.limits": the last time that a run met a backend's quota.
struct LimitMet {
    std::string backend;
    std::int64_t at = 0;
    std::optional<std::int64_t> resets_at;
    std::string message;
    SQUADS_FIELDS(backend, at, resets_at, message)
};

}  // namespace squads
