#include <fmt/format.h>

#include <boost/dynamic_bitset.hpp>
#include <squads/support/graph.hpp>
#include <squads/support/text.hpp>

namespace squads {

TaskGraph::TaskGraph(std::span<const PlanTask> tasks) : tasks_(tasks), dependencies_(tasks.size()) {
    if (tasks.size() > max_tasks) {
        throw invalid("limit", fmt::format("{} tasks are more than the limit of {} in one run",
                                           tasks.size(), max_tasks));
    }
    index_names();
    link();
    sort();
    check_prompts();
}

std::optional<size_t> TaskGraph::find(std::string_view name) const {
    const auto found = positions_.find(name);
    return found == positions_.end() ? std::nullopt : std::optional(found->second);
}

void TaskGraph::index_names() {
    positions_.reserve(tasks_.size());
    for (size_t task = 0; task < tasks_.size(); ++task) {
        if (!is_plain_name(tasks_[task].name)) {
            refuse(task, TaskError::Part::Name, "bad_name", "this name cannot be a file's name",
                   std::string(plain_name_rule));
        }
        if (!positions_.emplace(tasks_[task].name, task).second) {
            refuse(task, TaskError::Part::Name, "duplicate_name",
                   "duplicate name: an earlier step has it too", "Rename one of them.");
        }
    }
}

void TaskGraph::link() {
    for (size_t task = 0; task < tasks_.size(); ++task) {
        std::vector<size_t>& dependencies = dependencies_[task];
        for (const std::string& name : tasks_[task].depends_on) {
            const std::optional<size_t> dependency = find(name);
            if (!dependency) {
                refuse(task, TaskError::Part::Dependencies, "unknown_dependency",
                       fmt::format("unknown dependency '{}'", name), suggest(name, names()));
            }
            dependencies.push_back(*dependency);
        }
        std::ranges::sort(dependencies);
        dependencies.erase(std::ranges::unique(dependencies).begin(), dependencies.end());
    }
}

// Depth first, with a stack of its own, since a chain may be 10,000 long.
void TaskGraph::sort() {
    enum class Mark { New, Open, Done };
    struct Visit {
        size_t task;
        size_t next = 0;
    };
    std::vector<Mark> marks(tasks_.size(), Mark::New);
    std::vector<Visit> path;
    const auto enter = [&](size_t task) {
        if (marks[task] == Mark::Open) {
            std::string cycle;
            for (auto step = std::ranges::find(path, task, &Visit::task); step != path.end();
                 ++step) {
                cycle += tasks_[step->task].name + " -> ";
            }
            refuse(task, TaskError::Part::Dependencies, "cycle",
                   fmt::format("dependency cycle: {}{}", clip(cycle, 2000), tasks_[task].name),
                   "Remove one of these dependencies.");
        }
        if (marks[task] == Mark::New) {
            marks[task] = Mark::Open;
            path.push_back({task});
        }
    };
    for (size_t first = 0; first < tasks_.size(); ++first) {
        for (enter(first); !path.empty();) {
            Visit& visit = path.back();
            if (visit.next < dependencies_[visit.task].size()) {
                enter(dependencies_[visit.task][visit.next++]);
            } else {
                marks[visit.task] = Mark::Done;
                order_.push_back(visit.task);
                path.pop_back();
            }
        }
    }
}

struct Ancestors : std::vector<boost::dynamic_bitset<>> {};

bool TaskGraph::is_ancestor(size_t candidate, size_t of) const {
    if (std::ranges::binary_search(dependencies_[of], candidate)) {
        return true;
    }
    // Quadratic in size, so it is worked out only when a task reaches past its dependencies.
    if (!ancestors_) {
        Ancestors& ancestors = *(ancestors_ = std::make_shared<Ancestors>());
        ancestors.assign(tasks_.size(), boost::dynamic_bitset<>(tasks_.size()));
        for (const size_t task : order_) {
            for (const size_t dependency : dependencies_[task]) {
                (ancestors[task] |= ancestors[dependency]).set(dependency);
            }
        }
    }
    return (*ancestors_)[of].test(candidate);
}

void TaskGraph::check_prompts() const {
    for (size_t task = 0; task < tasks_.size(); ++task) {
        for (const PromptPart& part : tasks_[task].prompt) {
            const std::string& name = part.artifact.empty() ? part.path : part.artifact;
            const std::optional<size_t> named = find(name);
            if (!name.empty() && !(named && is_ancestor(*named, task))) {
                refuse(task, TaskError::Part::Prompt, "unknown_placeholder",
                       fmt::format("the placeholder {{{{{}{}}}}} names no ancestor of this step",
                                   name, part.path.empty() ? "" : "_path"),
                       fmt::format("Add '{}' to its dependsOn.", name));
            }
        }
    }
}

std::vector<std::string> TaskGraph::names() const {
    std::vector<std::string> names;
    names.reserve(tasks_.size());
    for (const PlanTask& task : tasks_) {
        names.push_back(task.name);
    }
    return names;
}

void TaskGraph::refuse(size_t task, TaskError::Part part, std::string_view code,
                       std::string_view cause, std::string hint) const {
    throw TaskError(task, part,
                    invalid(std::string(code),
                            fmt::format("step '{}': {}", clip(tasks_[task].name, 120), cause),
                            std::move(hint)));
}

}  // namespace squads
