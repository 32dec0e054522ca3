#include "tools.hpp"

#include <fmt/format.h>

#include <squads/support/files.hpp>

#include <squads/support/assistants/desk.hpp>

namespace squads::acp {
namespace {

bool may_write(const AttemptSpec& spec, const std::string& path) {
    const std::string whole = (fs::path(spec.workspace) / path).lexically_normal();
    const auto is_in = [&](const std::string& folder) {
        return !folder.empty() && whole.starts_with((fs::path(folder) / "").native());
    };
    return is_in(spec.artifact_dir) || (spec.permissions == Permissions::Edit &&
                                        (is_in(spec.workspace) || is_in(spec.scratch)));
}

bool is_of_server(const Call& call, const std::string& server) {
    return call.server.empty()
               ? call.title.starts_with("mcp__" + server + "__") ||
                     call.title.starts_with(server + "_") || call.title.starts_with(server + "-")
               : call.server == server;
}

bool is_granted(const AttemptSpec& spec, const Call& call) {
    Row servers;
    if (spec.equipment) {
        for (const auto& [name, settings] : Node(spec.equipment->mcp_servers).entries()) {
            servers.push_back(name);
        }
    }
    for (const std::string& rule : rules_of(spec)) {
        if (rule == call.title) {
            return true;
        }
        if (rule.starts_with("mcp__")) {
            servers.push_back(rule.substr(5));
        }
    }
    return std::ranges::any_of(
        servers, [&](const std::string& server) { return is_of_server(call, server); });
}

}  // namespace

void Call::update(Node fields) {
    const auto take = [](std::string& known, Node given) {
        known = given.text().empty() ? known : given.text();
    };
    take(id, fields["toolCallId"]);
    take(kind, fields["kind"]);
    take(title, fields["title"]);
    take(command, fields["rawInput"]["command"]);
    take(server, fields["_meta"]["gemini-cli"]["mcp"]["server_name"]);
    if (!fields["rawInput"].json().empty()) {
        arguments = fields["rawInput"].json();
    } else if (arguments.is_null() && writes() && !fields["content"].json().empty()) {
        arguments = fields["content"].json();
    }
    for (const char* list : {"locations", "content"}) {
        for (const auto& [position, item] : fields[list].entries()) {
            if (const std::string& path = item["path"].text();
                !path.empty() && std::ranges::count(paths, path) == 0) {
                paths.push_back(path);
            }
        }
    }
}

// Gemini CLI gives a command only as the title.
ToolCall Call::describe(const AttemptSpec& spec) const {
    const Json telling = kind == "execute" ? Json{{"command", command.empty() ? title : command}}
                         : paths.empty()   ? Json{{"description", title}}
                                           : Json{{"path", paths.front()}};
    ToolCall call = describe_call(spec, kind, Node(telling));
    call.edits = writes() && !paths.empty();
    if (!arguments.is_null()) {
        call.fingerprint = describe_call(spec, kind, Node(arguments)).fingerprint;
    } else if (kind != "execute") {
        call.fingerprint = id;  // It may differ from the last in what we cannot see.
    }
    return call;
}

std::string Call::in_full() const {
    if (kind == "execute") {
        return command.empty() ? title : command;
    }
    return arguments.is_null() ? title : title + " " + to_text(arguments);
}

bool is_worth_asking(const AttemptSpec& spec, const Call& call) {
    return spec.permissions == Permissions::Edit && !call.writes() && call.kind != "switch_mode";
}

std::optional<Denial> judge(const AttemptSpec& spec, const Call& call) {
    const std::string& kind = call.kind;
    if (spec.permissions == Permissions::Full || kind == "read" || kind == "search" ||
        kind == "think") {
        return std::nullopt;
    }
    const ToolCall shown = call.describe(spec);
    const auto unless = [](bool allowed, Denial denial) {
        return allowed ? std::nullopt : std::optional(std::move(denial));
    };
    if (kind == "execute") {
        return unless(ShellGrants(spec).allow(call.in_full()), shell_denial(spec, shown));
    }
    if (call.writes()) {
        // Where it names no path, Landlock is the judge.
        return unless(
            (spec.permissions == Permissions::Edit || !call.paths.empty()) &&
                std::ranges::all_of(call.paths,
                                    [&](const std::string& path) { return may_write(spec, path); }),
            write_denial(spec, shown));
    }
    if (kind == "fetch") {
        const Row rules = rules_of(spec);
        return unless(std::ranges::count(rules, "WebFetch") > 0,
                      {kind, shown.detail, "To allow this, add \"WebFetch\" to allowedTools."});
    }
    const bool granted = spec.permissions == Permissions::Edit
                             ? is_granted(spec, call)
                             : has_desk_server(spec) && is_of_server(call, desk_server);
    // Another mode may be one that asks for nothing.
    return unless(
        granted && kind != "switch_mode",
        {kind, shown.detail,
         "An MCP server's tools need `permissions: edit`, with \"mcp__SERVER\" in allowedTools. "
         "Anything else needs `permissions: full`."});
}

}  // namespace squads::acp
