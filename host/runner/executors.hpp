// Where each task's processes run: on this machine as it is, or where an executor puts them.
#pragma once

#include <squads/executor.h>

#include <squads/dispatch.hpp>
#include <squads/setup.hpp>

#include "loader/session.hpp"

namespace squads::runner {

struct Executor {
    ExecutorKind kind;
    const loader::InstalledPlugin* plugin = nullptr;
    Venue venue;
    std::optional<Json> checked;
    std::optional<Error> obstacle;

    std::string label() const {
        return kind.name + (venue.sandboxed ? ", in a sandbox" : "") +
               (kind.confines && venue.sandbox.network == Network::None ? ", with no network" : "");
    }

    Wrapped wrap(Dispatch dispatch) const;
};

// Null stands for this machine.
inline bool confines(const Executor* executor) {
    return executor != nullptr && executor->kind.confines;
}

inline bool is_remote(const Executor* executor) {
    return executor != nullptr && executor->kind.remote;
}

class Executors {
public:
    Executors(const loader::Session& session, const Plan& plan, const RunSettings& settings,
              const Setup& setup);

    // The command line decides. Else the plan does, but it cannot leave a sandbox that config asks
    // for, or that it gets for being distrusted.
    Executor* choose(const std::string& wanted);

    Executor* named(const std::string& name);

    // Throws unless launches can run there. Each is tried once.
    void require(Executor* executor) const;

    std::deque<Executor>& all() { return all_; }

private:
    Executor* floor();

    const loader::Session& session_;
    std::deque<Executor> all_;
    std::optional<std::string> ordered_;
    std::string configured_;
    std::string preferred_sandbox_;
    bool distrusted_;
    std::optional<Executor*> floor_;
};

}  // namespace squads::runner
