// `budget`: what runs have spent, against the caps that would stop the next one.
#pragma once

#include <squads/host.hpp>
#include <squads/squad.hpp>

namespace squads::ledger {

Reply report_budget(const Host& host, const SquadName& request);

}  // namespace squads::ledger
