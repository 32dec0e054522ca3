// The registry that the user has chosen, and the plugin that serves it.
#pragma once

#include <squads/registry.hpp>

namespace squads::registry {

struct SettingsRequest {
    std::string index;  // From the command line.
    SQUADS_FIELDS(index)
};

// A project has no say in them: it could else choose what `add` installs, or who gets a login.
Settings settings_for(const Host& host, const SettingsRequest& request);

class Source {
public:
    Source(const Host& host, std::string location);

    // Without those whose names could not be a recipe's, or are taken by an earlier one.
    std::vector<Entry> list(const std::string& query, Freshness freshness) const;

    // Refuses bytes that do not have the entry's checksum.
    std::string fetch(const Entry& entry, Freshness freshness) const;

private:
    const Host& host_;
    std::string location_;
    const squads_registry_v1& table_;
};

// Why a recipe from a registry cannot have this name; empty if it can.
std::string fault_in_name(const std::string& name);

std::string sha256_of(std::string_view bytes);

}  // namespace squads::registry
