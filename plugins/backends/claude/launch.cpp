#include "launch.hpp"

#include <fmt/format.h>

#include <squads/support/assistant.hpp>

#include <squads/support/assistants/desk.hpp>
#include "permissions.hpp"

namespace squads::claude {
namespace {

// Claude Code's own cap is only a backstop, set well above ours. At the cap it would drop an answer
// that is paid for and leave its subagents' calls uncounted, which our gate does not.
std::string backstop_usd(Micros allowance) {
    return fmt::format("{:.2f}", to_usd(allowance + std::max(allowance / 2, to_micros(1))));
}

Needs claude_needs() {
    const std::string folder = own_folder("CLAUDE_CONFIG_DIR", ".claude");
    Needs needs{.logins = {folder + "/.credentials.json"},
                .variables = {"ANTHROPIC_*", "CLAUDE_*", "DISABLE_*", "API_TIMEOUT_MS",
                              "MAX_THINKING_TOKENS"},
                .hosts = {"api.anthropic.com", "platform.claude.com"},
                // The rest of this file is about the user's other projects and servers.
                .extracts = {{own_folder("CLAUDE_CONFIG_DIR", "") + "/.claude.json",
                              {"oauthAccount", "primaryApiKey", "userID"}}}};
    for (const char* name : {"settings.json", "CLAUDE.md", "agents", "commands", "skills"}) {
        needs.settings.push_back(folder + "/" + name);
    }
    return needs;
}

}  // namespace

Launch launch_for(const AttemptSpec& spec) {
    Launch launch{.argv = {"claude", "-p", "--verbose", "--include-partial-messages",
                           "--input-format", "stream-json", "--output-format", "stream-json"},
                  .keep_input_open = true};
    const auto add = [&](const std::vector<std::string>& more) {
        launch.argv.insert(launch.argv.end(), more.begin(), more.end());
    };
    add({"--model", spec.model.empty() ? "sonnet" : spec.model});
    add(permission_arguments(spec));
    add({"--disallowedTools=Read(//**/.squad/secrets.yaml)"});
    if (!spec.conversation.empty()) {
        add({"--resume", spec.conversation});
    }
    if (!spec.briefing.empty()) {
        launch.files["briefing.md"] = spec.briefing;
        add({"--append-system-prompt-file", spec.scratch + "/briefing.md"});
    }
    const Equipment equipment = spec.equipment.value_or(Equipment{});
    if (!equipment.effort.empty()) {
        add({"--effort=" + equipment.effort});
    }
    Json servers = servers_at_level(spec);
    if (has_desk_server(spec)) {
        servers[desk_server]["alwaysLoad"] = true;  // Or finding its tools would cost a model call.
    }
    if (!servers.empty()) {
        launch.files["mcp.json"] = to_text({{"mcpServers", servers}});
        add({"--mcp-config", spec.scratch + "/mcp.json"});
        for (const auto& server : servers.items()) {
            add({"--allowedTools=mcp__" + server.key()});
        }
    }
    if (spec.allowance_micros) {
        add({"--max-budget-usd", backstop_usd(*spec.allowance_micros)});
    }
    if (!spec.artifact_dir.starts_with(spec.workspace + "/")) {
        add({"--add-dir=" + spec.artifact_dir});
    }

    launch.writable = {own_folder("CLAUDE_CONFIG_DIR", ".claude") + "/",
                       own_folder(nullptr, ".claude.json")};
    launch.needs = claude_needs();
    if (spec.sandboxed) {
        launch.environment["IS_SANDBOX"] = "1";  // Else it refuses root a full shell.
    }
    launch.environment["CLAUDE_CODE_TMPDIR"] = spec.scratch;
    // Background work would start paid turns after the answer.
    launch.environment["CLAUDE_CODE_DISABLE_BACKGROUND_TASKS"] = "1";
    // These describe the session that started us, if one did.
    for (const char* name :
         {"CLAUDECODE", "CLAUDE_PID", "CLAUDE_CODE_SESSION_ID", "CLAUDE_CODE_CHILD_SESSION",
          "CLAUDE_CODE_ENTRYPOINT", "CLAUDE_CODE_MESSAGING_SOCKET", "CLAUDE_CODE_MESSAGING_TOKEN",
          "AI_AGENT"}) {
        launch.environment[name] = std::nullopt;
    }
    return launch;
}

}  // namespace squads::claude
