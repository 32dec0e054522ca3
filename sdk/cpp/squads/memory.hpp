// Squads' memory, as other plugins see it.
#pragma once

#include <filesystem>
#include <squads/json.hpp>

namespace squads::memory {

// A note, a list's item or a record in one of the files.
struct Note {
    std::string squad;
    std::string agent;
    std::string type;
    std::filesystem::path path;
    size_t line = 0;
    std::optional<std::string> date;
    std::string text;
    double score = 0;
    SQUADS_FIELDS(squad, agent, type, path, line, date, text, score)
};

// The request of "memory.overview", whose data is a map from squads' names to Overviews.
struct OverviewRequest {
    size_t recent = 0;  // How many of each squad's newest notes are wanted.
    SQUADS_FIELDS(recent)
};

struct Overview {
    size_t files = 0;
    std::int64_t changed_at = 0;  // Milliseconds since 1970.
    std::vector<std::string> recent;
    SQUADS_SPARSE_FIELDS(files, changed_at, recent)
};

// The request of "memory.recall", whose data is the text for an agent's prompt.
struct RecallRequest {
    std::string squad;
    std::string agent;
    std::string topic;
    std::vector<std::string> also_squads;
    std::vector<std::filesystem::path> files;  // Given whatever the topic is.
    size_t max_bytes = size_t{16} << 10;
    SQUADS_FIELDS(squad, agent, topic, also_squads, files, max_bytes)
};

// The request of "memory.absorb", which saves the State and Learnings at the end of an answer.
struct AbsorbRequest {
    std::filesystem::path project;
    std::string squad;
    std::string agent;
    std::filesystem::path artifact;
    SQUADS_FIELDS(project, squad, agent, artifact)
};

// The request of "memory.distil", which saves only an answer's Learnings, as shared ones.
struct DistilRequest {
    std::filesystem::path project;
    std::string squad;  // If there is no such squad, they are general.
    std::string answer;
    std::string context;
    SQUADS_FIELDS(project, squad, answer, context)
};

// For what belongs to no squad.
inline constexpr const char* general = "general";

}  // namespace squads::memory
