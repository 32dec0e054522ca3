// A third party's service, written with the C++ wrapper. Its probe ignores the time limit.
#include <unistd.h>

#include <squads/service.hpp>

namespace {

using namespace squads;

struct Stubborn {
    static service::Info info() {
        service::Info info{.name = "stubborn", .address = "STUBBORN_URL"};
        info.variables["STUBBORN_URL"] = "none";
        return info;
    }

    static service::Verdict probe(const service::Probe& probe) {
        if (probe.address == "throw") {
            throw failed("broken", "it broke");
        }
        ::sleep(1000);
        return {service::State::Healthy};
    }
};

Reply show_settings(const Host& host, const Nothing&) {
    return host.call(service::settings_operation);
}

Reply show_notice(const Host& host, const Nothing&) {
    return host.call("update.notice");
}

}  // namespace

SQUADS_PLUGIN(plugin, "stubborn", "service", "1.0.0", "Never answers") {
    offer_service<Stubborn>(plugin);
    plugin.operation({"stubborn.settings", "", "peek-settings"}, show_settings);
    plugin.operation({"stubborn.notice", "", "peek-notice"}, show_notice);
}
