// A project's .agents/sessions: a file for each registered session, and a log of starts and ends.
#pragma once

#include "process_table.hpp"

namespace squads::sessions {

struct Registration {
    std::string session_id;
    std::optional<std::string> squad;
    std::string started_at;
    std::string last_heartbeat;
    std::string cwd;
    pid_t pid = 0;
    // squads-cli writes none of these three.
    std::optional<std::string> tool;
    std::uint64_t process_start = 0;
    std::string process_space;
    SQUADS_FIELDS(session_id, squad, started_at, last_heartbeat, cwd, pid, tool, process_start,
                  process_space)

    fs::path file;

    // Whether its pid means anything here. If not, only its heartbeats show that it is alive.
    bool is_local() const;
    bool is_of(const Process& process) const;
    bool is_alive() const;
};

struct LogEvent {
    static constexpr const char* start = "start";
    static constexpr const char* stop = "stop";
    static constexpr const char* stale = "stale_cleanup";

    std::string type;
    std::string session_id;
    std::optional<std::string> squad;
    std::string ts;
    std::optional<std::string> cwd;
    std::optional<pid_t> pid;
    std::optional<std::string> tool;
    std::optional<std::int64_t> duration_ms;
    SQUADS_SPARSE_FIELDS(type, session_id, squad, ts, cwd, pid, tool, duration_ms)
};

LogEvent start_event(const Registration& session);

// One that nobody stopped is taken to have ended at its last heartbeat.
LogEvent stale_event(const Registration& session);

class Logbook {
public:
    explicit Logbook(const fs::path& project) : folder_(project / ".agents/sessions") {}

    // Both pass over what they cannot read, and say so in `faults`.
    std::vector<Registration> registered(Row& faults) const;
    std::vector<LogEvent> events(Row& faults) const;

    bool exists() const { return is_folder(folder_); }

    // Hold the result while changing anything. It creates the folder.
    [[nodiscard]] Descriptor lock() const;

    void add(Registration& session) const;
    static void save(const Registration& session);
    LogEvent stop(const Registration& session) const;
    void expire(const Registration& session) const;

private:
    void log(const LogEvent& event) const;

    fs::path folder_;
};

}  // namespace squads::sessions
