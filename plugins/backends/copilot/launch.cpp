#include "launch.hpp"

#include <fmt/format.h>

#include <squads/support/assistant.hpp>
#include <squads/support/files.hpp>

#include <squads/support/assistants/desk.hpp>

namespace squads::copilot {
namespace {

constexpr const char* grant_hook =
#include "grant.sh.inc"
    ;

std::string bash_array(const Row& commands) {
    std::string words;
    for (const std::string& command : commands) {
        const std::string spelt = to_text(command);
        words += shell_quote(spelt.substr(1, spelt.size() - 2)) + " ";
    }
    return "(" + words + ")";
}

// The script is in the hook itself, which is read at the start: the agent can write to the scratch.
void add_shell_grants(const AttemptSpec& spec, Launch& launch) {
    const ShellGrants grants(spec);
    if (grants.any) {
        launch.argv.emplace_back("--allow-tool=shell");
    } else if (!grants.exact.empty() || !grants.prefixes.empty()) {
        const Json hook{{"type", "command"},
                        {"bash", fmt::format("exact={}\nprefixes={}\n{}", bash_array(grants.exact),
                                             bash_array(grants.prefixes), grant_hook)}};
        launch.files["plugin/plugin.json"] = to_text({{"name", "squads"}, {"hooks", "hooks.json"}});
        launch.files["plugin/hooks.json"] =
            to_text({{"version", 1}, {"hooks", {{"preToolUse", Json::array({hook})}}}});
        launch.argv.push_back(fmt::format("--plugin-dir={}/plugin", spec.scratch));
    }
}

Row permission_arguments(const AttemptSpec& spec) {
    if (spec.permissions == Permissions::Full) {
        return {"--allow-all"};
    }
    const ShellGrants grants(spec);
    const bool fetches = std::ranges::count(rules_of(spec), "WebFetch") > 0;
    Row arguments;
    const bool has_shell = grants.any || !grants.exact.empty() || !grants.prefixes.empty();
    if (fetches) {
        arguments.emplace_back("--allow-all-urls");
    }
    if (spec.permissions == Permissions::Edit) {
        arguments.emplace_back("--allow-tool=write");
    } else {
        arguments.insert(
            arguments.end(),
            {fmt::format("--available-tools=view,grep,rg,glob{}{}{}",
                         has_shell ? ",bash,read_bash,stop_bash" : "", fetches ? ",web_fetch" : "",
                         has_desk_server(spec) ? fmt::format(",{}", desk_server) : ""),
             "--deny-tool=write", "--disable-builtin-mcps"});
    }
    return arguments;
}

void add_servers(const AttemptSpec& spec, Launch& launch) {
    Json servers = servers_at_level(spec);
    if (servers.empty()) {
        return;
    }
    for (const auto& [name, server] : servers.items()) {
        server.emplace("tools", Json::array({"*"}));
        if (server.contains("command")) {
            server.emplace("args", Json::array());
        }
        launch.argv.push_back("--allow-tool=" + name);
    }
    launch.files["mcp.json"] = to_text({{"mcpServers", servers}});
    launch.argv.push_back(fmt::format("--additional-mcp-config=@{}/mcp.json", spec.scratch));
}

void add_briefing(const AttemptSpec& spec, Launch& launch) {
    constexpr const char* variable = "COPILOT_CUSTOM_INSTRUCTIONS_DIRS";
    if (!spec.briefing.empty()) {
        const std::string users = environment(variable);
        launch.files["role/squads.instructions.md"] = "---\napplyTo: \"**\"\n---\n" + spec.briefing;
        launch.environment[variable] = users + (users.empty() ? "" : ",") + spec.scratch + "/role";
    }
}

}  // namespace

std::string state_folder() {
    return own_folder("COPILOT_HOME", ".copilot");
}

Launch launch_for(const AttemptSpec& spec, const std::string& session) {
    // Given a lost session, --session-id would begin it afresh without a word.
    Launch launch{
        .argv = {"copilot", "--output-format=json", "--no-auto-update", "--no-ask-user",
                 (spec.conversation.empty() ? "--session-id=" : "--resume=") + session},
        // It unpacks itself into the cache.
        .writable = {state_folder() + "/", own_folder("XDG_CACHE_HOME", ".cache") + "/copilot/"},
        .needs = {.settings = {state_folder() + "/config.json", state_folder() + "/settings.json"},
                  .variables = {"COPILOT_*"},
                  .hosts = {"api.github.com", "*.githubcopilot.com"}}};
    std::ranges::copy(permission_arguments(spec), std::back_inserter(launch.argv));
    // The provider that a user has put in GitHub's place need not have the models of our tiers.
    const bool is_tier = spec.model == small_model || spec.model == large_model;
    if (!spec.model.empty() && (!is_tier || environment("COPILOT_PROVIDER_BASE_URL").empty())) {
        launch.argv.push_back("--model=" + spec.model);
    }
    if (spec.equipment && !spec.equipment->effort.empty()) {
        launch.argv.push_back("--reasoning-effort=" + spec.equipment->effort);
    }
    if (!spec.artifact_dir.starts_with(spec.workspace + "/")) {
        launch.argv.push_back("--add-dir=" + spec.artifact_dir);
    }
    add_shell_grants(spec, launch);
    add_servers(spec, launch);
    add_briefing(spec, launch);
    if (spec.permissions != Permissions::Full) {
        launch.environment["COPILOT_ALLOW_ALL"] = std::nullopt;
    }
    if (spec.permissions == Permissions::Read) {
        for (const std::string programs : {"EXTENSIONS", "REPO_HOOKS", "WORKSPACE_MCP"}) {
            launch.environment["GITHUB_COPILOT_PROMPT_MODE_" + programs] = std::nullopt;
        }
    }
    return launch;
}

}  // namespace squads::copilot
