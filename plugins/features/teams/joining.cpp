#include <fmt/format.h>

#include <squads/support/config.hpp>
#include <squads/support/format.hpp>

#include "conversation.hpp"
#include "founding.hpp"
#include "members.hpp"
#include "names.hpp"
#include "style.hpp"

namespace squads::teams {
namespace {

constexpr const char* branch_text =
#include "branch.md.inc"
    ;

struct SpawnWords {
    std::string name;
    bool branch = false;
    std::string workspace;
    bool plan = false;
};

SpawnWords read_spawn_words(const SpawnRequest& request) {
    const Row known{"fresh", "branch", shared_workspace, worktree_kind, "plan"};
    Row words = request.words.is_string()  ? split_words(request.words.get<std::string>())
                : request.words.is_array() ? request.words.get<Row>()
                                           : Row();
    const bool is_named = std::ranges::count(known, fold_case(request.name)) == 0;
    if (!is_named) {
        words.push_back(request.name);
    }
    std::set<std::string> given;
    for (const std::string& word : words) {
        if (std::ranges::count(known, fold_case(word)) == 0) {
            throw invalid("usage", fmt::format("'{}' is no way to spawn a teammate", word),
                          suggest(word, known));
        }
        given.insert(fold_case(word));
    }
    for (const auto& [one, other] :
         {std::pair{"fresh", "branch"}, {shared_workspace, worktree_kind}}) {
        if (given.contains(one) && given.contains(other)) {
            throw invalid("usage", fmt::format("give {} or {}, not both", one, other));
        }
    }
    return {is_named ? request.name : "", given.contains("branch"),
            given.contains(shared_workspace) ? shared_workspace
            : given.contains(worktree_kind)  ? worktree_kind
                                             : "",
            given.contains("plan")};
}

std::string pick_name(const std::optional<Crew>& crew, const Style& style) {
    if (style.needs_name) {
        throw invalid("usage", "in this style a teammate needs a name",
                      "Give one: squads team spawn NAME");
    }
    Names names;
    for (const TaskReport& part : crew ? crew->report().results : std::vector<TaskReport>()) {
        names.take(part.task);
    }
    const auto free = std::ranges::find_if(
        style.pool, [&](const std::string& name) { return names.is_free(name); });
    return free != style.pool.end() ? *free : names.numbered(style.fallback);
}

// One that has left comes back under the spelling that it had.
std::string admit_name(const std::optional<Crew>& crew, const std::string& name) {
    require_teammate_name(name);
    for (const TaskReport& part : crew ? crew->report().results : std::vector<TaskReport>()) {
        if (fold_case(part.task) != fold_case(name)) {
            continue;
        }
        if (!part.teammate || is_present(part)) {
            throw invalid("duplicate_name",
                          fmt::format("the team has a {} '{}' already",
                                      part.teammate ? "teammate" : "task", part.task),
                          "Choose another name.");
        }
        return part.task;
    }
    const TaskReport* numbered = crew ? crew->find_teammate(name) : nullptr;
    return numbered != nullptr && !is_present(*numbered) ? numbered->task : name;
}

PlanTask planned_as(const Host& host, const Crew& crew, const std::string& name) {
    return host.get<PlanTask>("journal.task", {{"id", crew.id()}, {"task", name}});
}

// Its rights come too, or a reviewer that may only read would come back able to edit.
void keep_calling(PlanTask& teammate, const PlanTask& former, bool branches) {
    teammate.specialty = former.specialty;
    teammate.role = former.role;
    teammate.permissions = former.permissions;
    teammate.allowed_tools = former.allowed_tools;
    teammate.briefing = former.briefing.substr(
        0, branches ? former.briefing.find(first_line(branch_text)) : std::string::npos);
}

// Only for the teammate that makes it one.
void warn_of_mix(const Host& host, const Crew& crew, const std::string& name) {
    Crew::Parts others = crew.teammates();
    std::erase_if(others,
                  [&](const TaskReport* each) { return each->task == name || !is_present(*each); });
    if (others.empty()) {
        return;
    }
    const auto is_shared = [&](const std::string& teammate) {
        const std::optional<Placement> placement = planned_as(host, crew, teammate).placement;
        return !placement || placement->kind == shared_workspace;
    };
    const bool shared = is_shared(name);
    if (std::ranges::none_of(
            others, [&](const TaskReport* each) { return is_shared(each->task) == shared; })) {
        host.warn(fmt::format(
            "{} works in {}, and the rest of the team in {}: neither sees the other's edits until "
            "`squads land`",
            name, shared ? "your checkout" : "a worktree", shared ? "worktrees" : "your checkout"));
    }
}

PlanTask recruit(const Host& host, const std::optional<Crew>& crew, const SpawnRequest& request,
                 const SpawnWords& words, View& notes) {
    const std::vector<PlanTask> specialists =
        request.agent.empty() ? std::vector<PlanTask>() : load_specialists(host);
    PlanTask teammate = make_teammate(
        words.name, request.agent.empty() ? nullptr : &specialist_named(specialists, request.agent),
        read_choice(request.backend, request.model));
    if (crew && request.agent.empty() &&
        std::ranges::count(crew->report().results, words.name, &TaskReport::task) > 0) {
        keep_calling(teammate, planned_as(host, *crew, words.name), words.branch);
    }
    if (teammate.backends.empty()) {
        teammate.backends = load_config(host.places()).backends;
    }
    teammate.workspace = words.workspace;
    teammate.plans_first = words.plan;
    if (words.branch) {
        const LeadConversation lead = lead_conversation(host.places());
        teammate.briefing += "\n" + fmt::format(branch_text, fmt::arg("conversation", lead.text));
        notes.push_back(view::note(fmt::format("It is given {} of your conversation with {}: {}",
                                               format_bytes(lead.text.size()), lead.assistant,
                                               lead.file.string())));
    }
    if (words.plan) {
        notes.push_back(view::note("It only reads until: squads team plan approve " + words.name));
    }
    return teammate;
}

Block budget_line(const RunReport& team) {
    return view::text(fmt::format("The team has spent {} of {}.", format_usd(team.cost_usd),
                                  format_usd(team.budget_usd.value_or(0))));
}

// A tool call that waits for an answer is no plan: its task is running.
const TaskReport& waiting_plan(const Crew& crew, const std::string& name) {
    const TaskReport* named = name.empty() ? nullptr : crew.find_task(name);
    const std::string who = name.empty()       ? ""
                            : named != nullptr ? named->task
                                               : crew.teammate(name).task;
    Crew::Parts waiting;
    Row authors;
    for (const TaskReport& part : crew.report().results) {
        if (part.question && part.status != TaskStatus::Running &&
            (who.empty() || part.task == who || part.owner == who)) {
            waiting.push_back(&part);
            authors.push_back(who.empty() ? part.owner.value_or(part.task) : part.task);
        }
    }
    if (waiting.empty()) {
        throw invalid("no_question",
                      fmt::format("no plan{} waits for approval", who.empty() ? "" : " of " + who),
                      "See `squads team status`.");
    }
    if (waiting.size() > 1) {
        throw invalid("ambiguous", "more than one plan waits for approval",
                      fmt::format("Name one of: {}.", fmt::join(authors, ", ")));
    }
    return *waiting[0];
}

Reply answer_plan(const Host& host, const TeamRequest& request, Verb verb) {
    const Crew crew = Crew::to_change(host, request.team);
    const TaskReport& task = waiting_plan(crew, request.name);
    const std::string feedback(trim(request.message));
    crew.order({{.verb = verb, .task = task.task, .other = *task.question, .text = feedback}});
    const char* outcome = verb == Verb::Approve ? "is approved"
                          : feedback.empty()    ? "is rejected, and the task has failed"
                                                : "has gone back with your feedback";
    return crew.noting_revival(
        {.data = {{"id", crew.id()}, {"task", task.task}, {"approved", verb == Verb::Approve}},
         .view = {view::text(fmt::format("The plan for task {} {}.", task.task, outcome))}});
}

}  // namespace

Reply spawn(const Host& host, const SpawnRequest& request) {
    SpawnWords words = read_spawn_words(request);
    const Settings settings = load_settings(host.places());
    const Style style = current_style(host);
    const Descriptor lock = lock_teams(host);
    std::optional<Crew> crew = Crew::find(host, request.team);
    if (crew) {
        crew->require_unfinished();
    }
    words.name = words.name.empty() ? pick_name(crew, style) : admit_name(crew, words.name);
    View notes;
    PlanTask teammate = recruit(host, crew, request, words, notes);
    teammate.claims = settings.auto_claim && !request.no_claim;
    if (request.sandbox || !request.on.empty()) {
        teammate.executor = request.on.empty() ? any_sandbox : fold_case(request.on);
    }

    Reply reply;
    if (crew) {
        std::vector<Order> orders{{.verb = Verb::Add, .tasks = {std::move(teammate)}}};
        if (request.budget) {
            orders.push_back({.verb = Verb::Budget, .micros = read_budget(*request.budget)});
        }
        crew->order(std::move(orders));
        crew->refresh();
        warn_of_mix(host, *crew, words.name);
        if (request.budget) {
            notes.push_back(budget_line(crew->report()));
        }
    } else {
        crew = found_team(host, settings, {{std::move(teammate)}, request.budget}, reply.view);
    }
    const TaskReport& joined = crew->teammate(words.name);
    reply.view.push_back(style.announce(
        words.name,
        fmt::format("{}, on {}", style.joined, trim(joined.backend + " " + joined.model))));
    reply.view.insert(reply.view.end(), notes.begin(), notes.end());
    reply.data = {{"id", crew->id()},
                  {"name", words.name},
                  {"backend", joined.backend},
                  {"model", joined.model},
                  {"budgetUsd", crew->report().budget_usd}};
    return crew->noting_revival(std::move(reply));
}

Reply approve_plan(const Host& host, const TeamRequest& request) {
    return answer_plan(host, request, Verb::Approve);
}

Reply reject_plan(const Host& host, const TeamRequest& request) {
    return answer_plan(host, request, Verb::Decline);
}

Reply change_budget(const Host& host, const TeamRequest& request) {
    Crew crew = Crew::latest(host, request.team);
    if (request.budget) {
        crew.require_unfinished();
        const Micros total = read_budget(*request.budget);
        crew.order({{.verb = Verb::Budget, .micros = total}});
        crew.refresh();
    }
    const RunReport& team = crew.report();
    return crew.noting_revival(
        {.data = {{"id", team.id}, {"costUsd", team.cost_usd}, {"budgetUsd", team.budget_usd}},
         .view = {budget_line(team)}});
}

}  // namespace squads::teams
