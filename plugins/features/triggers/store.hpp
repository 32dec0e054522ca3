// What schedulers share: which triggers are on, their firings, events and metrics.
#pragma once

#include "connection.hpp"
#include "snapshot.hpp"

namespace squads::triggers {

enum class FiringStatus {
    Claimed,  // Its run may or may not have been started.
    Running,
    Completed,
    Failed,
    Cancelled,
    Interrupted,
    Refused,  // No run was started.
    Lost      // Its journal does not say how it ended.
};
SQUADS_ENUM(FiringStatus, "claimed", "running", "completed", "failed", "cancelled", "interrupted",
            "refused", "lost")

struct Firing {
    std::string trigger;
    std::int64_t number = 0;  // From 1. 0 stands for a trigger that has never fired.
    std::int64_t at = 0;
    std::int64_t covers = 0;
    std::string token;
    std::string journal;
    Kind kind = Kind::Manual;
    std::string detail;
    FiringStatus status = FiringStatus::Completed;
    std::string run;
    std::string error;
    SQUADS_SPARSE_FIELDS(trigger, number, kind, status, run, error)

    bool is_open() const {
        return status == FiringStatus::Claimed || status == FiringStatus::Running;
    }
};

struct State {
    bool enabled = false;
    std::int64_t since = 0;
};

struct Event {
    std::int64_t at = 0;
    std::string detail;
};

struct Metric {
    std::string name;
    double value = 0;
    std::int64_t updated_at = 0;
};

template <class T>
using ByName = std::map<std::string, T>;

class Store {
public:
    enum class Purpose { Read, Write };  // To read, no file is made.

    // The one that the settings name, to sync to.
    Store(const Host& host, Purpose purpose);

    // The one in use. Only a sync moves a project from its embedded store to the stack's. Any
    // store but the one that was synced to is not written: with two, each would fire.
    Store(const Host& host, const Snapshot& snapshot, Purpose purpose = Purpose::Write);

    Connection& connection() { return *connection_; }

    // Copies in all that the project's embedded store holds, if that has been the one in use and
    // this is another. Says whether it did.
    bool take_over(const Host& host, const Snapshot& snapshot);

    // Makes these the project's triggers. One that has not changed keeps its state.
    void sync(const std::vector<Trigger>& triggers, std::int64_t now);
    void enable(const std::string& id, bool enabled, std::int64_t now);
    ByName<State> states();

    // False if another scheduler has taken that number.
    bool claim(const Firing& firing);
    void update(const Firing& firing);
    ByName<Firing> last_firings();
    std::vector<Firing> firings_since(std::int64_t time);

    void emit(const std::string& name, const Event& event);
    ByName<Event> events();

    void record(const Metric& metric);
    std::vector<Metric> metrics();

private:
    Store(const Host& host, const std::string& url, Purpose purpose);

    // The project is $1.
    std::vector<Row> query(const std::string& sql, Row values = {});

    std::string project_;
    std::unique_ptr<Connection> connection_;
};

}  // namespace squads::triggers
