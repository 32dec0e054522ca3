// Reads on in a file of JSON records from where its last reading stopped. A record is a line, or
// the indented lines that a formatter has made of one.
#pragma once

#include <span>
#include <squads/attempt.hpp>
#include <squads/detector.hpp>
#include <squads/support/files.hpp>
#include <squads/support/transcripts/value.hpp>

namespace squads::transcripts {

// What earlier records have said that later ones do not repeat. It is kept in the bookmark.
struct Earlier {
    std::string session;
    std::string folder;
    std::string model;
    std::string note;  // The detector's own.
    std::int64_t at = 0;
    std::int64_t replayed_until = 0;  // Records before this time repeat another file's.
};

struct Reading {
    fs::path path;
    const Findings& findings;
    Earlier earlier;
    std::int64_t modified_at = 0;
    size_t reported = 0;  // Calls, in this reading.

    // The record's time, else the last one given, else the file's.
    std::int64_t time(Value timestamp);

    // Reports a call of the session that `earlier` names, unless it used nothing.
    void report(const Usage& usage, Value timestamp);
};

struct RecordFormat {
    // A record that holds none of these is not parsed, which spares most of a transcript's bytes.
    std::vector<const char*> markers;
    // Returns false for a record that should tell of a call, and cannot be understood.
    bool (*take)(Value record, Reading& reading);
};

// A file that no longer begins as the bookmark says is read again from its start. A last record
// that is cut off is left for the next reading.
void read_records(const char* path, std::string_view bookmark, const Findings& findings,
                  const RecordFormat& format);

// Whether a usage, if there is one, has some of these fields, and only counts in them.
bool are_counts(Value usage, std::initializer_list<std::string_view> keys);

}  // namespace squads::transcripts
