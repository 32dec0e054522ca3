#include "lifecycle.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <squads/squad.hpp>
#include <squads/support/format.hpp>

#include "detection.hpp"
#include "locator.hpp"
#include "logbook.hpp"

namespace squads::sessions {
namespace {

struct Caller {
    Process process;
    std::optional<std::string> tool;
    std::optional<fs::path> folder;
};

Caller find_caller(const Host& host) {
    const Detectors detectors(host);
    if (const std::optional<Assistant> assistant = detectors.nearest_above()) {
        return {assistant->process, assistant->rules->tool, assistant->folder};
    }
    return {read_process(::getppid()).value_or(Process())};
}

// The logbook, locked, with the sessions that have died closed and the caller's own found.
struct Visit {
    Visit(const Host& host, const Caller& caller)
        : logbook(host.places().project), lock(logbook.lock()) {
        Row ignored;
        for (Registration& session : logbook.registered(ignored)) {
            if (session.is_of(caller.process)) {
                session.last_heartbeat = format_iso_time(now_ms());
                own = std::move(session);
            } else if (!session.is_alive()) {
                logbook.expire(session);
            }
        }
    }

    Logbook logbook;
    Descriptor lock;
    std::optional<Registration> own;
};

// A repository that has no squads of its own may name one of another's.
std::string checked_squad(const Host& host, const std::string& name) {
    if (!host.get<Row>("squads.names").empty()) {
        return host.get<std::vector<SquadSummary>>("squads.all", SquadName{name}).at(0).name;
    }
    return is_plain_name(name) ? name
                               : throw invalid("usage", "'" + name + "' cannot be a squad's name",
                                               std::string(plain_name_rule));
}

// Returns it, and whether it is new.
std::pair<Registration, bool> enrol(const Host& host, const Caller& caller,
                                    const std::optional<std::string>& squad) {
    Visit visit(host, caller);
    if (visit.own) {
        visit.own->squad = squad ? squad : visit.own->squad;
        Logbook::save(*visit.own);
        return {*visit.own, false};
    }
    const std::string now = format_iso_time(now_ms());
    const fs::path& folder = host.places().current;
    Registration session{.started_at = now,
                         .last_heartbeat = now,
                         .cwd = folder,
                         .pid = caller.process.pid,
                         .tool = caller.tool,
                         .process_start = caller.process.start,
                         .process_space = process_space()};
    session.squad = squad ? squad : squads_of(host, {folder})[folder];
    visit.logbook.add(session);
    return {session, true};
}

// Having nothing to do is no failure: an assistant may take a hook's failure as an order to stop.
Reply tell(const LifecycleRequest& request, const std::optional<Registration>& session,
           const std::string& text) {
    return {.data = {{"session", session}},
            .view = request.quiet ? View() : View{view::text(text)}};
}

std::optional<Visit> visit_if_begun(const Host& host) {
    return Logbook(host.places().project).exists()
               ? std::optional<Visit>(std::in_place, host, find_caller(host))
               : std::nullopt;
}

constexpr const char* not_registered =
    "No session is registered from here. Begin one with `squads session start`.";

}  // namespace

Reply start_session(const Host& host, const LifecycleRequest& request) {
    if (!project_has(host, {".agents", ".squad"})) {
        return tell(request, std::nullopt,
                    "Nothing was registered, as this is no project yet. Run `squads init`.");
    }
    const auto [session, is_new] = enrol(
        host, find_caller(host),
        request.squad.empty() ? std::nullopt : std::optional(checked_squad(host, request.squad)));
    return tell(request, session,
                fmt::format("Session {} {}: {} {}{}.", session.session_id,
                            is_new ? "started" : "goes on", session.tool.value_or("process"),
                            session.pid, session.squad ? ", for " + *session.squad : ""));
}

Reply stop_session(const Host& host, const LifecycleRequest& request) {
    const std::optional<Visit> visit = visit_if_begun(host);
    if (!visit || !visit->own) {
        return tell(request, std::nullopt, not_registered);
    }
    const std::int64_t duration = visit->logbook.stop(*visit->own).duration_ms.value_or(0);
    Reply reply = tell(request, visit->own,
                       fmt::format("Session {} stopped after {}.", visit->own->session_id,
                                   format_duration(duration)));
    reply.data["durationMs"] = duration;
    return reply;
}

Reply heartbeat(const Host& host, const LifecycleRequest& request) {
    const std::optional<Visit> visit = visit_if_begun(host);
    if (!visit || !visit->own) {
        return tell(request, std::nullopt, not_registered);
    }
    Logbook::save(*visit->own);
    return tell(request, visit->own, fmt::format("Session {} is active.", visit->own->session_id));
}

Reply attend(const Host& host, const Nothing&) {
    if (project_has(host, {".agents/squads"})) {
        const Caller caller = find_caller(host);
        if (caller.folder && Locator(host).is_here(*caller.folder)) {
            enrol(host, caller, std::nullopt);
        }
    }
    return {};
}

}  // namespace squads::sessions
