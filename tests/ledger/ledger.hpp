// What the ledger's tests share.
#pragma once

#include <unistd.h>

#include <fstream>
#include <squads/support/format.hpp>

#include "support/fixture.hpp"

namespace squads::testing {

inline Tokens tokens_in(const Json& row) {
    return {row.at("inputTokens"), row.at("outputTokens"), row.at("cacheWriteTokens"),
            row.at("cacheWriteHourTokens"), row.at("cacheReadTokens")};
}

class LedgerTest : public ScratchTest {
protected:
    const fs::path transcript = home / ".claude/projects/p/one.jsonl";
    const fs::path ledger = home / ".local/state/squads/ledger";

    // A reply of Claude's with only output, which costs 15 micro-dollars a token.
    Json reply(const std::string& id, int output, const Json& changes = Json::object()) const {
        Json record{{"type", "assistant"},
                    {"sessionId", "one"},
                    {"cwd", project},
                    {"timestamp", format_iso_time(now_ms())},
                    {"message",
                     {{"id", id},
                      {"model", "claude-sonnet-4-5"},
                      {"usage", {{"input_tokens", 0}, {"output_tokens", output}}}}}};
        record.merge_patch(changes);
        return record;
    }

    std::string line(const std::string& id, int output,
                     const Json& changes = Json::object()) const {
        return reply(id, output, changes).dump() + "\n";
    }

    static void append(const fs::path& path, const std::string& text) {
        make_folders(path.parent_path());
        std::ofstream(path, std::ios::app) << text;
    }

    // Without root's power to pass over permissions.
    Result unprivileged(Words arguments) {
        arguments.insert(arguments.begin(), program);
        if (::geteuid() == 0) {
            arguments.insert(arguments.begin(),
                             {"setpriv", "--bounding-set=-dac_override,-dac_read_search"});
        }
        return spawn(arguments).wait();
    }

    Json everything(const std::string& by = "model") { return json({"cost", "--all", "--by", by}); }
    std::int64_t output_tokens() { return everything().at("totals").at("outputTokens"); }

    // Each row's output tokens, by its key.
    static Json outputs(const Json& report) {
        Json outputs = Json::object();
        for (const Json& row : report.at("rows")) {
            outputs[row["key"].get<std::string>()] = row["outputTokens"];
        }
        return outputs;
    }
};

}  // namespace squads::testing
