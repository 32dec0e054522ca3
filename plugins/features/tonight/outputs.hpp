// A night in words: on the terminal, and in the files of .agents/outputs/tonight/.
#pragma once

#include "morning.hpp"

namespace squads::tonight {

std::string format_moment(std::int64_t time);  // Sun 07:00 CET
std::string headline_of(const MorningReport& report);
View status_view(const MorningReport& report);
View report_view(const MorningReport& report);
std::string report_markdown(const MorningReport& report);

// Appends the events that the log lacks.
void extend_log(const Host& host, const Night& night);

// The log and the report.
void save_outputs(const Host& host, const Night& night, const MorningReport& report);

}  // namespace squads::tonight
