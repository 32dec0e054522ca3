// Agents' executions, from the journal and from squads-cli's logs: `exec` and `history`.
#pragma once

#include <squads/report.hpp>

#include "standing.hpp"

namespace squads::activity {

Reply all_executions(const Host& host, const ExecutionFilter& filter);

// An ExecutionFilter, with a limit unless one is given.
Reply list_executions(const Host& host, const Json& request);
Reply show_execution(const Host& host, const ExecutionFilter& filter);
Reply execution_stats(const Host& host, const ExecutionFilter& filter);
Reply compare_backends(const Host& host, const ViewRequest& request);
Reply history(const Host& host, const ViewRequest& request);

}  // namespace squads::activity
