#include "transcript.hpp"

#include <fmt/format.h>

#include <squads/support/text.hpp>

namespace squads::panel {
namespace {

constexpr size_t most_transcript_bytes = 32 << 20;

std::string text_at(const Json& data, const char* key) {
    const auto found = data.find(key);
    return found != data.end() && found->is_string() ? found->get<std::string>() : "";
}

size_t bytes_of(const Entry& entry) {
    return sizeof entry + entry.text.size();
}

}  // namespace

void Transcript::add(const RunEvent& event) {
    Activity& activity = activities_[event.task];
    if (event.type == "claimed") {
        activity.owner = text_at(event.data, "owner");
    }
    Entry entry{event.at, event.task, activity.owner, event.type,
                clip(trim(event.text), max_message_bytes)};
    if (event.type == "started") {
        activity.started_at = event.at;
        activity.latest.clear();
    } else if (event.type == "tool" || event.type == "text" || event.type == "notice") {
        activity.latest = clip(first_line(event.text), 200);
    } else if (event.type == "message") {
        entry.agent = text_at(event.data, "from");
        entry.text = fmt::format("{} → {}, {}: {}", entry.agent, text_at(event.data, "to"),
                                 text_at(event.data, "status"), text_at(event.data, "text"));
    }
    bytes_ += bytes_of(entries_.emplace_back(std::move(entry)));
    for (; bytes_ > most_transcript_bytes; entries_.pop_front()) {
        bytes_ -= bytes_of(entries_.front());
        whole_ = false;
    }
}

std::vector<const Entry*> Transcript::about(const std::string& name) const {
    std::vector<const Entry*> found;
    for (const Entry& entry : entries_) {
        if (name.empty() || entry.task == name || entry.agent == name) {
            found.push_back(&entry);
        }
    }
    return found;
}

const Activity& Transcript::activity_of(const std::string& task) const {
    static const Activity none;
    const auto found = activities_.find(task);
    return found == activities_.end() ? none : found->second;
}

}  // namespace squads::panel
