// A reviewing step's verdict, which can send the steps that it reviews back for rework.
#pragma once

#include <squads/host.hpp>
#include <squads/turn.hpp>

namespace squads::recipes {

struct VerdictRequest {
    std::string reviewer;
    Row reviews;
    std::filesystem::path artifact;
    SQUADS_FIELDS(reviewer, reviews, artifact)
};

// To end a reviewer's prompt.
std::string ask_for_verdict(const Row& reviews);

// Without a verdict that can be read, the reviewer itself is asked again.
Judgement read_verdict(const VerdictRequest& request, std::string_view answer);

// For another feature's plan: the judge and the words that make a task a reviewer.
Reply equip_reviewer(const Host& host, const VerdictRequest& request);
Reply judge_review(const Host& host, const VerdictRequest& request);

}  // namespace squads::recipes
