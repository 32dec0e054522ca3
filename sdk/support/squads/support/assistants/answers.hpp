#pragma once

#include <squads/attempt.hpp>

namespace squads {

// What the model is told of a no.
inline std::string refusal_in(const Answer& answer) {
    return answer.reason.empty() ? "This call is not allowed. Go on without it."
                                 : "This call is not allowed: " + answer.reason;
}

}  // namespace squads
