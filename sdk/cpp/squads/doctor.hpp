// How a plugin adds to what `doctor` looks at.
#pragma once

#include <squads/json.hpp>

namespace squads::doctor {

// Takes a Request. Its data is a list of Checks.
inline constexpr const char* topic = "doctor.checks";

struct Request {
    bool fix = false;      // Mend what can be mended without losing anything.
    bool offline = false;  // Ask no server.
    SQUADS_FIELDS(fix, offline)
};

enum class Health { Ok, Warning, Error };
SQUADS_ENUM(Health, "ok", "warning", "error")

struct Check {
    std::string name;
    Health status = Health::Ok;
    std::string detail;
    std::string hint;
    bool fixable = false;
    bool fixed = false;  // Just now.
    SQUADS_FIELDS(name, status, detail, hint, fixable, fixed)
};

using Checks = std::vector<Check>;

}  // namespace squads::doctor
