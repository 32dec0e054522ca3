// The folders in which a station runs one launch, and the names that its paths have there.
#pragma once

#include <squads/host.hpp>

#include "messages.hpp"
#include "renaming.hpp"

namespace squads::remote {

// For the user's home folder and the product's own files.
Renaming rename_installation(const Installation& from, const Places& places);

// The same directory gets the same berth whenever that is free, so build output and an assistant's
// conversations are found again.
class Berth {
public:
    Berth(const Places& places, const Job& job);
    Berth(const Berth&) = delete;
    ~Berth();

    fs::path cache;
    fs::path folder;
    fs::path scratch;
    Renaming inward;     // For what the program reads.
    Renaming outward;    // For what it writes.
    Renaming of_launch;  // As `inward`, and for the home folder too.

    // The job's dispatch, as it is to be here. Its folders are made.
    Dispatch settle(const Job& job) const;

private:
    void take_folder(const fs::path& stem);
    void name_paths(const Places& places, const Job& job);

    Descriptor lock_;
};

}  // namespace squads::remote
