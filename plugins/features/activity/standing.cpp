#include "standing.hpp"

#include <fmt/format.h>

#include <future>
#include <squads/support/calendar.hpp>
#include <squads/support/format.hpp>

#include "commits.hpp"

namespace squads::activity {
namespace {

size_t active_days(const Survey& survey) {
    return static_cast<size_t>(
        std::ranges::count_if(survey.commits_by_day, [](size_t count) { return count > 0; }));
}

double per_day(const Survey& survey) {
    return std::round(10.0 * static_cast<double>(survey.commits.size()) /
                      static_cast<double>(survey.commits_by_day.size())) /
           10;
}

}  // namespace

size_t Standing::open_goals() const {
    return static_cast<size_t>(std::ranges::count(goals, false, &Goal::completed));
}

std::string Standing::last_active() const {
    return memory.files == 0 ? "never" : format_age(memory.changed_at, now_ms());
}

Json Standing::last_active_json() const {
    return memory.files == 0 ? Json() : Json(format_iso_time(memory.changed_at));
}

double Standing::progress() const {
    double sum = 0;
    for (const Goal& goal : goals) {
        char* rest = nullptr;
        const double percent = goal.progress ? std::strtod(goal.progress->c_str(), &rest) : 0;
        sum += goal.completed                                   ? 1
               : !goal.progress                                 ? 0
               : *rest == '%' && percent >= 0 && percent <= 100 ? percent / 100
                                                                : 0.3;
    }
    return goals.empty() ? 0 : sum / static_cast<double>(goals.size());
}

std::int64_t days_ago(int days) {
    // From noon, so that a change of the clocks cannot move it into another day.
    const std::int64_t noon = start_of(Period::Day, now_ms()) + day_ms / 2;
    return start_of(Period::Day,
                    std::max<std::int64_t>(noon - (std::max(days, 1) - 1) * day_ms, day_ms));
}

Survey::Survey(const Host& host, const Wanted& wanted) {
    const std::int64_t since = days_ago(wanted.days_of_commits);
    host.places();  // Before two threads would both ask.
    std::future<std::string> log;
    std::future<Spending> spent;
    if (wanted.days_of_commits > 0) {
        log = std::async(std::launch::async, [&] { return read_log(host, since); });
        spent = std::async(std::launch::async,
                           [&] { return read_spending(host, wanted.wait_for_spend); });
    }
    const bool needs_all = log.valid() && !wanted.squad.empty();
    const auto chosen = host.get<std::vector<SquadSummary>>("squads.all", SquadName{wanted.squad});
    auto memory = host.get<std::map<std::string, memory::Overview>>(
        "memory.overview", memory::OverviewRequest{wanted.recent_notes});
    for (const SquadSummary& squad : chosen) {
        squads.push_back({squad, std::move(memory[squad.name])});
    }
    if (!log.valid()) {
        return;
    }
    spending = spent.get();
    commits = attribute(
        log.get(), needs_all ? host.get<std::vector<SquadSummary>>("squads.all") : chosen, since);
    std::vector<std::int64_t> starts;
    for (int days = std::min(wanted.days_of_commits, 20'000); days > 0; --days) {
        starts.push_back(days_ago(days));
    }
    commits_by_day.resize(starts.size());
    for (const Commit& commit : commits) {
        ++commits_by_day[static_cast<size_t>(
                             std::upper_bound(starts.begin() + 1, starts.end(), commit.at) -
                             starts.begin()) -
                         1];
        if (const auto owner = std::ranges::find(squads, commit.squad, &Standing::name);
            owner != squads.end()) {
            owner->commits.push_back(&commit);
        }
    }
}

Json Survey::git_json() const {
    return {{"days", commits_by_day.size()},
            {"commits", commits.size()},
            {"activeDays", active_days(*this)},
            {"avgPerDay", per_day(*this)},
            {"byDay", commits_by_day}};
}

std::string Survey::git_line() const {
    return fmt::format("{} · {:.1f} a day · {}", format_count(commits.size(), "commit"),
                       per_day(*this), format_count(active_days(*this), "active day"));
}

Spending read_spending(const Host& host, bool wait) {
    const Reply brief = host.call("cost.brief", {{"wait", wait}});
    const Json& data = brief.data;
    Spending spending;
    if (data.at("complete") == true) {
        spending.today = data.at("today");
        spending.week = data.at("week");
    }
    spending.exact = data.at("exact");
    spending.runs_today = data.at("budget").at("spent");
    spending.daily_budget = data.at("budget").at("daily");
    spending.assistants = data.at("words").at("assistants");
    spending.runs = data.at("words").at("runs");
    spending.lines = brief.view.at(0).text;
    return spending;
}

}  // namespace squads::activity
