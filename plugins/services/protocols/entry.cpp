#include "entry.hpp"

#include <squads/service.hpp>

namespace squads::services {
namespace {

// Each plugin has its own copy of this library.
const char* own_facts = nullptr;
Protocol* own_protocol = nullptr;

squads_status describe(const squads_sink* out) noexcept {
    abi::write(*out, own_facts);
    return SQUADS_OK;
}

squads_status probe(squads_bytes request, const squads_sink* out) noexcept {
    return abi::answer(*out, [&] {
        return own_protocol(from_text<service::Probe>(abi::view(request)), own_facts);
    });
}

const void* find(const char* id) noexcept {
    static constexpr squads_service_v1 table{describe, probe};
    return id == std::string_view(SQUADS_SERVICE_V1) ? &table : nullptr;
}

}  // namespace

const squads_plugin* entry(const char* name, const char* title, const char* facts,
                           Protocol* protocol) {
    static const squads_plugin plugin{SQUADS_ABI, name, "service", SQUADS_VERSION, title, find};
    own_facts = facts;
    own_protocol = protocol;
    return &plugin;
}

}  // namespace squads::services
