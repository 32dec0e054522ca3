// The table that is redrawn in place while a run goes on.
#pragma once

#include <span>

#include "cli/terminal.hpp"
#include "journal/records.hpp"
#include "runner/loop.hpp"

namespace squads::cli {

class LiveTable {
public:
    // `snapshot` is read at each redraw, so it must outlive the table.
    LiveTable(runner::Loop& loop, const Terminal& terminal, const journal::Snapshot& snapshot)
        : loop_(loop), terminal_(terminal), snapshot_(snapshot) {}
    LiveTable(const LiveTable&) = delete;
    LiveTable& operator=(const LiveTable&) = delete;

    // Erases it, to make way for the summary.
    ~LiveTable();

    void update(std::span<const journal::EventRecord> events);

    // Text that stays above the table. After hold(), the table is not drawn until release().
    void write_above(std::string_view text);
    void hold(std::string_view text);
    void release();

private:
    struct Activity {
        std::string handoffs;
        std::string latest;
    };

    void redraw_after(std::int64_t milliseconds);
    void redraw();
    RunReport report_as_of_now() const;
    std::string erasure() const;

    runner::Loop& loop_;
    const Terminal& terminal_;
    const journal::Snapshot& snapshot_;
    std::unordered_map<std::string, Activity> activities_;
    std::int64_t last_event_at_ = 0;
    size_t lines_drawn_ = 0;
    bool stale_ = false;
    bool held_ = false;
    runner::Loop::Watch timer_;
};

}  // namespace squads::cli
