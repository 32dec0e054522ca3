#include "solving.hpp"

#include <fmt/format.h>

#include <squads/stories.hpp>
#include <squads/support/format.hpp>
#include <squads/support/locked_file.hpp>

#include "at_once.hpp"
#include "listing.hpp"
#include "publishing.hpp"
#include "pushing.hpp"
#include "run_flags.hpp"
#include "ticket_plan.hpp"

namespace squads::trackers {
namespace {

struct SolveRequest {
    std::string repo;
    std::optional<std::string> issue;
    std::optional<std::string> label;
    size_t limit = 20;
    std::optional<std::string> check;
    bool fix_check = false;
    SQUADS_FIELDS(repo, issue, label, limit, check, fix_check)
};

// A ticket's pull requests.
struct Pulls {
    std::optional<PullRequest> own;
    std::optional<std::string> other;  // The link to one that `land --pr` has opened.
};

std::string branch_for(const Job& job) {
    std::string name = job.id;
    std::ranges::replace_if(
        name, [](unsigned char letter) { return std::isalnum(letter) == 0; }, '-');
    return "solve/issue-" + name;
}

Call landing_for(const Job& job) {
    return {"edits.land",
            {{"pr", true}, {"ticket", job.id}, {"branch", branch_for(job)}, {"automatic", true}}};
}

// Any other failure, such as a spent budget or a lapsed login, would befall the next ticket too.
bool is_tickets_own_failure(const RunReport& run) {
    const TaskReport& task = run.results.at(0);
    if (task.error_code == "check") {
        return task.receipt.has_value();  // Else it failed before the agent began.
    }
    const Row own{"conflict",         "review",  "budget",  "task_budget",
                  "timeout",          "refusal", "stalled", "empty_answer",
                  "context_too_long", "crash",   "error"};
    return std::ranges::count(own, task.error_code.value_or("")) > 0;
}

bool has_work(const RunReport& run) {
    const TaskReport& task = run.results.at(0);
    return task.status == TaskStatus::Completed && task.receipt && task.receipt->commit;
}

class Solver {
public:
    Solver(const Host& host, Batch batch)
        : host_(host),
          batch_(std::move(batch)),
          request_(batch_.request.get<SolveRequest>()),
          settings_(settings_from(batch_.request)),
          project_(host),
          tracker_(project_.tracker({.project = request_.repo})),
          forge_(project_.forge()) {}

    void choose_tickets() {
        host_.progress("Asking " + tracker_.title);
        if (request_.issue) {
            const Ticket ticket = tracker_.fetch(*request_.issue);
            if (!ticket.open || ticket.type == "pull request") {
                throw invalid("not_open",
                              fmt::format("{} is not an open issue: {}", ticket.id, ticket.url));
            }
            batch_.jobs = {{ticket.id, ticket.title, ticket.url}};
        } else {
            const Row labels{label()};
            const FoundTickets ready =
                tracker_.search({.limit = 0, .open = true, .labels = labels});
            for (const Ticket& ticket : ready.issues | std::views::reverse) {
                batch_.jobs.push_back({ticket.id, ticket.title, ticket.url});
            }
        }
        std::vector<Pulls> pulls(batch_.jobs.size());
        at_once(pulls.size(), [&](size_t index) { pulls[index] = pulls_for(batch_.jobs[index]); });
        const auto runs = host_.get<std::vector<RunReport>>("journal.runs");
        size_t chosen = 0;
        for (size_t index = 0; index < pulls.size(); ++index) {
            Job& job = batch_.jobs[index];
            decide(job, pulls[index], runs);
            if (job.status != Step::Skip && request_.limit > 0 && ++chosen > request_.limit) {
                settle(job, Step::Skip, "past --limit");
            }
        }
    }

    Reply preview(bool with_prompts) const {
        Reply reply = summary(false);
        const auto count = static_cast<size_t>(std::ranges::count_if(
            batch_.jobs, [](const Job& job) { return job.status != Step::Skip; }));
        if (count == 0) {
            return reply;
        }
        for (const Job& job : batch_.jobs) {
            if (with_prompts && job.status == Step::Solve) {
                const auto shown = host_.get<PlanPreview>("engine.preview", start_for(job));
                reply.view.insert(reply.view.end(), {view::heading("The prompt for " + job.id),
                                                     view::text(shown.tasks.at(0).prompt)});
            }
        }
        const double each = to_usd(settings_.budget_micros.value_or(ticket_cap(host_.places())));
        reply.data["maxCostUsd"] = each * static_cast<double>(count);
        reply.view.push_back(view::note(
            fmt::format("Nothing was started. With -e it takes on {}, for at most {} each, and "
                        "opens pull requests in {}.",
                        format_count(count, "ticket"), format_usd(each), forge_.project_name())));
        return reply;
    }

    // Before anything is spent.
    void require_way_to_publish() const {
        tracker_.require_credential();
        forge_.require_credential();
        const bool is_ours = request_.repo.empty() ||
                             tracker_.project_name() == forge_.project_name() ||
                             tracker_.type != forge_.type ||
                             tracker_.project_name() == project_.tracker().project_name();
        if (!is_ours) {
            throw invalid(
                "usage",
                fmt::format("this checkout is of {}, so the issues of {} cannot be solved in it",
                            forge_.project_name(), tracker_.project_name()),
                "Run it in a checkout of that repository: squads -C FOLDER solve-issues -e");
        }
        if (const size_t own = Remote(project_, host_.places().workspace).commits_not_there("HEAD");
            own > 0) {
            throw invalid(
                "unpushed",
                fmt::format(
                    "each pull request would also publish {} of yours that you have not pushed",
                    format_count(own, "commit")),
                "Push first, or switch to a branch that is on the remote.");
        }
    }

    // Null data has --json wait for the summary.
    Reply go_on() {
        for (; batch_.next < batch_.jobs.size(); ++batch_.next) {
            Job& job = batch_.jobs[batch_.next];
            if (const std::optional<Follow> follow =
                    job.status == Step::Skip ? std::nullopt : take_on(job)) {
                job.run = follow->run;
                return {.data = nullptr,
                        .view = {view::heading(fmt::format("{}: {}", job.id, job.title))},
                        .follow = follow,
                        .then = Call{"tracker.solve_more", batch_}};
            }
        }
        return summary(true);
    }

    void note_outcome() {
        Job& job = batch_.jobs.at(batch_.next++);
        const auto run = host_.get<RunReport>("journal.run", {{"id", job.run}});
        job.cost_usd = run.cost_usd;
        if (has_work(run)) {
            finish(job);
        } else if (run.status == RunStatus::Completed) {
            settle(job, Step::Skip, "the agent changed nothing");
        } else {
            settle(job, Step::Failed, run.results.at(0).error.value_or("its run failed"));
            if (!is_tickets_own_failure(run)) {
                give_up_the_rest(job);
            }
        }
    }

private:
    std::string label() const {
        std::string label(trim(request_.label.value_or(project_.settings.ready_label)));
        if (label.empty()) {
            throw invalid("usage", "the label of the tickets to solve is empty");
        }
        return label;
    }

    std::optional<PullRequest> pull_for(const Job& job) const {
        return current_pull(forge_.pull_requests({branch_for(job)}));
    }

    Pulls pulls_for(const Job& job) const {
        Pulls pulls{pull_for(job)};
        pulls.other = pulls.own ? std::nullopt : announced_pull(tracker_.fetch(job.id));
        return pulls;
    }

    // The latest run of a plan for it that is under way or has completed.
    const RunReport* plan_run_for(const Job& job, const std::vector<RunReport>& runs) {
        const auto found = std::ranges::find_if(runs, [&](const RunReport& run) {
            if (!run.target.starts_with(plan_target_prefix) ||
                (run.status != RunStatus::Running && run.status != RunStatus::Completed)) {
                return false;
            }
            if (!tickets_by_run_.contains(run.id)) {
                tickets_by_run_[run.id] = fold_case(find_origin(host_, run.id).ticket);
            }
            return tickets_by_run_[run.id] == fold_case(job.id);
        });
        return found == runs.end() ? nullptr : &*found;
    }

    static void settle(Job& job, Step step, std::string reason = {}) {
        job.status = step;
        job.reason = std::move(reason);
    }

    void give_up_the_rest(const Job& cause) {
        for (Job& job : batch_.jobs) {
            if (job.status < Step::Skip) {
                settle(job, Step::Skip,
                       fmt::format("not tried, as what stopped {} would stop it too", cause.id));
            }
        }
    }

    // `runs` are newest first.
    void decide(Job& job, const Pulls& pulls, const std::vector<RunReport>& runs) {
        const RunReport* planned = pulls.own ? nullptr : plan_run_for(job, runs);
        decide_by_own_run(job, pulls.own, runs);
        if (pulls.other) {
            job.pull_request = pulls.other;
            settle(job, Step::Skip, "it has a pull request");
        } else if (planned != nullptr && planned->status == RunStatus::Running) {
            settle(job, Step::Skip, "a run of its plan is under way");
        } else if (planned != nullptr && job.status == Step::Solve && !request_.issue) {
            settle(job, Step::Skip,
                   fmt::format("its plan has been run: squads land {} --pr", planned->id));
        }
    }

    void decide_by_own_run(Job& job, const std::optional<PullRequest>& pull,
                           const std::vector<RunReport>& runs) const {
        const auto last = std::ranges::find(runs, target_for(job), &RunReport::target);
        const std::optional<RunReport> run =
            last == runs.end()
                ? std::nullopt
                : std::optional(host_.get<RunReport>("journal.run", {{"id", last->id}}));
        job.run = run ? std::optional(run->id) : std::nullopt;
        job.pull_request = pull ? std::optional(pull->url) : std::nullopt;
        const auto is_untold = [&] {
            return pull->state == PullState::Open && !links_to(tracker_.fetch(job.id), pull->url);
        };
        if (run && run->status == RunStatus::Running) {
            settle(job, Step::Skip, "its run is under way");
        } else if (run && has_work(*run) && (!pull || is_untold())) {
            settle(job, run->status == RunStatus::Completed ? Step::Publish : Step::Resume);
        } else if (pull) {
            settle(job, Step::Skip, fmt::format("its pull request is {}", name_of(pull->state)));
        } else if (run) {
            decide_after(job, *run);
        } else {
            settle(job, Step::Solve);
        }
    }

    // What has been paid for once in vain is tried again only when it is asked for by name.
    void decide_after(Job& job, const RunReport& run) const {
        const bool is_completed = run.status == RunStatus::Completed;
        if (!is_completed && (run.status != RunStatus::Failed || !is_tickets_own_failure(run))) {
            settle(job, Step::Resume);
        } else if (request_.issue) {
            settle(job, Step::Solve);
        } else {
            settle(job, Step::Skip,
                   fmt::format("its run {}; try again with -i {}",
                               is_completed ? "changed nothing" : "failed", shell_quote(job.id)));
        }
    }

    Json start_for(const Job& job) const {
        Plan plan = plan_to_solve(host_.places(), job, tracker_.fetch(job.id), request_.check);
        plan.fix_check = request_.fix_check;
        RunSettings settings = settings_;
        settings.on_success = landing_for(job);
        return {{"plan", plan}, {"settings", settings}};
    }

    // It decides anew under the lock, as another process may have come first. A run is in the
    // journal, and claimed, by the time that the lock is let go.
    std::optional<Follow> take_on(Job& job) {
        try {
            const Descriptor lock = lock_folder(project_.state_folder("solving"));
            const std::optional<std::string> seen = job.run;
            const Pulls pulls = pulls_for(job);
            decide(job, pulls, host_.get<std::vector<RunReport>>("journal.runs"));
            if (job.status == Step::Publish) {
                finish(job);
            }
            if (job.status == Step::Solve && job.run != seen) {
                settle(job, Step::Skip, "another run has just tried it");
            } else if (job.status == Step::Solve) {
                return host_.get<Follow>("engine.start", start_for(job));
            } else if (job.status == Step::Resume) {
                return host_.get<Follow>("engine.resume",
                                         {{"id", job.run}, {"settings", settings_}});
            }
        } catch (const Error& error) {
            if (std::ranges::none_of(batch_.jobs,
                                     [](const Job& each) { return each.status > Step::Skip; })) {
                throw;
            }
            settle(job, Step::Failed, error.what());
            give_up_the_rest(job);
        }
        return std::nullopt;
    }

    // The run has usually done this itself, and then nothing is done again. Earlier work that can
    // never be published is solved anew, if its ticket is asked for by name.
    void finish(Job& job) {
        try {
            const std::optional<PullRequest> pull = pull_for(job);
            job.pull_request = pull ? std::optional(pull->url) : std::nullopt;
            if (!pull || !links_to(tracker_.fetch(job.id), pull->url)) {
                Call landing = landing_for(job);
                landing.request["run"] = job.run;
                job.pull_request =
                    host_.call(landing.operation, landing.request).data.at("pullRequest").at("url");
            }
            settle(job, Step::Solved);
        } catch (const Error& error) {
            const std::string& code = error.problem().code;
            if (job.pull_request || (code != "conflict" && code != "no_record")) {
                settle(job, Step::Failed, error.what());
                give_up_the_rest(job);
            } else if (request_.issue && job.status == Step::Publish) {
                settle(job, Step::Solve);
            } else {
                settle(
                    job, Step::Failed,
                    fmt::format("{}; solve it anew with -i {}", error.what(), shell_quote(job.id)));
            }
        }
    }

    Reply summary(bool executed) const {
        Block table = view::table({"ticket", executed ? "outcome" : "next", "title", ""}, {});
        for (const Job& job : batch_.jobs) {
            const std::string detail =
                fmt::format("{} {}", first_line(job.reason), job.pull_request.value_or(""));
            table.rows.push_back({job.id, std::string(name_of(job.status)),
                                  fit_width(printable_line(job.title), 50),
                                  std::string(trim(detail))});
        }
        return {.data = {{"executed", executed}, {"issues", batch_.jobs}},
                .view = {batch_.jobs.empty()
                             ? view::note(fmt::format("No open ticket of {} has the label '{}'.",
                                                      tracker_.project_name(), label()))
                             : table},
                .failed = std::ranges::count(batch_.jobs, Step::Failed, &Job::status) > 0};
    }

    const Host& host_;
    Batch batch_;
    const SolveRequest request_;
    const RunSettings settings_;
    const Project project_;
    const Connection tracker_;
    const Connection forge_;
    std::map<std::string, std::string> tickets_by_run_;
};

}  // namespace

Reply solve_issues(const Host& host, const Json& request) {
    const auto flags = request.get<RunFlags>();
    Solver solver(host, {request});
    if (!flags.previews()) {
        solver.require_way_to_publish();
    }
    solver.choose_tickets();
    return flags.previews() ? solver.preview(flags.dry_run) : solver.go_on();
}

Reply solve_more(const Host& host, const Batch& batch) {
    Solver solver(host, batch);
    solver.note_outcome();
    return solver.go_on();
}

}  // namespace squads::trackers
