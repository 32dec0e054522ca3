#include "assistants/profile.hpp"

namespace squads::testing::claude_profile {
namespace {

void connect(Scratch& scratch, const std::string& url) {
    connect_claude(scratch, url);
    scratch.write(scratch.home / ".claude/settings.json",
                  R"({"env": {"CLAUDE_CODE_MAX_RETRIES": "2"}})");
}

const bool added =
    add_profile({.name = "claude",
                 .connect = connect,
                 .write =
                     [](const fs::path& file, const std::string& content) {
                         return use("Write", {{"file_path", file}, {"content", content}});
                     },
                 .shell = run_command,
                 .call_mcp =
                     [](const std::string& server, const std::string& tool) {
                         return use("mcp__" + server + "__" + tool, Json::object());
                     },
                 .settings = {".claude/settings.json"},
                 .asks = true});

}  // namespace
}  // namespace squads::testing::claude_profile
