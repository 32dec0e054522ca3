#include "evaluating.hpp"

#include <fmt/format.h>

#include <squads/catalog.hpp>
#include <squads/squad.hpp>
#include <squads/support/format.hpp>

#include "findings.hpp"
#include "run_flags.hpp"

namespace squads::trackers {
namespace {

constexpr const char* evaluate_text =
#include "evaluate.md.inc"
    ;

struct EvaluateRequest {
    std::string squad;
    std::string agent;
    SQUADS_FIELDS(squad, agent)
};

struct Evaluator {
    std::string squad;
    std::string agent;
    SQUADS_FIELDS(squad, agent)
};

bool is_evaluator(const std::string& agent) {
    return agent.ends_with("-eval") || agent.ends_with("-critic") || agent.ends_with("-auditor") ||
           agent == "site-tester";
}

// One that is named need not have an evaluator's name.
std::vector<Evaluator> choose_evaluators(const Host& host, const EvaluateRequest& request) {
    std::vector<Evaluator> chosen;
    Row names;
    for (const SquadSummary& squad :
         host.get<std::vector<SquadSummary>>("squads.all", SquadName{request.squad})) {
        for (const std::string& agent : squad.agents) {
            names.push_back(agent);
            if (request.agent.empty() ? is_evaluator(agent)
                                      : agent == request.agent || agent + ".md" == request.agent) {
                chosen.push_back({squad.name, agent});
            }
        }
    }
    if (chosen.empty() && !request.agent.empty()) {
        throw invalid("unknown_agent", fmt::format("no squad has an agent '{}'", request.agent),
                      suggest(request.agent, names));
    }
    return chosen;
}

// It keeps its instructions, memory, model and caps, and may only read.
PlanTask task_from(Plan own, const Evaluator& evaluator) {
    PlanTask task = std::move(own.tasks.at(0));
    task.name = evaluator.squad + "." + evaluator.agent;
    task.backends = task.backends.empty() ? own.defaults.backends : task.backends;
    task.model = task.model.empty() ? own.defaults.model : task.model;
    const Micros cap = task.cap_micros.value_or(own.defaults.cap_micros);
    task.cap_micros = std::min(cap, own.budget_micros.value_or(cap));
    task.timeout_ms = task.timeout_ms.value_or(own.defaults.timeout_ms);
    std::erase_if(task.allowed_tools, [&](const std::string& tool) {
        return tool.starts_with("Bash(gh") ||
               (task.permissions != Permissions::Read && !tool.starts_with("Web"));
    });
    task.permissions = Permissions::Read;
    task.workspace = shared_workspace;
    task.check = no_check;
    task.judges = {{"tracker.judge_findings"}};
    task.title = fmt::format("Evaluate for {}", evaluator.squad);
    return task;
}

Plan plan_for(const Host& host, const std::vector<Evaluator>& evaluators) {
    Plan plan{.target = "open-issues",
              .source = "the squads' evaluators",
              .task = fmt::format(evaluate_text, fmt::arg("most", most_findings)),
              .distrusted = true};
    for (const Evaluator& evaluator : evaluators) {
        const auto match = host.get<catalog::Match>(
            "catalog.resolve",
            catalog::Lookup{fmt::format("squad:{}/{}", evaluator.squad, evaluator.agent)});
        const auto own = host.get<Plan>(match.plan, catalog::PlanRequest{match.target, plan.task});
        plan.briefing = own.briefing;
        plan.tasks.push_back(task_from(own, evaluator));
    }
    return plan;
}

// An agent can tell the same problem in other words, which a comparison of titles cannot.
void add_known_tickets(Plan& plan, const Connection& tracker) {
    constexpr size_t most_shown = 200;
    std::string titles;
    for (const Ticket& ticket : tracker.search({.limit = most_shown, .open = true}).issues) {
        titles += clip(one_line(ticket.title), 150) + "\n";
    }
    for (PlanTask& task : plan.tasks) {
        if (!titles.empty()) {
            task.prompt.push_back(
                {.text = "\n" + as_untrusted("the titles of the open tickets", titles)});
        }
    }
}

Reply preview_of(const PlanPreview& preview, const std::vector<Evaluator>& evaluators,
                 const Connection& tracker, bool with_prompts) {
    Reply reply{.data = {{"executed", false},
                         {"evaluators", evaluators},
                         {"maxCostUsd", preview.max_cost_usd}}};
    Block table = view::table({"evaluator", "backend", "model", "cap"}, {});
    for (const TaskPreview& task : preview.tasks) {
        table.rows.push_back({task.task, task.backend, task.model,
                              task.max_cost_usd ? format_usd(*task.max_cost_usd) : "shared"});
        if (with_prompts) {
            reply.view.insert(reply.view.end(),
                              {view::heading(task.task), view::text(task.prompt)});
        }
    }
    reply.view.insert(reply.view.end(),
                      {std::move(table),
                       view::note(fmt::format("Nothing was started. With -e they run, for at most "
                                              "{}, and their new findings are filed in {} on {}.",
                                              format_usd(preview.max_cost_usd),
                                              tracker.project_name(), tracker.title))});
    return reply;
}

}  // namespace

Reply open_issues(const Host& host, const Json& request) {
    const auto flags = request.get<RunFlags>();
    RunSettings settings = settings_from(request);
    const std::vector<Evaluator> evaluators =
        choose_evaluators(host, request.get<EvaluateRequest>());
    if (evaluators.empty()) {
        return {.data = {{"executed", false}, {"evaluators", evaluators}},
                .view = {view::note("There are no evaluators. Name an agent with -a, or end its "
                                    "file's name in -eval.md, -critic.md or -auditor.md.")}};
    }
    const Connection tracker = Project(host).tracker();
    Plan plan = plan_for(host, evaluators);
    if (flags.previews()) {
        return preview_of(
            host.get<PlanPreview>("engine.preview", {{"plan", plan}, {"settings", settings}}),
            evaluators, tracker, flags.dry_run);
    }
    tracker.require_credential();
    add_known_tickets(plan, tracker);
    FilingRequest filing{.quiet = true};
    for (size_t index = 0; index < evaluators.size(); ++index) {
        filing.squads[plan.tasks[index].name] = evaluators[index].squad;
    }
    // The first call serves a run that is resumed, and the second one in which some have failed.
    settings.on_success = Call{"tracker.file_findings", filing};
    const auto follow = host.get<Follow>("engine.start", {{"plan", plan}, {"settings", settings}});
    return {.data = nullptr,
            .follow = follow,
            .then = Call{"tracker.file_findings", FilingRequest{follow.run, filing.squads}}};
}

}  // namespace squads::trackers
