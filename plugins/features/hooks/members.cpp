#include "members.hpp"

namespace squads::hooks {
namespace {

const Pointer server_entry("/mcpServers/squads");
const Pointer status_entry("/statusLine");

// How often Claude Code draws the line again while the user does nothing, in seconds.
constexpr int status_interval = 3;

std::optional<Additions> server_mark(const JsonEditor& editor) {
    return read_mark(text_at(editor, server_entry / "env" / mark_variable));
}

std::optional<Additions> status_mark(const JsonEditor& editor) {
    return additions_in(text_at(editor, status_entry / "command"));
}

void update_command(JsonEditor& editor, const Pointer& entry, const std::string& command) {
    if (editor.find(entry / "command") == nullptr) {
        editor.append(entry, "command", command);
    } else if (text_at(editor, entry / "command") != command) {
        editor.replace(entry / "command", command);
    }
}

}  // namespace

Error server_not_ours(const std::string& place) {
    return invalid(not_ours, place + ": a server named 'squads' is there already",
                   "It is left as it is. To get ours, remove it and install again.");
}

std::string with_server(const fs::path& path, const Content& settings, const ServerShape& shape,
                        const std::string& program) {
    Additions additions;
    JsonEditor editor = open_settings(path, settings, shape.comments, additions);
    if (server_mark(editor)) {
        update_command(editor, server_entry, program);
        return editor.text();
    }
    if (const Json* theirs = editor.find(server_entry)) {
        throw server_not_ours(editor.document().locate(*theirs));
    }
    const Pointer servers = server_entry.parent_pointer();
    ensure_container(editor, Pointer(), Json::object());
    if (ensure_container(editor, servers, Json::object())) {
        additions.insert(servers.back());
    }
    Json entry{{"command", program},
               {"args", Json::array({"mcp"})},
               {"env", {{mark_variable, mark_of(additions)}}}};
    entry.update(shape.options);
    editor.append(servers, server_entry.back(), entry);
    return editor.text();
}

Content without_server(const fs::path& path, const Content& settings, const ServerShape& shape) {
    Additions unused;
    JsonEditor editor = open_settings(path, settings, shape.comments, unused);
    const std::optional<Additions> additions = server_mark(editor);
    if (!additions) {
        return settings;
    }
    editor.erase(server_entry);
    const Pointer servers = server_entry.parent_pointer();
    if (additions->contains(servers.back()) && editor.is_hollow(servers)) {
        editor.erase(servers);
    }
    return close_settings(editor, *additions);
}

std::string with_status_line(const fs::path& path, const Content& settings,
                             const HookCommand& command) {
    Additions additions;
    JsonEditor editor = open_settings(path, settings, false, additions);
    if (const std::optional<Additions> earlier = status_mark(editor)) {
        update_command(editor, status_entry, command_line(command, *earlier));
        return editor.text();
    }
    if (const Json* theirs = editor.find(status_entry)) {
        throw invalid(not_ours, editor.document().locate(*theirs) + ": you have a status line",
                      "It is left as it is. To show runs in it, call `squads hook status-line`.");
    }
    ensure_container(editor, Pointer(), Json::object());
    editor.append(Pointer(), status_entry.back(),
                  {{"type", "command"},
                   {"command", command_line(command, additions)},
                   {"refreshInterval", status_interval}});
    return editor.text();
}

Content without_status_line(const fs::path& path, const Content& settings) {
    Additions unused;
    JsonEditor editor = open_settings(path, settings, false, unused);
    const std::optional<Additions> additions = status_mark(editor);
    if (!additions) {
        return settings;
    }
    editor.erase(status_entry);
    return close_settings(editor, *additions);
}

}  // namespace squads::hooks
