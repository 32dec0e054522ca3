#include "toml_server.hpp"

#include <fmt/format.h>

#include <ranges>

#include "toml_statements.hpp"

namespace squads::hooks {
namespace {

constexpr const char* server_table = "mcp_servers";
constexpr const char* added_line_end = "newline";

std::vector<Statement> statements_of_server(std::vector<Statement> statements) {
    std::erase_if(statements, [](const Statement& one) {
        return one.key.size() < 2 || one.key[0] != server_table || one.key[1] != "squads";
    });
    return statements;
}

std::optional<Additions> mark_among(const std::vector<Statement>& server, std::string_view text) {
    for (const Statement& statement : server) {
        const std::string_view value = statement.value.of(text);
        const size_t begin = value.find(mark_of({}));
        if (begin != std::string::npos && statement.key.size() > 2 && statement.key[2] == "env") {
            return read_mark(value.substr(begin, value.find_first_of("\"'", begin) - begin));
        }
    }
    return std::nullopt;
}

std::string line_end_of(std::string_view text) {
    return text.find("\r\n") == std::string::npos ? "\n" : "\r\n";
}

// JSON's strings, and lists of them, are TOML too.
std::string new_table(const ServerShape& shape, const std::string& program,
                      const Additions& additions) {
    std::string table =
        fmt::format("[{}.squads]\ncommand = {}\nargs = [\"mcp\"]\nenv = {{ {} = \"{}\" }}\n",
                    server_table, to_text(program), mark_variable, mark_of(additions));
    for (const auto& [key, value] : shape.options.items()) {
        table += fmt::format("{} = {}\n", key, to_text(value, 2));
    }
    return table;
}

}  // namespace

std::string with_toml_server(const fs::path& path, const Content& settings,
                             const ServerShape& shape, const std::string& program) {
    std::string text = settings.value_or("");
    const std::vector<Statement> statements = read_statements(path, text);
    const std::vector<Statement> server = statements_of_server(statements);
    if (mark_among(server, text)) {
        const auto command = std::ranges::find(
            server, std::vector<std::string>{server_table, "squads", "command"}, &Statement::key);
        return command == server.end()
                   ? text
                   : text.replace(command->value.begin, command->value.of(text).size(),
                                  to_text(program));
    }
    if (!server.empty()) {
        throw server_not_ours(place_of(path, text, server.front().lines.begin));
    }
    for (const Statement& statement : statements) {
        if (!statement.header && statement.key == std::vector<std::string>{server_table}) {
            throw invalid("settings",
                          place_of(path, text, statement.lines.begin) +
                              ": no table can be added to an inline 'mcp_servers'",
                          "Write each server as [mcp_servers.NAME], and install again.");
        }
    }
    Additions additions;
    std::string gap = text.empty() ? "" : "\n";
    if (!settings) {
        additions.insert(added_file);
    } else if (!text.empty() && !text.ends_with('\n')) {
        additions.insert(added_line_end);
        gap += "\n";
    }
    return text + replace_all(gap + new_table(shape, program, additions), "\n", line_end_of(text));
}

Content without_toml_server(const fs::path& path, const Content& settings) {
    std::string text = settings.value_or("");
    const std::vector<Statement> server = statements_of_server(read_statements(path, text));
    const std::optional<Additions> additions = mark_among(server, text);
    if (!additions) {
        return settings;
    }
    const std::string line_end = line_end_of(text);
    const bool was_last = server.back().lines.end == text.size();
    for (const Statement& statement : server | std::views::reverse) {
        Span lines = statement.lines;
        if (statement.header &&
            std::string_view(text).substr(0, lines.begin).ends_with("\n" + line_end)) {
            lines.begin -= line_end.size();
        }
        text.erase(lines.begin, lines.end - lines.begin);
    }
    if (was_last && additions->contains(added_line_end) && text.ends_with(line_end)) {
        text.resize(text.size() - line_end.size());
    }
    return text.empty() && additions->contains(added_file) ? Content() : text;
}

}  // namespace squads::hooks
