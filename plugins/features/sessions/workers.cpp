#include "workers.hpp"

#include <fmt/format.h>

#include <squads/support/format.hpp>

#include "listing.hpp"

namespace squads::sessions {
namespace {

Reply end_worker(const std::string& name, pid_t pid, const std::vector<Process>& members) {
    const bool forced = end_processes(members);
    return {.data = {{"pid", pid}, {"name", name}, {"forced", forced}},
            .view = {view::text(
                fmt::format("{} {} ({}).", forced ? "Killed" : "Ended", one_line(name), pid))}};
}

// Ending an agent's process would only make its run try again.
Reply cancel_run(const Host& host, const std::string& id) {
    Reply reply = host.call("runs.cancel", {{"run", id}});
    reply.view.insert(reply.view.begin(), view::text("Cancelling the run " + id + "."));
    return reply;
}

Reply kill_worker(const Host& host, Workers& workers, const std::string& wanted) {
    for (const Session& session : workers.census.sessions) {
        if (session.assistant && std::to_string(session.pid) == wanted) {
            return session.run ? cancel_run(host, *session.run)
                               : end_worker(session.tool, session.pid, session.assistant->members);
        }
    }
    for (const Server& server : workers.servers) {
        if (std::to_string(server.pid) == wanted) {
            return end_worker(server.name, server.pid, server.members);
        }
    }
    if (std::ranges::count(workers.census.runs(), wanted, &RunReport::id) > 0) {
        return cancel_run(host, wanted);
    }
    throw invalid("unknown_worker", fmt::format("'{}' is not a worker; nothing was ended", wanted),
                  "Give a pid or a run's id that `squads workers` lists.");
}

Block server_table(const Host& host, const std::vector<Server>& servers) {
    Block table = view::table({"name", "pid", "ports", "up", "folder"}, {});
    for (const Server& server : servers) {
        table.rows.push_back({server.name, std::to_string(server.pid),
                              fmt::to_string(fmt::join(server.ports, ", ")),
                              time_since(server.started_at), folder_cell(host, server.cwd)});
    }
    return table;
}

// Those noted with `progress start`. A fault in their file must not hide the processes.
Json active_tasks(const Host& host) {
    Json active = Json::array();
    try {
        std::ranges::copy_if(host.call("tasks.list").data["tasks"].get<std::vector<Json>>(),
                             std::back_inserter(active),
                             [](const Json& task) { return task.value("status", "") == "active"; });
    } catch (const Error& error) {
        host.warn(error.what());
    }
    return active;
}

Block task_table(const Json& tasks) {
    Block table = view::table({"id", "squad", "up", "task"}, {});
    for (const Json& task : tasks) {
        table.rows.push_back({task.value("id", ""), task.value("squad", ""),
                              time_since(task.value("startedAt", "")),
                              task.value("description", "")});
    }
    return table;
}

}  // namespace

Workers::Workers(const Host& host)
    : census(host, Reach::Machine), servers(find_servers(host, census.sessions)) {
    std::erase_if(census.sessions, [](const Session& session) { return !session.assistant; });
}

Block run_table(const Host& host, const std::vector<RunReport>& runs) {
    Block table = view::table({"id", "target", "up", "cost", "project"}, {});
    for (const RunReport& run : runs) {
        table.rows.push_back({run.id, run.target, time_since(run.started_at),
                              format_usd(run.cost_usd), folder_cell(host, run.project)});
    }
    return table;
}

Reply list_workers(const Host& host, const WorkersRequest& request) {
    Workers workers(host);
    Census& census = workers.census;
    if (request.kill) {
        return kill_worker(host, workers, *request.kill);
    }
    if (request.verbose) {
        census.add_costs();
    }
    const Json tasks = active_tasks(host);
    Reply reply{.data = {{"sessions", census.sessions},
                         {"runs", census.runs()},
                         {"servers", workers.servers},
                         {"tasks", tasks}}};
    const auto add = [&](const char* title, Block table) {
        if (!table.rows.empty()) {
            reply.view.insert(reply.view.end(), {view::heading(title), std::move(table)});
        }
    };
    add("Sessions", session_table(host, census.sessions, request.verbose));
    add("Runs", run_table(host, census.runs()));
    add("Servers", server_table(host, workers.servers));
    add("Tasks", task_table(tasks));
    if (reply.view.empty()) {
        reply.view = {view::text("Nothing is at work.")};
    }
    return reply;
}

}  // namespace squads::sessions
