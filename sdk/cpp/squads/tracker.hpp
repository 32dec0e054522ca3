// Write a tracker as a class, of which each call makes one:
//
//   static TrackerInfo info();
//   Class(const Host&, const Site&);
//   FoundTickets search(const TicketQuery&);
//   Ticket fetch(const TicketId&);
//   Downloaded download(const AttachmentDownload&);
//   Ticket create(const NewTicket&);
//   Nothing comment(const NewComment&);
//   Nothing probe(const Nothing&);
//
// and, if it has pull requests,
//
//   std::vector<PullRequest> pull_requests(const PullQuery&);
//   PullRequest open_pull_request(const NewPullRequest&);
//
// Offer it with `offer_tracker<Class>(plugin)`.
#pragma once

#include <squads/tracker.h>

#include <squads/plugin.hpp>
#include <squads/ticket.hpp>

namespace squads {

struct TrackerInfo {
    std::string title;       // "Jira"
    std::string address;     // Of its public server, if it has one.
    bool anonymous = false;  // Some of it can be read without a credential.
    // Regular expressions whose groups are a workspace, a project and, if that is not the project,
    // a repository. The first list matches "HOST/PATH" of a git remote on the public server, and
    // the second "PATH" of one on the user's own. Only a tracker with pull requests has any.
    Row remotes;
    Row own_remotes;
    SQUADS_FIELDS(title, address, anonymous, remotes, own_remotes)
};

// Where a call goes, and as whom.
struct Site {
    std::string address;    // A URL, without a slash at its end.
    std::string workspace;  // An owner or an organization.
    std::string project;    // If empty, a search covers the workspace.
    std::string repository;
    std::string fork;  // The workspace that branches are pushed to, if it is another.
    std::string user;
    std::string secret;
    SQUADS_FIELDS(address, workspace, project, repository, fork, user, secret)
};

// One of the two is set. The newest come first.
struct PullQuery {
    std::string branch;
    std::string merged_since;  // "2026-02-03"
    SQUADS_FIELDS(branch, merged_since)
};

// Of a branch's pull requests, the one that is open, else the newest.
inline std::optional<PullRequest> current_pull(const std::vector<PullRequest>& pulls) {
    const auto open = std::ranges::find(pulls, PullState::Open, &PullRequest::state);
    return pulls.empty() ? std::nullopt
                         : std::optional(open == pulls.end() ? pulls.front() : *open);
}

struct Downloaded {
    size_t bytes = 0;
    SQUADS_FIELDS(bytes)
};

namespace detail {

template <class Tracker, class Request, auto Method>
squads_status tracker_thunk(const squads_host* host, squads_bytes site, squads_bytes request,
                            const squads_sink* out) noexcept {
    return abi::answer(*out, [&] {
        const Host caller(host);
        Tracker tracker(caller, from_text<Site>(abi::view(site)));
        return (tracker.*Method)(from_text<Request>(abi::view(request)));
    });
}

}  // namespace detail

template <class Tracker>
void offer_tracker(Plugin& plugin) {
    using detail::tracker_thunk;
    static squads_tracker_v1 table{[](const squads_sink* out) noexcept {
                                       return abi::answer(*out, [] { return Tracker::info(); });
                                   },
                                   tracker_thunk<Tracker, TicketQuery, &Tracker::search>,
                                   tracker_thunk<Tracker, TicketId, &Tracker::fetch>,
                                   tracker_thunk<Tracker, AttachmentDownload, &Tracker::download>,
                                   tracker_thunk<Tracker, NewTicket, &Tracker::create>,
                                   tracker_thunk<Tracker, NewComment, &Tracker::comment>,
                                   tracker_thunk<Tracker, Nothing, &Tracker::probe>};
    if constexpr (requires { &Tracker::open_pull_request; }) {
        table.pull_requests = tracker_thunk<Tracker, PullQuery, &Tracker::pull_requests>;
        table.open_pull_request =
            tracker_thunk<Tracker, NewPullRequest, &Tracker::open_pull_request>;
    }
    plugin.provide(SQUADS_TRACKER_V1, &table);
}

}  // namespace squads
