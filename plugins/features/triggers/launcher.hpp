// Turns a claimed firing into exactly one run.
//
// The store and the journal cannot commit together. So the claim comes first, and its token goes
// into the run's task: after a kill, the journal says whether that run was started.
#pragma once

#include "snapshot.hpp"
#include "store.hpp"

namespace squads::triggers {

class Launcher {
public:
    // It holds the project's turn, so a claim of this journal's that is half done has no owner.
    explicit Launcher(const Host& host);

    // Finishes half-done claims, and records the runs that have ended or been resumed.
    void settle();

    // Nothing if another scheduler was first. A run that is refused still uses up the firing.
    std::optional<Firing> fire(const Trigger& trigger, Kind kind, const Event& cause);

    Descriptor turn;
    Snapshot snapshot;
    Store store;
    ByName<Firing> last;
    std::vector<Firing> launched;

private:
    void launch(Firing& firing);
    void recover(Firing& firing);

    const Host& host_;
};

// Brings a started firing of this journal's up to date, and says whether it has changed.
bool follow_run(const Host& host, Firing& firing);

// Which kind of trigger started each run of this journal, for the lists of executions.
Reply run_origins(const Host& host, const Nothing&);

}  // namespace squads::triggers
