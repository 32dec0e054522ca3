#include "dashboard.hpp"

#include "executions.hpp"

#include <fmt/format.h>

#include <span>
#include <squads/report.hpp>
#include <squads/support/calendar.hpp>
#include <squads/support/format.hpp>
#include <squads/support/goal_view.hpp>

#include "github.hpp"
#include "measures.hpp"

namespace squads::activity {
namespace {

constexpr int dashboard_days = 30;
constexpr int sparkline_days = 14;

std::string bar(double share, size_t width) {
    const auto filled = static_cast<size_t>(std::lround(share * static_cast<double>(width)));
    return fmt::format("{:━<{}}{:┄<{}} {:.0f}%", "", filled, "", width - filled, 100 * share);
}

std::string sparkline(std::span<const size_t> counts) {
    constexpr std::string_view heights[] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    const size_t most = std::max<size_t>(std::ranges::max(counts), 1);
    std::string line;
    for (const size_t count : counts) {
        line += heights[(count * 7 + most - 1) / most];
    }
    return line;
}

// Empty if the squad is active.
std::string blocker_of(const Standing& squad) {
    if (squad.open_goals() == 0) {
        return "has no open goal";
    }
    const std::int64_t worked_at =
        std::max(squad.memory.changed_at, squad.commits.empty() ? 0 : squad.commits.front()->at);
    if (worked_at == 0) {
        return "has not begun";
    }
    const std::int64_t idle = days_between(worked_at, now_ms());
    return idle >= 7 ? fmt::format("has done nothing for {} days", idle) : "";
}

Reply executive_summary(const Survey& survey) {
    const Spending& spending = survey.spending;
    std::map<Priority, std::vector<Goal>> open;
    Json blockers = Json::array();
    std::string blocked;
    for (const Standing& squad : survey.squads) {
        for (const Goal& goal : squad.goals) {
            if (!goal.completed) {
                open[goal.priority].push_back(goal);
            }
        }
        if (const std::string reason = blocker_of(squad); !reason.empty()) {
            blockers.push_back({{"squad", squad.name}, {"reason", reason}});
            blocked += fmt::format("  {} {}\n", squad.name, reason);
        }
    }
    const size_t active = survey.squads.size() - blockers.size();
    Reply reply{.data = {{"date", format_local_time(now_ms(), "%F")},
                         {"activeSquads", active},
                         {"totalSquads", survey.squads.size()},
                         {"p0Goals", open[Priority::P0]},
                         {"p1Goals", open[Priority::P1]},
                         {"blockers", blockers},
                         {"costs", spending}},
                .view = {view::heading("Summary for " + format_local_time(now_ms(), "%F")),
                         view::table({}, {{"Active squads",
                                           fmt::format("{} of {}", active, survey.squads.size())},
                                          {"P0 goals", std::to_string(open[Priority::P0].size())},
                                          {"P1 goals", std::to_string(open[Priority::P1].size())},
                                          {"Blockers", std::to_string(blockers.size())},
                                          {"All assistants", spending.assistants},
                                          {"Runs, in all projects", spending.runs}})}};
    for (const Priority priority : {Priority::P0, Priority::P1}) {
        std::vector<Row> rows;
        for (const Goal& goal : open[priority]) {
            rows.push_back({goal.squad, goal.description, goal.progress.value_or("")});
        }
        if (!rows.empty()) {
            reply.view.insert(reply.view.end(),
                              {view::heading(fmt::format("{} goals", name_of(priority))),
                               view::table({}, std::move(rows))});
        }
    }
    if (!blocked.empty()) {
        reply.view.insert(reply.view.end(), {view::heading("Blockers"), view::text(blocked)});
    }
    return reply;
}

std::string latest_commits(const Standing& squad, size_t most) {
    std::string lines;
    for (const Commit* commit :
         std::span(squad.commits).first(std::min(most, squad.commits.size()))) {
        lines += fmt::format("  {} {}\n", commit->id, commit->subject);
    }
    return lines;
}

}  // namespace

Reply dashboard(const Host& host, const ViewRequest& request) {
    Survey survey(host, {"", 0, dashboard_days, true});
    const Spending& spending = survey.spending;
    if (request.ceo) {
        return executive_summary(survey);
    }
    auto github =
        request.full ? count_on_github(host, survey, days_ago(dashboard_days)) : std::nullopt;
    std::ranges::stable_sort(survey.squads, std::greater(), [&](const Standing& squad) {
        return squad.commits.size() + (github ? 5 * (*github)[squad.name].merged_prs : 0);
    });

    Json squads = Json::array();
    Block table = view::table({"squad", "commits", "open goals", "progress"}, {});
    if (github) {
        add_headings(table.columns);
    }
    View details;
    double progress = 0;
    for (const Standing& squad : survey.squads) {
        squads.push_back({{"name", squad.name},
                          {"commits", squad.commits.size()},
                          {"openGoals", squad.open_goals()},
                          {"totalGoals", squad.goals.size()},
                          {"goalProgress", std::lround(100 * squad.progress())},
                          {"active", blocker_of(squad).empty()},
                          {"goals", squad.goals},
                          {"lastActivity", squad.last_active_json()}});
        Row& row = table.rows.emplace_back(
            Row{squad.name, std::to_string(squad.commits.size()),
                fmt::format("{}/{}", squad.open_goals(), squad.goals.size()),
                bar(squad.progress(), 10)});
        if (github) {
            add_counts((*github)[squad.name], squads.back(), row);
        }
        if (const std::string text = request.verbose ? describe_open_goals(squad.goals, SIZE_MAX) +
                                                           latest_commits(squad, 3)
                                                     : "";
            !text.empty()) {
            details.insert(details.end(), {view::heading(squad.name), view::text(text)});
        }
        progress += squad.progress() / static_cast<double>(survey.squads.size());
    }
    const auto active = std::ranges::count(survey.squads, "", blocker_of);
    Reply reply{
        .data = {{"squads", std::move(squads)},
                 {"goalProgress", std::lround(100 * progress)},
                 {"git", survey.git_json()},
                 {"costs", spending}},
        .view =
            survey.squads.empty()
                ? no_squads()
                : View{view::text(fmt::format("{} of {} active\n{}\n{} goal progress\n\n", active,
                                              format_count(survey.squads.size(), "squad"),
                                              spending.lines, bar(progress, 32))),
                       std::move(table)}};
    reply.view.insert(reply.view.end(), details.begin(), details.end());
    reply.view.insert(
        reply.view.end(),
        {view::heading(fmt::format("Git, over {} days", dashboard_days)),
         view::text(fmt::format("  Last {}: {}\n  {}", sparkline_days,
                                sparkline(std::span(survey.commits_by_day).last(sparkline_days)),
                                survey.git_line()))});
    return reply;
}

Reply results(const Host& host, const ViewRequest& request) {
    if (request.by == "backend" || request.by == "model") {
        return compare_backends(host, request);
    }
    const Survey survey(host, {request.squad, 0, std::max(request.days, 1)});
    const auto executions = host.get<std::vector<Execution>>(
        "executions.all", ExecutionFilter{.since = days_ago(request.days)});
    Reply reply{
        .data = {{"days", request.days}, {"squads", Json::array()}},
        .view = {
            view::heading("The last " + format_count(static_cast<size_t>(request.days), "day")),
            view::table({"squad", "commits", "executions", "cost", "goals done", "progress"}, {})}};
    auto github =
        request.full ? count_on_github(host, survey, days_ago(request.days)) : std::nullopt;
    if (github) {
        add_headings(reply.view[1].columns);
    }
    for (const Standing& squad : survey.squads) {
        size_t runs = 0;
        Micros cost = 0;
        for (const Execution& execution : executions) {
            runs += execution.squad == squad.name ? 1 : 0;
            cost += execution.squad == squad.name ? to_micros(execution.cost_usd.value_or(0)) : 0;
        }
        reply.data["squads"].push_back({{"name", squad.name},
                                        {"commits", squad.commits.size()},
                                        {"executions", runs},
                                        {"costUsd", to_usd(cost)},
                                        {"goals", squad.goals}});
        reply.view[1].rows.push_back(
            {squad.name, std::to_string(squad.commits.size()), std::to_string(runs),
             format_usd(to_usd(cost)),
             fmt::format("{} of {}", squad.goals.size() - squad.open_goals(), squad.goals.size()),
             bar(squad.progress(), 10)});
        if (github) {
            add_counts((*github)[squad.name], reply.data["squads"].back(),
                       reply.view[1].rows.back());
        }
        if (const std::string text =
                request.verbose || !request.squad.empty()
                    ? describe_open_goals(squad.goals, SIZE_MAX) + latest_commits(squad, 10)
                    : "";
            !text.empty()) {
            reply.view.insert(reply.view.end(), {view::heading(squad.name), view::text(text)});
        }
    }
    add_measures(host, survey, reply);
    if (survey.squads.empty()) {
        reply.view = no_squads();
    }
    return reply;
}

}  // namespace squads::activity
