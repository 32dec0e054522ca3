#include "history.hpp"

#include <fmt/format.h>

#include <squads/support/assistant.hpp>
#include <squads/support/files.hpp>

#include "channel.hpp"

namespace squads::api {
namespace {

struct Saved {
    std::string author;  // Signed thinking is good only where it came from.
    std::vector<Message> messages;
    SQUADS_FIELDS(author, messages)
};

}  // namespace

History::History(const AttemptSpec& spec, const Settings& settings)
    : folder_(spec.keep),
      id_(spec.conversation),
      author_(fmt::format("{}/{}", settings.provider->name, settings.model)) {}

std::vector<Message> History::load() const {
    if (id_.empty()) {
        return {};
    }
    try {
        auto saved = from_text<Saved>(read_file(folder_ / id_));
        for (Message& message : saved.messages) {
            message.native = saved.author == author_ ? message.native : Json::array();
        }
        return saved.messages;
    } catch (const std::exception& error) {
        throw Halt{{FailureKind::ConversationLost, error.what()}};
    }
}

void History::save(std::vector<Message> messages) {
    if (folder_.empty()) {
        return;
    }
    for (Message& message : messages) {
        if (message.thought_characters > 0) {
            message.native = Json::array();
        }
    }
    id_ = id_.empty() ? new_uuid() + ".json" : id_;
    replace_file(folder_ / id_, to_text(Saved{author_, std::move(messages)}));
    if (!std::exchange(reported_, true)) {
        tell(Conversation{id_});
    }
}

}  // namespace squads::api
