// Opens the ledger, and brings it up to date with the journal, the transcripts and the prices.
#pragma once

#include <squads/host.hpp>

#include "store.hpp"

namespace squads::ledger {

enum class Patience {
    Full,
    Brief  // For hooks and live views: it does a moment's worth, and waits for no other process.
};

class Ledger {
public:
    Ledger(const Host& host, Patience patience);

    Store& store() { return *store_; }

    bool complete = true;               // False if something is still to be read.
    std::vector<std::string> failures;  // Sentences, each on something that could not be read.

private:
    std::optional<Store> store_;
};

// The same error, with what to do about it if the ledger is damaged or may not be written.
Error with_remedy(const Error& error, const Places& places);

}  // namespace squads::ledger
