// Runs a suite on each of the services.
#pragma once

#include "servers/tracker_server.hpp"
#include "support/fixture.hpp"

namespace squads::testing {

inline std::string service_name(const ::testing::TestParamInfo<Service>& info) {
    return std::array{"JiraCloud", "JiraDataCenter", "Azure", "GitHub"}.at(
        static_cast<size_t>(info.param));
}

inline auto all_services() {
    return ::testing::Values(Service::JiraCloud, Service::JiraDataCenter, Service::Azure,
                             Service::GitHub);
}

inline auto forges() {
    return ::testing::Values(Service::Azure, Service::GitHub);
}

// The data of any operation, or {"error": ...}.
inline Json call(Scratch& scratch, const std::string& operation,
                 const Json& request = Json::object()) {
    scratch.variables["SQUADS_PLUGIN_PATH"] = BUILD_DIR "/tests/settings/plugins";
    return scratch.squads({"call", operation, request.dump(), "--json"}).json();
}

inline std::string code_of(const Json& answer) {
    return answer.value("/error/code"_json_pointer, "no error: " + answer.dump());
}

inline Words each(const Json& list, const char* key) {
    Words values;
    for (const Json& item : list) {
        values.push_back(text_of(item.at(key)));
    }
    return values;
}

}  // namespace squads::testing
