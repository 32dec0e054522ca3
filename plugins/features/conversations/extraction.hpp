// `memory extract`: turns conversations into learnings, or hands them to mem0.
#pragma once

#include <squads/host.hpp>

namespace squads::conversations {

struct ExtractRequest {
    std::optional<double> hours;
    std::string session;
    bool dry_run = false;
    bool local = false;
    std::optional<std::string> backend;
    std::optional<std::string> model;
    double budget = 1;
    SQUADS_FIELDS(hours, session, dry_run, local, backend, model, budget)
};

// What a task of the run calls with its answer.
struct Distilled {
    std::filesystem::path project;
    std::string session;
    std::string squad;
    std::vector<std::int64_t> ids;
    std::filesystem::path artifact;
    SQUADS_FIELDS(project, session, squad, ids, artifact)
};

inline constexpr const char* keep_operation = "conversations.keep_learnings";

Reply extract(const Host& host, const ExtractRequest& request);
Reply keep_learnings(const Host& host, const Distilled& distilled);

bool is_extraction_prompt(std::string_view text);

}  // namespace squads::conversations
