#include "policy.hpp"

#include <fmt/format.h>

#include <squads/support/assistant.hpp>
#include <squads/support/text.hpp>

#include <squads/support/assistants/desk.hpp>

namespace squads::gemini {
namespace {

// Above whatever the user's settings and saved approvals allow.
constexpr int grant_priority = 999;
constexpr int ban_priority = 998;
// Below every rule of the user's, so that those can still forbid.
constexpr int offer_priority = 0;

std::string rule(std::string_view decision, int priority, const Json& conditions) {
    std::string text =
        fmt::format("[[rule]]\ndecision = \"{}\"\npriority = {}\n", decision, priority);
    for (const auto& condition : conditions.items()) {
        text += fmt::format("{} = {}\n", condition.key(), to_text(condition.value()));
    }
    return text;
}

// A pattern is matched against the command as a JSON string, from after its opening quote.
std::string exact_pattern(std::string_view command) {
    std::string pattern;
    for (const char letter : to_text(std::string(command)).substr(1)) {
        pattern += std::string_view(R"(\.+*?()|[]{}^$)").find(letter) == std::string_view::npos
                       ? ""
                       : "\\";
        pattern += letter;
    }
    return pattern;
}

// Gemini CLI checks a whole command and then each part of it, so "a && b" needs three rules.
Row with_parts(const std::string& command) {
    const std::string outside = replace_all(outside_quotes(command), ">&", ">>");
    Row all{command};
    for (size_t begin = 0, end = 0; begin < command.size(); begin = end + 1) {
        end = std::min(outside.find_first_of("&|;\n", begin), command.size());
        const std::string_view part = std::string_view(command).substr(begin, end - begin);
        // It sees a part without its redirections.
        const size_t redirect = outside.substr(begin, end - begin).find_first_of("<>");
        all.emplace_back(
            trim(redirect == std::string::npos ? part : part.substr(0, part.rfind(' ', redirect))));
    }
    std::erase(all, "");
    return all;
}

std::string shell_rules(const AttemptSpec& spec) {
    const auto shell = [](Json conditions) {
        conditions["toolName"] = "run_shell_command";
        return conditions;
    };
    const ShellGrants grants(spec);
    const bool edits = spec.permissions != Permissions::Read;
    if (grants.any) {
        return rule("allow", offer_priority,
                    shell({{"allowRedirection", edits}, {"allowCommandSubstitution", edits}}));
    }
    std::string rules = rule("deny", ban_priority, shell(Json::object()));
    for (const std::string& prefix : grants.prefixes) {
        rules += rule("allow", grant_priority, shell({{"commandPrefix", prefix}}));
    }
    for (const std::string& command : grants.exact) {
        for (const std::string& part : with_parts(command)) {
            rules += rule("allow", grant_priority,
                          shell({{"commandRegex", exact_pattern(part)},
                                 {"allowRedirection", edits},
                                 {"allowCommandSubstitution", edits}}));
        }
    }
    return rules;
}

}  // namespace

Json servers_of(const AttemptSpec& spec) {
    Json servers = servers_at_level(spec);
    if (has_desk_server(spec)) {
        servers[own_desk_server] = servers[desk_server];
        servers.erase(desk_server);
    }
    return servers;
}

std::string policy_for(const AttemptSpec& spec) {
    std::string policy =
        rule("deny", grant_priority, {{"toolName", Row{"enter_plan_mode", "exit_plan_mode"}}});
    if (has_desk_server(spec)) {
        policy += rule("deny", grant_priority, {{"toolName", "*"}, {"mcpName", desk_server}});
        policy += rule("allow", grant_priority, {{"toolName", "*"}, {"mcpName", own_desk_server}});
    }
    if (spec.permissions == Permissions::Full) {
        return policy;
    }
    policy += shell_rules(spec);
    policy += rule("allow", offer_priority, {{"toolName", "activate_skill"}});
    if (std::ranges::count(rules_of(spec), "WebFetch") > 0) {
        policy += rule("allow", offer_priority, {{"toolName", "web_fetch"}});
    }
    if (spec.permissions == Permissions::Read) {
        return policy + rule("deny", grant_priority, {{"toolName", Row{"write_file", "replace"}}}) +
               rule("deny", ban_priority, {{"toolName", "mcp_*"}});
    }
    const Json servers = servers_of(spec);
    for (const auto& [name, server] : Node(servers).entries()) {
        policy += rule("allow", offer_priority, {{"toolName", "*"}, {"mcpName", name}});
    }
    return policy;
}

}  // namespace squads::gemini
