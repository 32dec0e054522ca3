// The user's settings for the optional services: the environment, then what `stack init` has saved.
// A project has no say in them.
#pragma once

#include <map>
#include <squads/service.hpp>
#include <squads/support/files.hpp>

namespace squads {

class ServiceSettings {
public:
    // The stack's plugin is not loaded for a user who has no stack.
    explicit ServiceSettings(const Host& host) {
        if (!is_file(host.places().state / "stack/stack.json")) {
            return;
        }
        try {
            saved_ = host.get<std::map<std::string, std::string>>(service::settings_operation);
        } catch (const Error& error) {
            host.warn(error.what());
        }
    }

    // Empty if it is not set. An empty variable turns a saved setting off.
    std::string operator[](const char* name) const {
        if (const char* given = std::getenv(name)) {
            return std::string(trim(given));
        }
        const auto saved = saved_.find(name);
        return saved == saved_.end() ? "" : saved->second;
    }

    // An address with a path added; empty if the address is not set.
    std::string url(const char* name, std::string_view path) const {
        std::string address = (*this)[name];
        address.erase(address.find_last_not_of('/') + 1);
        return address.empty() ? address : address.append(path);
    }

    const std::map<std::string, std::string>& saved() const { return saved_; }

private:
    std::map<std::string, std::string> saved_;
};

}  // namespace squads
