// Every bundled service is this file with its own service.json. service.cmake builds it.
#include "protocols/entry.hpp"

const squads_plugin* squads_plugin_entry() {
    constexpr const char* facts =
#include "service.json.inc"
        ;
    return squads::services::entry(SERVICE_PLUGIN, SERVICE_TITLE, facts,
                                   squads::services::SERVICE_PROBE);
}
