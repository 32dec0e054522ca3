#include <fmt/format.h>

#include <squads/plugin.hpp>
#include <squads/support/text.hpp>

#include "installer.hpp"
#include "live.hpp"

namespace squads::hooks {
namespace {

struct SetUp {
    std::string assistant;
    bool project = false;
    bool dry_run = false;
    bool force = false;
    SQUADS_FIELDS(assistant, project, dry_run, force)
};

struct HookCall {
    std::string assistant;
    SQUADS_FIELDS(assistant)
};

std::vector<Assistant> choose(const SetUp& request, Direction direction, const fs::path& home) {
    if (!request.assistant.empty()) {
        return {assistant_named(request.assistant)};
    }
    // Uninstalling looks everywhere: an assistant may have gone since, and left our files.
    std::vector<Assistant> chosen = assistants();
    if (direction == Direction::Install) {
        std::erase_if(chosen, [&](const Assistant& one) { return !is_present(one, home); });
    }
    return chosen.empty() ? std::vector{assistants().front()} : chosen;
}

Job job_for(const SetUp& request, Direction direction) {
    Job job{.direction = direction,
            .project = request.project,
            .dry_run = request.dry_run,
            .force = request.force};
    // An assistant started from a desktop has a short PATH, so the user's hooks name this program
    // first. A project's are committed, and can name no path on this machine.
    if (!request.project) {
        job.programs.push_back(fs::read_symlink("/proc/self/exe"));
    }
    job.programs.emplace_back("squads");
    return job;
}

View show(const std::vector<Change>& changes, const Job& job, const fs::path& current) {
    const bool installing = job.direction == Direction::Install;
    std::vector<Row> rows;
    View notes;
    std::set<std::string> said;  // One fault in a file is that of each part in it.
    for (const Change& change : changes) {
        if (!installing && change.outcome == Outcome::Unchanged) {
            continue;
        }
        const Assistant& assistant = assistant_named(change.assistant);
        rows.push_back({assistant.title, std::string(name_of(change.part)),
                        std::string(name_of(change.outcome)), display_path(change.path, current)});
        if (change.problem && said.insert(change.problem->message).second) {
            notes.push_back(view::text(change.problem->message));
            notes.push_back(view::note(change.problem->hint.empty()
                                           ? "  It was not changed. Mend it, then try again."
                                           : "  " + change.problem->hint));
        } else if (installing && !change.problem && change.outcome != Outcome::Unchanged &&
                   (change.part == Part::Hook || change.part == Part::PromptHook) &&
                   !assistant.next_step.empty() && said.insert(assistant.next_step).second) {
            notes.push_back(view::text(assistant.next_step));
        }
    }
    View shown{rows.empty() ? view::text("There is nothing to remove.")
                            : view::table({}, std::move(rows))};
    shown.insert(shown.end(), notes.begin(), notes.end());
    if (job.dry_run) {
        shown.push_back(view::note("This was a dry run: nothing was changed."));
    }
    return shown;
}

Reply set_up(const Host& host, const SetUp& request, Direction direction) {
    const Places& places = host.places();
    const fs::path home = places.user.parent_path();
    if (std::error_code ignored;
        request.project && fs::equivalent(places.workspace, home, ignored)) {
        throw invalid("usage", "the home folder is not a project",
                      "Go to a project, or leave out --project.");
    }
    const Job job = job_for(request, direction);
    std::vector<Change> changes;
    for (const Assistant& assistant : choose(request, direction, home)) {
        const Folder folder = request.project ? Folder{places.workspace, assistant.project_folder}
                                              : user_folder(assistant, home);
        std::ranges::move(apply(job, assistant, folder), std::back_inserter(changes));
    }
    return {.data = {{"dryRun", request.dry_run}, {"changes", changes}},
            .view = show(changes, job, places.current),
            .failed = std::ranges::count(changes, Outcome::Failed, &Change::outcome) > 0};
}

Reply install(const Host& host, const SetUp& request) {
    Reply reply = set_up(host, request, Direction::Install);
    if (!find_program("squads")) {
        host.warn("squads is not on PATH, where assistants will look for it");
    }
    return reply;
}

Reply uninstall(const Host& host, const SetUp& request) {
    return set_up(host, request, Direction::Uninstall);
}

std::string brief_from(const Host& host, const char* operation) {
    // A run's agents have what they need in their prompts.
    if (!environment("SQUADS_RUN_ID").empty()) {
        return "";
    }
    try {
        return host.get<std::string>(operation);
    } catch (...) {
        host.warn(current_error().what());
        return "";
    }
}

// The hooks that are there anyway keep the log of sessions. The assistant's exit ends one.
void note_attendance(const Host& host) {
    try {
        if (environment("SQUADS_RUN_ID").empty()) {
            host.call("sessions.attend");
        }
    } catch (const Error& error) {
        host.warn(error.what());
    }
}

Reply context_reply(const Assistant& assistant, const std::string& event,
                    const std::string& context) {
    Reply reply{.data = {{"context", context}}};
    if (context.empty()) {
        return reply;
    }
    if (assistant.context_at.empty()) {
        reply.view = {view::text(context)};
        return reply;
    }
    Json printed;
    printed[Pointer(assistant.context_at)] = context;
    if (!assistant.event_at.empty()) {
        printed[Pointer(assistant.event_at)] = event;
    }
    reply.view = {view::document(to_text(printed) + "\n")};
    return reply;
}

Assistant caller_of(const HookCall& request) {
    return request.assistant.empty() ? Assistant() : assistant_named(request.assistant);
}

Reply session_start(const Host& host, const HookCall& request) {
    const Assistant assistant = caller_of(request);
    note_attendance(host);
    std::string context = brief_from(host, "activity.brief");
    // With no hook for prompts, this is its only word of the teams.
    if (assistant.entry && assistant.prompt_event.empty()) {
        const std::string teams = brief_from(host, "teams.brief");
        context += (context.empty() || teams.empty() ? "" : "\n") + teams;
    }
    return context_reply(assistant, assistant.entry ? assistant.entry->event : "", context);
}

Reply before_prompt(const Host& host, const HookCall& request) {
    const Assistant assistant = caller_of(request);
    note_attendance(host);
    return context_reply(assistant, assistant.prompt_event, brief_from(host, "teams.brief"));
}

Argument assistant_argument(std::string help) {
    return {.name = "assistant", .help = std::move(help), .choices = assistant_names()};
}

std::vector<Argument> set_up_arguments(std::string usual, std::string force) {
    using enum ArgumentType;
    return {assistant_argument(std::move(usual)),
            {"project", "--project", Flag, "", "In this project's settings instead of your own"},
            {"dryRun", "--dry-run", Flag, "", "Show what would change, and change nothing"},
            {"force", "-f,--force", Flag, "", std::move(force)}};
}

}  // namespace
}  // namespace squads::hooks

SQUADS_PLUGIN(plugin, "hooks", "feature", SQUADS_VERSION,
              "Gives assistants skills, hooks and the MCP server") {
    using namespace squads::hooks;
    plugin.operation({"hooks.install", "", "install", "Set-up",
                      "Give your assistants squads' tools, commands and hooks",
                      "squads install claude --dry-run",
                      set_up_arguments("Only this one (usually all that are present)",
                                       "Replace a skill or script that was edited or is not ours")},
                     install);
    plugin.operation({"hooks.uninstall", "", "uninstall", "Set-up",
                      "Take the tools, commands and hooks out again", "squads uninstall --project",
                      set_up_arguments("Only this one (usually all)",
                                       "Remove a skill or script that was edited or is not ours")},
                     uninstall);
    plugin.operation({"hooks.session_start",
                      "",
                      "hook session-start",
                      "Set-up",
                      "Print what an assistant is told when a session starts",
                      "squads hook session-start",
                      {assistant_argument("In the form that this one reads (usually plain text)")}},
                     session_start);
    plugin.operation({"hooks.prompt",
                      "",
                      "hook prompt",
                      "Set-up",
                      "Print what an assistant is told of the teams before a prompt",
                      "squads hook prompt",
                      {assistant_argument("In the form that this one reads (usually plain text)")}},
                     before_prompt);
    plugin.operation({"hooks.status_line", "", "hook status-line", "Set-up",
                      "Print one line on the runs that are going on", "squads hook status-line"},
                     status_line);
    plugin.operation(
        {"hooks.widget", "", "hook widget", "Set-up",
         "Print a line of JSON whenever those runs change, until stdin ends", "squads hook widget"},
        watch_widget);
}
