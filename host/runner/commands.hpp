// Commands that a plugin has the host run, and waits for.
#pragma once

#include <squads/inventory.hpp>
#include <squads/turn.hpp>

#include "runner/process.hpp"

namespace squads::runner {

// A short command. Without a mark, it belongs to no run.
ProcessResult run_process(const ProcessRequest& request, const std::string& mark = {});

// A long one, whose output goes to `log`. It is ended, and this throws, once `stop` is readable.
CommandResult run_logged(const Process::Command& command, std::int64_t timeout_ms,
                         const std::string& log, const Descriptor& stop);

// Runs a logged command again for as long as it is its machine that fails, up to a limit.
CommandResult run_insistently(const std::function<CommandResult()>& run,
                              const std::function<void(std::string_view)>& tell);

}  // namespace squads::runner
