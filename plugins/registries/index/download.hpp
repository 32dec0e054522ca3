// Files from a registry's server, each kept with its ETag under its own URL.
#pragma once

#include <squads/registry.hpp>

namespace squads::recipe_index {

struct Download {
    std::string url;
    registry::Freshness freshness = registry::Freshness::Usual;
    // Throws if the bytes are not to be used. They then do not replace a copy either.
    std::function<void(const std::string& bytes)> check;
};

struct Downloaded {
    std::string bytes;
    std::string moved_to;  // Where redirects led, without its query. Empty if there were none.
};

Downloaded download(const Host& host, const Download& wanted);

Reply forget_server(const Host& host, const registry::Server& server);

}  // namespace squads::recipe_index
