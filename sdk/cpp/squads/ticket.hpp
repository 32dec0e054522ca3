// Tickets and pull requests, and the operations of the plugin `trackers`. All text is markdown, and
// is a stranger's: see untrusted.hpp. Where no tracker is set up, each operation fails with the
// code "no_tracker". The other codes are those of support/http.hpp, and bad_ticket_id.
#pragma once

#include <filesystem>
#include <squads/operation.hpp>
#include <squads/untrusted.hpp>

namespace squads {

struct Attachment {
    std::string filename;  // As the tracker gives it, so it may be "../../x".
    std::string url;
    std::optional<std::int64_t> size;
    std::string mime_type;
    SQUADS_FIELDS(filename, url, size, mime_type)
};

struct TicketComment {
    std::string author;
    std::string created_at;
    std::string body;
    SQUADS_FIELDS(author, created_at, body)
};

// A search leaves out the description, the criteria, comments and attachments.
struct Ticket {
    std::string id;  // As the tracker spells it: "ENG-7", "42".
    std::string title;
    std::string status;
    std::string url;
    bool open = true;
    std::string type;
    std::string assignee;
    Row labels;
    std::string created_at;  // ISO 8601, as are all times here.
    std::string description;
    std::string acceptance_criteria;
    std::vector<TicketComment> comments;  // Oldest first.
    std::vector<Attachment> attachments;
    std::string tracker;  // "jira"
    std::string project;  // Or repository.
    SQUADS_FIELDS(id, title, status, url, open, type, assignee, labels, created_at, description,
                  acceptance_criteria, comments, attachments, tracker, project)
};

// "tracker.search". The most recently changed come first.
struct TicketQuery {
    std::string query;         // Plain words or an id; never the tracker's query language.
    size_t limit = 25;         // 0 is no limit.
    bool open = false;         // Leaves out the closed ones.
    Row labels;                // It has to have them all.
    std::string closed_since;  // "2026-02-03": only those closed on or after that day.
    SQUADS_FIELDS(query, limit, open, labels, closed_since)
};

struct FoundTickets {
    std::vector<Ticket> issues;
    bool more = false;  // The limit has cut the list short.
    SQUADS_FIELDS(issues, more)
};

// "tracker.fetch". Its data is a Ticket.
struct TicketId {
    std::string id;
    SQUADS_FIELDS(id)
};

// "tracker.download". The file appears whole or not at all; past the limit, the code is too_large.
// Its data is {bytes}.
struct AttachmentDownload {
    Attachment attachment;
    std::filesystem::path path;  // The caller chooses the name. The folder has to exist.
    std::int64_t max_bytes = std::int64_t{10} << 20;
    SQUADS_FIELDS(attachment, path, max_bytes)
};

// "tracker.create". Its data is a Ticket with an id, a title and a URL.
struct NewTicket {
    std::string title;
    std::string description;
    Row labels;
    std::string type;  // The tracker's plainest, if empty.
    SQUADS_FIELDS(title, description, labels, type)
};

// "tracker.comment"
struct NewComment {
    std::string id;
    std::string body;
    SQUADS_FIELDS(id, body)
};

// "tracker.pull_request". Its data is a PullRequest: the one that the branch has, if it has one.
struct NewPullRequest {
    std::string branch;  // Pushed already.
    std::string base;    // The repository's default branch, if empty.
    std::string title;
    std::string body;
    bool draft = false;
    SQUADS_FIELDS(branch, base, title, body, draft)
};

enum class PullState { Open, Merged, Closed };
SQUADS_ENUM(PullState, "open", "merged", "closed")

struct PullRequest {
    std::int64_t number = 0;
    std::string url;
    std::string title;
    std::string branch;
    PullState state = PullState::Open;
    Row labels;
    std::string created_at;
    std::string closed_at;  // Or merged.
    bool created = false;   // Just now.
    SQUADS_FIELDS(number, url, title, branch, state, labels, created_at, closed_at, created)
};

// "tracker.publish": pushes a commit, opens its pull request, and says so on the ticket. Each step
// that has been done before is passed over.
struct Publication {
    std::string run;
    std::filesystem::path checkout;
    std::string commit;
    std::string begun_at;  // The user's own commit that it builds on.
    std::string begun_on;  // The branch that the user was on.
    std::string branch;    // Its name on the remote.
    std::string base;      // These four are worked out where they are not given.
    std::string title;
    std::string ticket;
    bool draft = false;
    SQUADS_FIELDS(run, checkout, commit, begun_at, begun_on, branch, base, title, ticket, draft)
};

// The data of "tracker.activity", which takes {since}, a day.
struct TrackerActivity {
    std::vector<Ticket> open;
    std::vector<Ticket> closed;
    std::vector<PullRequest> merged;
    SQUADS_FIELDS(open, closed, merged)
};

// The data of "tracker.probe", which fails unless the tracker accepts us. It takes {type}, or
// nothing for the project's own.
struct TrackerProbe {
    std::string tracker;
    std::string host;
    std::string project;
    SQUADS_FIELDS(tracker, host, project)
};

}  // namespace squads
