#include <fmt/format.h>

#include "bench.hpp"
#include "stack/silent_port.hpp"

namespace squads::testing {
namespace {

void measure_stack() {
    Bench bench;
    bench.against_node("`stack env`", bench.product({"stack", "env"}), std::nullopt);

    const SilentPort silent;
    silent.stand_for_every_service(bench);
    const std::string script = fmt::format("{} stack health | grep -c 'not responding' | grep -x 8",
                                           shell_quote(bench.program));
    const double milliseconds = bench.time({{{"sh", "-c", script}}}, 3)[0];
    report("`stack health` with all 8 services hanging, in timeouts of 2 s",
           fmt::format("{:.0f} ms", milliseconds), milliseconds / 2000, "x", 1.1);
}

const Group stack_group("stack", measure_stack);

}  // namespace
}  // namespace squads::testing
