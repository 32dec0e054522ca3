// Speaks to `squads mcp` line by line.
#pragma once

#include <squads/support/text.hpp>

#include "support/fixture.hpp"

namespace squads::testing {

inline std::string rpc(const std::string& method, const Json& params = Json::object()) {
    return Json{{"jsonrpc", "2.0"}, {"id", 1}, {"method", method}, {"params", params}}.dump();
}

inline std::string tool_call(const std::string& tool, const Json& arguments = Json::object()) {
    return rpc("tools/call", {{"name", tool}, {"arguments", arguments}});
}

inline std::vector<Json> frames_in(std::string_view output) {
    std::vector<Json> frames;
    for (const std::string_view line : split(output, '\n')) {
        if (!line.empty()) {
            frames.push_back(parse_json(line));
        }
    }
    return frames;
}

inline std::vector<Json> converse(Scratch& scratch, const Words& lines) {
    scratch.write(scratch.root / "frames", fmt::to_string(fmt::join(lines, "\n")));
    const Result result =
        scratch.shell(fmt::format("{} mcp < {}", shell_quote(scratch.program),
                                  shell_quote((scratch.root / "frames").string())));
    EXPECT_EQ(result.exit, 0) << result.err;
    return frames_in(result.out);
}

// A tool's text, with "ERROR: " before it if it failed.
inline std::string said_in(const Json& response) {
    if (!response.contains("result")) {
        return "ERROR: " + response.dump();
    }
    const Json& result = response["result"];
    return (result.at("isError") == true ? "ERROR: " : "") + text_of(result["content"][0]["text"]);
}

inline Words tool_names(const Json& listing) {
    Words names;
    for (const Json& tool : listing.at("tools")) {
        names.push_back(tool["name"]);
    }
    return names;
}

inline auto works(const std::string& part = "") {
    return AllOf(Not(::testing::StartsWith("ERROR: ")), HasSubstr(part));
}

inline auto is_refused(const std::string& part) {
    return AllOf(::testing::StartsWith("ERROR: "), HasSubstr(part));
}

}  // namespace squads::testing
