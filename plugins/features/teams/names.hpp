// What a teammate can be called. Its name has to work after an `@`, and must not be a task's.
#pragma once

#include <set>
#include <string>
#include <string_view>

namespace squads::teams {

// Letters, digits, '-' and '_', beginning with a letter or a digit.
bool is_word(std::string_view text);

// Words that stand for someone else, or for everyone.
bool is_reserved(std::string_view name);

void require_teammate_name(const std::string& name);

// The nearest name that is allowed.
std::string as_teammate_name(const std::string& text);

// Hands out names that are free, in any letter case.
class Names {
public:
    void take(std::string_view name);
    bool is_free(std::string_view name) const;

    // These take what they return: `base` with the lowest free number, or without one if it can.
    std::string numbered(const std::string& base);
    std::string like(const std::string& base);

private:
    std::set<std::string> taken_;
};

}  // namespace squads::teams
