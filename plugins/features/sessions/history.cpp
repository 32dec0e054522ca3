#include "history.hpp"

#include <fmt/format.h>

#include <squads/support/calendar.hpp>
#include <squads/support/format.hpp>

#include "census.hpp"

namespace squads::sessions {
namespace {

constexpr size_t most_recent = 10;
constexpr std::int64_t longest_ms = 36'500 * day_ms;

struct Stay {
    LogEvent latest;  // Its end, if it has one.
    std::int64_t began = 0;
    bool active = false;

    std::string squad() const { return latest.squad.value_or(no_squad); }
    std::int64_t duration_ms() const { return latest.duration_ms.value_or(0); }
};

struct Share {
    size_t count = 0;
    std::int64_t duration_ms = 0;
    SQUADS_FIELDS(count, duration_ms)
};

struct Statistics {
    size_t total_sessions = 0;
    std::int64_t total_duration_ms = 0;
    std::int64_t avg_duration_ms = 0;  // Of those that have ended, as is the total.
    std::map<std::string, Share> by_squad;
    std::map<std::string, size_t> by_date;
    int peak_concurrent = 0;
    SQUADS_FIELDS(total_sessions, total_duration_ms, avg_duration_ms, by_squad, by_date,
                  peak_concurrent)
};

// Events may come twice, as after a crash or a merge; a session's first end is the one that counts.
void take_event(std::map<std::string, Stay>& stays, LogEvent event) {
    const std::int64_t at = parse_iso_time(event.ts).value_or(0);
    const auto [entry, is_new] = stays.try_emplace(event.session_id);
    Stay& stay = entry->second;
    if (stay.latest.duration_ms) {
        return;
    }
    if (event.type == LogEvent::start) {
        event.duration_ms.reset();
    } else {
        event.duration_ms = std::clamp<std::int64_t>(
            event.duration_ms.value_or(is_new ? 0 : at - stay.began), 0, longest_ms);
    }
    stay.began = is_new ? at - event.duration_ms.value_or(0) : stay.began;
    event.squad = event.squad ? event.squad : stay.latest.squad;
    stay.latest = std::move(event);
}

// Newest first.
std::vector<Stay> read_stays(const Host& host, const HistoryRequest& request) {
    const Logbook logbook(host.places().project);
    Row faults;
    std::map<std::string, Stay> stays;
    for (LogEvent& event : logbook.events(faults)) {
        take_event(stays, std::move(event));
    }
    for (const Registration& session : logbook.registered(faults)) {
        const bool alive = session.is_alive();
        take_event(stays, alive ? start_event(session) : stale_event(session));
        Stay& stay = stays[session.session_id];
        stay.active = alive && !stay.latest.duration_ms;
    }
    for (const std::string& fault : faults) {
        host.warn(fault);
    }
    const std::int64_t now = now_ms();
    std::vector<Stay> chosen;
    for (auto& [id, stay] : stays) {
        if (days_between(stay.began, now) < request.days &&
            (request.squad.empty() || fold_case(stay.squad()) == fold_case(request.squad))) {
            chosen.push_back(std::move(stay));
        }
    }
    std::ranges::stable_sort(chosen, std::greater(), &Stay::began);
    return chosen;
}

Statistics count_up(const std::vector<Stay>& stays) {
    Statistics stats{.total_sessions = stays.size()};
    std::map<std::int64_t, int> changes;
    std::int64_t ended = 0;
    for (const Stay& stay : stays) {
        ended += stay.latest.duration_ms ? 1 : 0;
        stats.total_duration_ms += stay.duration_ms();
        ++stats.by_squad[stay.squad()].count;
        stats.by_squad[stay.squad()].duration_ms += stay.duration_ms();
        ++stats.by_date[format_local_time(stay.began, "%F")];
        ++changes[stay.began];
        --changes[stay.active ? INT64_MAX
                              : stay.began + std::max<std::int64_t>(stay.duration_ms(), 1)];
    }
    stats.avg_duration_ms = ended == 0 ? 0 : stats.total_duration_ms / ended;
    int at_once = 0;
    for (const auto& [time, change] : changes) {
        at_once += change;
        stats.peak_concurrent = std::max(stats.peak_concurrent, at_once);
    }
    return stats;
}

View show_statistics(const Statistics& stats, const std::string& period) {
    Block squads = view::table({"squad", "sessions", "time"}, {});
    for (const auto& [name, share] : stats.by_squad) {
        squads.rows.push_back(
            {name, std::to_string(share.count), format_duration(share.duration_ms)});
    }
    Block days = view::table({}, {});
    for (const auto& [date, count] : stats.by_date) {
        days.rows.push_back({date, std::to_string(count)});
    }
    return {view::text(fmt::format("{} in {} · {} in all · {} on average · at most {} at once\n\n",
                                   format_count(stats.total_sessions, "session"), period,
                                   format_duration(stats.total_duration_ms),
                                   format_duration(stats.avg_duration_ms), stats.peak_concurrent)),
            std::move(squads), view::heading("By day"), std::move(days)};
}

}  // namespace

Reply history(const Host& host, const HistoryRequest& request) {
    if (request.days < 1) {
        throw invalid("usage", fmt::format("--days must be 1 or more, not {}", request.days),
                      "For today alone, give 1.");
    }
    std::vector<Stay> stays = read_stays(host, request);
    const Statistics stats = count_up(stays);
    const std::string period = "the last " + format_count(static_cast<size_t>(request.days), "day");
    Reply reply{.data = {{"stats", stats}, {"recentSessions", Json::array()}}};
    if (stays.empty()) {
        reply.view = {view::text("No sessions in " + period + "."),
                      view::note("`squads install` has your assistants register theirs.")};
        return reply;
    }
    stays.resize(std::min(stays.size(), most_recent));
    Block recent = view::table({"started", "squad", "tool", "lasted"}, {});
    for (const Stay& stay : stays) {
        reply.data["recentSessions"]
            .emplace_back(stay.latest)
            .update({{"squad", stay.latest.squad},
                     {"startedAt", format_iso_time(stay.began)},
                     {"active", stay.active}});
        const char* open_ended = stay.active ? "active" : "-";
        recent.rows.push_back(
            {format_local_time(stay.began, "%F %R"), stay.squad(), stay.latest.tool.value_or("-"),
             stay.latest.duration_ms ? format_duration(stay.duration_ms()) : open_ended});
    }
    reply.view = show_statistics(stats, period);
    reply.view.insert(reply.view.end(), {view::heading("Latest"), std::move(recent)});
    return reply;
}

}  // namespace squads::sessions
