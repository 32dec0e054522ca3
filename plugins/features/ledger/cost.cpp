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

// What stands at the top of `cost`, and is all of "cost.brief".
struct Headline {
    Recent recent;
    std::vector<RateLimit> limits;
    PlanType plan;
    bool complete;

    Headline(const Host& host, Ledger& ledger, const Scope& scope, std::int64_t now)
        : recent(sum_recent(ledger.store(), scope, now)),
          limits(rate_limits(host, ledger.store(), now)),
          plan(plan_type(host)),
          complete(ledger.complete) {}

    Json json() const {
        return {{"today", to_usd(recent.today.cost)},
                {"week", to_usd(recent.week.cost)},
                {"burnUsdPerHour", to_usd(recent.per_hour)},
                {"cacheHitRatio", cache_hit_ratio(recent.today.tokens)},
                {"limits", limits},
                {"plan", plan},
                {"complete", complete}};
    }

    std::string line() const {
        if (!complete) {
            return "not all counted yet (`squads cost` does that)";
        }
        const std::optional<double> hits = cache_hit_ratio(recent.today.tokens);
        return fmt::format(
            "{}{} today · {} this week{}{}{}", recent.unpriced.empty() ? "" : "about ",
            format_usd(to_usd(recent.today.cost)), format_usd(to_usd(recent.week.cost)),
            plan.flat ? " (API-equivalent)" : "",
            recent.per_hour > 0 ? fmt::format(" · {} an hour", format_usd(to_usd(recent.per_hour)))
                                : "",
            hits ? fmt::format(" · {:.0f}% cache hits", 100 * *hits) : "");
    }
};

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

Block overview(const CostRequest& request, const Headline& headline, const std::string& cap) {
    const std::string who = request.squad.empty() ? "All assistants" : "Squad " + request.squad;
    std::string text =
        fmt::format("{}, in {}: {}\nRuns alone, in all projects: {}\nRate limits:", who,
                    request.all ? "all projects" : "this project", headline.line(), cap);
    for (const RateLimit& limit : headline.limits) {
        text += "\n  " + one_line(limit.line);
    }
    return view::text(text + (headline.limits.empty() ? " none seen" : ""));
}

}  // namespace

Reply report_cost(const Host& host, const CostRequest& request) {
    const Grouping by = grouping_named(request.by).value_or(Grouping::Squad);
    std::optional<Grouping> then_by = grouping_named(request.then_by);
    then_by = then_by == by ? std::nullopt : then_by;
    const std::int64_t now = now_ms();
    const bool this_week =
        !request.all && !is_by_time(by) && request.since.empty() && request.until.empty();
    const Range range = this_week ? Range{start_of(Period::Week, now), day_around(now).end}
                                  : range_of(request.since, request.until, now);
    const Scope scope{request.all ? "" : host.places().project.string(), request.squad};
    const Micros cap = daily_cap(load_config(host.places())).micros;

    Ledger ledger(host, Patience::Full);
    const Transaction snapshot(ledger.store().database, Transaction::Mode::Read);
    if (!request.squad.empty() && !ledger.store().find(request.squad)) {
        host.call("squads.all", SquadName{request.squad});  // It refuses a mistyped name.
    }
    const Headline headline(host, ledger, scope, now_ms());
    const Sums sums = sum_up(ledger.store(), scope, range, by, then_by);
    const CostTable table(sums, by, then_by);
    const Doubts doubts(ledger, sums);
    const auto spent = host.get<Micros>("journal.spent", SpentRequest{"", Period::Day});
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
                       {"budget", {{"daily", to_usd(cap)}, {"spent", to_usd(spent)}}},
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
        overview(request, headline,
                 fmt::format("{} today, of a daily cap of {}", format_usd(to_usd(spent)),
                             format_usd(to_usd(cap)))),
        view::heading(fmt::format("{}, by {}{}", this_week ? "This week" : period_name(first, last),
                                  name_of(by), headline.plan.flat ? " (API-equivalent)" : "")),
        sums.rows.empty() ? view::text("  Nothing was spent.") : table.block()};
    if (sums.rows.empty() && !request.all) {
        reply.view.push_back(view::note("`squads cost --all` covers every project and all time."));
    }
    return reply;
}

Reply brief_cost(const Host& host, const BriefRequest& request) {
    Ledger ledger(host, request.wait ? Patience::Full : Patience::Brief);
    const Headline headline(host, ledger, {request.all ? "" : host.places().project.string()},
                            now_ms());
    std::string line = headline.line();
    for (const RateLimit& limit : headline.limits) {
        line += limit.status == LimitStatus::Limited ? " · " + one_line(limit.line) : "";
    }
    return {.data = headline.json(), .view = {view::text(line)}};
}

Reply cost_of_sessions(const Host& host, const SessionsRequest& request) {
    Ledger ledger(host, Patience::Full);
    Reply reply;
    for (const std::string& id : request.ids) {
        if (const std::optional<Amount> amount = sum_session(ledger.store(), id)) {
            reply.data[id] = json_of(*amount);
        }
    }
    return reply;
}

}  // namespace squads::ledger
