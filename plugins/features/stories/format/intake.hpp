// A story's intake.md. It is read without a markdown parser and only as far as need be, since
// `list` reads every one.
#pragma once

#include <string>
#include <string_view>

namespace squads::stories {

struct Intake {
    std::string title;
    std::string tracker;
    std::string ticket;
    bool has_ticket_line = false;  // Blank or not.
};

Intake read_intake(std::string_view text);

// Changes the "Work item id" line alone, or adds one.
std::string with_ticket(std::string text, const std::string& ticket);

// "ENG-7"
bool is_issue_key(std::string_view id);
bool is_number(std::string_view id);

}  // namespace squads::stories
