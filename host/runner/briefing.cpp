#include "runner/briefing.hpp"

#include <fmt/format.h>

#include <squads/support/assistant.hpp>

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
    for (const journal::MessageRecord& message :
         journal.messages(run.snapshot.run.number, engine::MessageStatus::Delivered)) {
        if (message.kind != journal::MessageKind::Cancel &&
            message.task == run.plan.tasks[task].name) {
            texts.push_back(message.text);
        }
    }
    return texts;
}

// Going on is cheaper than starting again, unless the conversation was itself the trouble.
bool is_worth_continuing(FailureKind kind) {
    using enum FailureKind;
    return is_cap(kind) || kind == Cancelled || kind == Interrupted || kind == Timeout ||
           kind == RateLimit || kind == Quota || kind == Outage || kind == Auth ||
           kind == Steered || kind == Missing || kind == Workspace;
}

}  // namespace

Circumstances circumstances_of(journal::Journal& journal, const ClaimedRun& run,
                               const engine::effect::Start& start,
                               const journal::AttemptRecord* last, Entered place) {
    Circumstances found{std::move(place)};
    if (last == nullptr) {
        return found;
    }
    const Backend& backend = *run.assignments.tasks[start.task].choices[start.choice].backend;
    const FailureKind after = start.after.value_or(FailureKind::Error);
    const bool cut_short = is_worth_continuing(after) || after == FailureKind::ConversationLost;
    // In another folder, every path that the conversation knows would be wrong.
    if ((cut_short || (is_rejection(after) && !start.evidence.empty())) &&
        last->backend == backend.name && after != FailureKind::ConversationLost &&
        (last->directory.empty() || last->directory == found.place.directory)) {
        found.conversation = last->conversation;
    }
    if (found.conversation.empty()) {
        found.earlier_work =
            cut_short && backend.info.assistant ? earlier_work(journal, run, start) : "";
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
                       .permissions = assignment.permissions,
                       .allowed_tools = task.allowed_tools,
                       .check_command = plan.check_command,
                       .workspace = directory,
                       .artifact_dir = record.artifact_folder(),
                       .allowance_micros = start.allowance,
                       .conversation = circumstances.conversation,
                       .program = backend->config.argv,
                       .scratch = new_scratch_path()}};
    const Handoff handoff = [&](const std::string& ancestor) {
        std::string text = read_handoff(ancestor, record.artifact(ancestor));
        briefing.handoffs[ancestor] = text.size();
        return text;
    };
    try {
        briefing.prompt = circumstances.conversation.empty()
                              ? render(task.prompt, task, plan, record, directory, handoff)
                          : is_rejection(*start.after) ? ""
                                                       : continuation_prompt();
        briefing.spec.equipment =
            task.equipment ? std::optional(unpack(*task.equipment)) : std::nullopt;
    } catch (const Error& error) {
        briefing.missing = {FailureKind::Dependency, error.what(), "Put it back."};
    }
    if (!circumstances.earlier_work.empty()) {
        briefing.prompt +=
            "\n\n" + fmt::format(handover, fmt::arg("events", circumstances.earlier_work));
    }
    for (const std::string& more : {start.evidence.empty() ? "" : rework_prompt(start.evidence),
                                    circumstances.place.remark}) {
        briefing.prompt += more.empty() || briefing.prompt.empty() ? more : "\n\n" + more;
    }
    for (const std::string& message : circumstances.messages) {
        briefing.prompt += "\n\n" + message_prompt(message);
    }
    if (backend->info.assistant) {
        briefing.spec.briefing = render(plan.briefing, task, plan, record, directory, handoff) +
                                 circumstances.place.briefing;
        for (const std::string& check : task.placement.value_or(Placement{}).checks) {
            if (check != plan.check_command && assignment.permissions == Permissions::Edit) {
                briefing.spec.allowed_tools.push_back(shell_rule(check, ""));
            }
        }
        briefing.spec.writable.assign(run.assignments.backends->writable.begin(),
                                      run.assignments.backends->writable.end());
        briefing.spec.keep = spare_folder(places, record) / "tasks" / task.name;
    }
    return briefing;
}

}  // namespace squads::runner
