#include "feed.hpp"

#include <charconv>
#include <cstring>
#include <squads/support/field.hpp>
#include <squads/support/format.hpp>

namespace squads::update {
namespace {

struct Version {
    std::array<unsigned, 3> numbers{};
    std::string label;
};

std::optional<Version> parse_version(std::string_view text) {
    text.remove_prefix(text.starts_with('v') ? 1 : 0);
    const size_t dash = std::min(text.find('-'), text.size());
    const std::vector<std::string_view> parts = split(text.substr(0, dash), '.');
    Version version;
    version.label = text.substr(dash);
    const auto is_plain = [](unsigned char letter) {
        return std::isalnum(letter) != 0 || letter == '.' || letter == '-';
    };
    if (parts.size() != 3 || text.size() > 60 || version.label == "-" ||
        !std::ranges::all_of(version.label, is_plain)) {
        return {};
    }
    for (size_t at = 0; at < parts.size(); ++at) {
        const auto [end, error] =
            std::from_chars(parts[at].begin(), parts[at].end(), version.numbers.at(at));
        if (error != std::errc() || end != parts[at].end()) {
            return {};
        }
    }
    return version;
}

fs::path check_file(const Places& places, const std::string& feed) {
    return cache_file(places.cache, "update", feed);
}

}  // namespace

std::string feed_address(const Places& places) {
    std::string address = environment(feed_variable);
    if (const fs::path file = places.user / "config.yaml"; address.empty() && is_file(file)) {
        const Document document = Document::load(file);
        if (const Field root(document); root && root["update"] && root["update"]["feed"]) {
            address = root["update"]["feed"].text();
        }
    }
    return std::string(trim(address));
}

bool is_version(std::string_view text) {
    return parse_version(text).has_value();
}

bool is_newer(std::string_view version, std::string_view than) {
    const std::optional<Version> one = parse_version(version);
    const std::optional<Version> other = parse_version(than);
    if (!one || !other) {
        return false;
    }
    if (one->numbers != other->numbers) {
        return one->numbers > other->numbers;
    }
    return !other->label.empty() &&
           (one->label.empty() || ::strverscmp(one->label.c_str(), other->label.c_str()) > 0);
}

LastCheck last_check(const Places& places, const std::string& feed) {
    try {
        return from_text<LastCheck>(read_file_if_present(check_file(places, feed)).value_or("{}"));
    } catch (const std::exception&) {
        return {};
    }
}

void remember(const Places& places, const std::string& feed, const std::string& latest_version) {
    replace_file(check_file(places, feed), to_text(LastCheck{latest_version, now_ms()}));
}

}  // namespace squads::update
