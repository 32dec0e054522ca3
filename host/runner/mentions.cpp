#include "runner/mentions.hpp"

#include <squads/support/text.hpp>

namespace squads::runner {
namespace {

std::string_view without(std::string_view text, std::string_view leading) {
    return text.substr(std::min(text.find_first_not_of(leading), text.size()));
}

// Models like to put a bullet before it, and to make it bold.
std::optional<Mention> mention_in(std::string_view line) {
    line = without(line, "-* \t");
    if (line.starts_with('@')) {
        const std::string_view name = line.substr(1, line.find_first_of(" \t:,*") - 1);
        if (is_plain_name(name)) {
            return Mention{MessageKind::Mail, std::string(name),
                           std::string(without(line.substr(name.size() + 1), " \t:,*"))};
        }
    }
    for (const std::string_view topic : {"decision", "finding", "convention"}) {
        if (starts_with_folded(line, topic) &&
            without(line.substr(topic.size()), "*").starts_with(':')) {
            return Mention{MessageKind::Note, std::string(topic),
                           std::string(without(line.substr(topic.size()), " \t:*"))};
        }
    }
    return std::nullopt;
}

}  // namespace

std::vector<Mention> find_mentions(std::string_view text) {
    constexpr size_t most_mentions = 100;
    std::vector<Mention> mentions;
    bool in_code = false;
    bool goes_on = false;
    for (const std::string_view untrimmed : split(text, '\n')) {
        const std::string_view line = trim(untrimmed);
        in_code ^= line.starts_with("```") || line.starts_with("~~~");
        if (std::optional<Mention> mention = in_code ? std::nullopt : mention_in(line)) {
            mentions.push_back(std::move(*mention));
            goes_on = true;
        } else if (line.empty() && !in_code) {
            goes_on = false;
        } else if (goes_on) {
            (mentions.back().text += '\n') +=
                untrimmed.substr(0, untrimmed.find_last_not_of('\r') + 1);
        }
    }
    for (Mention& mention : mentions) {
        mention.text = std::string(trim(mention.text));
    }
    std::erase_if(mentions, [](const Mention& mention) { return mention.text.empty(); });
    mentions.resize(std::min(mentions.size(), most_mentions));
    return mentions;
}

}  // namespace squads::runner
