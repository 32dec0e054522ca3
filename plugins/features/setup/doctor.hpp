#pragma once

#include <squads/doctor.hpp>
#include <squads/host.hpp>

namespace squads::setup {

struct DoctorRequest : doctor::Request {
    std::string on;  // An executor to try, in place of this machine's assistants.
    SQUADS_FIELDS(fix, offline, on)
};

// Checks what a run needs, without a model call. It fails if a real run could not start.
Reply run_doctor(const Host& host, const DoctorRequest& request);

}  // namespace squads::setup
