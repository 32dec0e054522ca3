// The commands that make a story, or tie one to a ticket.
#pragma once

#include "shelf.hpp"

namespace squads::stories {

struct NewStory {
    std::string feature;
    std::string id;
    std::string title;
    std::string description;
    bool no_fetch = false;
    bool no_tracker = false;
    bool no_attachments = false;
    double attachment_mb = 10;
    bool force = false;
    SQUADS_FIELDS(feature, id, title, description, no_fetch, no_tracker, no_attachments,
                  attachment_mb, force)
};

struct LinkRequest {
    std::string story;
    std::string id;
    SQUADS_FIELDS(story, id)
};

Reply new_story(const Host& host, const NewStory& request);
Reply import_ticket(const Host& host, const NewStory& request);
Reply link_ticket(const Host& host, const LinkRequest& request);

}  // namespace squads::stories
