#pragma once

#include <squads/operation.hpp>
#include <squads/turn.hpp>

namespace squads::loader {

// What a plugin offers, as the build wrote it to NAME.json beside NAME.so. Help, completion and
// routing read only this, so a command loads only the plugins that it uses.
struct Manifest {
    std::uint32_t abi = 0;
    std::string name;
    std::string kind;
    std::string version;
    std::string description;
    std::vector<Operation> operations;
    std::optional<BackendInfo> backend;
    std::optional<WorkspaceInfo> workspace;
    std::map<std::string, Json> tables;  // What each of its other tables says of itself, by id.
    SQUADS_SPARSE_FIELDS(abi, name, kind, version, description, operations, backend, workspace,
                         tables)
};

}  // namespace squads::loader
