#include "census.hpp"

#include <fmt/format.h>

#include <squads/support/format.hpp>

namespace squads::sessions {
namespace {

using Counts = std::map<std::string, size_t>;

struct Tallies {
    Counts by_squad;
    Counts by_tool;

    explicit Tallies(const std::vector<Session>& sessions) {
        for (const Session& session : sessions) {
            ++by_squad[session.squad.value_or(no_squad)];
            ++by_tool[session.tool];
        }
    }

    size_t squads() const { return by_squad.size() - by_squad.count(no_squad); }
};

// The pid in a record that is not local is of no use, so only its folder can tie it to a process.
bool describes(const Registration& record, const Session& session) {
    return session.assistant && (record.is_local() ? record.is_of(session.assistant->process)
                                                   : session.cwd == record.cwd);
}

}  // namespace

Census::Census(const Host& host, Reach reach)
    : host_(host), reach_(reach), detectors_(host), locator_(host) {
    for (Assistant& assistant : detectors_.running()) {
        add_assistant(std::move(assistant));
    }
    find_squads();
    std::set<fs::path> projects{host.places().project};
    for (const Session& session : sessions) {
        if (session.project) {
            projects.insert(*session.project);
        }
    }
    for (const fs::path& project : projects) {
        join_logbook(project);
    }
}

const std::vector<RunReport>& Census::runs() {
    if (!runs_) {
        auto recorded =
            host_.get<std::vector<RunReport>>("journal.runs", {{"running", true}, {"all", true}});
        std::erase_if(recorded,
                      [](const RunReport& run) { return run.status != RunStatus::Running; });
        runs_ = std::move(recorded);
    }
    return *runs_;
}

void Census::add_assistant(Assistant assistant) {
    Session session{.tool = assistant.rules->tool,
                    .pid = assistant.process.pid,
                    .cwd = assistant.folder,
                    .started_at = format_iso_time(assistant.process.started_at())};
    for (const std::string& mark : keeper_marks(assistant.process)) {
        if (!session.ours) {
            join_run(session, mark);
        }
    }
    const std::optional<std::string> place = session.ours ? session.project : session.cwd;
    if (reach_ == Reach::Project && !(place && locator_.is_here(*place))) {
        return;
    }
    if (place && !session.ours) {
        session.project = locator_.project_of(*place);
    }
    session.assistant = std::move(assistant);
    sessions.push_back(std::move(session));
}

void Census::find_squads() {
    std::set<std::string> folders;
    for (const Session& session : sessions) {
        if (session.cwd && !session.ours) {
            folders.insert(*session.cwd);
        }
    }
    auto squads = squads_of(host_, folders);
    for (Session& session : sessions) {
        session.squad = session.cwd && !session.ours ? squads[*session.cwd] : session.squad;
    }
}

void Census::join_run(Session& session, const std::string& mark) {
    const std::vector<std::string_view> parts = split(mark, '/');
    const auto run = std::ranges::find(runs(), parts.empty() ? "" : parts[0], &RunReport::id);
    if (parts.size() < 2 || run == runs().end()) {
        return;
    }
    std::string_view attempt = parts[1];
    // The task's setup and checks are marked as "TASK.N.own".
    attempt.remove_suffix(attempt.ends_with(".own") ? 4 : 0);
    session.ours = true;
    session.run = run->id;
    session.project = run->project;
    session.task = attempt.substr(0, attempt.rfind('.'));
    const Json which{{"id", run->id}, {"task", session.task}};
    for (const TaskReport& task : host_.get<RunReport>("journal.roster", which).results) {
        session.agent = session.task == task.task ? task.owner.value_or(task.agent) : session.agent;
    }
    const std::string account = host_.call("journal.task", which).data.value("account", "");
    if (!account.empty()) {
        session.squad = account.substr(0, account.find('/'));
    }
}

void Census::join_logbook(const fs::path& project) {
    for (const Registration& record : Logbook(project).registered(faults)) {
        if (!record.is_alive()) {
            continue;
        }
        const auto known = std::ranges::find_if(sessions, [&](const Session& one) {
            return !one.session_id && describes(record, one);
        });
        Session& session =
            known != sessions.end()
                ? *known
                : sessions.emplace_back(Session{.tool = record.tool.value_or(no_tool),
                                                .pid = record.pid,
                                                .cwd = record.cwd,
                                                .project = project,
                                                .started_at = record.started_at});
        session.session_id = record.session_id;
        session.last_heartbeat = record.last_heartbeat;
        if (record.squad && !session.ours) {
            session.squad = record.squad;
        }
    }
}

void Census::add_costs() {
    std::map<std::string, RunReport> reports;
    Row conversations;
    for (Session& session : sessions) {
        if (session.assistant) {
            session.conversation =
                conversation_of(*session.assistant, host_.places().user.parent_path());
        }
        if (session.run) {
            const auto [entry, is_new] = reports.try_emplace(*session.run);
            if (is_new) {
                entry->second = host_.get<RunReport>("journal.run", {{"id", session.run}});
            }
            for (const TaskReport& task : entry->second.results) {
                session.cost_usd = session.task == task.task ? task.cost_usd : session.cost_usd;
            }
            session.cost_estimated = entry->second.cost_estimated;
        } else if (session.conversation) {
            conversations.push_back(*session.conversation);
        }
    }
    try {
        const Json costs = conversations.empty()
                               ? Json()
                               : host_.call("cost.sessions", {{"ids", conversations}}).data;
        for (Session& session : sessions) {
            if (!session.ours && session.conversation && costs.contains(*session.conversation)) {
                session.cost_usd = costs[*session.conversation].value("costUsd", 0.0);
                session.cost_estimated = costs[*session.conversation].value("costEstimated", false);
            }
        }
    } catch (const Error& error) {
        host_.warn(std::string("no costs are shown: ") + error.what());
    }
}

Json Census::summary() const {
    const Tallies tallies(sessions);
    return {{"totalSessions", sessions.size()},
            {"active", sessions.size()},
            {"bySquad", tallies.by_squad},
            {"byTool", tallies.by_tool},
            {"squadCount", tallies.squads()}};
}

std::string Census::headline() const {
    if (sessions.empty()) {
        return "○ No active sessions";
    }
    const Tallies tallies(sessions);
    Row tools;
    for (const auto& [tool, count] : tallies.by_tool) {
        tools.push_back(fmt::format("{} {}", one_line(tool), count));
    }
    return fmt::format(
        "● {}{} ({})", format_count(sessions.size(), "active session"),
        tallies.squads() == 0 ? "" : " across " + format_count(tallies.squads(), "squad"),
        fmt::join(tools, ", "));
}

}  // namespace squads::sessions
