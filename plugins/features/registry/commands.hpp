#pragma once

#include <squads/host.hpp>

namespace squads::registry {

struct SearchRequest {
    std::string query;
    std::string index;
    bool refresh = false;
    bool offline = false;
    SQUADS_FIELDS(query, index, refresh, offline)
};

struct AddRequest {
    std::string name;
    std::string index;
    bool force = false;
    bool dry_run = false;
    bool offline = false;
    SQUADS_FIELDS(name, index, force, dry_run, offline)
};

struct BuildRequest {
    std::string folder;
    SQUADS_FIELDS(folder)
};

Reply search(const Host& host, const SearchRequest& request);
Reply add(const Host& host, const AddRequest& request);
Reply build_index(const Host& host, const BuildRequest& request);

}  // namespace squads::registry
