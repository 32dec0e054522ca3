// A swarm's plan as a planner or a person writes it, read and checked.
#pragma once

#include <span>
#include <squads/operation.hpp>
#include <squads/plan.hpp>
#include <squads/support/document.hpp>

namespace squads::teams {

struct OutlineTask {
    std::string id;
    std::string title;
    std::string description;
    std::string agent;  // A specialist's own name.
    Row depends;
    SQUADS_FIELDS(id, title, description, agent, depends)
};

struct Outline {
    std::string goal;
    std::vector<OutlineTask> tasks;
    std::map<std::string, std::string> models;  // By specialist.
};

struct OutlineRules {
    std::span<const PlanTask> specialists;
    size_t most_tasks = max_tasks / 2;  // Their teammates count too.
    std::string taken;                  // The name of a task that the run has already.
};

// Refuses anything that could not run, with the line.
Outline read_outline(const Document& document, const OutlineRules& rules);

// The last plan in a text: in a fence, among prose or alone, as JSON or as YAML.
Document find_plan(std::string_view text, const fs::path& name);

}  // namespace squads::teams
