#include "planning.hpp"

#include <fmt/format.h>

#include <set>
#include <squads/memory.hpp>
#include <squads/support/config.hpp>
#include <squads/support/goal_view.hpp>

#include "environment.hpp"

namespace squads::roster {
namespace {

constexpr std::int64_t usual_timeout_ms = 30 * 60'000;
constexpr Micros usual_agent_cap = 5'000'000;
constexpr size_t max_goal_bytes = 4 << 10;
constexpr size_t max_skill_bytes = 16 << 10;

constexpr std::string_view briefing_text =
#include "briefing.md.inc"
    ;
constexpr std::string_view lead_text =
#include "lead.md.inc"
    ;
constexpr std::string_view no_task_text =
#include "no_task.md.inc"
    ;

Prompt standing_instructions() {
    const size_t agent = briefing_text.find("{agent}");
    const size_t folder = briefing_text.find("{cwd}");
    return {{.text = std::string(briefing_text.substr(0, agent))},
            {.value = Value::Agent},
            {.text = std::string(Span{agent + 7, folder}.of(briefing_text))},
            {.value = Value::Workspace},
            {.text = std::string(briefing_text.substr(folder + 5))}};
}

std::string tagged(std::string_view tag, std::string_view text) {
    return trim(text).empty() ? ""
                              : fmt::format("<{}>\n{}\n</{}>\n\n", tag,
                                            text.substr(0, span_in(text, trim(text)).end),
                                            tag.substr(0, tag.find(' ')));
}

// It picks the model, and agents' own scripts read it from SQUADS_TASK_TYPE.
std::string task_type(const Agent& agent) {
    const std::string words =
        fold_case(agent.name + " " + (agent.role.find(' ') == std::string::npos ? agent.role : ""));
    for (const auto& [type, signs] :
         {std::pair<const char*, Row>{"evaluation", {"eval", "critic", "review", "test"}},
          {"lead", {"lead", "orchestrator"}},
          {"research", {"research", "analyst", "intel"}}}) {
        if (std::ranges::any_of(signs, [&](const std::string& sign) {
                return words.find(sign) != std::string::npos;
            })) {
            return type;
        }
    }
    return "execution";
}

// Files name models that have been retired, such as claude-sonnet-4, so those become their tier.
std::string current_model(const Host& host, const std::string& model) {
    const std::string folded = fold_case(model);
    for (const char* tier : {"haiku", "sonnet", "opus"}) {
        if (folded.find(tier) != std::string::npos &&
            (folded == tier || folded.starts_with("anthropic/") ||
             (folded.starts_with("claude") &&
              !host.get<bool>("prices.known", {{"model", model}})))) {
            return tier;
        }
    }
    return model;
}

class Planner {
public:
    Planner(const Host& host, const catalog::PlanRequest& request, bool with_memory)
        : host_(host), project_(host), request_(request), with_memory_(with_memory) {
        Target target = read_target(project_, request.target);
        squad_ = std::move(target.squad);
        if (!target.agent.empty() && !request.agent.empty() && target.agent != request.agent) {
            throw invalid("usage", "name the agent once: after the squad, or with --agent");
        }
        only_ = target.agent.empty() ? request.agent : target.agent;
        if (squad_.path.empty()) {
            return;
        }
        const std::vector<AgentFile> agents = project_.agents_of(squad_);
        if (only_.empty() && std::ranges::count(agents, request.task, &AgentFile::name) > 0) {
            only_ = std::exchange(request_.task, "");  // `squads run SQUAD AGENT`
        }
        goals_ = describe_open_goals(read_goals(Page::load(squad_.path)), max_goal_bytes);
    }

    Plan plan() {
        const Config config = load_config(host_.places());
        plan_ = {.target = squad_.path.empty() ? only_
                           : only_.empty()     ? squad_.name
                                               : squad_.name + "/" + only_,
                 .source = display_path(
                     squad_.path.empty() ? project_.agent_file(squad_, only_).path : squad_.path,
                     host_.places().current),
                 .task = request_.task,
                 .defaults = {project_.backends_of(squad_), "sonnet",
                              config.agent_budget.value_or(usual_agent_cap), usual_timeout_ms,
                              squad_.workspace, 0, squad_.executor},
                 .briefing = standing_instructions(),
                 .budget_micros = squad_.budget.per_run,
                 .check_command =
                     request_.check.value_or(check_command(config, host_.places().workspace))};
        doubts_.insert(squad_.doubts.begin(), squad_.doubts.end());
        add_tasks();
        std::ranges::for_each(doubts_, [&](const std::string& doubt) { host_.warn(doubt); });
        return std::move(plan_);
    }

private:
    Agent agent_named(const std::string& name) const {
        return Project::load(squad_, project_.agent_file(squad_, name));
    }

    std::vector<Agent> active_agents(bool needs_all = true) const {
        std::vector<Agent> agents;
        for (const AgentFile& file :
             squad_.path.empty() ? std::vector<AgentFile>() : project_.agents_of(squad_)) {
            try {
                if (Agent agent = Project::load(squad_, file);
                    !agent.disabled && !file.path.empty()) {
                    agents.push_back(std::move(agent));
                }
            } catch (const Error& error) {
                if (needs_all || task_type({.name = file.name}) == "lead") {
                    throw;
                }
                host_.warn(error.what());
            }
        }
        return agents;
    }

    std::optional<Agent> lead_among(const std::vector<Agent>& agents) const {
        if (!squad_.lead.empty() && project_.find_agent(squad_, squad_.lead)) {
            return agent_named(squad_.lead);
        }
        if (!squad_.lead.empty()) {
            host_.warn(fmt::format("{}: the lead '{}' is none of the squad's agents",
                                   squad_.path.string(), squad_.lead));
        }
        const auto lead = std::ranges::find(agents, "lead", task_type);
        return lead == agents.end() ? std::nullopt : std::optional(*lead);
    }

    void add_tasks() {
        if (request_.lead) {
            add_lead();
            return;
        }
        if (!only_.empty()) {
            add(agent_named(only_), false);
            return;
        }
        if (const Row steps = request_.parallel ? Row() : pipeline_of(project_, squad_);
            !steps.empty()) {
            std::ranges::for_each(steps,
                                  [&](const std::string& step) { add(agent_named(step), true); });
            return;
        }
        const std::optional<Agent> lead =
            request_.parallel ? std::nullopt : lead_among(active_agents(false));
        for (const Agent& agent : lead ? std::vector{*lead} : active_agents()) {
            add(agent, !request_.parallel);
        }
        if (plan_.tasks.empty()) {
            throw invalid(
                "no_agents", fmt::format("the squad '{}' has no agent to run", squad_.name),
                fmt::format("Add a NAME.md beside {}, or borrow one: `squads run {}/fullstack`.",
                            plan_.source, squad_.name));
        }
    }

    void add_lead() {
        std::vector<Agent> others = active_agents();
        const Agent lead =
            only_.empty() ? lead_among(others).value_or(Agent{.name = "lead"}) : agent_named(only_);
        std::erase_if(others, [&](const Agent& agent) { return agent.name == lead.name; });
        Agent leading = lead;
        std::string roster(lead_text);
        std::vector<Subagent> subagents;
        for (const Agent& agent : others) {
            roster += fmt::format("\n- {}: {}", agent.name, clip(agent.description, 300));
            subagents.push_back({agent.name,
                                 agent.description.empty() ? agent.name : agent.description,
                                 agent.instructions.empty() ? agent.name : agent.instructions,
                                 model_for(agent), agent.permissions});
            // Subagents work with their lead's rights, so it needs all of theirs.
            leading.permissions =
                std::max(leading.permissions, std::min(agent.permissions, Permissions::Edit));
            if (agent.permissions != Permissions::Read) {
                std::ranges::copy(agent.tools, std::back_inserter(leading.tools));
            }
        }
        add(leading, false, tagged("team", roster)).equipment->subagents = std::move(subagents);
    }

    std::string model_for(const Agent& agent) const {
        const std::string type = task_type(agent);
        std::string model = agent.model;
        for (const char* use : {type == "evaluation" ? "cheap"
                                : type == "lead"     ? "expensive"
                                                     : "",
                                "default"}) {
            const auto routed = squad_.models.find(use);
            const bool outranks = model.empty() || agent.source == "built-in";
            if (outranks && routed != squad_.models.end()) {
                model = routed->second;
                break;
            }
        }
        return current_model(host_, model);
    }

    std::string about_squad() const {
        std::string text = fmt::format("Name: {}\n", squad_.name);
        for (const auto& [label, value] :
             {std::pair{"Mission", squad_.mission},
              {"Stack", squad_.stack},
              {"Its paths", fmt::to_string(fmt::join(squad_.paths, ", "))}}) {
            text += value.empty() ? "" : fmt::format("{}: {}\n", label, clip(value, 2000));
        }
        text += fmt::format("Described in: {}\n", display_path(squad_.path, project_.root()));
        for (const char* name : {".agents/SYSTEM.md", ".agents/config/SYSTEM.md",
                                 ".agents/BUSINESS_BRIEF.md", ".agents/company.md"}) {
            text += is_file(project_.root() / name) ? fmt::format("Also read: {}\n", name) : "";
        }
        return text + (goals_.empty() ? "" : "Open goals:\n" + goals_);
    }

    std::string context_for(const Agent& agent, const Surroundings& found) const {
        std::string text = squad_.path.empty() ? "" : tagged("squad", about_squad());
        for (const Skill& skill : found.skills) {
            text += tagged(fmt::format("skill name={} folder={}", to_text(skill.name),
                                       to_text(skill.path.parent_path())),
                           clip(Page::load(skill.path).body(), max_skill_bytes));
        }
        if (with_memory_) {
            memory::RecallRequest recall{
                squad_.name, agent.name,
                request_.task.empty()
                    ? fmt::format("{} {} {}", goals_, agent.description, squad_.mission)
                    : clip(request_.task, 4000),
                agent.context_from, found.memory_files};
            recall.max_bytes = agent.max_context_bytes.value_or(recall.max_bytes);
            text += tagged("memory", host_.get<std::string>("memory.recall", recall));
        }
        if (!plan_.check_command.empty() && agent.permissions != Permissions::Read) {
            text += fmt::format("The project's check command, which you may run: {}\n\n",
                                plan_.check_command);
        }
        return text;
    }

    PlanTask& add(const Agent& agent, bool after_the_others, const std::string& team = {}) {
        const Surroundings found = resolve(project_, squad_, agent.skills);
        doubts_.insert(found.doubts.begin(), found.doubts.end());
        doubts_.insert(agent.doubts.begin(), agent.doubts.end());
        if (agent.instructions.empty() && team.empty()) {
            doubts_.insert(
                fmt::format("the agent '{}' has no instructions of its own", agent.name));
        }
        const int times = ++times_added_[agent.name];
        PlanTask task{
            .name = times == 1 ? agent.name : fmt::format("{}.{}", agent.name, times),
            .role = agent.description,
            .prompt = {{.text = tagged("instructions", agent.instructions.empty()
                                                           ? agent.description
                                                           : agent.instructions) +
                                team + context_for(agent, found)}},
            .backends = agent.backends,
            .model = model_for(agent),
            .permissions = agent.permissions,
            .allowed_tools = agent.tools,
            .cap_micros = agent.budget.per_run,
            .timeout_ms = agent.timeout_ms,
            .retries = agent.retries,
            .account = squad_.name + "/" + agent.name,
            .equipment =
                Equipment{agent.effort.empty() ? squad_.effort : agent.effort, found.mcp_files},
            .environment = {{"SQUADS_SQUAD", squad_.name},
                            {"SQUADS_TASK_TYPE", task_type(agent)},
                            {"SQUADS_TRIGGER", "manual"}},
            .workspace = agent.workspace,
            .check = agent.check,
            .rework = agent.rework,
            .on_finish = Call{"memory.absorb",
                              memory::AbsorbRequest{project_.root(), squad_.name, agent.name}},
            .executor = agent.executor};
        std::ranges::copy(rules_for(squad_.tools), std::back_inserter(task.allowed_tools));
        if (after_the_others && !plan_.tasks.empty()) {
            task.depends_on = {plan_.tasks.back().name};
            // Bounded, or a squad of thirty would pay for each result thirty times.
            constexpr size_t most_handoffs = 4;
            for (const PlanTask& earlier :
                 std::span(plan_.tasks).last(std::min(plan_.tasks.size(), most_handoffs))) {
                task.prompt.insert(task.prompt.end(),
                                   {{.text = fmt::format("<result from=\"{}\">\n", earlier.name)},
                                    {.artifact = earlier.name},
                                    {.text = "\n</result>\n\n"}});
            }
        }
        if (trim(request_.task).empty()) {
            task.prompt.push_back({.text = std::string(no_task_text)});
        } else {
            task.prompt.insert(
                task.prompt.end(),
                {{.text = "<task>\n"}, {.value = Value::Task}, {.text = "\n</task>\n"}});
        }
        return plan_.tasks.emplace_back(std::move(task));
    }

    const Host& host_;
    Project project_;
    catalog::PlanRequest request_;
    bool with_memory_;
    Squad squad_;
    std::string only_;
    std::string goals_;
    Plan plan_;
    std::map<std::string, int> times_added_;
    std::set<std::string> doubts_;
};

}  // namespace

Target read_target(const Project& project, const std::string& target) {
    const size_t slash = target.find('/');
    return {slash == 0 ? Squad{.name = memory::general} : project.squad(target.substr(0, slash)),
            slash == std::string::npos ? "" : target.substr(slash + 1)};
}

Row pipeline_of(const Project& project, const Squad& squad) {
    for (const std::string& step : squad.pipeline) {
        try {
            project.agent_file(squad, step);
        } catch (const Error& error) {
            // One that names no agent at all is a picture of something else.
            if (!squad.pipeline_is_declared ||
                std::ranges::none_of(squad.pipeline, [&](const std::string& name) {
                    return project.find_agent(squad, name).has_value();
                })) {
                return {};
            }
            throw invalid(
                "unknown_agent",
                fmt::format("{}: in the pipeline: {}", squad.pipeline_place, error.what()),
                error.problem().hint);
        }
    }
    return squad.pipeline;
}

Plan plan_for(const Host& host, const catalog::PlanRequest& request, bool with_memory) {
    return Planner(host, request, with_memory).plan();
}

Reply specialists(const Host& host, const Nothing&) {
    std::vector<PlanTask> tasks;
    const Project project(host);
    for (const AgentFile& file : project.library()) {
        try {
            if (const Agent agent = Project::load({}, file); !agent.disabled) {
                tasks.push_back({.name = agent.name,
                                 .role = agent.description,
                                 .backends = agent.backends,
                                 .model = current_model(host, agent.model),
                                 .permissions = agent.permissions,
                                 .allowed_tools = agent.tools,
                                 .briefing = agent.instructions});
            }
        } catch (const Error& error) {
            host.warn(error.what());
        }
    }
    return {.data = tasks};
}

Reply plan_squad(const Host& host, const catalog::PlanRequest& request) {
    return {.data = plan_for(host, request, true)};
}

Reply squad_caps(const Host& host, const CapsRequest& request) {
    const Project project(host, request.project);
    std::vector<SharedCap> caps;
    const auto add = [&](const std::string& account, const Budget& budget, const fs::path& path) {
        for (const auto& [period, micros] : budget.periods) {
            caps.push_back(
                {.account = account,
                 .period = period,
                 .micros = micros,
                 .hint = fmt::format("To raise it, change `{}` under `budget` in {}.",
                                     name_of(period), display_path(path, host.places().current))});
        }
    };
    std::map<std::string, Squad> squads;
    for (const std::string& account : request.accounts) {
        const std::string name = account.substr(0, account.find('/'));
        if (!squads.contains(name)) {
            const Squad& squad = squads[name] =
                project.find_squad(name) ? project.squad(name) : Squad{};
            add(name, squad.budget, squad.path);
        }
        if (const auto file = project.find_agent(squads[name], account.substr(name.size() + 1))) {
            add(account, Project::load(squads[name], *file).budget, file->path);
        }
    }
    return {.data = caps};
}

}  // namespace squads::roster
