#include "pausing.hpp"

#include <fmt/format.h>

#include <squads/orders.hpp>
#include <squads/support/format.hpp>

namespace squads::runs {
namespace {

bool can_be_ordered(const TaskReport& task, Verb verb) {
    using enum TaskStatus;
    const bool unfinished = task.status == Pending || task.status == Blocked ||
                            task.status == Running || task.status == Waiting;
    return !task.teammate && !task.question &&
           (verb == Verb::Pause ? unfinished : task.status == Paused);
}

Reply order_tasks(const Host& host, const RunReference& request, Verb verb) {
    const bool pauses = verb == Verb::Pause;
    OrderRequest order{.id = find_journalled_run(host, request.run), .revive = !pauses};
    Row names;
    if (request.task.empty()) {
        for (const TaskReport& task :
             host.get<RunReport>("journal.run", {{"id", order.id}}).results) {
            if (can_be_ordered(task, verb)) {
                names.push_back(task.task);
            }
        }
        // Those that are running go last, or their places would be taken by those still to be
        // paused.
        if (pauses) {
            std::ranges::reverse(names);
        }
    } else {
        names = {request.task};
    }
    if (names.empty()) {
        throw invalid("usage", fmt::format("no task of the run {} {}", order.id,
                                           pauses ? "is left to pause" : "is paused"));
    }
    for (const std::string& name : names) {
        order.orders.push_back({verb, name});
    }
    host.call("engine.order", order);
    return {.data = {{"id", order.id}, {"tasks", names}},
            .view = {view::text(
                fmt::format("{} {}.", pauses ? "Paused" : "Unpaused",
                            names.size() == 1 ? names[0] : format_count(names.size(), "task")))}};
}

}  // namespace

Reply pause(const Host& host, const RunReference& request) {
    return order_tasks(host, request, Verb::Pause);
}

Reply unpause(const Host& host, const RunReference& request) {
    return order_tasks(host, request, Verb::Resume);
}

}  // namespace squads::runs
