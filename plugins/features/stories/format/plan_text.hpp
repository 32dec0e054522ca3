// What a plan's file says: where it came from, its title, and what its headings mean.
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

struct Numbered {
    std::string_view label;  // Empty if there is no number.
    std::string_view title;
    bool named = false;  // "Task 2", not "2".
};

// "2. Title", "2 — Title", "Task 2: Title", "2.1 Title"
Numbered task_number(std::string_view heading);

using Names = std::initializer_list<std::string_view>;
bool is_one_of(std::string_view name, Names names);

// A section is known by its whole heading. The first three may hold the tasks, the surest first.
bool heads_tasks(const markdown::Line& line);
bool heads_steps(const markdown::Line& line);
bool heads_plan(const markdown::Line& line);
bool heads_aside(const markdown::Line& line);     // What is under it is not to be done now.
bool may_head_tasks(const markdown::Line& line);  // It only begins or ends with the word.

std::vector<markdown::Line> classified_lines(std::string_view text);

// Whether a section with this heading says how to tell that the work is done.
bool is_about_verifying(std::string_view heading);

}  // namespace squads::stories
