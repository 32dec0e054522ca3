// Notices runners that come and go, by their sockets in the state folder.
#pragma once

#include <squads/support/files.hpp>

namespace squads::panel {

class RunnerWatch {
public:
    explicit RunnerWatch(fs::path state);

    // Negative if the system has no inotify instance to spare.
    int descriptor() const { return inotify_.get(); }

    // Takes the events that wait, and says whether any may have been a runner's.
    bool drain();

private:
    void aim();

    fs::path state_;
    Descriptor inotify_;
    int watch_ = -1;
    bool arrived_ = false;  // Else it watches the nearest folder above, for the state to be made.
};

}  // namespace squads::panel
