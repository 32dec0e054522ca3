// The api backend's helper program. protocol.hpp says how the plugin drives it.
#include <sys/stat.h>

#include "agent.hpp"
#include "call.hpp"

int main(int count, char** arguments) {
    using namespace squads;
    ::umask(0077);
    try {
        if (count == 3 && arguments[1] == std::string_view(api::probe_argument)) {
            api::try_key(api::settings_for({.model = std::string(arguments[2]) + "/haiku"}));
            return 0;
        }
        api::Orders orders;
        api::run_agent(orders.read_job(), orders);
        api::tell(Done{});
        return 0;
    } catch (const api::Halt& halt) {
        api::tell(halt.failure);
    } catch (...) {
        const Problem problem = current_error().problem();
        api::tell(Failure{FailureKind::Error, problem.message, problem.hint});
    }
    return 1;
}
