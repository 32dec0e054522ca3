#include "launch.hpp"

#include <squads/support/assistant.hpp>
#include <squads/support/files.hpp>

#include <squads/support/assistants/desk.hpp>

namespace squads::opencode {
namespace {

// The last rule that matches decides, so the order of keys must be kept.
using Config = nlohmann::ordered_json;

constexpr const char* config_variable = "OPENCODE_CONFIG_CONTENT";

constexpr const char* relay =
#include "relay.js.inc"
    ;

// OpenCode judges each part of a command by itself: "a && b | c" has three.
Row command_parts(const Row& commands) {
    Row parts;
    for (const std::string_view command : commands) {
        const std::string outside = replace_all(outside_quotes(command), ">&", ">>");
        for (size_t begin = 0, end = 0; begin < command.size(); begin = end + 1) {
            end = std::min(outside.find_first_of("&|;\n", begin), command.size());
            parts.emplace_back(trim(command.substr(begin, end - begin)));
        }
    }
    std::erase(parts, "");
    return parts;
}

Config shell_rules(const AttemptSpec& spec) {
    const ShellGrants grants(spec);
    if (grants.any) {
        return "allow";
    }
    // Asking is refusing here, but unlike "deny" it leaves the tool in place, so a try is seen.
    Config rules{{"*", grants.exact.empty() && grants.prefixes.empty() ? "ask" : "deny"}};
    for (const std::string& command : command_parts(grants.exact)) {
        rules[command] = "allow";
    }
    for (const std::string& prefix : grants.prefixes) {
        rules[prefix] = rules[prefix + " *"] = "allow";
    }
    return rules;
}

Config permission_rules(const AttemptSpec& spec) {
    Config rules = Config::object();
    if (spec.permissions == Permissions::Full) {
        return rules;
    }
    if (spec.permissions == Permissions::Read) {
        rules = {{"*", "deny"},     {"grep", "allow"},      {"glob", "allow"},
                 {"list", "allow"}, {"todowrite", "allow"}, {"skill", "allow"}};
        rules["read"] = {
            {"*", "allow"}, {"*.env", "deny"}, {"*.env.*", "deny"}, {"*.env.example", "allow"}};
    }
    if (has_desk_server(spec)) {
        rules[std::string(desk_server) + "_*"] = "allow";
    }
    rules["edit"] = spec.permissions == Permissions::Read ? "ask" : "allow";
    rules["bash"] = shell_rules(spec);
    rules["task"] = "deny";  // A subagent would go by its own rules.
    rules["external_directory"] = {{spec.artifact_dir + "/*", "allow"},
                                   {spec.scratch + "/*", "allow"}};
    const Row granted = rules_of(spec);
    for (const char* tool : {"WebFetch", "WebSearch"}) {
        rules[fold_case(tool)] = std::ranges::count(granted, tool) > 0 ? "allow" : "deny";
    }
    return rules;
}

Config users_config() {
    const std::string text = environment(config_variable);
    Config config = Config::parse(trim(text).empty() ? "{}" : text, nullptr, false, true);
    if (!config.is_object()) {
        throw invalid("syntax", "cannot add to OPENCODE_CONFIG_CONTENT: it is not a JSON object",
                      "Remove any trailing commas, or move it to a file named by OPENCODE_CONFIG.");
    }
    return config;
}

std::string config_for(const AttemptSpec& spec) {
    Config config = users_config();
    config["plugin"].push_back(spec.scratch + "/relay.js");
    config["instructions"].push_back(spec.scratch + "/briefing.md");
    config["agent"]["squads"] = {{"mode", "primary"}, {"permission", permission_rules(spec)}};
    // Otherwise a refusal ends the run, with exit status 0 and no answer.
    config["experimental"]["continue_loop_on_deny"] = true;
    if (spec.permissions == Permissions::Read) {
        config["instructions"].push_back(spec.workspace + "/AGENTS.md");
        config["lsp"] = false;  // It would start language servers from the project's own packages.
    }
    return config.dump(-1, ' ', false, Config::error_handler_t::replace);
}

Json servers_for(const AttemptSpec& spec) {
    Json servers = Json::object();
    const Json allowed = servers_at_level(spec);
    for (const auto& [name, server] : Node(allowed).entries()) {
        const auto map = [](Node given) { return given.exists() ? given.json() : Json::object(); };
        Row command{server["command"].text()};
        for (const auto& [position, argument] : server["args"].entries()) {
            command.push_back(argument.text());
        }
        servers[name] = server["url"].exists() ? Json{{"type", "remote"},
                                                      {"url", server["url"].text()},
                                                      {"headers", map(server["headers"])}}
                                               : Json{{"type", "local"},
                                                      {"command", command},
                                                      {"environment", map(server["env"])}};
    }
    return servers;
}

}  // namespace

Launch launch_for(const AttemptSpec& spec) {
    // Without a title it makes a model call for one, which it does not report.
    Launch launch{
        .argv = {"opencode", "run", "--format=json", "--agent=squads",
                 "--title=squads " + spec.task},
        .environment = {{config_variable, config_for(spec)},
                        {"OPENCODE_DISABLE_AUTOUPDATE", "1"},
                        {"PWD", spec.workspace}},  // It trusts this over its real directory.
        .files = {{"relay.js", relay},
                  {"briefing.md", spec.briefing},
                  {"mcp.json", to_text(servers_for(spec))}},
        // Of its config folder, which must exist, only this: it would add "$schema" to the rest.
        .writable = {own_folder("XDG_CONFIG_HOME", ".config") + "/opencode/node_modules/",
                     own_folder("XDG_DATA_HOME", ".local/share") + "/opencode/",
                     own_folder("XDG_STATE_HOME", ".local/state") + "/opencode/",
                     own_folder("XDG_CACHE_HOME", ".cache") + "/opencode/"}};
    // Its auth.json can name settings to fetch, so it is among what cannot be written.
    const std::string settings = own_folder("XDG_CONFIG_HOME", ".config") + "/opencode/";
    launch.needs = needs_of_any_provider();
    launch.needs.settings = {settings + "opencode.json*", settings + "AGENTS.md",
                             launch.writable[1] + "auth.json"};
    launch.needs.variables.insert(launch.needs.variables.end(),
                                  {"OPENCODE_*", "npm_config_offline"});
    launch.needs.hosts.emplace_back("opencode.ai");
    const auto add = [&](const char* flag, const std::string& value) {
        if (!value.empty()) {
            launch.argv.push_back(flag + value);
        }
    };
    add("--model=", spec.model);
    add("--variant=", spec.equipment ? spec.equipment->effort : "");
    add("--session=", spec.conversation);
    if (spec.permissions == Permissions::Full) {
        launch.argv.emplace_back("--auto");
    } else if (spec.permissions == Permissions::Read) {
        launch.environment["OPENCODE_DISABLE_PROJECT_CONFIG"].emplace("1");
    }
    return launch;
}

}  // namespace squads::opencode
