#include "listing.hpp"

#include <fmt/format.h>

#include <squads/support/calendar.hpp>
#include <squads/support/format.hpp>

namespace squads::sessions {

std::string time_since(const std::string& iso_time) {
    const std::int64_t now = now_ms();
    return format_duration(std::max<std::int64_t>(now - parse_iso_time(iso_time).value_or(now), 0));
}

std::string cost_cell(std::optional<double> usd, bool estimated) {
    return usd ? (estimated ? "about " : "") + format_usd(*usd) : "-";
}

std::string folder_cell(const Host& host, const std::optional<std::string>& folder) {
    const std::string home = host.places().user.parent_path();
    return folder && (*folder + "/").starts_with(home + "/") ? "~" + folder->substr(home.size())
                                                             : folder.value_or("-");
}

Block session_table(const Host& host, const std::vector<Session>& sessions, bool verbose) {
    Block table = view::table({"tool", "pid", "squad", "up"}, {});
    const bool any_ours = std::ranges::any_of(sessions, &Session::ours);
    if (verbose) {
        table.columns.insert(table.columns.end(), {"heartbeat", "cost"});
    }
    if (any_ours) {
        table.columns.emplace_back("run/task");
    }
    table.columns.emplace_back("folder");
    for (const Session& session : sessions) {
        Row& row = table.rows.emplace_back(Row{session.tool, std::to_string(session.pid),
                                               session.squad.value_or("-"),
                                               time_since(session.started_at)});
        if (verbose) {
            row.push_back(session.last_heartbeat ? time_since(*session.last_heartbeat) + " ago"
                                                 : "-");
            row.push_back(cost_cell(session.cost_usd, session.cost_estimated));
        }
        if (any_ours) {
            row.push_back(session.run ? *session.run + "/" + session.task.value_or("") : "-");
        }
        row.push_back(folder_cell(host, session.cwd));
    }
    return table;
}

Reply list_sessions(const Host& host, const ListRequest& request) {
    Census census(host, Reach::Machine);
    for (const std::string& fault : census.faults) {
        host.warn(fault);
    }
    if (request.verbose) {
        census.add_costs();
    }
    Reply reply{.data = {{"sessions", census.sessions}, {"summary", census.summary()}},
                .view = {view::text(census.headline())}};
    if (!census.sessions.empty()) {
        reply.view.push_back(session_table(host, census.sessions, request.verbose));
    }
    return reply;
}

Reply brief(const Host& host, const Nothing&) {
    const Census census(host, Reach::Project);
    return {.data = census.summary(), .view = {view::text(census.headline())}};
}

}  // namespace squads::sessions
