// The sessions of this moment: running assistants, joined with what runs and logbooks say of them.
#pragma once

#include <squads/report.hpp>

#include "detection.hpp"
#include "locator.hpp"
#include "logbook.hpp"

namespace squads::sessions {

struct Session {
    std::string tool;
    pid_t pid = 0;
    std::optional<std::string> cwd;
    std::optional<std::string> project;
    std::optional<std::string> squad;
    std::string started_at;
    bool ours = false;  // An agent of a run, which the next three describe.
    std::optional<std::string> run;
    std::optional<std::string> task;
    std::optional<std::string> agent;
    std::optional<std::string> session_id;  // These two, if it is registered.
    std::optional<std::string> last_heartbeat;
    std::optional<std::string> conversation;  // These three, after add_costs().
    std::optional<double> cost_usd;
    bool cost_estimated = false;
    SQUADS_FIELDS(tool, pid, cwd, project, squad, started_at, ours, run, task, agent, session_id,
                  last_heartbeat, conversation, cost_usd, cost_estimated)

    std::optional<Assistant> assistant;  // None for one that is known only from a logbook.
};

enum class Reach { Project, Machine };

class Census {
public:
    Census(const Host& host, Reach reach);
    Census(const Census&) = delete;

    std::vector<Session> sessions;
    Row faults;

    // The runs that are going on, in every project.
    const std::vector<RunReport>& runs();

    // This has the ledger read the transcripts, which is too slow for a hook.
    void add_costs();

    Json summary() const;
    std::string headline() const;

private:
    void add_assistant(Assistant assistant);
    void find_squads();
    void join_run(Session& session, const std::string& mark);
    void join_logbook(const fs::path& project);

    const Host& host_;
    Reach reach_;
    Detectors detectors_;
    Locator locator_;
    std::optional<std::vector<RunReport>> runs_;
};

// What tables and counts call a session of no squad, and one of no known assistant.
inline constexpr const char* no_squad = "unknown";
inline constexpr const char* no_tool = "other";

}  // namespace squads::sessions
