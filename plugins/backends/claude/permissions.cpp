#include "permissions.hpp"

#include <fmt/format.h>

#include <set>
#include <squads/support/assistant.hpp>
#include <squads/support/text.hpp>

namespace squads::claude {
namespace {

std::string_view tool_of(std::string_view rule) {
    return trim(rule.substr(0, rule.find('(')));
}

bool is_writing_tool(std::string_view tool) {
    return tool == "Write" || tool == "Edit" || tool == "MultiEdit" || tool == "NotebookEdit";
}

void add_grants(std::vector<std::string>& arguments, const std::vector<std::string>& rules) {
    for (const std::string& rule : rules) {
        // Joined with '=', so that a rule can never be taken for a flag.
        arguments.push_back("--allowedTools=" + rule);
    }
}

std::vector<std::string> read_arguments(const AttemptSpec& spec) {
    std::set<std::string> tools{"Read", "Grep", "Glob"};
    if (spec.equipment && !spec.equipment->subagents.empty()) {
        tools.emplace("Agent");
    }
    std::vector<std::string> grants;
    for (const std::string& rule : rules_of(spec)) {
        const std::string_view tool = tool_of(rule);
        if (tool == "WebFetch" || tool == "WebSearch" || (tool == "Read" && tool != rule)) {
            grants.push_back(rule);
            tools.emplace(tool);
        } else if (tool == "Bash") {
            tools.emplace(tool);
        }
    }
    // A project's hooks and MCP servers are programs, and would run whatever the tools are.
    std::vector<std::string> arguments{fmt::format("--tools={}", fmt::join(tools, ",")),
                                       "--permission-mode",
                                       "dontAsk",
                                       "--strict-mcp-config",
                                       "--settings",
                                       R"({"disableAllHooks":true})"};
    add_grants(arguments, grants);
    return arguments;
}

std::vector<std::string> edit_arguments(const AttemptSpec& spec) {
    std::vector<std::string> grants = rules_of(spec);
    // acceptEdits covers the workspace; these, granted bare, would cover the whole disk.
    std::erase_if(grants, is_writing_tool);
    if (!spec.check_command.empty()) {
        grants.push_back(shell_rule(spec.check_command, ""));
        grants.push_back(shell_rule(spec.check_command, " *"));
    }
    // With someone to ask, it would offer the model its tools for a dialogue too.
    std::vector<std::string> arguments{
        "--permission-mode", "acceptEdits", "--permission-prompt-tool", "stdio",
        "--disallowedTools=AskUserQuestion,EnterPlanMode,ExitPlanMode"};
    add_grants(arguments, grants);
    return arguments;
}

}  // namespace

std::vector<std::string> permission_arguments(const AttemptSpec& spec) {
    if (spec.permissions == Permissions::Full) {
        return {"--permission-mode", "bypassPermissions"};
    }
    return spec.permissions == Permissions::Read ? read_arguments(spec) : edit_arguments(spec);
}

bool may_inspect_with(const AttemptSpec& spec, std::string_view command) {
    std::string unquoted(command);
    std::erase_if(unquoted, [](char letter) { return letter == '"' || letter == '\''; });
    return is_one_plain_command(command) && unquoted.find("--out") == std::string::npos &&
           ShellGrants(spec).allow(command);
}

bool is_granted_after_cd(const AttemptSpec& spec, std::string_view command) {
    const ShellGrants grants(spec);
    const std::string outside = replace_all(outside_quotes(command), "&&", "; ");
    bool has_cd = false;
    bool sets_variable = false;
    for (const std::string_view piece : split(outside, ';')) {
        std::string_view part = span_in(outside, trim(piece)).of(command);
        part.remove_suffix(part.ends_with(" 2>&1") ? 5 : 0);
        if (part.starts_with("cd ") &&
            std::ranges::all_of(split(part.substr(3), '/'), is_plain_name)) {
            has_cd = true;
        } else if (grants.allow(part)) {
            sets_variable |= part.find('=') < part.find(' ');
        } else {
            return false;
        }
    }
    return has_cd && sets_variable;
}

bool is_worth_asking(const AttemptSpec& spec, const ToolCall& call) {
    const std::filesystem::path path =
        (std::filesystem::path(spec.workspace) / call.detail).lexically_normal();
    const auto holds = [&](const std::filesystem::path& folder) {
        return path.native().starts_with((folder / "").native());
    };
    return spec.permissions == Permissions::Edit &&
           (!is_writing_tool(call.tool) || holds(spec.workspace) ||
            std::ranges::any_of(spec.writable, holds));
}

Denial denial_of(const AttemptSpec& spec, const ToolCall& call) {
    const std::string& tool = call.tool;
    const std::string& detail = call.detail;
    if (tool == "Bash") {
        return shell_denial(spec, call);
    }
    if (spec.permissions == Permissions::Read && tool != "Read" && !tool.starts_with("Web")) {
        return write_denial(spec, call);
    }
    if (is_writing_tool(tool) && detail.starts_with('.')) {
        return {
            tool, detail,
            "Claude Code protects this path. To allow this, give the step `permissions: full`."};
    }
    const bool by_path = (is_writing_tool(tool) || tool == "Read") && detail.starts_with('/');
    return {tool, detail,
            fmt::format(
                "To allow this, add {} to the step's allowedTools{}.",
                to_text(by_path ? fmt::format("{}(/{})", tool == "Read" ? "Read" : "Edit", detail)
                                : tool),
                by_path && tool != "Read" ? ", and its folder to `writable:` in config.yaml" : "")};
}

}  // namespace squads::claude
