#include "bench.hpp"

namespace squads::testing {
namespace {

void measure_settings() {
    Bench bench;
    bench.write(bench.home / ".squad/secrets.yaml", "planner: {anthropic: dummy, openai: dummy}\n");
    bench.write(".squad/config.yaml", "check: make\ntracker: {type: github, workspace: acme}\n");
    bench.against_node("config show --all", bench.product({"config", "show", "--all"}), 1);
    bench.against_node("auth status --offline", bench.product({"auth", "status", "--offline"}), 1);
}

const Group settings_group("settings", measure_settings);

}  // namespace
}  // namespace squads::testing
