#include "starting.hpp"

#include <fmt/format.h>

#include <squads/catalog.hpp>
#include <squads/plan.hpp>
#include <squads/support/config.hpp>
#include <squads/support/document.hpp>
#include <squads/support/format.hpp>
#include <squads/support/text.hpp>

#include "history.hpp"
#include "race.hpp"
#include "watch.hpp"

namespace squads::runs {
namespace {

RunSettings settings_of(const RunRequest& request) {
    if (request.echo && request.backend) {
        throw invalid("usage", "--echo is a backend; give it or --backend, not both");
    }
    RunSettings settings{.backend = request.echo ? "echo" : request.backend,
                         .model = request.model,
                         .retries = request.retry,
                         .parallel = request.parallel};
    request.place.apply_to(settings);
    if (request.budget) {
        settings.budget_micros = std::max<Micros>(to_micros(*request.budget), 1);
    }
    const auto milliseconds = [](double minutes) {
        constexpr double year_in_minutes = 365 * 24 * 60;
        return static_cast<std::int64_t>(std::ceil(60'000 * std::min(minutes, year_in_minutes)));
    };
    if (request.timeout) {
        settings.timeout_ms = milliseconds(*request.timeout);
    }
    if (request.deadline) {
        settings.deadline = now_ms() + milliseconds(*request.deadline);
    }
    if (request.squash && !request.land) {
        throw invalid("usage", "--squash says how to land, so it needs --land");
    }
    if (request.land) {
        settings.on_success = Call{"edits.land", {{"squash", request.squash}, {"automatic", true}}};
    }
    return settings;
}

std::string task_of(const RunRequest& request) {
    if (request.task_file.empty()) {
        return request.task;
    }
    if (!request.task.empty()) {
        throw invalid("usage", "give the task on the line or with --task-file, not both");
    }
    const fs::path path = request.task_file == "-" ? "/dev/stdin" : request.task_file;
    std::optional<std::string> bytes =
        is_folder(path) ? std::nullopt : read_file_if_present(path, max_input_bytes);
    if (!bytes) {
        throw invalid("usage", "there is no task file " + request.task_file);
    }
    return std::string(trim(normalise_text(std::move(*bytes), path)));
}

// The plan passes through as JSON: it can be large, and only the host looks inside.
Json plan_for(const Host& host, catalog::PlanRequest request) {
    const auto match = host.get<catalog::Match>("catalog.resolve", catalog::Lookup{request.target});
    request.target = match.target;
    return host.call(match.plan, request).data;
}

void change_checking(Json& document, const RunRequest& request) {
    const bool isolated = request.worktree || request.land || request.race;
    if (!isolated && !request.no_worktree && !request.check && !request.no_check &&
        !request.fix_check) {
        return;
    }
    if (isolated && request.no_worktree) {
        throw invalid("usage", "--no-worktree cannot go with --worktree, --land or --race");
    }
    if (request.race && (request.backend || request.echo || request.no_check)) {
        throw invalid("usage", "--race cannot go with --backend, --echo or --no-check");
    }
    auto plan = document.get<Plan>();
    plan.fix_check |= request.fix_check;
    if (isolated || request.no_worktree) {
        plan.defaults.workspace = isolated ? worktree_kind : shared_workspace;
    }
    for (PlanTask& task : plan.tasks) {
        task.workspace = request.no_worktree ? "" : task.workspace;
        const bool is_editor = task.command.empty() && task.permissions != Permissions::Read;
        if (request.no_check) {
            task.check = no_check;
        } else if (request.check && is_editor && task.check.empty()) {
            task.check = project_check;
        }
    }
    if (request.race) {
        add_races(plan, *request.race);
    }
    document = plan;
}

Json engine_request(Json plan, const RunRequest& request) {
    Json start{{"settings", settings_of(request)}, {"detach", request.detach}};
    start["plan"] = std::move(plan);
    return start;
}

View prompts_of(const PlanPreview& preview, bool verbose) {
    View prompts;
    if (verbose) {
        prompts = {view::heading("Standing instructions"), view::text(preview.briefing)};
    }
    for (const TaskPreview& task : preview.tasks) {
        prompts.push_back(view::heading(task.task));
        if (verbose && !task.allowed_tools.empty()) {
            prompts.push_back(
                view::note(fmt::format("Allowed: {}", fmt::join(task.allowed_tools, ", "))));
        }
        prompts.push_back(view::text(task.command.empty() ? task.prompt : "$ " + task.command));
    }
    return prompts;
}

void add_outline(View& shown, const PlanPreview& preview) {
    std::vector<Row> rows;
    for (const TaskPreview& task : preview.tasks) {
        if (!task.depends_on.empty() && task.depends_on[0] == racer_name(task.task, task.backend)) {
            rows.push_back({task.task, "the winner", "", "", "", "",
                            fmt::to_string(fmt::join(task.depends_on, " or "))});
            continue;
        }
        rows.push_back(
            {task.task,
             task.backend + (task.fallbacks.empty()
                                 ? ""
                                 : fmt::format(", then {}", fmt::join(task.fallbacks, ", "))),
             task.model, task.command.empty() ? std::string(name_of(task.permissions)) : "",
             task.max_cost_usd ? format_usd(*task.max_cost_usd) : "shared",
             task.timeout_sec > 0 ? format_duration(std::llround(1000 * task.timeout_sec)) : "none",
             fmt::to_string(fmt::join(task.depends_on, ", "))});
    }
    std::string limits =
        fmt::format("\nCheck command: {}\n",
                    preview.check_command.empty() ? "none was found" : preview.check_command);
    std::map<std::string, Row> judged;
    for (const TaskPreview& task : preview.tasks) {
        if (task.workspace != shared_workspace) {
            judged["In a " + task.workspace].push_back(task.task);
        }
        if (task.executor != local_executor) {
            judged["In " + task.executor].push_back(task.task);
        }
        for (const std::string& check : task.checks) {
            judged[fmt::format("Checked by `{}`", check)].push_back(task.task);
        }
    }
    for (const auto& [how, tasks] : judged) {
        limits += fmt::format("{}: {}\n", how, clip(fmt::to_string(fmt::join(tasks, ", ")), 300));
    }
    for (const SharedCap& cap : preview.shared_caps) {
        limits +=
            fmt::format("Budget for {}: {} {}\n", cap.account.empty() ? "all runs" : cap.account,
                        format_usd(to_usd(cap.micros)), name_of(cap.period));
    }
    limits +=
        fmt::format("Worst case: {}, plus the model calls under way when a cap is reached.\n\n",
                    format_usd(preview.max_cost_usd));
    shown.insert(
        shown.end(),
        {view::heading(fmt::format("{} ({})", preview.target, preview.source)),
         view::table({"task", "backend", "model", "permissions", "cap", "timeout", "after"},
                     std::move(rows)),
         view::text(limits)});
}

Reply follow_reply(Follow follow) {
    if (follow.mode == FollowMode::Attach) {
        return {.data = {{"id", follow.run}, {"status", RunStatus::Running}},
                .view = {view::text(follow.run)}};
    }
    return {.view = follow.mode == FollowMode::Summary
                        ? View{view::note("The run is complete, so there is nothing to resume.")}
                        : View(),
            .follow = std::move(follow)};
}

}  // namespace

Reply start_run(const Host& host, const RunRequest& request) {
    if (request.watch && (request.detach || request.dry_run)) {
        throw invalid("usage", "--watch cannot go with --detach or --dry-run");
    }
    if (request.check && (request.no_check || trim(*request.check).empty())) {
        throw invalid("usage", "give --check a command, or else give --no-check");
    }
    Json plan = plan_for(host, {request.target, task_of(request), request.agent, request.lead,
                                request.parallel.has_value(), request.check});
    change_checking(plan, request);
    const Json start = engine_request(std::move(plan), request);
    if (request.dry_run) {
        const auto preview = host.get<PlanPreview>("engine.preview", start);
        Reply reply{.data = preview, .view = prompts_of(preview, request.verbose)};
        add_outline(reply.view, preview);
        reply.view.push_back(view::note("Nothing was started."));
        return reply;
    }
    Reply reply = follow_reply(host.get<Follow>("engine.start", start));
    if (request.verbose && !request.detach) {
        add_outline(reply.view, host.get<PlanPreview>("engine.preview", start));
    }
    if (request.watch) {
        reply.then = Call{"runs.announce_watch", request};
        if (request.task_file == "-") {
            reply.then->request.update({{"task", start["plan"]["task"]}, {"taskFile", ""}});
        }
    }
    return reply;
}

Reply resume_run(const Host& host, const RunRequest& request) {
    return follow_reply(
        host.get<Follow>("engine.resume", {{"id", find_journalled_run(host, request.run)},
                                           {"settings", settings_of(request)},
                                           {"detach", request.detach}}));
}

Reply demo(const Host& host, const Nothing&) {
    const fs::path project = host.places().cache / "demo";
    make_folders(project);
    // By its path, since the user's own "feature" might run commands.
    Json plan =
        plan_for(host, {host.places().data / "recipes/feature.json", "add a --verbose flag"});
    plan.update({{"project", project}, {"workspace", project}, {"source", "built-in recipe"}});
    const auto follow =
        host.get<Follow>("engine.start", engine_request(std::move(plan), {.echo = true}));
    return {.view = {view::text(
                "Running the `feature` recipe on the echo backend, which answers each prompt with "
                "the prompt.\nNo assistant is started, and nothing is spent.\n\n")},
            .follow = follow,
            .then = Call{"runs.explain_demo", {{"run", follow.run}}}};
}

Reply configured_setup(const Host& host, const SetupRequest& request) {
    Places places = host.places();
    places.project = request.project;
    return {.data = setup_of(host, places)};
}

Reply overall_cap(const Host& host, const CapsRequest& request) {
    Places places = host.places();
    places.project = request.project;
    return {.data = std::vector{daily_cap(load_config(places))}};
}

Reply announce_watch(const Host&, const RunRequest& request) {
    return {.view = {view::note("\nWatching for changes. Press Ctrl-C to stop.")},
            .then = Call{"runs.run_on_change", request}};
}

// It watches only between runs, so the agents' own edits never start another.
Reply run_on_change(const Host& host, const RunRequest& request) {
    while (true) {
        wait_for_change(host.places().workspace);
        try {
            return start_run(host, request);
        } catch (const Error& error) {
            if (error.status() != SQUADS_INVALID) {
                throw;
            }
            host.warn(error.what());  // The recipe may be halfway through an edit.
        }
    }
}

}  // namespace squads::runs
