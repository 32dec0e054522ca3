// Copilot CLI's transcripts: ~/.copilot/session-state/ID/events.jsonl.
#pragma once

#include <squads/attempt.hpp>

namespace squads::transcripts {

// The model call that a line reports, if any. Its `cost` is not in dollars, and is left out.
std::optional<Usage> copilot_usage(auto line) {
    if (line["type"] != "session.usage_record") {
        return std::nullopt;
    }
    const auto used = line["data"]["usage"];
    Tokens tokens{.output = used["outputTokens"].count(),
                  .cache_write = used["cacheWriteTokens"].count(),
                  .cache_read = used["cacheReadTokens"].count()};
    tokens.input = std::max<std::int64_t>(
        used["inputTokens"].count() - tokens.cache_write - tokens.cache_read, 0);
    return Usage{.call = line["id"].text(), .model = used["model"].text(), .tokens = tokens};
}

}  // namespace squads::transcripts
