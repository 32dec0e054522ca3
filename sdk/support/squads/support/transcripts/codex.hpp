// Reads Codex's transcripts: $CODEX_HOME/sessions/YYYY/MM/DD/rollout-TIME-THREAD.jsonl.
#pragma once

#include <squads/attempt.hpp>

namespace squads::transcripts {

// Codex counts cached tokens in the input, and reasoning in the output.
Tokens codex_tokens(auto usage) {
    const std::int64_t read = usage["cached_input_tokens"].count();
    const std::int64_t written = usage["cache_write_input_tokens"].count();
    return {.input = std::max<std::int64_t>(usage["input_tokens"].count() - read - written, 0),
            .output = usage["output_tokens"].count(),
            .cache_write = written,
            .cache_read = read};
}

// The model call that a line records, if any. A `token_count` line repeats it, so is passed over.
std::optional<Usage> codex_usage(auto line) {
    if (line["type"] != "token_usage_record") {
        return std::nullopt;
    }
    const auto record = line["payload"];
    return Usage{.call = record["response_id"].text(),
                 .model = record["model"].text(),
                 .tokens = codex_tokens(record["usage"])};
}

}  // namespace squads::transcripts
