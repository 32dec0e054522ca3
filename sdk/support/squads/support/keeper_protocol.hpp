// Between the runner, or a station on another machine, and a keeper, which is started as
//
//   keeper MARK DIRECTORY SCRATCH [WRITABLE...] -- PROGRAM [ARGUMENT...]
//
// with the program's stdin, stdout and stderr, and one end of a socket as descriptor 3. A byte on
// the socket, or its closing, ends the program. The keeper's last act is to write a Report there.
// It removes the folder SCRATCH, unless that is empty text. With any WRITABLE, which are absolute
// paths, the program can write nowhere else.
//
//   keeper --confine WRITABLE... -- PROGRAM [ARGUMENT...]
//
// only confines its writes, and becomes the program. That is for use inside an executor.
#pragma once

#include <cstdint>

namespace squads::keeper {

inline constexpr int control_descriptor = 3;
inline constexpr const char* confine_flag = "--confine";

// The program and its descendants carry MARK in this variable; the keeper itself does not.
inline constexpr const char* mark_variable = "SQUADS_ATTEMPT_ID";

// For a short program that must not be cut off halfway: how long it may go on once its runner is
// gone.
inline constexpr const char* patience_variable = "SQUADS_PATIENCE_MS";

// What the name of a SCRATCH begins with.
inline constexpr const char* scratch_prefix = "squads-scratch-";

struct Report {
    std::int32_t start_error = 0;  // An errno, if the program could not be started.
    std::int32_t exit_status = 0;  // The exit code, or 128 plus the signal.
};

}  // namespace squads::keeper
