#include "policy.hpp"

#include <fmt/format.h>

#include <squads/support/format.hpp>
#include <squads/support/lines.hpp>

namespace squads::gates {
namespace {

constexpr const char* reopen_text =
#include "reopen.md.inc"
    ;
constexpr const char* followup_text =
#include "followup.md.inc"
    ;
constexpr const char* idle_followup_text =
#include "idle_followup.md.inc"
    ;

constexpr std::string_view followup_ending = ".fix";

// "the hook on_idle exited with status 1"
std::string cause_of(const Invocation& hook) {
    return fmt::format("the hook on_{} {}", hook.request.event,
                       hook.result.timed_out
                           ? "timed out after " + format_duration(hook.settings.timeout_ms)
                           : describe_exit(hook.result.exit_status));
}

std::string summary_of(const Invocation& hook) {
    const std::string_view output = trim(hook.result.output);
    const std::string_view last_line = output.substr(output.rfind('\n') + 1);
    return fmt::format("{}{}{}", cause_of(hook), output.empty() ? "" : ": ", clip(last_line, 200));
}

std::string fill(const char* text, const Invocation& hook) {
    const std::optional<PlanTask>& task = hook.request.task;
    return fmt::format(fmt::runtime(text), fmt::arg("cause", cause_of(hook)),
                       fmt::arg("subject", hook.subject()),
                       fmt::arg("description", task ? clip(description_of(*task), 8000) : ""),
                       fmt::arg("output", trim(hook.result.output)));
}

// How many follow-ups have led to the task.
int depth_of(std::string_view name) {
    int depth = 0;
    for (; name.ends_with(followup_ending); name.remove_suffix(followup_ending.size())) {
        ++depth;
    }
    return depth;
}

std::optional<PlanTask> followup_of(const Invocation& hook, bool task_completes) {
    const bool of_task = hook.request.task.has_value();
    const FollowupOwner owner = hook.settings.followup_owner;
    PlanTask followup{
        .name = fmt::format("{}{}{}", hook.subject(), of_task ? "" : ".idle", followup_ending),
        .depends_on = task_completes ? Row{hook.subject()} : Row(),
        .prompt = {{.text = fill(of_task ? followup_text : idle_followup_text, hook)}},
        .title = fmt::format("Fix what on_{} found for {}", hook.request.event, hook.subject()),
        .part = Part::Board,
        .owner = owner == FollowupOwner::Member ? hook.request.teammate : "",
        .paused = owner == FollowupOwner::Lead};
    const bool within_limit =
        depth_of(followup.name) <= std::max(hook.settings.max_reopens_per_task, 1);
    return within_limit && is_plain_name(followup.name) ? std::optional(followup) : std::nullopt;
}

void reopen(const Invocation& hook, int reopens, Consequence& consequence) {
    // No agent can bring back a script that is gone.
    consequence.reopens = reopens < hook.settings.max_reopens_per_task && is_file(hook.script);
    if (hook.event == Event::TaskCompleted) {
        consequence.judgement.failure =
            Failure{.kind = FailureKind::Hook,
                    .message = summary_of(hook),
                    .hint = fmt::format("It was reopened {}. The hook's output is in {}",
                                        format_count(static_cast<size_t>(reopens), "time"),
                                        hook.result.log),
                    .evidence = consequence.reopens ? fill(reopen_text, hook) : ""};
    } else if (consequence.reopens) {
        consequence.judgement.orders.push_back({.verb = Verb::Resume, .task = hook.subject()});
    }
}

}  // namespace

Consequence consequence_of(const Invocation& hook, int reopens) {
    const FailureAction action = hook.settings.failure_action;
    const bool both = action == FailureAction::ReopenFollowup;
    Consequence consequence;
    Judgement& judgement = consequence.judgement;
    if ((both || action == FailureAction::Reopen) && hook.request.task) {
        reopen(hook, reopens, consequence);
    }
    std::string sequel = consequence.reopens ? "; the task is reopened" : "";
    if (both || action == FailureAction::Followup) {
        const bool completes = hook.event == Event::TaskCompleted && !judgement.failure;
        if (const std::optional<PlanTask> followup = followup_of(hook, completes)) {
            judgement.orders.push_back({.verb = Verb::Add, .tasks = {*followup}});
            sequel += "; its follow-up is " + followup->name;
        } else {
            sequel += "; it gets no further follow-up";
        }
    }
    if (!judgement.failure) {
        consequence.warning = fmt::format("{}: {}{}", hook.subject(), summary_of(hook), sequel);
    }
    return consequence;
}

}  // namespace squads::gates
