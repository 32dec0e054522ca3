// The flags that `solve-issues` and `open-issues` share.
#pragma once

#include <cmath>
#include <squads/support/sandbox_flags.hpp>

namespace squads::trackers {

struct RunFlags {
    bool dry_run = false;
    bool execute = false;
    std::optional<std::string> backend;
    std::optional<std::string> model;
    std::optional<double> budget;
    std::optional<double> timeout;
    SQUADS_FIELDS(dry_run, execute, backend, model, budget, timeout)

    bool previews() const { return dry_run || !execute; }
};

inline RunSettings settings_from(const Json& request) {
    constexpr double year_in_minutes = 365 * 24 * 60;
    const auto flags = request.get<RunFlags>();
    RunSettings settings{.backend = flags.backend, .model = flags.model};
    if (flags.budget) {
        settings.budget_micros = std::max<Micros>(to_micros(*flags.budget), 1);
    }
    if (flags.timeout) {
        settings.timeout_ms =
            std::llround(std::ceil(60'000 * std::min(*flags.timeout, year_in_minutes)));
    }
    request.get<SandboxFlags>().apply_to(settings);
    return settings;
}

inline std::vector<Argument> with_run_flags(std::vector<Argument> arguments,
                                            const char* budget_help) {
    using enum ArgumentType;
    arguments.insert(arguments.end(),
                     {{"dryRun", "-d,--dry-run", Flag, "", "Only preview, with the prompts"},
                      {"execute", "-e,--execute", Flag, "", "Do it; without this it previews"},
                      {"backend", "--backend", Text, "NAME", "The assistant to use"},
                      {"model", "--model", Text, "MODEL", "The model or tier to use"},
                      {"budget", "--budget", Amount, "USD", budget_help},
                      {"timeout", "--timeout", Amount, "MIN", "For each attempt"}});
    return with_sandbox_flags(std::move(arguments));
}

}  // namespace squads::trackers
