#include <fmt/format.h>

#include "assistants/profile.hpp"

namespace squads::testing::codex_profile {
namespace {

void connect(Scratch& scratch, const std::string& url) {
    install_assistant(scratch, "codex");
    scratch.variables["MOCK_KEY"] = "dummy";
    scratch.write(scratch.home / ".codex/config.toml", fmt::format(R"(model_provider = "mock"
check_for_update_on_startup = false
analytics.enabled = false
features.plugins = false
[model_providers.mock]
name = "mock"
base_url = "{}/v1"
env_key = "MOCK_KEY"
wire_api = "responses"
)",
                                                                   url));
}

ModelReply shell(const std::string& command) {
    return use("exec_command", {{"cmd", command}});
}

ModelReply write(const fs::path& file, const std::string& content) {
    return shell(fmt::format(
        "apply_patch <<'END'\n*** Begin Patch\n*** Add File: {}\n+{}*** End Patch\nEND\n",
        file.string(), content));
}

ModelReply call_mcp(const std::string& server, const std::string& tool) {
    return use("mcp__" + server + "::" + tool, Json::object());
}

const bool added = add_profile({.name = "codex",
                                .connect = connect,
                                .write = write,
                                .shell = shell,
                                .call_mcp = call_mcp,
                                .settings = {".codex/config.toml"}});

}  // namespace
}  // namespace squads::testing::codex_profile
