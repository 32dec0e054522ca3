#pragma once

#include "journal/records.hpp"

namespace squads::journal {

// A task cannot be at work in a run that is not.
TaskStatus true_status(TaskStatus recorded, RunStatus run);

// A run as a line of a list: without its tasks.
RunReport report_of(const RunRecord& run, const Spend& spend);

RunReport report_of(const Snapshot& snapshot);

// An event as one line of events.jsonl, without the line feed.
std::string export_event(const EventRecord& event);

// What an event says, beyond its task and type: "Bash make test".
std::string describe_event(const EventRecord& event);

}  // namespace squads::journal
