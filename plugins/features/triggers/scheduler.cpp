#include "scheduler.hpp"

#include <fmt/format.h>

#include <squads/support/format.hpp>
#include <squads/support/watching.hpp>
#include <thread>

#include "cron.hpp"
#include "launcher.hpp"
#include "metrics.hpp"

namespace squads::triggers {
namespace {

constexpr std::string_view unit_template =
#include "scheduler.service.inc"
    ;
constexpr const char* tick_file = "tick.json";

class Ticker {
public:
    explicit Ticker(const Host& host) : host_(host), launcher_(host) {}

    Tick run(size_t parallel) {
        if (launcher_.snapshot.journal.empty()) {
            tick_.errors.push_back(fmt::format("no triggers of {} have been synced to {}",
                                               host_.places().project.string(),
                                               host_.places().state.string()));
        }
        launcher_.settle();
        tick_.at = now_ms();
        states_ = launcher_.store.states();
        events_ = launcher_.store.events();
        auto going = static_cast<size_t>(std::ranges::count_if(
            launcher_.last, [](const auto& entry) { return entry.second.is_open(); }));
        for (const Due& due : find_due()) {
            if (parallel != 0 && going >= parallel) {
                tick_.waiting.push_back(due.trigger->id());
                continue;
            }
            const auto firing = launcher_.fire(*due.trigger, due.trigger->kind, due.cause);
            going += !firing || firing->is_open() ? 1 : 0;
        }
        tick_.fired = launcher_.launched;
        replace_file(own_folder(host_) / tick_file, to_text(tick_));
        return tick_;
    }

private:
    struct Due {
        const Trigger* trigger;
        Event cause;
        std::pair<int, std::int64_t> rank;  // Among equals, whichever has waited longest.
    };

    std::vector<Due> find_due() {
        std::vector<Due> found;
        size_t unknown = 0;
        for (const Trigger& trigger : launcher_.snapshot.triggers) {
            const std::string id = trigger.id();
            const auto state = states_.find(id);
            const Firing& last = launcher_.last[id];
            if (state == states_.end()) {
                ++unknown;
                continue;
            }
            tick_.triggers += state->second.enabled ? 1 : 0;
            if (!state->second.enabled || last.is_open()) {
                continue;
            }
            if (std::optional<Event> cause = cause_for(trigger, state->second, last)) {
                found.push_back({&trigger, std::move(*cause), {trigger.priority, last.at}});
            }
        }
        if (unknown > 0) {
            tick_.errors.push_back(fmt::format("{} lacks {}; run `squads trigger sync`",
                                               launcher_.store.connection().describe(),
                                               format_count(unknown, "synced trigger")));
        }
        drop_unmet(found);
        std::ranges::stable_sort(found, {}, &Due::rank);
        return found;
    }

    // For SQL, it only says that the condition is to be asked.
    std::optional<Event> cause_for(const Trigger& trigger, const State& state, const Firing& last) {
        Event now{tick_.at};
        if (trigger.kind == Kind::Schedule) {
            return next_due(trigger, state, last, now.at) <= now.at ? std::optional(now)
                                                                    : std::nullopt;
        }
        if (last.number > 0 && now.at < last.at + trigger.cooldown_ms) {
            return std::nullopt;
        }
        if (trigger.kind == Kind::Event) {
            const Event& event = events_[trigger.condition];
            return event.at >= state.since && event.at > last.covers ? std::optional(event)
                                                                     : std::nullopt;
        }
        return now;
    }

    void drop_unmet(std::vector<Due>& found) {
        Row conditions;
        for (const Due& due : found) {
            if (due.trigger->kind == Kind::Sql) {
                conditions.push_back(due.trigger->condition);
            }
        }
        if (std::ranges::any_of(conditions, [](const std::string& condition) {
                return find_folded(condition, "metric") != std::string::npos;
            })) {
            measure();
        }
        const std::vector<Verdict> verdicts = launcher_.store.connection().judge(conditions);
        auto next = verdicts.begin();
        std::vector<Due> met;
        for (Due& due : found) {
            const Verdict verdict = due.trigger->kind == Kind::Sql ? *next++ : Verdict{true};
            if (verdict.holds) {
                met.push_back(std::move(due));
            } else if (!verdict.error.empty()) {
                tick_.errors.push_back(fmt::format("{}: {}", due.trigger->id(), verdict.error));
            }
        }
        found = std::move(met);
    }

    void measure() {
        try {
            refresh_metrics(host_, launcher_.store);
        } catch (const Error& error) {
            if (error.problem().code == database_error) {
                throw;
            }
            tick_.errors.push_back(fmt::format("the costs are out of date: {}", error.what()));
        }
    }

    const Host& host_;
    Launcher launcher_;
    ByName<State> states_;
    ByName<Event> events_;
    Tick tick_;
};

void require_scheduler() {
    require_user("run the scheduler");
    if (!environment(watching_variable).empty()) {
        throw invalid("usage", "no run can start under `watch`", "Use `squads trigger run`.");
    }
}

// systemd expands % everywhere, and reads C escapes between quotes.
std::string unit_text(const std::string& text) {
    if (std::ranges::any_of(text, [](unsigned char each) { return each < ' '; })) {
        throw invalid("usage", fmt::format("a unit cannot hold '{}'", printable_line(text)));
    }
    return replace_all(text, "%", "%%");
}

std::string unit_word(const std::string& text) {
    return '"' + replace_all(replace_all(unit_text(text), "\\", "\\\\"), "\"", "\\\"") + '"';
}

}  // namespace

Tick Tick::latest(const Host& host) {
    const Json json =
        parse_json_if_any(read_file_if_present(own_folder(host) / tick_file).value_or(""));
    return json.is_object() ? json.get<Tick>() : Tick();
}

std::int64_t next_due(const Trigger& trigger, const State& state, const Firing& last,
                      std::int64_t horizon) {
    // From the whole minute, or an hourly schedule with an hour's cooldown would drift.
    const std::int64_t cooled =
        last.number > 0 ? last.at - last.at % 60'000 + trigger.cooldown_ms : 0;
    // A time within the cooldown is skipped, or one late firing would move all later ones off the
    // schedule. One near its end only waits, so that a slow tick does not cost a whole period.
    constexpr std::int64_t grace_ms = 600'000;
    const std::int64_t from = std::max({state.since, last.covers, cooled - grace_ms - 1});
    return std::max(Cron(trigger.condition).next_after(from, horizon), cooled);
}

std::string describe_launch(const Firing& firing) {
    return firing.status == FiringStatus::Refused
               ? fmt::format("{} was refused: {}", firing.trigger, firing.error)
               : fmt::format("{} started the run {}", firing.trigger, firing.run);
}

Reply tick_once(const Host& host, const TickRequest& request) {
    require_scheduler();
    const Tick tick = Ticker(host).run(request.parallel);
    Reply reply{.data = tick, .failed = !tick.errors.empty()};
    reply.data["at"] = format_iso_time(tick.at);
    for (const Firing& firing : tick.fired) {
        reply.view.push_back(view::text(describe_launch(firing)));
        reply.failed |= firing.status == FiringStatus::Refused;
    }
    for (const std::string& error : tick.errors) {
        host.warn(error);
    }
    return reply;
}

Reply tick_forever(const Host& host, const TickRequest& request) {
    require_scheduler();
    // It never replies, so it keeps a log as a server does.
    const auto log = [](const std::string& line) {
        const std::string entry = format_local_time(now_ms(), "%F %T ") + printable_line(line);
        std::fputs((entry + "\n").c_str(), stderr);
    };
    const std::chrono::duration<double> interval(std::clamp(request.every, 0.01, 86'400.0));
    log(fmt::format("Checking {} every {} s",
                    format_count(Snapshot::load(host).triggers.size(), "synced trigger"),
                    interval.count()));
    for (Row told;; std::this_thread::sleep_for(interval)) {
        Tick tick;
        try {
            tick = Ticker(host).run(request.parallel);
        } catch (const std::exception& error) {
            tick.errors = {error.what()};
        }
        for (const Firing& firing : tick.fired) {
            log(describe_launch(firing));
        }
        for (const std::string& error : tick.errors) {
            if (std::ranges::count(told, error) == 0) {
                log(error);
            }
        }
        told = std::move(tick.errors);
    }
}

Reply print_unit(const Host& host, const Nothing&) {
    std::string variables;
    for (const char* name :
         {"PATH", "TZ", "XDG_STATE_HOME", "XDG_CACHE_HOME", "SQUADS_DAILY_BUDGET"}) {
        if (const std::string value = environment(name); !value.empty()) {
            variables += fmt::format("Environment={}\n", unit_word(name + ("=" + value)));
        }
    }
    const std::string unit = fmt::format(
        fmt::runtime(unit_template), fmt::arg("project", unit_text(host.places().project)),
        fmt::arg("program", unit_word(fs::read_symlink("/proc/self/exe"))),
        fmt::arg("variables", variables), fmt::arg("user", unit_text(host.places().user)));
    return {.data = {{"unit", unit}}, .view = {view::document(unit)}};
}

}  // namespace squads::triggers
