// The tool squad_modify.
#pragma once

#include <squads/host.hpp>
#include <squads/report.hpp>

namespace squads::mcp {

// The project's runs that are going on, newest first, without their tasks.
std::vector<RunReport> running_runs(const Host& host);

// If `run` is empty: the newest that is running, else the last.
RunReport run_meant(const Host& host, const std::string& run);

std::string modify(const Host& host, const Json& arguments);

}  // namespace squads::mcp
