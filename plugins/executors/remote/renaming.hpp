// Paths differ between the two machines, and they are in arguments, prompts, answers and files.
//
// Mounting each at its old name would need user namespaces, which many clusters turn off.
#pragma once

#include <map>
#include <string>
#include <string_view>

namespace squads::remote {

// Replaces whole paths, and the folders that they begin with. The longest match wins.
class Renaming {
public:
    // The first name that a path is given stays.
    void add(std::string_view from, std::string_view to);

    std::string apply(std::string_view text) const;

    // For a stream that may be cut anywhere. It holds back what could be the start of a path.
    std::string feed(std::string_view bytes, bool is_last = false);

private:
    bool may_begin_at(size_t at) const;

    std::map<std::string, std::string, std::greater<>> names_;
    std::string held_;
    size_t passed_ = 0;  // The first bytes of `held_` are only there to be looked back at.
};

}  // namespace squads::remote
