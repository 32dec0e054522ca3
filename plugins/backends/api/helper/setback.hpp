// Why a call gave no reply, and whether to make it again.
#pragma once

#include "dialect.hpp"

namespace squads::api {

struct Setback {
    Failure failure;
    int status = 0;
    std::optional<std::chrono::milliseconds> wait;  // That the server asked for.
    bool passes = false;                            // The same call may succeed later.
};

Setback setback_of(const Settings& settings, const http::Response& response);

// For an error that came in the middle of a stream.
Setback setback_of(const Settings& settings, Node error);

// For a call that got no answer.
Setback setback_of(const Settings& settings, const Error& error);

}  // namespace squads::api
