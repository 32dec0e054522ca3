#include "commands.hpp"

#include <fmt/format.h>

#include <squads/catalog.hpp>
#include <squads/support/format.hpp>
#include <squads/support/random.hpp>

#include "launcher.hpp"
#include "listing.hpp"
#include "metrics.hpp"
#include "scheduler.hpp"

namespace squads::triggers {
namespace {

constexpr size_t most_detail_bytes = 4096;

std::vector<Trigger> read_checked(const Host& host, Store& store) {
    std::set<std::string> runnable;
    Checks checks;
    checks.sql = [&](const std::string& statement) { store.connection().holds(statement); };
    checks.target = [&](const std::string& target) {
        if (!runnable.contains(target)) {
            host.call("squads.plan", catalog::PlanRequest{target});
            runnable.insert(target);
        }
    };
    Declared declared = read_declared(host, checks);
    for (const std::string& warning : declared.warnings) {
        host.warn(warning);
    }
    if (declared.problems.empty()) {
        return std::move(declared.triggers);
    }
    Row lines;
    for (const Problem& problem : declared.problems) {
        lines.push_back(problem.message + (problem.hint.empty() ? "" : "\n  " + problem.hint));
    }
    throw invalid(declared.problems[0].code, fmt::to_string(fmt::join(lines, "\n")),
                  "Nothing was synced.");
}

Reply switch_trigger(const Host& host, const std::string& name, bool enabled) {
    require_user("switch triggers on or off");
    const Snapshot snapshot = Snapshot::load(host);
    const std::string id = snapshot.find(name).id();
    Store store(host, snapshot);
    if (!store.states().contains(id)) {
        throw invalid("unknown_trigger",
                      fmt::format("{} is not synced to {}", id, store.connection().describe()),
                      "Run `squads trigger sync`.");
    }
    store.enable(id, enabled, now_ms());
    return {.data = {{"id", id}, {"enabled", enabled}},
            .view = {view::text(fmt::format("{} is {}", id, enabled ? "enabled" : "disabled"))}};
}

}  // namespace

Reply sync_triggers(const Host& host, const TriggerRequest& request) {
    if (!request.dry_run) {
        require_user("sync triggers");
    }
    Store store(host, request.dry_run ? Store::Purpose::Read : Store::Purpose::Write);
    if (!request.dry_run) {
        refresh_metrics(host, store);
    }
    std::vector<Trigger> declared = read_checked(host, store);
    const Descriptor turn =
        request.dry_run ? Descriptor() : take_turn(host, std::chrono::seconds(10));
    Snapshot snapshot = Snapshot::load(host);
    Reply reply{.data = {{"synced", declared.size()}, {"changes", Json::array()}}};
    std::vector<Row> rows;
    for (const auto& [trigger, change] : compare(snapshot.triggers, declared)) {
        if (change != Change::None) {
            reply.data["changes"].push_back({{"id", trigger.id()}, {"change", change}});
            rows.push_back({std::string(name_of(change)), trigger.id(), describe_target(trigger),
                            describe_condition(trigger)});
        }
    }
    if (!rows.empty()) {
        reply.view.push_back(view::table({}, std::move(rows)));
    }
    reply.view.push_back(view::text(fmt::format("{} {}", format_count(declared.size(), "trigger"),
                                                request.dry_run ? "would be synced" : "synced")));
    if (request.dry_run) {
        return reply;
    }
    if (const bool carried = store.take_over(host, snapshot);
        carried || (!snapshot.store.empty() && snapshot.store != store.connection().describe())) {
        reply.view.push_back(view::note(
            fmt::format("The store is now {}. Switches, cooldowns and metrics were {}carried over.",
                        store.connection().describe(), carried ? "" : "not ")));
    }
    store.sync(declared, now_ms());
    snapshot.triggers = std::move(declared);
    snapshot.store = store.connection().describe();
    if (snapshot.journal.empty()) {
        snapshot.journal = random_token().substr(0, 16);
    }
    snapshot.save(host);
    if (!snapshot.triggers.empty() && Tick::latest(host).at == 0) {
        reply.view.push_back(view::note("They fire only under a scheduler: `squads trigger run`."));
    }
    return reply;
}

Reply fire_trigger(const Host& host, const TriggerRequest& request) {
    require_user("fire triggers");
    Launcher launcher(host);
    const Trigger& trigger = launcher.snapshot.find(request.name);
    launcher.settle();
    const Firing last = launcher.last[trigger.id()];
    // It stands for a time that was missed, but not for an event, whose detail it lacks.
    const Event cause{trigger.kind == Kind::Event ? 0 : now_ms()};
    const auto firing = last.is_open() ? std::nullopt : launcher.fire(trigger, Kind::Manual, cause);
    if (!firing) {
        throw invalid("already_running",
                      fmt::format("the last run of {} is still going", trigger.id()),
                      last.is_open() && last.journal == launcher.snapshot.journal
                          ? fmt::format("Watch it with `squads attach {}`.", last.run)
                          : "Another scheduler has it.");
    }
    if (firing->status == FiringStatus::Refused) {
        throw invalid("refused", describe_launch(*firing));
    }
    return {.data = *firing, .view = {view::text(describe_launch(*firing))}};
}

Reply enable_trigger(const Host& host, const TriggerRequest& request) {
    return switch_trigger(host, request.name, true);
}

Reply disable_trigger(const Host& host, const TriggerRequest& request) {
    return switch_trigger(host, request.name, false);
}

Reply emit_event(const Host& host, const TriggerRequest& request) {
    require_user("emit events");
    const std::string name = plain_key(request.name, "an event");
    Row listeners;
    const Snapshot snapshot = Snapshot::load(host);
    for (const Trigger& trigger : snapshot.triggers) {
        if (trigger.kind == Kind::Event && trigger.condition == name) {
            listeners.push_back(trigger.id());
        }
    }
    Store(host, snapshot)
        .emit(name, {now_ms(), clip(printable(request.detail), most_detail_bytes)});
    return {.data = {{"event", name}, {"triggers", listeners}},
            .view = {view::text(listeners.empty()
                                    ? fmt::format("Recorded {}; no trigger here waits for it", name)
                                    : fmt::format("Recorded {}, for {} at the next tick", name,
                                                  fmt::join(listeners, ", ")))}};
}

}  // namespace squads::triggers
