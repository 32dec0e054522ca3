#include "approvals.hpp"

#include <fmt/format.h>

#include <squads/orders.hpp>
#include <squads/report.hpp>
#include <squads/support/text.hpp>

#include "history.hpp"

namespace squads::runs {
namespace {

// A teammate's name stands for the task that it has.
TaskReport asking_task(const RunReport& run, const std::string& name) {
    std::vector<TaskReport> asking;
    Row names;
    for (const TaskReport& task : run.results) {
        if (task.question && (name.empty() || name == task.task || name == task.owner)) {
            asking.push_back(task);
        }
        if (task.question) {
            names.push_back(task.task);
        }
    }
    if (asking.size() == 1) {
        return asking[0];
    }
    const std::string hint =
        names.empty() ? "" : fmt::format("Name one of: {}.", fmt::join(names, ", "));
    throw asking.empty()
        ? invalid("no_question",
                  name.empty()
                      ? fmt::format("nothing in the run {} is waiting for an approval", run.id)
                      : fmt::format("'{}' is not waiting for an approval", name),
                  hint)
        : invalid("ambiguous", "more than one task is waiting for an approval", hint);
}

// With none named, it is the newest that is asking anything.
RunReport run_meant(const Host& host, const std::string& reference) {
    constexpr size_t recent = 20;
    for (const RunReport& each :
         reference.empty() ? host.get<std::vector<RunReport>>("journal.runs", {{"limit", recent}})
                           : std::vector<RunReport>()) {
        if (each.status == RunStatus::Running || each.status == RunStatus::Interrupted) {
            auto run = host.get<RunReport>("journal.run", {{"id", each.id}});
            if (std::ranges::any_of(run.results, [](const TaskReport& task) {
                    return task.question.has_value();
                })) {
                return run;
            }
        }
    }
    return host.get<RunReport>("journal.run", {{"id", find_journalled_run(host, reference)}});
}

Reply answer(const Host& host, const AnswerRequest& request, Verb verb) {
    const RunReport run = run_meant(host, request.run);
    const TaskReport task = asking_task(run, request.task);
    host.call(
        "engine.order",
        OrderRequest{run.id,
                     {{verb, task.task,
                       request.question.empty() ? *task.question : request.question, request.text}},
                     true});
    Reply reply{
        .data = {{"id", run.id},
                 {"task", task.task},
                 {"approved", verb == Verb::Approve},
                 {"question", *task.question}},
        .view = {view::text(fmt::format("{} {}: {}", verb == Verb::Approve ? "Approved" : "Denied",
                                        task.task, clip(first_line(*task.question), 200)))}};
    if (run.status != RunStatus::Running) {
        reply.view.push_back(
            view::note("The run goes on in the background. Watch it: squads attach " + run.id));
    }
    return reply;
}

}  // namespace

Reply approve(const Host& host, const AnswerRequest& request) {
    return answer(host, request, Verb::Approve);
}

Reply deny(const Host& host, const AnswerRequest& request) {
    return answer(host, request, Verb::Decline);
}

}  // namespace squads::runs
