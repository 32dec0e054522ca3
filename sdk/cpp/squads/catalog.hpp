// How a plugin adds a kind of thing that `run`, `list`, `show` and `validate` accept.
#pragma once

#include <squads/json.hpp>

namespace squads::catalog {

// Takes a ListRequest. Its data is an object of lists, {"recipes": [{"name", ...}]}, with a
// view.
inline constexpr const char* list_topic = "catalog.list";

// Takes a Lookup. Its data is a list of Matches.
inline constexpr const char* find_topic = "catalog.find";

struct Lookup {
    std::string target;  // As the user typed it, without any "kind:" in front.
    SQUADS_FIELDS(target)
};

struct PlanRequest {
    std::string target;
    std::string task;
    std::string agent;  // These three are `run`'s flags.
    bool lead = false;
    bool parallel = false;
    std::optional<std::string> check;  // In place of the project's.
    SQUADS_FIELDS(target, task, agent, lead, parallel, check)
};

// The flags of `list`; with none, it lists all.
struct ListRequest {
    bool squads = false;
    bool agents = false;
    bool recipes = false;
    SQUADS_FIELDS(squads, agents, recipes)

    bool wants(bool kind) const { return kind || !(squads || agents || recipes); }
};

struct ShowRequest {
    std::string target;
    bool graph = false;
    bool mermaid = false;
    SQUADS_FIELDS(target, graph, mermaid)
};

// Its members name operations. `show` takes a ShowRequest, and `validate` a Lookup.
struct Match {
    std::string kind;  // "recipe"
    std::string target;
    std::string plan;  // Takes a PlanRequest; its data is a Plan.
    std::string show;
    std::string validate;
    bool weak = false;  // It gives way to any other match.
    SQUADS_FIELDS(kind, target, plan, show, validate, weak)
};

}  // namespace squads::catalog
