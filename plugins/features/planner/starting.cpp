#include "starting.hpp"

#include <fmt/format.h>

#include <squads/stories.hpp>
#include <squads/support/format.hpp>
#include <squads/turn.hpp>

#include "filing.hpp"
#include "prompts.hpp"

namespace squads::planner {
namespace {

using stories::KitConfig;
using stories::Story;

constexpr Micros usual_planning_budget = 2'000'000;
constexpr std::int64_t usual_planning_timeout_ms = 600'000;
constexpr const char* api_backend = "api";

enum class Provider { Anthropic, OpenAi, Google };
SQUADS_ENUM(Provider, "anthropic", "openai", "google")

enum class Effort { Minimal, Low, Medium, High };
SQUADS_ENUM(Effort, "minimal", "low", "medium", "high")

enum class Mode { Auto, Copy };
SQUADS_ENUM(Mode, "auto", "copy")

enum class Thinking { Adaptive, Enabled, Disabled, Off };
SQUADS_ENUM(Thinking, "adaptive", "enabled", "disabled", "off")

// Where the run goes. With no backend, the usual choice holds.
struct Route {
    Row backends;
    std::string provider;  // Only if config's has been followed.
    std::string auth_mode;
};

void check_usage(const NewPlan& request) {
    if (request.copy && (request.api || request.backend || request.detach || request.dry_run)) {
        throw invalid("usage",
                      "--copy starts no run, so it cannot go with --api, --backend, "
                      "--detach or --dry-run");
    }
    if (request.api && request.backend) {
        throw invalid("usage", "--api chooses a backend; give it or --backend, not both");
    }
    if (request.no_validation && request.strict_validation) {
        throw invalid("usage", "give --no-validation or --strict-validation, not both");
    }
}

Story choose_story(const Places& places, const NewPlan& request) {
    if (!request.story.empty()) {
        return stories::find_story(places, request.story, request.feature);
    }
    const stories::Layout layout{places.project};
    std::vector<Story> open;
    Row names;
    for (const std::string& feature : request.feature.empty()
                                          ? stories::feature_names(layout)
                                          : Row{stories::find_feature(layout, request.feature)}) {
        for (Story& story : stories::read_feature(layout, feature).stories) {
            if (request.all || !story.is_planned()) {
                names.push_back(story.name());
                open.push_back(std::move(story));
            }
        }
    }
    if (open.size() != 1) {
        throw invalid(
            "usage", open.empty() ? "no story is waiting for a plan" : "say which story to plan",
            open.empty() ? "Name one to plan it again, or write one with `squads new-story`."
                         : suggest("", names));
    }
    return open.front();
}

bool copies(const KitConfig& config, const NewPlan& request) {
    const std::optional<Field> mode = config.find("planner.mode");
    const bool configured =
        (mode && mode->choice<Mode>() == Mode::Copy) || !config.flag("planner.enabled", true);
    return request.copy ||
           (configured && !request.api && !request.backend && !request.detach && !request.dry_run);
}

Route choose_route(const Host& host, const KitConfig& config, const NewPlan& request) {
    const std::optional<Field> named = config.find("planner.provider");
    const std::string provider(named ? name_of(named->choice<Provider>()) : "");
    if (request.backend) {
        return {.provider = fold_case(*request.backend) == api_backend ? provider : ""};
    }
    if (provider == "anthropic") {
        const Json auth = host.call("auth.resolve").data;
        if (auth.value("available", false)) {
            const std::string mode = auth.at("mode");
            return {{mode == "subscription" ? "claude" : api_backend}, provider, mode};
        }
        throw invalid("auth_unavailable", auth.value("reason", ""),
                      auth.value("credentialHint", ""));
    }
    if (request.api || !provider.empty()) {
        return {{api_backend}, provider, "api-key"};
    }
    return {load_config(host.places()).backends};
}

// Of Claude Code, where it plans without config's having named a provider.
std::string usual_auth_mode(const Host& host, const Route& route, const NewPlan& request) {
    const std::string first = request.backend
                                  ? fold_case(split(*request.backend, ',')[0])
                                  : host.get<std::string>("backends.first", route.backends);
    const Json auth = first == "claude" ? host.call("auth.resolve").data : Json::object();
    return auth.value("available", false) ? auth.at("mode") : "";
}

// Config's models are its provider's, so they mean nothing to another backend.
std::string choose_model(const KitConfig& config, const Route& route, const NewPlan& request,
                         bool scouts) {
    const std::string& given = scouts ? request.scout_model : request.model;
    const std::string tier = scouts ? "haiku" : "sonnet";
    if (!given.empty() || (route.provider.empty() && (!scouts || request.backend))) {
        return given.empty() ? tier : given;
    }
    const std::string key =
        scouts ? "planner.stages.scout.modelOverride" : "planner.modelOverride." + route.provider;
    const std::string configured = config.text(key);
    return configured.empty() ? tier : configured;
}

std::string choose_effort(const KitConfig& config, const std::string& given, const char* stage) {
    const std::string own = std::string("planner.providerOptions.anthropic.effortByPhase.") + stage;
    std::optional<Field> field = config.find(own);
    field = field ? field : config.find("planner.providerOptions.anthropic.effort");
    const std::string effort =
        !given.empty() || !field ? given : std::string(name_of(field->choice<Effort>()));
    return effort == "minimal" ? "low" : effort;
}

std::map<std::string, std::string> limits_for(const KitConfig& config, const Route& route,
                                              const NewPlan& request) {
    std::map<std::string, std::string> variables;
    const auto pass = [&](const char* variable, std::string_view key, int least, int most) {
        if (const std::optional<Field> field = config.find(key)) {
            variables[variable] = std::to_string(field->whole_number(least, most));
        }
    };
    pass("SQUADS_API_MAX_READS", "planner.budget.maxFileReads", 1, 1'000'000);
    pass("SQUADS_API_MAX_CONTEXT_BYTES", "planner.budget.maxContextBytes", 1, 1'000'000'000);
    pass("SQUADS_API_MAX_OUTPUT_TOKENS", "planner.maxOutputTokens", 1024, 128'000);
    variables["SQUADS_API_CACHE"] = config.flag("planner.cache.enabled", true) ? "1" : "0";
    if (!route.provider.empty()) {
        variables["SQUADS_API_PROVIDER"] = route.provider;
    }
    const std::optional<Field> field = config.find("planner.providerOptions.anthropic.thinking");
    const std::optional<Thinking> thinking = request.no_thinking ? Thinking::Off
                                             : field ? std::optional(field->choice<Thinking>())
                                                     : std::nullopt;
    if (thinking == Thinking::Off || thinking == Thinking::Disabled) {
        variables.insert({{"SQUADS_API_THINKING", "off"}, {"MAX_THINKING_TOKENS", "0"}});
    } else if (thinking) {
        variables["SQUADS_API_THINKING"] = "adaptive";
    }
    if (thinking == Thinking::Enabled) {
        pass("SQUADS_API_THINKING", "planner.providerOptions.anthropic.thinkingBudget", 1024,
             128'000);
    }
    return variables;
}

Job job_for(const KitConfig& config, const Story& story, const NewPlan& request) {
    Job job{story.feature, story.id, story.intake.title, story.intake.ticket};
    job.names_ticket = config.flag("naming.includeTrackerId", false);
    job.global_sequence = config.flag("naming.globalSequence", true);
    job.checks = request.strict_validation ||
                 (!request.no_validation && config.flag("planner.validation.enabled", true));
    job.strict = job.checks &&
                 (request.strict_validation || config.flag("planner.validation.strict", false));
    job.caches = config.flag("planner.cache.enabled", true);
    return job;
}

void set_caps(Plan& plan, const KitConfig& config, const NewPlan& request) {
    constexpr double year_in_minutes = 365 * 24 * 60;
    const std::optional<Field> cost = config.find("planner.budget.maxCostUsd");
    const std::optional<Field> duration = config.find("planner.budget.maxDurationSeconds");
    plan.budget_micros = request.budget ? std::max<Micros>(to_micros(*request.budget), 1)
                         : cost         ? cost->dollars()
                                        : usual_planning_budget;
    plan.defaults.timeout_ms =
        request.timeout ? static_cast<std::int64_t>(
                              std::ceil(60'000 * std::min(*request.timeout, year_in_minutes)))
        : duration      ? duration->seconds_as_ms()
                        : usual_planning_timeout_ms;
}

Plan planning_run(const Host& host, const KitConfig& config, const Story& story,
                  const NewPlan& request) {
    const Prompts prompts(host, config, story);
    const Route route = choose_route(host, config, request);
    Job job = job_for(config, story, request);
    job.provider = route.provider;
    job.auth_mode =
        route.auth_mode.empty() ? usual_auth_mode(host, route, request) : route.auth_mode;
    const auto stage = [&](const char* name, const std::string& given_effort) {
        PlanTask task{.name = name, .permissions = Permissions::Read, .check = no_check};
        task.model = choose_model(config, route, request, task.name == scout_task);
        task.environment = limits_for(config, route, request);
        if (const std::string effort = choose_effort(config, given_effort, name); !effort.empty()) {
            task.equipment = Equipment{.effort = effort};
        }
        return task;
    };
    const Places& places = host.places();
    Plan plan{.target = planning_target,
              .source = display_path(story.path({places.project}), places.project),
              .task = story.name()};
    plan.defaults.backends = route.backends;
    plan.briefing = Prompts::briefing();
    plan.distrusted = !job.ticket.empty();
    set_caps(plan, config, request);
    PlanTask draft = stage(draft_task, request.effort);
    if (!request.no_scout && config.flag("planner.stages.scout.enabled", true)) {
        PlanTask& scout = plan.tasks.emplace_back(stage(scout_task, request.scout_effort));
        scout.title = "Find the files that matter";
        scout.prompt = prompts.scout();
        draft.depends_on = {scout_task};
    }
    draft.title = "Draft the plan";
    draft.prompt = prompts.draft(!plan.tasks.empty());
    draft.rework = 1;
    draft.judges = {{judge_operation, {{"job", job}}}};
    plan.tasks.push_back(std::move(draft));
    return plan;
}

Reply copy_prompt(const Host& host, const KitConfig& config, const Story& story,
                  const NewPlan& request) {
    const stories::Layout layout{host.places().project};
    const Prompts prompts(host, config, story);
    const Descriptor lock = layout.lock();
    const Destination destination =
        choose_destination(layout, job_for(config, story, request), false);
    const std::string prompt = prompts.to_copy(destination.plan);
    stories::keep_ignore_patterns(layout);
    keep_earlier_copy(layout, destination.plan);
    const fs::path path = layout.root() / ".last-copy-prompt.md";
    replace_file(path, prompt);
    return {.data = {{"story", story.name()},
                     {"prompt", prompt},
                     {"path", path},
                     {"planPath", destination.plan.path(layout)}},
            .view = {view::document(prompt)}};
}

Reply preview_planning(const Host& host, const Json& start) {
    const auto preview = host.get<PlanPreview>("engine.preview", start);
    Reply reply{.data = preview};
    for (const TaskPreview& task : preview.tasks) {
        reply.view.push_back(view::heading(
            fmt::format("{}, on {}", task.task, trim(task.backend + " " + task.model))));
        reply.view.push_back(view::text(task.prompt));
    }
    reply.view.push_back(view::note(fmt::format("It would stop at {}. Nothing was started.",
                                                format_usd(preview.max_cost_usd))));
    return reply;
}

}  // namespace

Reply new_plan(const Host& host, const NewPlan& request) {
    check_usage(request);
    const Places& places = host.places();
    const KitConfig config(places);
    const Story story = choose_story(places, request);
    if (copies(config, request)) {
        return copy_prompt(host, config, story, request);
    }
    RunSettings settings{.backend = request.backend, .on_success = Call{"planning.save"}};
    request.place.apply_to(settings);
    const Plan plan = planning_run(host, config, story, request);
    const Json start{{"plan", plan}, {"settings", settings}, {"detach", request.detach}};
    if (request.dry_run) {
        return preview_planning(host, start);
    }
    if (is_file(places.project / ".squad/secrets.yaml")) {
        host.warn(
            "an assistant could read .squad/secrets.yaml; `squads doctor --fix` moves it out "
            "of the project");
    }
    const auto follow = host.get<Follow>("engine.start", start);
    if (request.detach) {
        return {
            .data = {{"id", follow.run}, {"status", RunStatus::Running}, {"story", story.name()}},
            .view = {view::text(follow.run)}};
    }
    // Null data has --json wait for the outcome.
    return {
        .data = nullptr, .follow = follow, .then = Call{"planning.outcome", {{"run", follow.run}}}};
}

}  // namespace squads::planner
