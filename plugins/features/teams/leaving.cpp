#include <fmt/format.h>

#include <squads/support/format.hpp>
#include <squads/turn.hpp>
#include <thread>

#include "members.hpp"
#include "style.hpp"

namespace squads::teams {
namespace {

Crew::Parts present_in(const Crew& crew) {
    Crew::Parts present = crew.teammates();
    std::erase_if(present, [](const TaskReport* each) { return !is_present(*each); });
    return present;
}

const TaskReport& present_teammate(const Crew& crew, const std::string& name) {
    const TaskReport& teammate = crew.teammate(name);
    if (teammate.status == TaskStatus::Completed) {
        throw invalid("finished", fmt::format("'{}' has left already", teammate.task),
                      "To bring it back: squads team spawn " + teammate.task);
    }
    return teammate;
}

void warn_of_wait(const Host& host, const Crew& crew, const Crew::Parts& leaving) {
    for (const TaskReport* teammate : leaving) {
        if (const TaskReport* task = crew.work_of(*teammate);
            task != nullptr && task->status == TaskStatus::Running) {
            host.warn(
                fmt::format("waiting for {0} to finish task {1}; `squads team kill {0}` "
                            "stops it at once",
                            teammate->task, task->task));
        }
    }
}

// Without a name, all leave and the team stops.
void dismiss(const Host& host, Crew& crew, const std::string& name, bool waits) {
    crew.order({{.verb = name.empty() ? Verb::Close : Verb::Dismiss, .task = name}});
    crew.refresh();
    if (waits) {
        warn_of_wait(host, crew,
                     name.empty() ? present_in(crew) : Crew::Parts{&crew.teammate(name)});
        crew.wait_until([&] { return !name.empty() && !is_present(crew.teammate(name)); });
    }
}

void add_whereabouts(const Host& host, const RunReport& team, Reply& reply) {
    reply.data["edits"] = nullptr;
    if (std::ranges::none_of(team.results,
                             [](const TaskReport& task) { return task.workspace.has_value(); })) {
        return;
    }
    for (const Reply& found : host.gather(
             edits_topic,
             RunReport{.id = team.id, .status = team.status, .workspace = team.workspace})) {
        if (!found.data.is_null()) {
            const auto edits = found.data.get<Edits>();
            reply.data["edits"] = edits;
            reply.view.push_back(view::text(edits.text));
            std::ranges::transform(edits.next, std::back_inserter(reply.view), view::note);
        }
    }
}

void add_ending(const Host& host, const Crew& crew, bool for_good, Reply& reply) {
    const auto open = static_cast<size_t>(std::ranges::count_if(
        crew.tasks(), [](const TaskReport* task) { return !is_settled(*task); }));
    const bool resumable = !for_good && is_unfinished(crew.report());
    reply.view.push_back(view::text(fmt::format(
        "The {} {} has {}, having spent {}.{}", crew.report().target, crew.id(),
        resumable ? "stopped" : "ended", format_usd(crew.report().cost_usd),
        open == 0 ? "" : fmt::format(" It leaves {}.", format_count(open, "unfinished task")))));
    if (resumable) {
        reply.view.push_back(view::note(
            fmt::format("`squads team spawn{0}` goes on with its board, and `squads team "
                        "cleanup{0}` ends it for good.",
                        crew.report().target == swarm_target ? " --team " + crew.id() : "")));
    }
    add_whereabouts(host, crew.report(), reply);
}

Json collect_garbage(const Host& host) {
    try {
        return host.call("edits.gc").data;
    } catch (const Error& error) {
        if (error.problem().code != "no_repository") {
            throw;
        }
        return {{"removed", Json::array()}, {"kept", Json::array()}};
    }
}

}  // namespace

Reply shut_down(const Host& host, const TeamRequest& request) {
    const bool whole = request.name.empty() || request.name == "all";
    Crew crew = whole ? Crew::latest(host, request.team) : Crew::to_change(host, request.team);
    Row leaving;
    if (!whole || crew.is_running()) {
        leaving =
            whole ? names_of(present_in(crew)) : Row{present_teammate(crew, request.name).task};
        dismiss(host, crew, whole ? "" : leaving[0], !request.no_wait);
    }
    Reply reply{.data = {{"id", crew.id()}, {"status", crew.report().status}, {"left", leaving}}};
    const Style style = current_style(host);
    for (const std::string& name : leaving) {
        const bool stays = crew.is_running() && is_present(crew.teammate(name));
        reply.view.push_back(
            style.announce(name, stays ? "leaves after its present work" : style.left));
    }
    if (whole && !crew.is_running()) {
        add_ending(host, crew, false, reply);
    }
    return crew.noting_revival(std::move(reply));
}

Reply kill_teammate(const Host& host, const TeamRequest& request) {
    Crew crew = Crew::to_change(host, request.team);
    const std::string name = present_teammate(crew, request.name).task;
    const TaskReport* work = crew.work_of(crew.teammate(name));
    const std::optional<std::string> task =
        work != nullptr ? std::optional(work->task) : std::nullopt;
    crew.order({{.verb = Verb::Kill, .task = name}});
    crew.wait_until([&] { return !is_present(crew.teammate(name)); });
    const Style style = current_style(host);
    Reply reply{.data = {{"id", crew.id()}, {"name", name}, {"task", task}},
                .view = {style.announce(name, style.killed)}};
    if (task) {
        reply.view.push_back(view::note(fmt::format("Task {} is back on the board.", *task)));
    }
    return crew.noting_revival(std::move(reply));
}

Reply prune(const Host& host, const TeamRequest& request) {
    const Crew crew = Crew::to_change(host, request.team);
    std::vector<Order> orders;
    Row pruned;
    Row freed;
    for (const TaskReport* teammate : crew.teammates()) {
        if (is_present(*teammate)) {
            continue;
        }
        for (const TaskReport* task : crew.tasks()) {
            if (task->owner == teammate->task && !is_settled(*task)) {
                orders.push_back({.verb = Verb::Assign, .task = task->task});
                freed.push_back(task->task);
            }
        }
        orders.push_back({.verb = Verb::Clear, .task = teammate->task});
        pruned.push_back(teammate->task);
    }
    crew.order(std::move(orders));
    Reply reply{
        .data = {{"id", crew.id()}, {"pruned", pruned}, {"unassigned", freed}},
        .view = {view::text(pruned.empty() ? "No teammate has left or failed."
                                           : fmt::format("Pruned {}.", fmt::join(pruned, ", ")))}};
    if (!freed.empty()) {
        reply.view.push_back(
            view::note(fmt::format("These tasks have no owner now: {}", fmt::join(freed, ", "))));
    }
    return crew.noting_revival(std::move(reply));
}

Reply clean_up(const Host& host, const TeamRequest& request) {
    Crew crew = Crew::latest(host, request.team);
    const auto cancel = [&] {
        host.call("engine.cancel", {{"id", crew.id()}});
        crew.wait_until([] { return false; });
    };
    if (crew.is_running()) {
        const bool is_busy =
            std::ranges::count(crew.report().results, TaskStatus::Running, &TaskReport::status) > 0;
        request.force&& is_busy ? cancel() : dismiss(host, crew, "", true);
    }
    // A runner that has just stopped holds its lock for a moment, and hears no cancellation.
    constexpr int most_tries = 100;
    for (int tries = 0; tries < most_tries && is_unfinished(crew.report()); ++tries) {
        std::this_thread::sleep_for(std::chrono::milliseconds(tries));
        cancel();
    }
    Reply reply{.data = collect_garbage(host)};
    reply.data.update({{"id", crew.id()}, {"status", crew.report().status}});
    add_ending(host, crew, true, reply);
    size_t removed = 0;
    for (const Json& item : reply.data["removed"]) {
        removed += item["kind"] == "worktree" ? 1 : 0;
    }
    if (removed > 0) {
        reply.view.push_back(view::note(
            fmt::format("Removed {}; no work was lost.", format_count(removed, "worktree"))));
    }
    for (const Json& item : reply.data["kept"]) {
        if (item["kind"] == "worktree") {
            reply.view.push_back(view::note(
                fmt::format("Kept {}: {}", item.value("name", ""), item.value("reason", ""))));
        }
    }
    return reply;
}

}  // namespace squads::teams
