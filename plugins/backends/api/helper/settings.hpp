// What one launch is to call, and within which limits. All but the model comes from the
// environment.
#pragma once

#include <squads/attempt.hpp>

#include "providers.hpp"

namespace squads::api {

enum class Reasoning { Usual, Off, Adaptive, Budgeted };

struct Settings {
    const Provider* provider = nullptr;
    std::string model;
    std::string url;  // Without a slash at its end.
    std::string key;
    std::string key_variable;
    std::string effort;
    Reasoning reasoning = Reasoning::Usual;
    std::int64_t reasoning_tokens = 0;
    std::int64_t max_output_tokens = 0;
    std::int64_t max_reads = 0;
    std::int64_t max_context_bytes = 0;
    bool cache = true;
};

// Throws a Halt if there is no key, or a variable has a bad value.
Settings settings_for(const AttemptSpec& spec);

}  // namespace squads::api
