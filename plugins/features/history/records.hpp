// The summaries of planning runs, .squad/runs/ID.json: ours and squad-kit's, in one format. They
// pass through as JSON, since its releases differ in what they add.
#pragma once

#include <squads/host.hpp>

namespace squads::history {

struct KeepRequest {
    std::filesystem::path project;
    Json record;
    SQUADS_FIELDS(project, record)
};

struct RecordsRequest {
    size_t limit = 20;  // 0 is all.
    SQUADS_FIELDS(limit)
};

struct RecordRequest {
    std::string run;  // An id, the beginning of one, or `last`.
    SQUADS_FIELDS(run)
};

Reply keep_record(const Host& host, const KeepRequest& request);
Reply list_records(const Host& host, const RecordsRequest& request);
Reply show_record(const Host& host, const RecordRequest& request);

// The record with its events, in the shape of those of "journal.events" whoever wrote them.
Reply replay(const Host& host, const RecordRequest& request);

}  // namespace squads::history
