// What the plugin and its helper say to each other, as one JSON object a line. The helper reads a
// Job and then the host's own orders; it writes the host's own events, and those below.
#pragma once

#include <squads/attempt.hpp>

namespace squads::api {

// With this argument and a provider's name, the helper only tries the key.
inline constexpr const char* probe_argument = "probe";

struct Job {
    AttemptSpec spec;
    std::string prompt;
    SQUADS_FIELDS(spec, prompt)
};

// More of the answer, as it streams in.
struct Piece {
    static constexpr const char* type = "piece";
    std::string text;
    SQUADS_FIELDS(text)
};

// What followed the answer's first bytes was a remark before a tool call, or a reply that broke
// off.
struct Retraction {
    static constexpr const char* type = "retraction";
    size_t kept_bytes = 0;
    SQUADS_FIELDS(kept_bytes)
};

}  // namespace squads::api
