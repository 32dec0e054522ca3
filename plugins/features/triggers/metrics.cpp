#include "metrics.hpp"

#include <fmt/format.h>

#include <charconv>
#include <cmath>
#include <squads/support/format.hpp>
#include <squads/support/node.hpp>

namespace squads::triggers {
namespace {

// Each name, and where "cost.brief" has its figure.
struct OwnMetric {
    std::string_view name;
    const char* key;
    const char* inner_key;
};

constexpr OwnMetric own_metrics[] = {{"burn_usd_per_hour", "burnUsdPerHour", nullptr},
                                     {"daily_budget_usd", "budget", "daily"},
                                     {"daily_cost_usd", "today", nullptr},
                                     {"daily_run_cost_usd", "budget", "spent"},
                                     {"weekly_cost_usd", "week", nullptr}};

bool is_own(std::string_view name) {
    return std::ranges::count(own_metrics, name, &OwnMetric::name) > 0;
}

std::vector<Metric> measure(const Host& host) {
    const Json brief = host.call("cost.brief", {{"wait", true}}).data;
    std::vector<Metric> metrics;
    for (const auto& [name, key, inner_key] : own_metrics) {
        const Node figure = inner_key == nullptr ? Node(brief)[key] : Node(brief)[key][inner_key];
        if (figure.exists()) {
            metrics.push_back({std::string(name), figure.number(), now_ms()});
        }
    }
    return metrics;
}

}  // namespace

void refresh_metrics(const Host& host, Store& store) {
    const std::vector<Metric> stored = store.metrics();
    for (const Metric& metric : measure(host)) {
        const auto old = std::ranges::find(stored, metric.name, &Metric::name);
        if (old == stored.end() || old->value != metric.value) {
            store.record(metric);
        }
    }
}

Reply set_metric(const Host& host, const MetricRequest& request) {
    Metric metric{plain_key(request.name, "a metric"), 0, now_ms()};
    if (is_own(metric.name)) {
        throw invalid("usage", fmt::format("squads measures '{}' itself", metric.name),
                      "Choose another name.");
    }
    const std::string_view digits = trim(request.value);
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), metric.value);
    if (error != std::errc() || end != digits.end() || !std::isfinite(metric.value)) {
        throw invalid("usage", fmt::format("'{}' is not a number", clip(digits, 60)),
                      "Write it with no unit or commas, as in 1250 or 0.98.");
    }
    Store(host, Snapshot::load(host)).record(metric);
    return {.data = {{"name", metric.name}, {"value", metric.value}},
            .view = {view::text(fmt::format("{} = {}", metric.name, metric.value))}};
}

Reply list_metrics(const Host& host, const Nothing&) {
    std::vector<Metric> metrics = Store(host, Snapshot::load(host), Store::Purpose::Read).metrics();
    std::erase_if(metrics, [](const Metric& metric) { return is_own(metric.name); });
    std::ranges::copy(measure(host), std::back_inserter(metrics));
    Reply reply{.data = Json::array(), .view = {view::table({"metric", "value", "recorded"}, {})}};
    for (const Metric& metric : metrics) {
        reply.data.push_back({{"name", metric.name},
                              {"value", metric.value},
                              {"updatedAt", format_iso_time(metric.updated_at)}});
        reply.view[0].rows.push_back(
            {metric.name, fmt::to_string(metric.value),
             is_own(metric.name) ? "by squads" : format_local_time(metric.updated_at, "%F %R")});
    }
    return reply;
}

}  // namespace squads::triggers
