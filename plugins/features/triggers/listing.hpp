// Shows triggers, and how the scheduler is doing.
#pragma once

#include <squads/squad.hpp>

#include "definition.hpp"

namespace squads::triggers {

enum class Change { None, Added, Changed, Removed };
SQUADS_ENUM(Change, "none", "added", "changed", "removed")

// What a sync would do to each. The triggers are as declared, but for those that are removed.
std::vector<std::pair<Trigger, Change>> compare(const std::vector<Trigger>& synced,
                                                const std::vector<Trigger>& declared);

std::string describe_target(const Trigger& trigger);
std::string describe_condition(const Trigger& trigger);

Reply list_triggers(const Host& host, const SquadName& request);
Reply trigger_names(const Host& host, const Nothing&);
Reply show_status(const Host& host, const Nothing&);

}  // namespace squads::triggers
