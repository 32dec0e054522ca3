#include "assistants/profile.hpp"

namespace squads::testing::gemini_profile {
namespace {

void connect(Scratch& scratch, const std::string& url) {
    install_assistant(scratch, "gemini");
    scratch.variables["GEMINI_API_KEY"] = "dummy";
    scratch.variables["GOOGLE_GEMINI_BASE_URL"] = url;
    scratch.write(scratch.home / ".gemini/settings.json",
                  R"({"security": {"auth": {"selectedType": "gemini-api-key"}},
                      "privacy": {"usageStatisticsEnabled": false},
                      "general": {"enableAutoUpdate": false, "maxAttempts": 2}})");
}

ModelReply write(const fs::path& file, const std::string& content) {
    return use("write_file", {{"file_path", file}, {"content", content}});
}

ModelReply shell(const std::string& command) {
    return use("run_shell_command", {{"command", command}});
}

ModelReply call_mcp(const std::string& server, const std::string& tool) {
    return use("mcp_" + server + "_" + tool, Json::object());
}

const bool added = add_profile({.name = "gemini",
                                .connect = connect,
                                .write = write,
                                .shell = shell,
                                .call_mcp = call_mcp,
                                .settings = {".gemini/settings.json"}});

}  // namespace
}  // namespace squads::testing::gemini_profile
