// The part of JSON Schema that our tools' arguments are described in.
#pragma once

#include <squads/error.hpp>

namespace squads::mcp {

// The value without its null members, which models write for an argument that they leave out.
// Refuses one that does not fit, or has a member that the schema does not name.
Json fit_to(const Json& schema, const Json& value, const std::string& path = "");

}  // namespace squads::mcp
