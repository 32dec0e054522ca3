// One go of a squads command in a process of its own, so that a slow one never holds up the screen.
#pragma once

#include <sys/types.h>

#include <squads/operation.hpp>
#include <squads/support/files.hpp>

namespace squads::watch {

class Command {
public:
    // `words` follow the program's name as they are: no shell sees them. It can start no run.
    explicit Command(Row words);
    Command(const Command&) = delete;
    ~Command();

    // Readable once it has ended.
    int descriptor() const { return handle_.get(); }

    // Its exit code, or 128 plus the signal.
    int wait();

    // What it has printed so far.
    std::string output() const;
    std::string errors() const;

    // The error that it printed on exiting with 2, as one of our own.
    Error refusal() const;

private:
    Descriptor output_;
    Descriptor errors_;
    Descriptor handle_;
    pid_t pid_ = 0;
};

}  // namespace squads::watch
