// The dependencies between a plan's tasks, checked.
#pragma once

#include <span>
#include <squads/error.hpp>
#include <squads/plan.hpp>
#include <unordered_map>

namespace squads {

// A fault in one task, so that whoever read the plan from a file can point at the line.
class TaskError : public Error {
public:
    enum class Part { Name, Dependencies, Prompt };

    TaskError(size_t task, Part part, const Error& error) : Error(error), task(task), part(part) {}

    size_t task;
    Part part;
};

class TaskGraph {
public:
    // Refuses too many tasks, names that are unsafe or used twice, unknown dependencies, cycles,
    // and prompts that name a task which is not an ancestor. `tasks` must outlive the graph.
    explicit TaskGraph(std::span<const PlanTask> tasks);

    const std::vector<size_t>& dependencies(size_t task) const { return dependencies_[task]; }

    // Every task, each after its dependencies.
    const std::vector<size_t>& order() const { return order_; }

    std::optional<size_t> find(std::string_view name) const;
    bool is_ancestor(size_t candidate, size_t of) const;

private:
    void index_names();
    void link();
    void sort();
    void check_prompts() const;
    std::vector<std::string> names() const;
    [[noreturn]] void refuse(size_t task, TaskError::Part part, std::string_view code,
                             std::string_view cause, std::string hint) const;

    std::span<const PlanTask> tasks_;
    std::unordered_map<std::string_view, size_t> positions_;
    std::vector<std::vector<size_t>> dependencies_;
    std::vector<size_t> order_;
    mutable std::shared_ptr<struct Ancestors> ancestors_;
};

}  // namespace squads
