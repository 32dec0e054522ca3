// Reads Gemini CLI's transcripts: ~/.gemini/tmp/PROJECT/chats/session-TIME-ID8.jsonl, and its
// subagents' in chats/ID/.
#pragma once

#include <squads/attempt.hpp>

namespace squads::transcripts {

// The model call that a line records, if any. A message is written again whenever its tools
// progress, so keep one for each `call`.
std::optional<Usage> gemini_usage(auto line) {
    const auto tokens = line["tokens"];
    if (line["type"] != "gemini" || !tokens.exists()) {
        return std::nullopt;
    }
    const std::int64_t cached = tokens["cached"].count();
    return Usage{.call = line["id"].text(),
                 .model = line["model"].text(),
                 .tokens = {.input = std::max<std::int64_t>(tokens["input"].count() - cached, 0) +
                                     tokens["tool"].count(),
                            .output = tokens["output"].count() + tokens["thoughts"].count(),
                            .cache_read = cached}};
}

}  // namespace squads::transcripts
