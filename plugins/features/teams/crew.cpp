#include "crew.hpp"

#include <fmt/format.h>
#include <poll.h>
#include <unistd.h>

#include <squads/attempt.hpp>
#include <squads/support/files.hpp>

namespace squads::teams {
namespace {

constexpr const char* how_to_start = "Start one with `squads team spawn NAME`.";

// Returns false once the runner has gone.
bool await_ring(const Descriptor& bell) {
    pollfd wanted{.fd = bell.get(), .events = POLLIN};
    ::poll(&wanted, 1, -1);
    char rings[4096];
    const ssize_t count = ::read(bell.get(), rings, sizeof rings);
    return count > 0 || (count < 0 && (errno == EAGAIN || errno == EINTR));
}

// A whole id needs no search, which would read the whole run.
Crew run_named(const Host& host, const std::string& reference, const Crew::Only& only) {
    try {
        return {host, reference, only};
    } catch (const Error& error) {
        if (error.problem().code != "unknown_run") {
            throw;
        }
    }
    return {host, host.get<RunReport>("runs.find", {{"run", reference}}).id, only};
}

}  // namespace

std::vector<RunReport> list_teams(const Host& host, bool of_all_projects) {
    return host.get<std::vector<RunReport>>("journal.runs",
                                            {{"teams", true}, {"all", of_all_projects}});
}

bool is_unfinished(const RunReport& team) {
    return team.status != RunStatus::Completed && team.status != RunStatus::Cancelled;
}

bool is_present(const TaskReport& teammate) {
    return teammate.status != TaskStatus::Completed && teammate.status != TaskStatus::Failed;
}

bool is_settled(const TaskReport& task) {
    return task.status == TaskStatus::Completed ||
           task.error_code == name_of(FailureKind::Withdrawn);
}

Row names_of(const Crew::Parts& parts) {
    Row names;
    for (const TaskReport* part : parts) {
        names.push_back(part->task);
    }
    return names;
}

Crew::Crew(const Host& host, const std::string& id, Only only)
    : host_(&host), only_(std::move(only)), report_{.id = id} {
    refresh();
}

std::optional<Crew> Crew::find(const Host& host, const std::string& reference, const Only& only) {
    if (!reference.empty()) {
        Crew crew = run_named(host, reference, only);
        if (!crew.report().team) {
            throw invalid("unknown_team", fmt::format("the run {} is no team", crew.id()),
                          "See `squads team list`.");
        }
        return crew;
    }
    const std::vector<RunReport> teams = list_teams(host);
    auto found = std::ranges::find(teams, RunStatus::Running, &RunReport::status);
    if (found == teams.end()) {
        found = std::ranges::find_if(teams, [](const RunReport& team) {
            return team.target == team_target && is_unfinished(team);
        });
    }
    return found == teams.end() ? std::nullopt : std::optional(Crew(host, found->id, only));
}

Crew Crew::latest(const Host& host, const std::string& reference, const Only& only) {
    if (std::optional<Crew> crew = find(host, reference, only)) {
        return std::move(*crew);
    }
    const std::vector<RunReport> teams = list_teams(host);
    if (teams.empty()) {
        throw invalid("no_team", "this project has no team", how_to_start);
    }
    return {host, teams.front().id, only};
}

Crew Crew::to_change(const Host& host, const std::string& reference, const Only& only) {
    Crew crew = latest(host, reference, only);
    crew.require_unfinished();
    return crew;
}

void Crew::refresh() {
    report_ = only_ ? host_->get<RunReport>("journal.roster", {{"id", id()}, {"task", *only_}})
                    : host_->get<RunReport>("journal.run", {{"id", id()}});
}

void Crew::require_unfinished() const {
    if (!is_unfinished(report_)) {
        throw invalid("finished", fmt::format("the {} {} has ended", report_.target, id()),
                      how_to_start);
    }
}

Crew::Parts Crew::parts(bool teammates) const {
    Parts parts;
    for (const TaskReport& part : report_.results) {
        if (part.teammate == teammates && !part.cleared) {
            parts.push_back(&part);
        }
    }
    return parts;
}

Crew::Parts Crew::teammates() const {
    return parts(true);
}

Crew::Parts Crew::tasks() const {
    return parts(false);
}

const TaskReport* Crew::find_teammate(std::string_view name) const {
    const std::string wanted = fold_case(name.substr(name.starts_with('@') ? 1 : 0));
    Parts numbered;
    for (const TaskReport* each : teammates()) {
        const std::string own = fold_case(each->task);
        if (own == wanted) {
            return each;
        }
        if (own.starts_with(wanted + "-") &&
            own.find_first_not_of("0123456789", wanted.size() + 1) == std::string::npos) {
            numbered.push_back(each);
        }
    }
    return numbered.size() == 1 && report_.target == swarm_target ? numbered[0] : nullptr;
}

const TaskReport& Crew::teammate(const std::string& name) const {
    const TaskReport* found = find_teammate(name);
    if (found == nullptr) {
        throw invalid("unknown_teammate",
                      fmt::format("the team has no teammate '{}'", clip(name, 60)),
                      teammates().empty() ? "Add one with `squads team spawn NAME`."
                                          : suggest(name, names_of(teammates())));
    }
    return *found;
}

const TaskReport* Crew::find_task(std::string_view name) const {
    const auto found = std::ranges::find(
        report_.results, name.substr(name.starts_with('#') ? 1 : 0), &TaskReport::task);
    return found == report_.results.end() || found->teammate ? nullptr : &*found;
}

const TaskReport& Crew::task(const std::string& name) const {
    const TaskReport* found = find_task(name);
    if (found == nullptr) {
        // Every number is near to some other.
        const bool is_number = name.find_first_not_of("#0123456789") == std::string::npos;
        throw invalid("unknown_task", fmt::format("the team has no task '{}'", clip(name, 60)),
                      is_number || tasks().empty() ? "See `squads team task list`."
                                                   : suggest(name, names_of(tasks())));
    }
    return *found;
}

const TaskReport* Crew::work_of(const TaskReport& teammate) const {
    const TaskReport* asking = nullptr;
    for (const TaskReport& task : report_.results) {
        if (task.teammate || task.owner != teammate.task) {
            continue;
        }
        if (task.status == TaskStatus::Running || task.status == TaskStatus::Waiting) {
            return &task;
        }
        asking = task.question ? &task : asking;
    }
    return asking;
}

void Crew::revive() const {
    if (!is_running() && !std::exchange(revived_, true)) {
        host_->call("runs.resume", {{"run", id()}, {"detach", true}});
    }
}

Row Crew::order(std::vector<Order> orders) const {
    revived_ |= !orders.empty() && !is_running();
    return orders.empty()
               ? Row()
               : host_->get<Row>("engine.order", OrderRequest{id(), std::move(orders), true});
}

Message Crew::post(const std::string& to, const std::string& text, MessageKind kind) const {
    revived_ |= !is_running();
    return host_->get<Message>("engine.post", PostRequest{id(), kind, to, text, true});
}

Reply Crew::noting_revival(Reply reply) const {
    if (revived_) {
        reply.view.insert(reply.view.begin(),
                          view::text(fmt::format("Resumed the {} {}.", report_.target, id())));
    }
    return reply;
}

void Crew::wait_until(const std::function<bool()>& done) {
    while (true) {
        // The bell comes first, so that no change falls between the look and the wait.
        const Descriptor bell(host_->get<int>("journal.bell", {{"id", id()}}));
        do {
            refresh();
            if (!is_running() || done()) {
                return;
            }
        } while (bell && await_ring(bell));
        // A runner that is starting or leaving holds its lock for a moment without its socket.
        ::poll(nullptr, 0, 5);
    }
}

}  // namespace squads::teams
