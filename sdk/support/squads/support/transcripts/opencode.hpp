// OpenCode's record of a model call: a "step-finish" part, in its events and in `opencode export`.
#pragma once

#include <squads/attempt.hpp>

namespace squads::transcripts {

// A part does not name its model; the message that holds it does.
Usage opencode_usage(auto part, const std::string& model) {
    const auto used = part["tokens"];
    Usage usage{.call = part["id"].text(),
                .model = model,
                .tokens = {.input = used["input"].count(),
                           .output = used["output"].count() + used["reasoning"].count(),
                           .cache_write = used["cache"]["write"].count(),
                           .cache_read = used["cache"]["read"].count()}};
    // A model that OpenCode has no price for is reported as free.
    if (const double usd = part["cost"].number(); usd > 0) {
        usage.cost_micros = to_micros(usd);
    }
    return usage;
}

}  // namespace squads::transcripts
