// pi's session files, in ~/.pi/agent/sessions. A line holds a `message` as its events do.
#pragma once

#include <squads/attempt.hpp>

namespace squads::transcripts {

// The model call that a line reports, if any. A fork copies lines, with the same `call`.
std::optional<Usage> pi_usage(auto line) {
    const auto message = line["message"];
    const auto used = message["usage"];
    Usage usage{.call = message["responseId"].text(),
                .model = message["model"].text(),
                .tokens = {.input = used["input"].count(),
                           .output = used["output"].count(),
                           .cache_write = used["cacheWrite"].count(),
                           .cache_read = used["cacheRead"].count()}};
    if (message["role"] != "assistant" || usage.tokens == Tokens{}) {
        return std::nullopt;
    }
    // Some local servers give every reply the same id, or none.
    usage.call += "@" + std::to_string(std::llround(message["timestamp"].number()));
    // A model that pi has no price for is reported as free.
    if (const double usd = used["cost"]["total"].number(); usd > 0) {
        usage.cost_micros = to_micros(usd);
    }
    return usage;
}

}  // namespace squads::transcripts
