// The user's and the project's config.yaml, the project's winning.
#pragma once

#include <squads/host.hpp>
#include <squads/plan.hpp>
#include <squads/setup.hpp>
#include <squads/support/trust.hpp>

namespace squads {

class Document;
class Field;

struct Config {
    std::optional<std::string> check;  // Empty text means that the project has no check.
    std::int64_t check_timeout_ms = 30 * 60'000;
    std::vector<std::string> backends;

    std::string workspace;
    std::string setup;  // A command that makes a worktree ready.
    std::vector<std::string> copy;

    std::optional<Micros> daily_budget;  // For all runs together.
    std::optional<Micros> agent_budget;  // For a squad's agent that has none of its own.
};

// Keys that it does not know are left alone: other tools keep theirs in the same file.
Config load_config(const Places& places);

// Refuses a config whose settings for worktrees cannot be used.
void check_config(const Document& document);

// With the usual package `caches`, unless config lists what is `writable`. The project's programs
// and folders, and whatever it opens in a sandbox, count only once they are trusted.
Setup setup_of(const Host& host, const Places& places);

// What of the project's config needs trust, if anything does.
std::optional<TrustItem> project_setup(const Places& places);

// The same for the `setup` command. The second refuses one that needs trust and lacks it.
std::optional<TrustItem> project_setup_command(const Places& places);
std::string trusted_setup_command(const Config& config, const Places& places);

// "512m", "2g", "1.5 GiB". Nothing if it is no size.
std::optional<std::int64_t> parse_size(std::string_view text);

// A `check:`, as a plan's task has it.
std::string read_check(const Field& field);

// SQUADS_DAILY_BUDGET, else the config's figure, else $50.
SharedCap daily_cap(const Config& config);

// The command that decides whether the project is sound: from config, else from its build files.
// Empty if there is none. It runs nothing to find out.
std::string check_command(const Config& config, const std::filesystem::path& workspace);

}  // namespace squads
