#include "starting.hpp"

#include <fmt/format.h>

#include <squads/dispatch.hpp>
#include <squads/support/format.hpp>

#include "notify.hpp"
#include "outputs.hpp"
#include "planning.hpp"
#include "stop_time.hpp"

namespace squads::tonight {
namespace {

struct Outset {
    std::optional<std::string> id;  // None in a dry run.
    Row targets;
    double cost_cap = 0;
    std::int64_t stop_at = 0;
    int max_retries = 0;
    PlanPreview plan;
    SQUADS_FIELDS(id, targets, cost_cap, stop_at, max_retries, plan)
};

// Calls that are under way at a budget still finish, so room is left for them under the cap.
Micros budget_under(double cost_cap) {
    const Micros cap = to_micros(cost_cap);
    return cap - std::min(cap / 20, to_micros(2));
}

bool has_sandbox(const Host& host) {
    try {
        const auto tried =
            host.get<std::vector<ExecutorEntry>>("executors.list", {{"check", any_sandbox}});
        if (const std::optional<Problem>& problem = tried.at(0).problem) {
            throw Error(SQUADS_FAILED, *problem);
        }
        return true;
    } catch (const Error& error) {
        host.warn(fmt::format("there is no sandbox, so agents can run only their allowed tools: {}",
                              error.what()));
        return false;
    }
}

View describe_outset(const Outset& outset, const Plan& plan, const std::string& notify,
                     bool verbose) {
    std::vector<Row> terms{{"Cost cap", format_usd(outset.cost_cap)},
                           {"Stop at", fmt::format("{}, in {}", format_moment(outset.stop_at),
                                                   format_duration(outset.stop_at - now_ms()))},
                           {"Max retries", std::to_string(outset.max_retries)},
                           {"Check", plan.check_command.empty() ? "none" : plan.check_command},
                           {"Notify", notify.empty() ? "none" : notify}};
    for (const SharedCap& cap : outset.plan.shared_caps) {
        terms.push_back(
            {"Also capped",
             fmt::format("{} {} for {}", format_usd(to_usd(cap.micros)), name_of(cap.period),
                         cap.account.empty() ? "all runs" : cap.account)});
    }
    std::vector<Row> tasks;
    View prompts;
    for (const TaskPreview& task : outset.plan.tasks) {
        tasks.push_back({task.task, task.backend, std::string(name_of(task.permissions)),
                         task.executor,
                         task.max_cost_usd > 0 ? format_usd(*task.max_cost_usd) : "free",
                         std::ranges::find(plan.tasks, task.task, &PlanTask::name)->title});
        prompts.push_back(view::heading(task.task));
        prompts.push_back(view::text(task.prompt));
    }
    View blocks{view::table({}, std::move(terms)),
                view::table({"task", "backend", "rights", "on", "cap", "goal"}, std::move(tasks))};
    if (verbose) {
        std::ranges::move(prompts, std::back_inserter(blocks));
    }
    return blocks;
}

}  // namespace

Reply start_night(const Host& host, const NightRequest& request) {
    if (request.targets.empty()) {
        throw invalid("usage", "name a squad to work tonight", "See `squads list -s`.");
    }
    if (request.max_retries > 100) {
        throw invalid("usage", "--max-retries can be at most 100");
    }
    if (request.check && (request.no_check || trim(*request.check).empty())) {
        throw invalid("usage", "give --check a command, or else give --no-check");
    }
    const std::int64_t stop_at = next_instant(parse_time_of_day(request.stop_at), now_ms());
    RunSettings settings{.backend = request.backend,
                         .model = request.model,
                         .budget_micros = budget_under(request.cost_cap),
                         .retries = request.max_retries,
                         .parallel = request.parallel,
                         .deadline = stop_at};
    request.place.apply_to(settings);
    const fs::path& project = host.places().project;
    const std::string notify = notify_command(host, project);
    Plan plan = plan_night(host, {request.targets, request.cost_cap, stop_at, request.max_retries,
                                  request.check, request.no_check});
    plan.fix_check = request.fix_check;
    plan.distrusted = settings.executor || settings.sandbox || has_sandbox(host);
    if (plan.check_command.empty() && !request.no_check) {
        host.warn(
            "this project has no check command, so the night's work will be unchecked; name "
            "one with `squads config set check`");
    }
    Json start{{"plan", plan}, {"settings", settings}, {"detach", true}};
    Outset outset{std::nullopt, request.targets, request.cost_cap, stop_at, request.max_retries};
    outset.plan = host.get<PlanPreview>("engine.preview", start);
    View blocks = describe_outset(outset, plan, notify, request.verbose);
    if (request.dry_run) {
        blocks.push_back(view::note("These are the first rounds. Nothing was started."));
        return {.data = outset, .view = std::move(blocks)};
    }
    const Descriptor lock = lock_outputs(project);
    refuse_second_night(host);
    outset.id = host.get<Follow>("engine.start", start).run;
    blocks.push_back(view::text(
        fmt::format("The night {} has begun. You can close this terminal.", *outset.id)));
    blocks.push_back(view::note(
        fmt::format("Follow it with `squads tonight status` or `squads attach {}`. Its log and "
                    "report go to {}.",
                    *outset.id, display_path(outputs_folder(project), host.places().current))));
    return {.data = outset, .view = std::move(blocks)};
}

}  // namespace squads::tonight
