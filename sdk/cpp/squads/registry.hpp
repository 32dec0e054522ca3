// Write a registry as a class of static functions:
//
//   static registry::Info info();
//   static registry::Listing list(const Host&, const registry::ListRequest&);
//   static std::string fetch(const Host&, const registry::FetchRequest&);
//
// and offer it with `offer_registry<Class>(plugin)`.
#pragma once

#include <squads/registry.h>

#include <squads/plugin.hpp>

namespace squads::registry {

// The scheme of a location that is a path, which is given in full.
inline constexpr const char* file_scheme = "file";

// Gathered when the user logs in to a server or out of it, so that nothing which was fetched as
// somebody else stays cached. Takes a Server.
inline constexpr const char* forget_topic = "registry.forget";

struct Server {
    std::string origin;
    SQUADS_FIELDS(origin)
};

// The reply of "registry.settings".
struct Settings {
    std::string location;  // Empty if no registry is set.
    std::string issuer;
    std::string client_id;
    SQUADS_FIELDS(location, issuer, client_id)
};

struct Info {
    Row schemes;
    SQUADS_FIELDS(schemes)
};

struct Entry {
    std::string name;
    std::string url;  // Only the registry reads it. An ending of .yaml or .yml marks YAML.
    std::string description;
    std::string author;
    Row tags;
    std::string version;
    std::string sha256;  // Of the recipe's bytes, in hexadecimal.
    SQUADS_SPARSE_FIELDS(name, url, description, author, tags, version, sha256)
};

enum class Freshness {
    Usual,    // A recent copy will do.
    Current,  // A copy will do only if the server cannot be reached.
    Offline   // Ask no server.
};
SQUADS_ENUM(Freshness, "usual", "current", "offline")

struct ListRequest {
    std::string location;
    std::string query;
    Freshness freshness = Freshness::Usual;
    SQUADS_FIELDS(location, query, freshness)
};

struct Listing {
    std::vector<Entry> recipes;
    SQUADS_FIELDS(recipes)
};

struct FetchRequest {
    std::string location;
    Entry entry;
    Freshness freshness = Freshness::Current;
    SQUADS_FIELDS(location, entry, freshness)
};

// Without a URL's password and query, which may be secrets.
inline std::string shown_location(std::string location) {
    if (const size_t scheme = location.find("://"); scheme != std::string::npos) {
        const size_t host = scheme + 3;
        location.erase(std::min(location.find_first_of("?#"), location.size()));
        if (const size_t at = location.rfind('@', location.find('/', host));
            at != std::string::npos && at >= host) {
            location.erase(host, at + 1 - host);
        }
    }
    return location;
}

}  // namespace squads::registry

namespace squads {

template <class Registry>
void offer_registry(Plugin& plugin) {
    static constexpr squads_registry_v1 table{
        [](const squads_sink* out) noexcept {
            return abi::answer(*out, [] { return Registry::info(); });
        },
        [](const squads_host* host, squads_bytes request, const squads_sink* out) noexcept {
            return abi::answer(*out, [&] {
                return Registry::list(Host(host),
                                      from_text<registry::ListRequest>(abi::view(request)));
            });
        },
        [](const squads_host* host, squads_bytes request, const squads_sink* out) noexcept {
            return abi::guard(*out, [&] {
                const auto asked = from_text<registry::FetchRequest>(abi::view(request));
                abi::write(*out, Registry::fetch(Host(host), asked));
            });
        }};
    plugin.provide(SQUADS_REGISTRY_V1, &table);
}

}  // namespace squads
