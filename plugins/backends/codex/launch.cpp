#include "launch.hpp"

#include <fmt/format.h>

#include <squads/support/assistant.hpp>
#include <squads/support/files.hpp>

#include <squads/support/assistants/desk.hpp>

namespace squads::codex {
namespace {

// Its own sandbox cannot be made inside ours, which then does that work.
constexpr const char* no_sandbox = "--sandbox=danger-full-access";

// TOML reads JSON's strings, booleans and lists; only its tables are spelt otherwise.
std::string to_toml(const Json& value) {
    if (!value.is_object()) {
        return to_text(value);
    }
    Row pairs;
    for (const auto& item : value.items()) {
        pairs.push_back(to_text(item.key()) + "=" + to_toml(item.value()));
    }
    return fmt::format("{{{}}}", fmt::join(pairs, ","));
}

void configure(Launch& launch, std::string_view key, const Json& value) {
    launch.argv.push_back(fmt::format("--config={}={}", key, to_toml(value)));
}

// A trusted project's hooks and MCP servers would run outside the sandbox.
void hold_to_reading(const AttemptSpec& spec, Launch& launch) {
    launch.argv.insert(launch.argv.end(),
                       {spec.sandboxed ? no_sandbox : "--sandbox=read-only", "--ignore-rules"});
    Json projects;
    for (fs::path folder = spec.workspace; folder.has_relative_path();
         folder = folder.parent_path()) {
        projects[folder.string()]["trust_level"] = "untrusted";
    }
    configure(launch, "projects", projects.is_null() ? Json::object() : projects);
    configure(launch, "features.hooks", false);
}

void hold_to_editing(const AttemptSpec& spec, Launch& launch) {
    launch.argv.insert(launch.argv.end(), {"--sandbox=workspace-write", "--ignore-rules"});
    Row roots = spec.writable;
    roots.push_back(spec.artifact_dir);
    for (const std::string& root : roots) {
        launch.writable.push_back(root + "/");  // The sandbox passes over one that is missing.
    }
    configure(launch, "sandbox_workspace_write.writable_roots", roots);
    configure(launch, "sandbox_workspace_write.exclude_slash_tmp", true);
    configure(launch, "sandbox_workspace_write.exclude_tmpdir_env_var", false);
}

// Settings reach Codex only in argv, so a server's arguments and variables go in a private script.
Json local_server(const AttemptSpec& spec, Node server, Launch& launch) {
    std::string script;
    for (const auto& [name, value] : server["env"].entries()) {
        const std::string text = value.json().is_string() ? value.text() : to_text(value.json());
        script += fmt::format("export {}\n", shell_quote(fmt::format("{}={}", name, text)));
    }
    script += "exec " + shell_quote(server["command"].text());
    for (const auto& [position, argument] : server["args"].entries()) {
        script += " " + shell_quote(argument.text());
    }
    const std::string file = fmt::format("server-{}.sh", launch.files.size());
    launch.files[file] = script + "\n";
    return {{"command", "/bin/sh"}, {"args", Row{spec.scratch + "/" + file}}};
}

Json remote_server(Node server, Launch& launch) {
    Json headers = Json::object();
    for (const auto& [name, value] : server["headers"].entries()) {
        const std::string variable = fmt::format("SQUADS_MCP_SECRET_{}", launch.environment.size());
        launch.environment[variable] = value.text();
        headers[name] = variable;
    }
    return {{"url", server["url"].text()}, {"env_http_headers", headers}};
}

void add_servers(const AttemptSpec& spec, Node given, Launch& launch, Out& out) {
    Json servers;
    for (const auto& [name, server] : given.entries()) {
        if (server["url"].text().find_first_of("?@") != std::string::npos) {
            out.emit(
                Notice{fmt::format("the MCP server '{}' is left out: its URL may hold a "
                                   "secret, which Codex would show in the process list",
                                   name)});
            continue;
        }
        servers[name] = server["url"].exists() ? remote_server(server, launch)
                                               : local_server(spec, server, launch);
        // Codex merges this with the user's own server of that name.
        servers[name].update(
            {{"enabled", true}, {"required", true}, {"default_tools_approval_mode", "approve"}});
    }
    if (!servers.is_null()) {
        configure(launch, "mcp_servers", servers);
    }
}

}  // namespace

Launch launch_for(const AttemptSpec& spec, Out& out) {
    Launch launch{.argv = {"codex", "exec", "--json", "--skip-git-repo-check"}};
    if (spec.sandboxed) {
        const std::string home = own_folder("CODEX_HOME", ".codex");
        launch.writable = {home + "/"};
        launch.needs = {.logins = {home + "/auth.json"},
                        .settings = {home + "/*.toml", home + "/AGENTS.md", home + "/skills"},
                        .variables = {"OPENAI_*", "CODEX_*"},
                        .hosts = {"api.openai.com", "auth.openai.com", "chatgpt.com"}};
    }
    // The agent may write TMPDIR, so the servers' scripts, which run unconfined, lie above it.
    launch.files["tmp/.keep"] = "";
    launch.environment["TMPDIR"] = spec.scratch + "/tmp";
    configure(launch, "approval_policy", "never");
    if (!spec.model.empty()) {
        launch.argv.push_back("--model=" + spec.model);
    }
    const Equipment equipment = spec.equipment.value_or(Equipment{});
    if (!equipment.effort.empty()) {
        configure(launch, "model_reasoning_effort", equipment.effort);
    }
    if (spec.permissions == Permissions::Read) {
        hold_to_reading(spec, launch);
    } else if (spec.permissions == Permissions::Edit && !spec.sandboxed) {
        hold_to_editing(spec, launch);
    } else {
        launch.argv.emplace_back(no_sandbox);
    }
    const Json servers = servers_at_level(spec);
    add_servers(spec, Node(servers), launch, out);
    if (!spec.conversation.empty()) {
        launch.argv.insert(launch.argv.end(), {"resume", spec.conversation});
    }
    launch.argv.emplace_back("-");
    return launch;
}

}  // namespace squads::codex
