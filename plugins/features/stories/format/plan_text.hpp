// What a plan's file says: where it came from, its title, and its tasks.
#pragma once

#include <squads/support/files.hpp>
#include <squads/support/markdown.hpp>

namespace squads::stories {

// The comment that ties a plan to its story, whatever the two are called.
struct Provenance {
    std::string story;  // Its id.
    std::string ticket;
    std::string run;
    SQUADS_SPARSE_FIELDS(story, ticket, run)

    std::string comment() const;
};

struct PlanHead {
    std::string title;      // Without "Story 03 —" and "(Story: ENG-7)".
    std::string cited_id;   // The id in the latter.
    std::string generator;  // "anthropic/claude-opus-4"
    Provenance origin;
};

// The beginning of the text is enough.
PlanHead read_plan_head(std::string_view text);

struct PlannedTask {
    std::string label;  // Its number in the plan: "2", "2.1".
    std::string title;
    std::string text;
    std::vector<size_t> after;  // Positions of earlier tasks.
    size_t line = 0;
};

// Those that are not ticked off. Each comes after the one before it, unless it has a line such as
// "Depends on: 1, 2" or "Depends on: none".
std::vector<PlannedTask> read_tasks(std::string_view text);

std::vector<markdown::Line> classified_lines(std::string_view text);

// Whether a section with this heading says how to tell that the work is done.
bool is_about_verifying(std::string_view heading);

}  // namespace squads::stories
