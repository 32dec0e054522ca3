// The recipe format: Squad's JSON, or the same in YAML, with our additions.
#pragma once

#include <squads/plan.hpp>
#include <squads/support/field.hpp>

namespace squads::recipes {

struct Step {
    PlanTask task;  // All but its prompt, which is still text with placeholders.
    std::string prompt;
    Field source;  // For pointing at it in an error.
    Row reviews;
};

struct Recipe {
    std::string name;
    std::string description;
    std::string headline;
    std::string extends;
    std::string added_from;  // The registry that it came from, if any.
    std::vector<std::string> backends;
    std::optional<Micros> budget;
    std::string workspace;
    std::string executor;
    std::optional<bool> fix_check;
    std::vector<Step> steps;
    std::vector<std::shared_ptr<const Document>> documents;  // Its own, then those it extends.

    const Document& document() const { return *documents.front(); }
};

// Reads one file, and leaves `extends` to the caller.
Recipe read_recipe(Document document);

// A child's step replaces its parent's of the same name, whole and in place; the rest follow.
Recipe extend(Recipe parent, Recipe child);

// The steps with their prompts cut into pieces, once the names, dependencies and placeholders have
// been checked.
std::vector<PlanTask> compile_steps(const Recipe& recipe, const std::string& check_command);

}  // namespace squads::recipes
