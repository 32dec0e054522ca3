// What the bundled trackers share: JSON over HTTP, pages and downloads (squads-tracker-client).
#pragma once

#include <set>
#include <squads/support/http.hpp>
#include <squads/support/node.hpp>
#include <squads/tracker.hpp>

namespace squads {

class TrackerClient {
public:
    struct Answer {
        Json json;
        http::Response response;
    };

    // `base` has the service's name, its headers and credentials, and the URL that paths follow.
    TrackerClient(const Host& host, const Site& site, http::Request base);

    // A path may also be a whole URL that the server has given, which has to be on that server.
    Answer get(const std::string& path, const http::Pairs& query = {}) const;
    std::optional<Json> find(const std::string& path, const http::Pairs& query = {}) const;

    // The first only reads, so it may be sent again.
    Json ask(const std::string& path, const Json& body) const;
    Json post(const std::string& path, const Json& body,
              const char* content_type = "application/json") const;

    Downloaded download(const AttachmentDownload& wanted) const;

    // These refuse an answer that is JSON, but not of the shape that the service promises.
    std::vector<Node> list(Node node) const;
    std::string id(Node node) const;

    // Gives what `find` finds. Else it calls `open`, and should that fail, looks again: the answer
    // may have been lost, or another may have been quicker.
    static PullRequest find_or_open(const std::function<std::vector<PullRequest>()>& find,
                                    const std::function<PullRequest()>& open);

private:
    http::Request request_for(const std::string& path, const http::Pairs& query) const;
    Answer perform(const http::Request& request) const;
    Error bad_answer() const;

    http::Request base_;
    std::string site_origin_;
};

// Ends a walk through pages that the server would keep going for ever.
class Pages {
public:
    // False if `next` is empty, as it is on the last page.
    bool go_on(const std::string& next);

private:
    std::set<std::string> seen_;
};

// Gathers what a search finds. A ticket that changes meanwhile can be on two pages.
class Findings {
public:
    explicit Findings(const TicketQuery& query) : query_(query) {}

    // Leaves out one that is closed, or lacks a label, against the query's wish.
    void add(Ticket ticket);
    bool is_full() const { return found.more; }

    // One more than the limit, to learn whether there are more.
    std::string page_size(size_t most) const;

    FoundTickets found;

private:
    const TicketQuery& query_;
    std::set<std::string> ids_;
};

// "42" for 42 or #42; else empty.
std::string ticket_number(std::string_view text);

Error bad_ticket_id(std::string_view id, std::string_view examples);

// Refuses a part of the site that is empty, and escapes it for a URL's path.
std::string path_part(const std::string& value, std::string_view what, std::string_view key);

}  // namespace squads
