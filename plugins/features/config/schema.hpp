// Every key of config.yaml, as schema.json lists them.
#pragma once

#include <squads/operation.hpp>
#include <squads/support/field.hpp>
#include <squads/support/yaml_tree.hpp>

namespace squads::config {

enum class Type {
    Text,
    Command,  // Text that may be empty.
    Flag,
    Number,
    Amount,  // Above 0.
    Count,
    Size,
    Choice,
    Address,
    List,
    Words,  // A program and its arguments.
    Backends,
    Executor
};
SQUADS_ENUM(Type, "text", "command", "flag", "number", "amount", "count", "size", "choice",
            "address", "list", "words", "backends", "executor")

struct Setting {
    std::string key;  // "*" stands for any name.
    Type type = Type::Text;
    Json fallback;  // What its reader assumes, for showing.
    Row choices;
    bool open = false;  // Plugins may add choices.
    int least = 0;
    int most = 1'000'000'000;
    Row variables;           // They override both files.
    bool lowest = false;     // Of the two files, the lower figure counts.
    bool user_only = false;  // A project's is ignored.
    bool user_wins = false;  // A project's counts only if the user has none.
    bool adds = false;       // A project's list is added to the user's.
    std::string help;
    SQUADS_FIELDS(key, type, fallback, choices, open, least, most, variables, lowest, user_only,
                  user_wins, adds, help)
};

const std::vector<Setting>& schema();

// A name with a dot in it stands in double quotes: backends."llama3.1".command.
KeyPath parse_key(std::string_view key);
std::string key_text(const KeyPath& keys);

// Whether the schema has keys below this one.
bool is_group(const KeyPath& keys);

// Null for a group, and for a key that the schema lacks.
const Setting* find_setting(const KeyPath& keys);

// For a key that is neither: the nearest that is, or the choices where it goes astray.
std::string suggest_key(const KeyPath& keys);
Error unknown_key(const KeyPath& keys);

// What is typed on a command line, as the value to write. It does not check it.
Json from_typed(const Setting& setting, const std::string& typed);

// `keys` must outlive the result.
Field field_at(const Document& document, const KeyPath& keys);

// The value with its proper type. It refuses one that the setting cannot have.
Json read_value(const Setting& setting, const Field& field);

}  // namespace squads::config
