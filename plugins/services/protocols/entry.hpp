// All that a bundled service's plugin.cpp sees. It includes nothing that is slow to compile.
#pragma once

#include <squads/core.h>

namespace squads::service {
struct Probe;
struct Verdict;
}  // namespace squads::service

namespace squads::services {

// `facts` is the text of the service.json.
using Protocol = service::Verdict(const service::Probe& probe, const char* facts);

Protocol probe_http;
Protocol probe_postgres;
Protocol probe_redis;

const squads_plugin* entry(const char* name, const char* title, const char* facts,
                           Protocol* protocol);

}  // namespace squads::services
