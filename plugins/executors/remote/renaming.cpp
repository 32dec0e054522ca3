#include "renaming.hpp"

#include <algorithm>
#include <cctype>

namespace squads::remote {
namespace {

bool is_in_name(char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_' || letter == '-';
}

std::string_view without_last_slash(std::string_view path) {
    return path.substr(0, path.find_last_not_of('/') + 1);
}

}  // namespace

void Renaming::add(std::string_view from, std::string_view to) {
    if (from.starts_with('/') && !without_last_slash(from).empty()) {
        names_.emplace(without_last_slash(from), without_last_slash(to));
    }
}

std::string Renaming::apply(std::string_view text) const {
    Renaming fresh;
    fresh.names_ = names_;
    return fresh.feed(text, true);
}

// Not in the middle of another path, but after "\n" as JSON writes it.
bool Renaming::may_begin_at(size_t at) const {
    return at == 0 || (!is_in_name(held_[at - 1]) && held_[at - 1] != '.') ||
           (at > 1 && held_[at - 2] == '\\');
}

std::string Renaming::feed(std::string_view bytes, bool is_last) {
    held_ += bytes;
    std::string out;
    size_t at = held_.find('/', passed_);
    for (; at != held_.npos; at = held_.find('/', std::max(at + 1, passed_))) {
        const std::string_view rest = std::string_view(held_).substr(at);
        if (!may_begin_at(at)) {
            continue;
        }
        if (!is_last && std::ranges::any_of(names_, [&](const auto& name) {
                return name.first.starts_with(rest);
            })) {
            break;
        }
        const auto match = std::ranges::find_if(names_, [&](const auto& name) {
            const size_t size = name.first.size();
            return rest.starts_with(name.first) && (rest.size() == size || !is_in_name(rest[size]));
        });
        if (match != names_.end()) {
            out.append(held_, passed_, at - passed_).append(match->second);
            passed_ = at + match->first.size();
        }
    }
    const size_t end = std::min(at, held_.size());
    out.append(held_, passed_, end - passed_);
    passed_ = std::min<size_t>(end, 2);
    held_.erase(0, end - passed_);
    return out;
}

}  // namespace squads::remote
