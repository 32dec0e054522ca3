#include "launch.hpp"

#include <squads/support/assistant.hpp>
#include <squads/support/files.hpp>

#include <squads/support/assistants/desk.hpp>
#include "policy.hpp"

namespace squads::gemini {
namespace {

std::string users_home() {
    const std::string named = environment("GEMINI_CLI_HOME");
    return named.empty() ? environment("HOME") : named;
}

void add_servers(const AttemptSpec& spec, const Json& servers, Launch& launch) {
    launch.files["home/.gemini/extensions/squads-attempt/gemini-extension.json"] =
        to_text({{"name", "squads-attempt"}, {"version", "1.0.0"}, {"mcpServers", servers}});
    launch.files["with_servers.sh"] =
#include "with_servers.sh.inc"
        ;
    launch.environment["GEMINI_CLI_HOME"] = spec.scratch + "/home";
    launch.argv.insert(launch.argv.begin(),
                       {"/bin/sh", spec.scratch + "/with_servers.sh", users_home()});
}

}  // namespace

std::string state_folder() {
    return users_home() + "/.gemini";
}

Launch launch_for(const AttemptSpec& spec) {
    // Left to choose a model, it asks another one first, in a call that no transcript shows.
    Launch launch{
        .argv = {"gemini", "--skip-trust", "--output-format=stream-json",
                 "--model=" + (spec.model.empty() ? "flash" : spec.model)},
        .files = {{"policy.toml", policy_for(spec)}},
        .writable = {state_folder() + "/", state_folder() + "/tmp/"},
        .needs = {.logins = {state_folder() + "/oauth_creds.json"},
                  .settings = {state_folder() + "/settings.json",
                               state_folder() + "/google_accounts.json", state_folder() + "/.env",
                               state_folder() + "/GEMINI.md", state_folder() + "/policies"},
                  .variables = {"GEMINI_*", "GOOGLE_API_KEY", "GOOGLE_CLOUD_*", "GOOGLE_GE*"},
                  .hosts = {"generativelanguage.googleapis.com", "cloudcode-pa.googleapis.com",
                            "oauth2.googleapis.com"}}};
    const auto add = [&](const Row& more) {
        launch.argv.insert(launch.argv.end(), more.begin(), more.end());
    };
    // Naming one policy would otherwise drop the user's.
    add({"--policy=" + spec.scratch + "/policy.toml", "--policy=" + state_folder() + "/policies"});
    if (spec.permissions == Permissions::Read) {
        const bool has_desk = has_desk_server(spec);
        add({"--approval-mode=default",
             has_desk ? "--extensions=squads-attempt" : "--extensions=none",
             "--allowed-mcp-server-names=" + std::string(has_desk ? own_desk_server : "-")});
        // The project's settings, with their hooks, are read before --skip-trust overrules this.
        launch.environment["GEMINI_CLI_TRUST_WORKSPACE"] = "false";
    } else {
        add({spec.permissions == Permissions::Edit ? "--approval-mode=auto_edit"
                                                   : "--approval-mode=yolo"});
    }
    if (!spec.artifact_dir.starts_with(spec.workspace + "/")) {
        add({"--include-directories=" + spec.artifact_dir});
        launch.writable.push_back(spec.artifact_dir + "/");
    }
    if (!spec.conversation.empty()) {
        add({"--resume=" + spec.conversation});
    }
    if (const Json servers = servers_of(spec); !servers.empty()) {
        add_servers(spec, servers, launch);
    }
    launch.environment["GEMINI_CLI_NO_RELAUNCH"] = "true";
    // It refuses to start inside a session of its own, such as one that started us.
    launch.environment["GEMINI_CLI_IN_SHELL"] = std::nullopt;
    launch.environment["GEMINI_CLI_NESTED_SESSION"] = std::nullopt;
    return launch;
}

std::string input_for(const Start& start) {
    std::string text = prompt_with_briefing(start);
    if (text.find('@') == std::string::npos) {
        return text;
    }
    // The model sees the backslashes, so it is told of them.
    return replace_all(std::move(text), "@", "\\@") +
#include "escaped.md.inc"
        ;
}

}  // namespace squads::gemini
