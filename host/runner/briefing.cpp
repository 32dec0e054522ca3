#include "runner/briefing.hpp"

#include <fmt/format.h>

#include <squads/support/assistant.hpp>

#include "loader/places.hpp"
#include "runner/launching.hpp"
#include "runner/prompt.hpp"
#include "runner/run_folder.hpp"

namespace squads::runner {
namespace {

constexpr const char* handover =
#include "handover.md.inc"
    ;

// The task's last words and tool calls.
std::string earlier_work(journal::Journal& journal, const ClaimedRun& run,
                         const engine::effect::Start& start) {
    constexpr size_t most_events = 40;
    const std::string& task = run.plan.tasks[start.task].name;
    std::string lines;
    for (const journal::EventRecord& event :
         journal.last_events(run.snapshot.run.number, task, most_events)) {
        if (event.type == Said::type) {
            lines += fmt::format("Said: {}\n", clip(event.data.value("text", ""), 1000));
        } else if (event.type == ToolCall::type) {
            lines += fmt::format("Used {}: {}\n", event.data.value("tool", ""),
                                 event.data.value("detail", ""));
        }
    }
    if (is_file(run.snapshot.run.artifact(task))) {
        lines +=
            fmt::format("Wrote a draft, which is now in {}\n",
                        earlier_draft(run.snapshot.run, fmt::format("{}.{}", task, start.attempt)));
    }
    return lines.empty() && start.after != FailureKind::Missing ? "None are on record.\n" : lines;
}

// What its earlier conversations were told, and a new one has to be told again.
Row delivered_messages(journal::Journal& journal, const ClaimedRun& run, engine::TaskId task) {
    Row texts;
    const std::string& name = run.plan.tasks[task].name;
    for (const Message& message : journal.messages(run.snapshot.run.number, {.party = name})) {
        if (message.status == MessageStatus::Delivered && message.to == name) {
            texts.push_back(message_prompt(message));
        }
    }
    return texts;
}

// Going on is cheaper than starting again, unless the conversation was itself the trouble.
bool is_worth_continuing(FailureKind kind) {
    using enum FailureKind;
    return is_cap(kind) || kind == Cancelled || kind == Interrupted || kind == Timeout ||
           kind == RateLimit || kind == Quota || kind == Outage || kind == Auth ||
           kind == Steered || kind == Missing || kind == Workspace || kind == Approval ||
           kind == Paused || kind == Reassigned || kind == Stalled || kind == Withdrawn;
}

std::string with_circumstances(std::string prompt, const PlanTask& task,
                               const engine::effect::Start& start,
                               const Circumstances& circumstances) {
    if (task.part == Part::Board && !circumstances.goes_on) {
        prompt.insert(0, fmt::format("# Task {}{}{}\n\n", task.name, task.title.empty() ? "" : ": ",
                                     task.title));
    }
    if (!circumstances.earlier_work.empty()) {
        prompt += "\n\n" + fmt::format(handover, fmt::arg("events", circumstances.earlier_work));
    }
    Row additions{circumstances.notes, start.evidence.empty() ? "" : rework_prompt(start.evidence),
                  circumstances.place.remark,
                  task.plans_first && task.part == Part::Board && !circumstances.goes_on
                      ? plan_first_prompt()
                      : ""};
    additions.insert(additions.end(), circumstances.messages.begin(), circumstances.messages.end());
    for (const std::string& more : additions) {
        prompt += more.empty() || prompt.empty() ? more : "\n\n" + more;
    }
    if (prompt.empty() && circumstances.goes_on) {
        prompt = continuation_prompt();
    }
    return prompt;
}

// A sandbox holds an agent's writes, so its assistant need refuse it nothing.
Permissions level_told(const Assignment& assignment, const Backend& backend) {
    return assignment.permissions == Permissions::Edit && confines(assignment.executor) &&
                   assignment.executor->venue.sandbox.shell != false &&
                   std::ranges::count(backend.info.permissions, Permissions::Full) > 0
               ? Permissions::Full
               : assignment.permissions;
}

void attach_desk(Row arguments, AttemptSpec& spec) {
    arguments.push_back(spec.desk = spec.scratch + "/desk.socket");
    spec.equipment = spec.equipment.value_or(Equipment{});
    spec.equipment->mcp_servers[runner_name] = {{"command", loader::own_program()},
                                                {"args", arguments}};
}

}  // namespace

Circumstances circumstances_of(journal::Journal& journal, const ClaimedRun& run,
                               const engine::effect::Start& start,
                               const journal::AttemptRecord* last,
                               const journal::AttemptRecord* latest, Entered place) {
    Circumstances found{std::move(place)};
    const Backend& backend = *run.assignments.tasks[start.task].choices[start.choice].backend;
    const FailureKind after = start.after.value_or(FailureKind::Error);
    const bool cut_short = is_worth_continuing(after) || after == FailureKind::ConversationLost;
    const bool same_work =
        last == latest && (cut_short || (is_rejection(after) && !start.evidence.empty()));
    // In another folder, every path that the conversation knows would be wrong.
    if (latest != nullptr && (same_work || start.teammate) && latest->backend == backend.name &&
        after != FailureKind::ConversationLost &&
        (latest->directory.empty() || latest->directory == found.place.directory)) {
        found.conversation = latest->conversation;
    }
    found.goes_on = same_work && !found.conversation.empty() && start.teammate != start.task;
    if (last != nullptr && !found.goes_on && start.teammate != start.task) {
        found.earlier_work = cut_short && after != FailureKind::Approval && backend.info.assistant
                                 ? earlier_work(journal, run, start)
                                 : "";
        found.messages = delivered_messages(journal, run, start.task);
    }
    return found;
}

Briefing brief(const Places& places, const ClaimedRun& run, const engine::effect::Start& start,
               const Circumstances& circumstances) {
    const Plan& plan = run.plan;
    const PlanTask& task = plan.tasks[start.task];
    const Assignment& assignment = run.assignments.tasks[start.task];
    const auto& [backend, model] = assignment.choices[start.choice];
    const journal::RunRecord& record = run.snapshot.run;
    const fs::path& directory = circumstances.place.directory;
    Briefing briefing{{.task = task.name,
                       .command = task.command,
                       .model = model,
                       .permissions = level_told(assignment, *backend),
                       .allowed_tools = task.allowed_tools,
                       .check_command = plan.check_command,
                       .workspace = directory,
                       .artifact_dir = record.artifact_folder(),
                       .allowance_micros = start.allowance,
                       .conversation = circumstances.conversation,
                       .program = backend->config.argv,
                       .scratch = new_scratch_path(),
                       .sandboxed = confines(assignment.executor)}};
    const Handoff handoff = [&](const std::string& ancestor) {
        std::string text = read_handoff(ancestor, record.artifact(ancestor));
        briefing.handoffs[ancestor] = text.size();
        return text;
    };
    try {
        briefing.prompt = !circumstances.goes_on
                              ? render(task.prompt, task, plan, record, directory, handoff)
                          : is_rejection(*start.after) || start.after == FailureKind::Approval
                              ? ""
                              : continuation_prompt();
        briefing.spec.equipment =
            task.equipment ? std::optional(unpack(*task.equipment)) : std::nullopt;
    } catch (const Error& error) {
        briefing.missing = {FailureKind::Dependency, error.what(), "Put it back."};
    }
    briefing.prompt = with_circumstances(std::move(briefing.prompt), task, start, circumstances);
    if (backend->info.assistant) {
        briefing.spec.briefing = render(plan.briefing, task, plan, record, directory, handoff) +
                                 (task.briefing.empty() ? "" : "\n" + task.briefing + "\n") +
                                 circumstances.place.briefing;
        for (const std::string& check : task.placement.value_or(Placement{}).checks) {
            if (check != plan.check_command && assignment.permissions == Permissions::Edit) {
                briefing.spec.allowed_tools.push_back(shell_rule(check, ""));
            }
        }
        briefing.spec.writable = run.assignments.backends->writable();
        briefing.spec.keep =
            spare_folder(places, record) / "tasks" / (task.owner.empty() ? task.name : task.owner);
        if (plan.team && plan.team->desk && start.teammate) {
            attach_desk(plan.team->server, briefing.spec);
        }
    }
    return briefing;
}

}  // namespace squads::runner
