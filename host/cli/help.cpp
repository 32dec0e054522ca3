#include "cli/help.hpp"

#include <fmt/format.h>

namespace squads::cli {
namespace {

std::string usage_of(const Argument& argument) {
    if (argument.flags.empty()) {
        const std::string name =
            value_name(argument) +
            (argument.type == ArgumentType::Words || argument.type == ArgumentType::List ? "..."
                                                                                         : "");
        return argument.required ? name : "[" + name + "]";
    }
    std::string flags = fmt::to_string(fmt::join(spellings(argument), ", "));
    if (argument.type == ArgumentType::Flag) {
        return flags;
    }
    return flags +
           (argument.bare_value ? " [" + value_name(argument) + "]" : " " + value_name(argument));
}

// Plain lines, not a table, which would cut the explanations short on a narrow terminal.
Block two_columns(const std::vector<Row>& rows, size_t width = 0) {
    for (const Row& row : rows) {
        width = std::max(width, row[0].size());
    }
    std::string text;
    for (const Row& row : rows) {
        text += fmt::format("  {:{}}  {}\n", row[0], width, row[1]);
    }
    return view::text(text);
}

}  // namespace

View overview(const Commands& commands, std::string_view family) {
    // The CLI's own group, "Set-up", comes last; the others come largest first.
    std::map<std::string, std::vector<const Operation*>> groups;
    size_t width = 0;
    for (const Operation* operation : commands.all()) {
        if (family.empty() || operation->command.starts_with(std::string(family) + " ")) {
            groups[operation->group.empty() ? "More" : operation->group].push_back(operation);
            width =
                std::max(width, std::min(operation->command.size(),
                                         family.empty() ? operation->command.find(' ') : SIZE_MAX));
        }
    }
    std::vector<std::pair<std::string, std::vector<const Operation*>>> ordered(groups.begin(),
                                                                               groups.end());
    std::ranges::stable_sort(ordered, std::greater(), [&](const auto& group) {
        return group.first == commands.all().back()->group ? 0 : group.second.size();
    });

    View help{
        view::text("squads runs teams of AI coding assistants on a repository.\n\n"
                   "Usage: squads [--json] [-C DIR] COMMAND [ARGUMENTS]")};
    for (const auto& [group, operations] : ordered) {
        std::vector<Row> rows;
        for (const Operation* operation : operations) {
            // A family of commands takes one line, unless it is the one that was asked about.
            const std::string word = operation->command.substr(0, operation->command.find(' '));
            const Row members = commands.next_words(word);
            if (!family.empty() || members.empty() || operation->command == word) {
                rows.push_back({operation->command, operation->summary});
            } else if (std::ranges::none_of(rows, [&](const Row& row) { return row[0] == word; })) {
                rows.push_back({word, fmt::to_string(fmt::join(members, " | "))});
            }
        }
        help.insert(help.end(), {view::heading(group), two_columns(rows, width)});
        if (!operations.front()->example.empty()) {
            help.push_back(view::note("  $ " + operations.front()->example));
        }
    }
    help.push_back(
        view::note("\nSee `squads COMMAND --help` for a command's options and an example."));
    return help;
}

View command_help(const Commands& commands, const Operation& operation) {
    std::string usage = "Usage: squads " + operation.command;
    std::vector<Row> arguments;
    std::vector<Row> options;
    for (const Argument& argument : operation.arguments) {
        const std::string choices =
            argument.choices.empty() ? "" : fmt::format(": {}", fmt::join(argument.choices, ", "));
        if (argument.flags.empty()) {
            usage += " " + usage_of(argument);
            arguments.push_back({value_name(argument), argument.help + choices});
        } else {
            options.push_back({usage_of(argument), argument.help + choices});
        }
    }
    options.push_back({"-j, --json", "Print one JSON document"});
    options.push_back({"-C, --cwd DIR", "Use this folder as the project"});

    View help{view::text(fmt::format("{}.\n\n{} [OPTIONS]", operation.summary, usage))};
    if (!arguments.empty()) {
        help.insert(help.end(), {view::heading("Arguments"), two_columns(arguments)});
    }
    help.insert(help.end(), {view::heading("Options"), two_columns(options)});
    if (!operation.example.empty()) {
        help.insert(help.end(), {view::heading("Example"), view::text("  " + operation.example)});
    }
    for (const std::string& word : commands.next_words(operation.command)) {
        help.push_back(
            view::note(fmt::format("\nSee also `squads {} {}`.", operation.command, word)));
    }
    return help;
}

}  // namespace squads::cli
