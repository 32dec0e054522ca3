// The operations that reach a run while another process drives it.
#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/socket.h>

#include <squads/support/format.hpp>
#include <squads/support/processes.hpp>

#include "journal/report.hpp"
#include "runner/run_operations.hpp"

namespace squads::runner {
namespace {

struct TaskRequest {
    std::string id;
    std::string task;
    bool attend = false;
    SQUADS_FIELDS(id, task, attend)
};

}  // namespace

void RunOperations::offer_live_operations() {
    session_.offer<PostRequest>("engine.post",
                                [this](const PostRequest& request) { return post(request); });
    session_.offer<OrderRequest>("engine.order",
                                 [this](const OrderRequest& request) { return order(request); });
    session_.offer<MessageFilter>("journal.messages", [this](const MessageFilter& filter) {
        return journal().messages(find(filter.id).number, filter);
    });
    session_.offer<EventFilter>("journal.events", [this](const EventFilter& filter) {
        std::vector<RunEvent> events;
        for (const journal::EventRecord& event :
             journal().events(find(filter.id).number, filter.after, filter.limit)) {
            events.push_back({event.sequence, event.at, event.task, event.type, event.data,
                              journal::describe_event(event)});
        }
        return events;
    });
    session_.offer<TaskRequest>("journal.task", [this](const TaskRequest& request) {
        Row names;
        for (PlanTask& task : journal().plan(find(request.id).number).tasks) {
            if (names.emplace_back(task.name) == request.task) {
                return std::move(task);
            }
        }
        throw invalid("unknown_task", fmt::format("the run has no task '{}'", request.task),
                      suggest(request.task, names));
    });
    session_.offer<TaskRequest>("journal.roster", [this](const TaskRequest& request) {
        return journal::report_of(journal().roster(find(request.id).number, request.task));
    });
    session_.offer<TaskRequest>("journal.bell", [this](const TaskRequest& request) {
        const Descriptor bell = journal().claims().connect(find(request.id).number, request.attend);
        return bell ? ::fcntl(bell.get(), F_DUPFD_CLOEXEC, 0) : -1;
    });
}

// Agents cannot write the journal, unless their permissions are `full`. This is for those.
journal::RunRecord RunOperations::find_as_user(const std::string& id) {
    if (enclosing_attempt().starts_with(id + "/")) {
        throw invalid("forbidden", "an agent cannot act as the user of its own run");
    }
    return find(id);
}

// Another process may be reviving it too.
void RunOperations::revive(const std::string& id) {
    try {
        resume({.id = id, .detach = true});
    } catch (const Error& error) {
        if (error.problem().code != "already_running") {
            throw;
        }
    }
}

Message RunOperations::post(const PostRequest& request) {
    const journal::RunRecord run = find_as_user(request.id);
    journal().check_post(run.number, request);
    if (run.status == RunStatus::Completed) {
        throw invalid("finished", fmt::format("the run {} has completed", run.id));
    }
    Message message{.at = now_ms(), .kind = request.kind, .to = request.to, .text = request.text};
    message.id = journal().post(run.number, message);
    if (request.revive && !journal().claims().is_taken(run.number)) {
        revive(run.id);
    }
    return message;
}

// Returns nothing if the runner has gone without an answer.
std::optional<Message> RunOperations::await_answer(journal::RunNumber run, engine::MessageId id) {
    Descriptor bell;
    while (true) {
        const bool has_runner = journal().claims().is_taken(run);
        bell = bell ? std::move(bell) : journal().claims().connect(run);
        if (Message message = journal().message(id); message.status != MessageStatus::Queued) {
            return message;
        }
        if (!has_runner) {
            return std::nullopt;
        }
        // Without a bell, the runner is between taking its lock and listening, or is leaving.
        pollfd watched{bell.get(), POLLIN, 0};
        ::poll(&watched, 1, bell ? -1 : 5);
        char bytes[4096];
        if (const ssize_t count = ::recv(bell.get(), bytes, sizeof bytes, 0);
            count == 0 || (count < 0 && errno != EAGAIN)) {
            bell.close();
        }
    }
}

Row RunOperations::order(const OrderRequest& request) {
    const journal::RunNumber run = find_as_user(request.id).number;
    const engine::MessageId id =
        journal().post(run, {.kind = MessageKind::Orders, .text = to_text(request.orders)});
    std::optional<Message> answer = await_answer(run, id);
    try {
        constexpr int most_revivals = 5;
        for (int tries = 0; !answer && request.revive && tries < most_revivals &&
                            find(request.id).status != RunStatus::Completed;
             ++tries) {
            revive(request.id);
            answer = await_answer(run, id);
        }
    } catch (const Error&) {
        journal().take_back(id);
        throw;
    }
    if (!answer) {
        journal().take_back(id);
        const bool completed = find(request.id).status == RunStatus::Completed;
        throw invalid(
            completed ? "finished" : "not_running",
            fmt::format("the run {} {}", request.id,
                        completed ? "has completed" : "is not running"),
            completed ? ""
                      : fmt::format("Go on with it first: squads resume {} --detach", request.id));
    }
    if (answer->status == MessageStatus::Undeliverable) {
        throw Error(SQUADS_INVALID, from_text<Problem>(answer->reason));
    }
    return from_text<Row>(answer->reason);
}

}  // namespace squads::runner
