#include "assistants/profile.hpp"

namespace squads::testing::copilot_profile {
namespace {

void connect_copilot(Scratch& scratch, const std::string& url) {
    install_assistant(scratch, "copilot");
    scratch.variables["COPILOT_OFFLINE"] = "true";
    scratch.variables["COPILOT_PROVIDER_BASE_URL"] = url + "/v1";
    scratch.variables["COPILOT_PROVIDER_API_KEY"] = "dummy";
    scratch.variables["COPILOT_MODEL"] = "gpt-4.1";
    scratch.write(scratch.home / ".copilot/settings.json", R"({"beep": false})");
}

const bool added = add_profile(
    {.name = "copilot",
     .connect = connect_copilot,
     .write =
         [](const fs::path& file, const std::string& content) {
             return use("create", {{"path", file}, {"file_text", content}});
         },
     .shell =
         [](const std::string& command) {
             return use("bash", {{"command", command}, {"description", "Run it"}});
         },
     .call_mcp = [](const std::string& server,
                    const std::string& tool) { return use(server + "-" + tool, Json::object()); },
     .settings = {".copilot/settings.json", ".copilot/mcp-config.json"}});

}  // namespace
}  // namespace squads::testing::copilot_profile
