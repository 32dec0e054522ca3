#include "listing.hpp"

#include <fmt/format.h>

#include <squads/support/calendar.hpp>
#include <squads/support/format.hpp>

#include "launcher.hpp"
#include "scheduler.hpp"

namespace squads::triggers {
namespace {

Json time_or_null(std::int64_t time) {
    return time == 0 ? Json() : Json(format_iso_time(time));
}

std::string time_or_blank(std::int64_t time) {
    return time == 0 ? "" : format_local_time(time, "%F %R");
}

// `state` is null for one that cannot fire until it is synced.
void add_trigger(Reply& reply, const Trigger& trigger, Change change, const State* state,
                 const Firing& last) {
    const bool enabled = state != nullptr && state->enabled;
    const std::int64_t next =
        enabled && trigger.kind == Kind::Schedule ? next_due(trigger, *state, last) : 0;
    reply.data.push_back({{"id", trigger.id()},
                          {"name", trigger.name},
                          {"squad", trigger.squad},
                          {"agents", trigger.agents},
                          {"kind", trigger.kind},
                          {"condition", trigger.condition},
                          {"priority", trigger.priority},
                          {"cooldownSec", trigger.cooldown_ms / 1000},
                          {"synced", state != nullptr},
                          {"change", change},
                          {"enabled", enabled},
                          {"lastFired", time_or_null(last.at)},
                          {"nextDue", time_or_null(next)},
                          {"fireCount", last.number}});
    std::string standing = "not synced";
    if (state != nullptr) {
        standing = fmt::format("{}{}", enabled ? "on" : "off", change == Change::None ? "" : " *");
    }
    reply.view[0].rows.push_back({trigger.id(), describe_target(trigger), standing,
                                  std::to_string(last.number), time_or_blank(last.at),
                                  time_or_blank(next), describe_condition(trigger)});
}

}  // namespace

std::vector<std::pair<Trigger, Change>> compare(const std::vector<Trigger>& synced,
                                                const std::vector<Trigger>& declared) {
    ByName<const Trigger*> left;
    for (const Trigger& trigger : synced) {
        left[trigger.id()] = &trigger;
    }
    std::vector<std::pair<Trigger, Change>> changes;
    for (const Trigger& trigger : declared) {
        const auto old = left.extract(trigger.id());
        changes.emplace_back(trigger, old.empty()                ? Change::Added
                                      : *old.mapped() == trigger ? Change::None
                                                                 : Change::Changed);
    }
    for (const auto& [id, trigger] : left) {
        changes.emplace_back(*trigger, Change::Removed);
    }
    return changes;
}

std::string describe_target(const Trigger& trigger) {
    return trigger.agents.empty() ? "the squad" : fmt::to_string(fmt::join(trigger.agents, ", "));
}

std::string describe_condition(const Trigger& trigger) {
    const char* mark = trigger.kind == Kind::Schedule ? "cron: "
                       : trigger.kind == Kind::Event  ? "event: "
                                                      : "";
    return mark + one_line(trigger.condition);
}

Reply list_triggers(const Host& host, const SquadName& request) {
    const std::string only =
        request.squad.empty()
            ? ""
            : host.get<std::vector<SquadSummary>>("squads.all", request).at(0).name;
    const Snapshot snapshot = Snapshot::load(host);
    const Declared declared = read_declared(host);
    for (const Problem& problem : declared.problems) {
        host.warn(problem.message);
    }
    Store store(host, snapshot, Store::Purpose::Read);
    const ByName<State> states = store.states();
    ByName<Firing> last = store.last_firings();
    Reply reply{
        .data = Json::array(),
        .view = {view::table({"trigger", "runs", "state", "fired", "last", "next", "when"}, {})}};
    bool stale = false;
    for (const auto& [trigger, change] : compare(snapshot.triggers, declared.triggers)) {
        if (!only.empty() && trigger.squad != only) {
            continue;
        }
        const auto state = change == Change::Added ? states.end() : states.find(trigger.id());
        add_trigger(reply, change == Change::Changed ? snapshot.find(trigger.id()) : trigger,
                    change, state == states.end() ? nullptr : &state->second, last[trigger.id()]);
        stale |= change == Change::Changed || change == Change::Removed;
    }
    if (reply.data.empty()) {
        reply.view = {view::text("No triggers. List them under `triggers:` in a SQUAD.md.")};
    }
    if (stale) {
        reply.view.push_back(
            view::note("* SQUAD.md now differs. It fires as shown until `squads trigger sync`."));
    }
    return reply;
}

Reply trigger_names(const Host& host, const Nothing&) {
    std::set<std::string> names;
    const Snapshot snapshot = Snapshot::load(host);
    for (const Trigger& trigger : snapshot.triggers) {
        names.insert(trigger.name);
    }
    return {.data = names};
}

Reply show_status(const Host& host, const Nothing&) {
    constexpr size_t most_shown = 10;
    const Snapshot snapshot = Snapshot::load(host);
    const Tick tick = Tick::latest(host);
    Store store(host, snapshot, Store::Purpose::Read);
    ByName<State> states = store.states();
    const auto enabled = std::ranges::count_if(
        snapshot.triggers, [&](const Trigger& trigger) { return states[trigger.id()].enabled; });

    std::vector<Firing> firings = store.firings_since(now_ms() - day_ms);
    std::map<std::string, size_t> counts;
    std::vector<Row> rows;
    for (Firing& firing : firings) {
        if (firing.status == FiringStatus::Running && firing.journal == snapshot.journal) {
            follow_run(host, firing);
        }
        const std::string status(name_of(firing.status));
        ++counts[status];
        if (rows.size() < most_shown) {
            rows.push_back({time_or_blank(firing.at), firing.trigger, status,
                            firing.error.empty() ? firing.run : firing.error});
        }
    }
    std::string fired = std::to_string(firings.size());
    for (const auto& [status, count] : counts) {
        fired += fmt::format(" · {} {}", count, status);
    }
    const std::string ticked =
        tick.at == 0 ? "never; start the scheduler with `squads trigger run`"
                     : format_duration(std::max<std::int64_t>(now_ms() - tick.at, 0)) + " ago";
    Reply reply;
    reply.data = {{"store", store.connection().describe()},
                  {"lastTick", time_or_null(tick.at)},
                  {"total", snapshot.triggers.size()},
                  {"enabled", enabled},
                  {"outcomes", counts},
                  {"firings", firings},
                  {"waiting", tick.waiting},
                  {"errors", tick.errors}};
    reply.view.push_back(view::table(
        {}, {{"Store", store.connection().describe()},
             {"Last tick", ticked},
             {"Triggers", fmt::format("{} synced · {} enabled · {} waiting for room",
                                      snapshot.triggers.size(), enabled, tick.waiting.size())},
             {"Fired in 24 h", fired}}));
    if (!rows.empty()) {
        reply.view.push_back(view::heading("Latest firings"));
        reply.view.push_back(view::table({}, std::move(rows)));
    }
    if (!tick.errors.empty()) {
        reply.view.push_back(view::heading("At the last tick"));
        reply.view.push_back(view::text(fmt::to_string(fmt::join(tick.errors, "\n"))));
    }
    return reply;
}

}  // namespace squads::triggers
