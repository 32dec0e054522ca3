// What evaluators have found, and how it becomes tickets without any being filed twice.
#pragma once

#include "connection.hpp"

namespace squads::trackers {

inline constexpr size_t most_findings = 10;  // Of one evaluator in one run.

struct JudgeRequest {
    std::filesystem::path artifact;
    SQUADS_FIELDS(artifact)
};

// Sends back an answer that has no findings in the form that was asked for.
Reply judge_findings(const Host& host, const JudgeRequest& request);

struct FilingRequest {
    std::string run;
    std::map<std::string, std::string> squads;  // By task.
    bool quiet = false;
    SQUADS_FIELDS(run, squads, quiet)
};

// It may be called any number of times for a run.
Reply file_findings(const Host& host, const FilingRequest& request);

}  // namespace squads::trackers
