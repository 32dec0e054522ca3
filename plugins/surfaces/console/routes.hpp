// The API, as routes.json lists it: which operations the console may call, and with what.
#pragma once

#include <squads/host.hpp>
#include <squads/support/web_server.hpp>

namespace squads::console {

// The call that a request stands for. It refuses an unknown route, an unknown or mistyped field,
// and a name that leads out of the project.
Call call_for(const Host& host, const web::Request& request, const std::string& body);

// The command line takes the whole id of any project's run. This refuses another's.
void confine_run(const Host& host, const std::string& run);

inline bool is_read(const web::Request& request) {
    return request.method == "GET" || request.method == "HEAD";
}

}  // namespace squads::console
