// What the views share: how each squad stands, gathered from the plugins that know.
#pragma once

#include <squads/commit.hpp>
#include <squads/host.hpp>
#include <squads/memory.hpp>
#include <squads/squad.hpp>

namespace squads::activity {

struct ViewRequest {
    std::string squad;
    std::string topic;
    int days = 7;
    bool verbose = false;
    bool ceo = false;
    bool full = false;
    std::string by;
    SQUADS_FIELDS(squad, topic, days, verbose, ceo, full, by)
};

struct Standing : SquadSummary {
    memory::Overview memory;
    std::vector<const Commit*> commits;

    size_t open_goals() const;
    std::string last_active() const;
    Json last_active_json() const;

    // From 0 to 1. A goal with a note of progress counts for 0.3, or for the percentage in it.
    double progress() const;
};

struct Spending {
    // By all assistants in this project, as `cost` has it. Empty until all has been counted.
    std::optional<double> today;
    std::optional<double> week;
    bool exact = false;  // Nothing is unread, unreadable or unpriced.
    // By runs alone, in all projects, which is what the daily cap counts.
    double runs_today = 0;
    double daily_budget = 0;
    SQUADS_FIELDS(today, week, exact, runs_today, daily_budget)

    // Each of the two in words, and both with their labels.
    std::string assistants;
    std::string runs;
    std::string lines;
};

// Unless it is to `wait`, it takes only a moment, however much there is to read.
Spending read_spending(const Host& host, bool wait);

struct Survey {
    struct Wanted {
        std::string squad;  // All, if empty.
        size_t recent_notes = 0;
        int days_of_commits = 0;  // Today and those before it. With any, it reads the spend too.
        bool wait_for_spend = false;
    };

    Survey(const Host& host, const Wanted& wanted);
    Survey(const Survey&) = delete;

    std::vector<Commit> commits;  // Of all squads, and of none.
    std::vector<Standing> squads;
    Spending spending;

    // The commits on each of the days, the oldest first.
    std::vector<size_t> commits_by_day;
    Json git_json() const;
    std::string git_line() const;
};

// When the first of the last so many local days began.
std::int64_t days_ago(int days);

inline View no_squads() {
    return {view::text("This project has no squads yet."), view::note("Start with `squads init`.")};
}

}  // namespace squads::activity
