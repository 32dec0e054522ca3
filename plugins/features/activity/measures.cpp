#include "measures.hpp"

#include <fmt/format.h>

#include <squads/support/calendar.hpp>
#include <squads/support/format.hpp>

namespace squads::activity {
namespace {

// An item of the data of "metrics.list".
struct Reading {
    std::string name;
    std::optional<double> value;
    std::optional<std::string> updated_at;
    SQUADS_FIELDS(name, value, updated_at)
};

struct Measure {
    std::string squad;
    size_t goal = 0;
    std::string description;
    std::string name;
    std::optional<std::string> target;
    std::optional<double> value;
    std::optional<std::string> updated_at;
    SQUADS_FIELDS(squad, goal, description, name, target, value, updated_at)

    Row row() const {
        return {
            squad,
            name,
            value ? fmt::to_string(*value) : "none yet",
            target.value_or(""),
            value ? format_age(parse_iso_time(updated_at.value_or("")).value_or(0), now_ms()) : "",
            description};
    }
};

std::vector<Reading> latest_readings(const Host& host) {
    try {
        return host.get<std::vector<Reading>>("metrics.list");
    } catch (const Error& error) {
        host.warn(fmt::format("metrics are left out: {}", error.what()));
        return {};
    }
}

}  // namespace

void add_measures(const Host& host, const Survey& survey, Reply& reply) {
    std::vector<Measure> measures;
    for (const Standing& squad : survey.squads) {
        for (const Goal& goal : squad.goals) {
            for (const std::string& name : goal.completed ? Row() : goal.metrics) {
                measures.push_back({squad.name, goal.index, goal.description, name, goal.target});
            }
        }
    }
    const auto readings = measures.empty() ? std::vector<Reading>() : latest_readings(host);
    Block table = view::table({"squad", "metric", "latest", "target", "recorded", "goal"}, {});
    bool any = false;
    for (Measure& measure : measures) {
        const auto found = std::ranges::find(readings, fold_case(measure.name), &Reading::name);
        if (found != readings.end()) {
            measure.value = found->value;
            measure.updated_at = found->updated_at;
            any = true;
        }
        table.rows.push_back(measure.row());
    }
    reply.data["metrics"] = measures;
    if (any) {
        reply.view.push_back(view::heading("Metrics"));
        reply.view.push_back(std::move(table));
    }
}

}  // namespace squads::activity
