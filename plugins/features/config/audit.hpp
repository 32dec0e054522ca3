// What is wrong with a config file.
#pragma once

#include <squads/doctor.hpp>
#include <squads/host.hpp>

#include "schema.hpp"

namespace squads::config {

struct ConfigFile {
    fs::path path;
    bool is_users = false;
};

// In the home folder, the project's file is the user's.
ConfigFile config_file(const Places& places, bool users);

// The same, but it refuses a project's that is a link to somewhere else.
ConfigFile file_to_edit(const Places& places, bool users);

// The user's, then the project's.
std::vector<ConfigFile> config_files(const Places& places);

// Tells secrets by their key, by their look, and by being among the user's own.
class SecretFinder {
public:
    explicit SecretFinder(const Places& places);

    bool finds_in(std::string_view text) const;
    bool finds_in(const KeyPath& keys, const Json& value) const;

    // For a text that does not parse: whether any word before a colon names a secret.
    static bool has_secret_key(std::string_view text);

    static constexpr const char* advice =
        "Keep it with `squads secrets set`, or in an environment variable.";

private:
    Row known_;
};

struct Finding {
    KeyPath keys;
    doctor::Health health = doctor::Health::Error;
    Problem problem;
};

inline constexpr const char* secret_code = "secret_in_config";

// The values in a tree, down to the schema's keys and to those that it lacks.
std::vector<KeyPath> keys_in(const Json& root);

std::vector<Finding> audit(const ConfigFile& file, const Document& document,
                           const SecretFinder& secrets);

// A config file that is not yet in its place, for code that reads files.
class Trial {
public:
    Trial(const Places& places, std::string_view bytes);
    Trial(const Trial&) = delete;
    ~Trial();

    // Throws what a run's own readers would, about `path`.
    void require_readable(const Host& host, const fs::path& path) const;

    // As a project's file.
    bool needs_trust() const;

private:
    const Places& places_;
    fs::path folder_;
};

Reply check_files(const Host& host, const doctor::Request&);

}  // namespace squads::config
