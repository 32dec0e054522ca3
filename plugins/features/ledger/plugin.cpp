#include <squads/plugin.hpp>

#include "budget.hpp"
#include "cost.hpp"
#include "reports.hpp"
#include "sums.hpp"

SQUADS_PLUGIN(plugin, "ledger", "feature", SQUADS_VERSION,
              "Accounts for what runs and assistants have spent") {
    using namespace squads;
    using namespace squads::ledger;
    using enum ArgumentType;
    constexpr auto names = enum_names(Grouping{});
    const Row groupings(names.begin(), names.end());
    plugin.operation(
        {"cost.report",
         "",
         "cost",
         "Activity",
         "Show what runs and assistants have spent",
         "squads cost --all --by model --since 7d",
         {squad_option(),
          {.name = "by",
           .flags = "--by",
           .help = "What a row is (usually squad)",
           .choices = groupings},
          {.name = "thenBy",
           .flags = "--then-by",
           .help = "Split each row further",
           .choices = groupings},
          {"since", "--since", Text, "DATE", "The first day: 2026-02-03, 3 Feb, yesterday, 7d"},
          {"until", "--until", Text, "DATE", "The last day"},
          {"all", "--all", Flag, "", "Every project, and all time"},
          {"csv", "--csv", Flag, "", "Print the rows as CSV"}}},
        report_cost);
    plugin.operation({"cost.budget",
                      "",
                      "budget",
                      "Activity",
                      "Show runs' spend against their caps, and fail if one is reached",
                      "squads budget engineering",
                      {squad_argument(false)}},
                     report_budget);
    plugin.operation({"cost.brief"}, brief_cost);
    plugin.operation({"cost.sessions"}, cost_of_sessions);
    plugin.operation({"cost.record"}, record_calls);
}
