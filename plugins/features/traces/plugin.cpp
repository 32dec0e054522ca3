// Every run loads this, so it only decides whether to load the exporter, and with it libcurl.
#include <squads/plugin.hpp>
#include <squads/report.hpp>

#include "destinations.hpp"

namespace squads::traces {
namespace {

Reply after_run(const Host& host, const Ended& ended) {
    const ServiceSettings settings(host);
    if (otlp_url(settings).empty() && langfuse_url(settings).empty()) {
        return {};
    }
    return host.call("traces.export", ended);
}

}  // namespace
}  // namespace squads::traces

SQUADS_PLUGIN(plugin, "traces", "feature", SQUADS_VERSION,
              "Has each run exported as a trace, if that is configured") {
    plugin.operation({"traces.after_run", squads::ended_topic}, squads::traces::after_run);
}
