#include <squads/plugin.hpp>
#include <squads/support/sandbox_flags.hpp>

#include "ending.hpp"
#include "starting.hpp"

namespace squads::planner {
namespace {

std::vector<Argument> planning_arguments() {
    using enum ArgumentType;
    const Row efforts{"minimal", "low", "medium", "high"};
    return with_sandbox_flags(
        {{.name = "story",
          .help = "Its id, FEATURE/ID, its ticket or its path; else the only unplanned one",
          .completion = "stories.names"},
         {"feature", "--feature", Text, "NAME", "Look only in this feature"},
         {"all", "--all", Flag, "", "Without a story, choose among the planned ones too"},
         {"copy", "--copy", Flag, "", "Print the whole prompt, for an assistant of your own"},
         {"api", "--api", Flag, "", "Plan with `planner.provider`, or else with an API key"},
         {.name = "backend",
          .flags = "--backend",
          .value_name = "NAME",
          .help = "Plan on this assistant; A,B falls back from one to the next",
          .completion = "setup.backend_names"},
         {"model", "--model", Text, "", "The drafter's model (usually sonnet)"},
         {"scoutModel", "--scout-model", Text, "MODEL", "The scout's model (usually haiku)"},
         {"noScout", "--no-scout", Flag, "", "Draft without a scout"},
         {"noValidation", "--no-validation", Flag, "", "Do not check what the plan cites"},
         {"strictValidation", "--strict-validation", Flag, "",
          "Send findings back once; if any remain, the plan is partial"},
         {.name = "effort", .flags = "--effort", .help = "The drafter's", .choices = efforts},
         {.name = "scoutEffort",
          .flags = "--scout-effort",
          .help = "The scout's",
          .choices = efforts},
         {"noThinking", "--no-thinking", Flag, "", "Turn the model's thinking off"},
         {"budget", "--budget", Amount, "USD", "Cap the spend (usually 2)"},
         {"timeout", "-t,--timeout", Amount, "MINUTES", "Limit each stage (usually 10)"},
         {"dryRun", "-d,--dry-run", Flag, "", "Show the prompts and the models"},
         {"detach", "--detach", Flag, "", "Plan in the background, and print the run's id"},
         {"noClipboard", "--no-clipboard", Flag, "", "Accepted; the clipboard is never used"},
         {"yes", "-y,--yes", Flag, "", "Accepted; an earlier plan goes to the trash unasked"}});
}

void declare(Plugin& plugin) {
    plugin.operation({"planning.start", "", "new-plan", "Tickets and plans",
                      "Draft a plan for a story", "squads new-plan ENG-7", planning_arguments()},
                     taking_sandbox_flags<NewPlan, new_plan>);
    plugin.operation({judge_operation}, judge_draft);
    plugin.operation({"planning.save"}, save_draft);
    plugin.operation({"planning.close", ended_topic}, close_planning);
    plugin.operation({"planning.identity"}, tell_identity);
    plugin.operation({"planning.outcome"}, tell_outcome);
}

}  // namespace
}  // namespace squads::planner

SQUADS_PLUGIN(plugin, "planner", "feature", SQUADS_VERSION, "Drafts plans for stories") {
    squads::planner::declare(plugin);
}
