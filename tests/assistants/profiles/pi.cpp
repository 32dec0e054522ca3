#include "assistants/profile.hpp"

namespace squads::testing::pi_profile {
namespace {

void connect_pi(Scratch& scratch, const std::string& url) {
    install_assistant(scratch, "pi");
    scratch.variables["PI_OFFLINE"] = "1";
    scratch.variables["PI_TELEMETRY"] = "0";
    const Json provider{
        {"baseUrl", url},
        {"api", "anthropic-messages"},
        {"apiKey", "dummy"},
        {"models", Json::array({{{"id", "claude-sonnet-4-6"}, {"reasoning", true}}})}};
    scratch.write(scratch.home / ".pi/agent/models.json",
                  Json{{"providers", {{"mock", provider}}}}.dump());
    scratch.write(scratch.home / ".pi/agent/settings.json",
                  R"({"defaultProvider": "mock", "defaultModel": "claude-sonnet-4-6",
                      "retry": {"baseDelayMs": 50, "provider": {"maxRetries": 0}}})");
}

const bool added = add_profile(
    {.name = "pi",
     .connect = connect_pi,
     .write =
         [](const fs::path& file, const std::string& content) {
             return use("write", {{"path", file}, {"content", content}});
         },
     .shell = [](const std::string& command) { return use("bash", {{"command", command}}); },
     .settings = {".pi/agent/settings.json", ".pi/agent/models.json"},
     .asks = true});

}  // namespace
}  // namespace squads::testing::pi_profile
