#include "assistants/profile.hpp"

namespace squads::testing::opencode_profile {
namespace {

void connect_opencode(Scratch& scratch, const std::string& url) {
    install_assistant(scratch, "opencode");
    for (const std::string part : {"MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD"}) {
        scratch.variables["OPENCODE_DISABLE_" + part] = "1";
    }
    scratch.variables["npm_config_offline"] = "true";
    const Json provider{
        {"npm", "@ai-sdk/openai-compatible"},
        {"options", {{"baseURL", url + "/v1"}, {"apiKey", "dummy"}}},
        {"models", {{"m1", {{"variants", {{"high", {{"reasoningEffort", "high"}}}}}}}}}};
    // The backend sets this variable too, so nothing would work if it dropped the user's value.
    scratch.variables["OPENCODE_CONFIG_CONTENT"] = Json{{"provider", {{"mock", provider}}}}.dump();
    scratch.write(scratch.home / ".config/opencode/opencode.json", R"({"model": "mock/m1"})");
}

const bool added = add_profile(
    {.name = "opencode",
     .connect = connect_opencode,
     .write =
         [](const fs::path& file, const std::string& content) {
             return use("write", {{"filePath", file}, {"content", content}});
         },
     .shell =
         [](const std::string& command) {
             return use("bash", {{"command", command}, {"description", "Run it"}});
         },
     .call_mcp = [](const std::string& server,
                    const std::string& tool) { return use(server + "_" + tool, Json::object()); },
     .settings = {".config/opencode/opencode.json"}});

}  // namespace
}  // namespace squads::testing::opencode_profile
