// A run's events as plain lines.
#pragma once

#include <span>

#include "cli/terminal.hpp"
#include "journal/records.hpp"

namespace squads::cli {

// Text of several lines, set off so that none of them can pass for ours.
std::string indented(std::string_view text);

// For a pipe: what happens, without the agents' own words.
std::string progress_lines(const Terminal& terminal, std::span<const journal::EventRecord> events);

// For `logs`: everything, with the time. If `task` is given, only its events.
std::string log_lines(const Terminal& terminal, std::span<const journal::EventRecord> events,
                      std::string_view task);

}  // namespace squads::cli
