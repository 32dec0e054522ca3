// From config, the git remote and the user's secrets to a tracker that can be called.
#pragma once

#include "remote.hpp"

namespace squads::trackers {

// Its calls may be made from several threads.
class Connection {
public:
    // Refuses a server that the credential is not for, before anything is sent.
    Connection(const Host& host, const Offer<TrackerInfo>& offer, const Choice& choice);

    FoundTickets search(const TicketQuery& query) const;
    Ticket fetch(const std::string& id) const;
    Downloaded download(const AttachmentDownload& request) const;
    Ticket create(const NewTicket& request) const;
    void comment(const NewComment& request) const;
    void probe() const;
    std::vector<PullRequest> pull_requests(const PullQuery& query) const;
    PullRequest open_pull_request(const NewPullRequest& request) const;

    // Throws unless there is a credential, as there has to be for any change.
    void require_credential() const;

    std::string project_name() const;  // "acme/shop", "ENG"

    std::string type;
    std::string title;
    Site site;

private:
    template <class Answer>
    Answer call(squads_tracker_call squads_tracker_v1::* function, const Json& request) const;

    const Host* host_;
    std::string source_;            // Of the credential.
    std::optional<Error> missing_;  // Or why there is none.
    bool is_from_environment_ = false;
};

class Project {
public:
    explicit Project(const Host& host);

    // Where its tickets are: as config says, else at its remote.
    std::string tracker_type() const;  // Empty if it has none.
    Connection tracker(const Choice& changes = {}) const;

    // Where its pull requests go: as config says, else to its remote, else to its tracker.
    bool has_forge() const;
    Connection forge() const;

    // A folder of this project's, outside it, for a lock or a record.
    std::filesystem::path state_folder(std::string_view purpose) const;

    const Host& host;
    const Settings settings;

private:
    const Choice& remote() const;
    const Offer<TrackerInfo>& offer_for(const std::string& type) const;
    Choice forge_choice() const;

    Offers offers_;
    mutable std::optional<Choice> remote_;
};

}  // namespace squads::trackers
