#include <squads/executor.hpp>

#include "courier.hpp"
#include "station.hpp"

namespace squads::remote {
namespace {

struct Machines {
    static ExecutorInfo info() {
        return {{{.name = ssh, .description = "Another machine, over ssh", .remote = true},
                 {.name = slurm, .description = "A Slurm cluster, through srun", .remote = true}}};
    }

    static Json check(const Host& host, const Venue& venue) { return survey(host, venue); }

    // The user's stored keys are among the courier's variables, of which `forward` picks.
    static Wrapped wrap(Dispatch dispatch) {
        Wrapped wrapped{.environment = std::exchange(dispatch.credentials, {})};
        const fs::path orders = dispatch.scratch + "/.orders";
        write_file(orders, to_text(dispatch), 0600);
        wrapped.argv = {dispatch.checked.get<Survey>().installation.program, link_command, orders};
        return wrapped;
    }
};

struct LinkRequest {
    std::string orders;
    SQUADS_FIELDS(orders)
};

// Its streams and its exit status are the launch's, so it has no reply.
Reply be_one_end(const Host& host, const LinkRequest& request) {
    if (!request.orders.empty()) {
        std::_Exit(act_as_courier(host, request.orders));
    }
    act_as_station(host);
    std::_Exit(0);
}

}  // namespace
}  // namespace squads::remote

SQUADS_PLUGIN(plugin, "remote", "executor", SQUADS_VERSION,
              "Runs agents on another machine over ssh, or on a Slurm cluster") {
    using namespace squads;
    offer_executor<remote::Machines>(plugin);
    plugin.operation({"remote.link",
                      "",
                      remote::link_command,
                      "Set-up",
                      "Carry a task between two machines; --on ssh and --on slurm start it",
                      "squads remote-link",
                      {{"orders", "", ArgumentType::Text, "FILE", "The launch to send away"}}},
                     remote::be_one_end);
}
