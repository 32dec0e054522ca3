// Where a program that config names keeps its own state, going by its name.
#pragma once

#include <squads/support/assistant.hpp>
#include <squads/support/files.hpp>

namespace squads {

// "gemini" for `gemini --acp` and for `npx -y @google/gemini-cli@latest --acp`. Empty for any
// but a known assistant: a script that is called local.sh has no claim to ~/.local.
inline std::string short_name_of(const Row& argv) {
    const auto is_among = [](const std::string& name, const Row& names) {
        return std::ranges::count(names, name) > 0;
    };
    std::string name;
    for (const std::string& word : argv) {
        name = fs::path(word).filename();
        if (!word.starts_with('-') && !is_among(name, {"npx", "bunx", "uvx"})) {
            break;
        }
    }
    name = name.substr(0, name.find_first_of("@."));
    for (const std::string_view ending : {"-acp", "-cli", "-agent", "-code"}) {
        if (name.ends_with(ending)) {
            name.erase(name.rfind('-'));
        }
    }
    const Row known{"aichat", "aider", "auggie", "claude",   "codex", "copilot", "cursor", "gemini",
                    "goose",  "kimi",  "ollama", "opencode", "pi",    "qwen",    "vibe"};
    return is_among(name, known) ? name : "";
}

// For Launch.writable. A guess counts only if it exists; a folder known to be needed is made.
inline Row state_of_program(const Row& argv) {
    const std::string name = short_name_of(argv);
    if (name.empty()) {
        return {};
    }
    if (name == "gemini") {
        return {own_folder("GEMINI_CLI_HOME", "") + "/.gemini/"};
    }
    Row paths{own_folder(nullptr, "." + name), own_folder(nullptr, "." + name + ".json")};
    for (const auto& [variable, usual] : {std::pair{"XDG_CONFIG_HOME", ".config"},
                                          {"XDG_DATA_HOME", ".local/share"},
                                          {"XDG_STATE_HOME", ".local/state"},
                                          {"XDG_CACHE_HOME", ".cache"}}) {
        paths.push_back(own_folder(variable, usual) + "/" + name + (name == "opencode" ? "/" : ""));
    }
    if (name == "copilot") {
        paths.push_back(own_folder("COPILOT_HOME", ".copilot") + "/");
        paths.push_back(own_folder("XDG_CACHE_HOME", ".cache") + "/copilot/");
    }
    return paths;
}

// Its login is taken to be among the JSON and TOML files of its state.
inline Needs needs_of_program(const Row& argv) {
    Needs needs = needs_of_any_provider();
    for (const std::string& folder : state_of_program(argv)) {
        needs.settings.insert(needs.settings.end(), {folder + "/*.json", folder + "/*.toml"});
    }
    std::string prefix = replace_all(short_name_of(argv), "-", "_");
    std::ranges::transform(prefix, prefix.begin(),
                           [](unsigned char letter) { return std::toupper(letter); });
    needs.variables.push_back(prefix + "_*");
    if (prefix == "OLLAMA") {
        needs.hosts = {"localhost:11434"};
    }
    return needs;
}

}  // namespace squads
