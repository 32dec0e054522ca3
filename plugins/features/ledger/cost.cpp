#include "cost.hpp"

#include <fmt/format.h>

#include <squads/budget.hpp>
#include <squads/squad.hpp>
#include <squads/support/calendar.hpp>
#include <squads/support/config.hpp>
#include <squads/support/format.hpp>

#include "feed.hpp"
#include "limits.hpp"
#include "table.hpp"

namespace squads::ledger {
namespace {

// The first line of `cost` and of "cost.brief".
struct Headline {
    Recent recent;
    std::vector<RateLimit> limits;
    bool complete;

    Headline(const Host& host, Ledger& ledger, const Scope& scope, std::int64_t now)
        : recent(sum_recent(ledger.store(), scope, now)),
          limits(rate_limits(host, ledger.store(), now)),
          complete(ledger.complete) {}

    Json json() const {
        return {{"today", to_usd(recent.today.cost)},
                {"week", to_usd(recent.week.cost)},
                {"burnUsdPerHour", to_usd(recent.per_hour)},
                {"cacheHitRatio", cache_hit_ratio(recent.today.tokens)},
                {"limits", limits},
                {"complete", complete}};
    }

    std::string line(const PlanType& plan) const {
        if (!complete) {
            return "not all counted yet (`squads cost` does that)";
        }
        const std::optional<double> hits = cache_hit_ratio(recent.today.tokens);
        return fmt::format(
            "{}{} today · {} this week{}{}{}", recent.unpriced.empty() ? "" : "about ",
            format_usd(to_usd(recent.today.cost)), format_usd(to_usd(recent.week.cost)),
            plan.label(),
            recent.per_hour > 0 ? fmt::format(" · {} an hour", format_usd(to_usd(recent.per_hour)))
                                : "",
            hits ? fmt::format(" · {:.0f}% cache hits", 100 * *hits) : "");
    }
};

// The second line. It comes from the journal, so it is known even if the ledger cannot be used.
struct CapUse {
    Micros cap;
    Micros spent;

    explicit CapUse(const Host& host)
        : cap(daily_cap(load_config(host.places())).micros),
          spent(host.get<Micros>("journal.spent", SpentRequest{"", Period::Day})) {}

    Json json() const { return {{"daily", to_usd(cap)}, {"spent", to_usd(spent)}}; }

    std::string line(const PlanType& plan) const {
        return fmt::format("{} today{}, of a daily cap of {}", format_usd(to_usd(spent)),
                           plan.label(), format_usd(to_usd(cap)));
    }
};

std::string first_lines(const Scope& scope, const std::string& spent, const std::string& runs) {
    return fmt::format("{}, in {}: {}\nRuns alone, in all projects: {}",
                       scope.squad.empty() ? "All assistants" : "Squad " + scope.squad,
                       scope.project.empty() ? "all projects" : "this project", spent, runs);
}

// What the figures leave out or only guess at: as JSON, and as sentences.
struct Doubts {
    static constexpr size_t most_named = 5;

    Json json;
    Row lines;

    Doubts(Ledger& ledger, const Sums& sums) {
        json["unpriced"] = Json::array();
        for (const auto& [model, amount] : sums.unpriced) {
            json["unpriced"].emplace_back(json_of(amount))["model"] = model;
            lines.push_back(fmt::format(
                "'{}' has no price, so its {} counted at the highest known rates, as {}. Give it "
                "one in ~/.squad/prices.json.",
                model, amount.calls == 1 ? "1 call is" : fmt::format("{} calls are", amount.calls),
                format_usd(to_usd(amount.cost))));
        }
        Json files = Json::array();
        std::int64_t count = 0;
        Row unread = ledger.failures;
        Query row = ledger.store().database.query(
            "SELECT path, unreadable, first_unreadable FROM files WHERE unreadable > 0");
        while (row.next()) {
            count += row.integer(1);
            files.push_back(
                {{"path", row.text(0)}, {"lines", row.integer(1)}, {"firstLine", row.integer(2)}});
            unread.push_back(fmt::format("{}:{}: {} could not be read", row.bytes(0),
                                         row.integer(2), format_count(row.integer(1), "line")));
        }
        json["unreadable"] = {{"lines", count}, {"files", files}, {"errors", ledger.failures}};
        if (const size_t all = unread.size(); all > most_named) {
            unread.resize(most_named);
            unread.push_back(fmt::format("and so in {}, which --json lists",
                                         format_count(all - most_named, "more file")));
        }
        for (const std::string& line : unread) {
            lines.push_back("Not counted: " + line);
        }
    }
};

// The same in a few words, to follow the figures; empty if there is no doubt.
std::string brief_doubts(Ledger& ledger, const Recent& recent) {
    Row doubts;
    if (!ledger.failures.empty() ||
        ledger.store().database.query("SELECT 1 FROM files WHERE unreadable > 0").next()) {
        doubts.emplace_back("some usage unreadable");
    }
    if (!recent.unpriced.empty()) {
        doubts.push_back(format_count(recent.unpriced.size(), "model") + " unpriced");
    }
    return doubts.empty() ? "" : fmt::format(" · {} (see `squads cost`)", fmt::join(doubts, ", "));
}

// A squad that has spent needs no definition, as it may be gone or of another project.
std::string squad_named(const Host& host, Store& store, const std::string& name) {
    if (name.empty() ||
        store.database.query("SELECT 1 FROM entries WHERE squad = ?", store.find(name).value_or(-1))
            .next()) {
        return name;
    }
    return host.get<std::vector<SquadSummary>>("squads.all", SquadName{name}).at(0).name;
}

std::optional<Grouping> grouping_named(const std::string& name) {
    const std::optional<Grouping> grouping = enum_named<Grouping>(name);
    if (!grouping && !name.empty()) {
        constexpr auto names = enum_names(Grouping{});
        throw invalid("usage", fmt::format("cost cannot be grouped by '{}'", name),
                      suggest(name, {names.begin(), names.end()}));
    }
    return grouping;
}

std::optional<std::string> day_of(std::int64_t time, bool is_bound) {
    return is_bound ? std::optional(format_local_time(time, "%F")) : std::nullopt;
}

Json list_of(const std::map<std::string, Amount>& amounts, const char* key) {
    Json list = Json::array();
    for (const auto& [name, amount] : amounts) {
        list.emplace_back(json_of(amount))[key] = name;
    }
    return list;
}

std::string period_name(const std::optional<std::string>& first,
                        const std::optional<std::string>& last) {
    return first && last ? fmt::format("From {} to {}", *first, *last)
           : first       ? "Since " + *first
           : last        ? "Until " + *last
                         : "All time";
}

Block limits_block(const std::string& above, const std::vector<RateLimit>& limits) {
    std::string text = above + "\nRate limits:";
    for (const RateLimit& limit : limits) {
        text += "\n  " + one_line(limit.line);
    }
    return view::text(text + (limits.empty() ? " none seen" : ""));
}

// For a project that has nothing in a range.
Block where_else(Store& store, const Scope& scope, Range range) {
    const Sums others = sum_up(store, {"", scope.squad}, range, Grouping::Project, std::nullopt);
    return view::note(
        others.rows.empty()
            ? "`squads cost --all` covers every project and all time."
            : fmt::format("{} was spent in other folders: see `squads cost --all --by project`. A "
                          "project that has moved is there under its old path.",
                          format_usd(to_usd(others.all.cost))));
}

Reply full_report(const Host& host, const CostRequest& request) {
    const Grouping by = grouping_named(request.by).value_or(Grouping::Squad);
    std::optional<Grouping> then_by = grouping_named(request.then_by);
    then_by = then_by == by ? std::nullopt : then_by;
    const std::int64_t now = now_ms();
    const bool this_week =
        !request.all && !is_by_time(by) && request.since.empty() && request.until.empty();
    const Range range = this_week ? Range{start_of(Period::Week, now), day_around(now).end}
                                  : range_of(request.since, request.until, now);
    const CapUse runs(host);
    const PlanType plan = plan_type(host);

    Ledger ledger(host, Patience::Full);
    const Transaction snapshot(ledger.store().database, Transaction::Mode::Read);
    const std::string squad = squad_named(host, ledger.store(), request.squad);
    const Scope scope{request.all ? "" : host.places().project.string(), squad};
    const Headline headline(host, ledger, scope, now_ms());
    const Sums sums = sum_up(ledger.store(), scope, range, by, then_by);
    const CostTable table(sums, by, then_by);
    const Doubts doubts(ledger, sums);
    const auto first = day_of(range.begin, range.begin > 0);
    const auto last = day_of(range.end - 1, range.end != Range().end);

    Reply reply{.data = headline.json()};
    reply.data.update(doubts.json);
    reply.data.update({{"by", by},
                       {"since", first},
                       {"until", last},
                       {"project", request.all ? Json() : Json(scope.project)},
                       {"totals", json_of(sums.all)},
                       {"bySquad", list_of(sums.by_squad, "squad")},
                       {"byModel", list_of(sums.by_model, "model")},
                       {"budget", runs.json()},
                       {"plan", plan},
                       {"source", "ledger"}});
    reply.data["totals"]["cacheHitRatio"] = cache_hit_ratio(sums.all.tokens);
    reply.data["rows"] = table.json();
    for (const std::string& line : doubts.lines) {
        host.warn(line);
    }
    if (request.csv) {
        reply.view = {view::document(table.csv())};
        return reply;
    }
    reply.view = {
        limits_block(first_lines(scope, headline.line(plan), runs.line(plan)), headline.limits),
        view::heading(fmt::format("{}, by {}{}", this_week ? "This week" : period_name(first, last),
                                  name_of(by), plan.label())),
        sums.rows.empty() ? view::text("  Nothing was spent.") : table.block()};
    if (sums.rows.empty() && !request.all) {
        reply.view.push_back(where_else(ledger.store(), scope, range));
    }
    return reply;
}

}  // namespace

Reply report_cost(const Host& host, const CostRequest& request) {
    try {
        return full_report(host, request);
    } catch (const Error& error) {
        throw with_remedy(error, host.places());
    }
}

Reply brief_cost(const Host& host, const BriefRequest& request) {
    const Scope scope{request.all ? "" : host.places().project.string()};
    const CapUse runs(host);
    const PlanType plan = plan_type(host);
    Json data{{"complete", false}, {"exact", false}, {"plan", plan}, {"budget", runs.json()}};
    std::string line;
    try {
        Ledger ledger(host, request.wait ? Patience::Full : Patience::Brief);
        const Headline headline(host, ledger, scope, now_ms());
        const std::string doubts = headline.complete ? brief_doubts(ledger, headline.recent) : "";
        data.update(headline.json());
        data["exact"] = headline.complete && doubts.empty();
        line = headline.line(plan) + doubts;
        for (const RateLimit& limit : headline.limits) {
            line += limit.status == LimitStatus::Limited ? " · " + one_line(limit.line) : "";
        }
    } catch (const std::exception& error) {
        // An agent may not write the ledger, and the rest of a view is still of use to it.
        line = fmt::format("not known ({}); see `squads cost`", error.what());
    }
    data["words"] = {{"assistants", line}, {"runs", runs.line(plan)}};
    return {.data = std::move(data),
            .view = {view::text(first_lines(scope, line, runs.line(plan)))}};
}

Reply cost_of_sessions(const Host& host, const SessionsRequest& request) {
    Ledger ledger(host, Patience::Full);
    Reply reply;
    for (const std::string& id : request.ids) {
        if (const std::optional<SessionSum> sum = sum_session(ledger.store(), id)) {
            reply.data[id] = json_of(sum->amount);
            reply.data[id]["costEstimated"] = sum->unpriced;
        }
    }
    return reply;
}

}  // namespace squads::ledger
