// A detector's rules, and what they make of a command line. docs/detectors.md explains each field.
#pragma once

#include <squads/operation.hpp>

namespace squads::sessions {

// A file in which an assistant says which conversation each of its processes has.
struct IdFile {
    std::string variable;
    std::string user_folder;
    std::string path;
    std::string id_key;
    std::string start_key;
    SQUADS_FIELDS(variable, user_folder, path, id_key, start_key)
};

enum class Use {
    Unrelated,
    Errand,  // The assistant's program, but no session: a helper, or a command such as `login`.
    Session
};

struct Rules {
    std::string tool;
    std::string title;
    Row programs;
    Row interpreters;
    Row paths;
    Row process_names;
    Row except_commands;
    Row value_options;
    Row except_options;
    std::optional<IdFile> id_file;
    std::string id_in_open_file;
    SQUADS_FIELDS(tool, title, programs, interpreters, paths, process_names, except_commands,
                  value_options, except_options, id_file, id_in_open_file)

    // Whether a process with this kernel name is worth a closer look.
    bool may_be_named(const std::string& name) const;

    Use use_of(const Row& arguments) const;
};

bool matches(const std::string& pattern, const std::string& text);

}  // namespace squads::sessions
