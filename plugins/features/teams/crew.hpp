// One team as the journal has it: finding it, looking up its parts, and sending it orders.
#pragma once

#include <squads/host.hpp>
#include <squads/orders.hpp>
#include <squads/report.hpp>

namespace squads::teams {

// The targets of the two kinds of run.
inline constexpr const char* team_target = "team";
inline constexpr const char* swarm_target = "swarm";

// What most commands take. Each reads the members that it declares.
struct TeamRequest {
    std::string team;  // An id, or the beginning of one. Empty text is the current team.
    std::string name;
    std::string task;
    std::string other;
    std::string message;
    std::optional<double> budget;
    size_t limit = 30;
    bool all = false;
    bool force = false;
    bool no_wait = false;
    SQUADS_FIELDS(team, name, task, other, message, budget, limit, all, force, no_wait)
};

// Newest first, and without their tasks.
std::vector<RunReport> list_teams(const Host& host, bool of_all_projects = false);

bool is_unfinished(const RunReport& team);
bool is_present(const TaskReport& teammate);

// Whether nothing more is to be done about it.
bool is_settled(const TaskReport& task);

class Crew {
public:
    using Parts = std::vector<const TaskReport*>;  // They last until the next `refresh`.

    // Of the board, only the task of this name, if there is one. That is quick on any board, and
    // has no costs.
    using Only = std::optional<std::string>;

    Crew(const Host& host, const std::string& id, Only only = {});

    // The team that is named, else the newest that runs, else the newest open one that is
    // unfinished.
    static std::optional<Crew> find(const Host& host, const std::string& reference,
                                    const Only& only = {});

    // The same, else the newest of all. It refuses a project that has never had one.
    static Crew latest(const Host& host, const std::string& reference, const Only& only = {});

    // The same, but it refuses one that has ended for good.
    static Crew to_change(const Host& host, const std::string& reference, const Only& only = {});

    const RunReport& report() const { return report_; }
    const std::string& id() const { return report_.id; }
    bool is_running() const { return report_.status == RunStatus::Running; }
    void refresh();
    void require_unfinished() const;

    // Without those that were cleared.
    Parts teammates() const;
    Parts tasks() const;

    // A name may have "@" before it, or be a swarm's specialist without its number.
    const TaskReport* find_teammate(std::string_view name) const;
    const TaskReport& teammate(const std::string& name) const;

    // A name may have "#" before it.
    const TaskReport* find_task(std::string_view name) const;
    const TaskReport& task(const std::string& name) const;

    // The task that it is working on, or that it waits to have approved.
    const TaskReport* work_of(const TaskReport& teammate) const;

    // These resume a team that has stopped.
    void revive() const;
    Row order(std::vector<Order> orders) const;
    Message post(const std::string& to, const std::string& text,
                 MessageKind kind = MessageKind::Mail) const;

    // The reply, which now begins by saying so if one of those has resumed the team.
    Reply noting_revival(Reply reply) const;

    // Returns once `done` holds of the refreshed report, or the team has stopped.
    void wait_until(const std::function<bool()>& done);

private:
    Parts parts(bool teammates) const;

    const Host* host_;
    Only only_;
    RunReport report_;
    mutable bool revived_ = false;
};

Row names_of(const Crew::Parts& parts);

}  // namespace squads::teams
