// What the scout and the drafter are told. Each prompt begins with the story's name.
#pragma once

#include <squads/plan.hpp>

#include "kit_config.hpp"
#include "shelf.hpp"

namespace squads::planner {

class Prompts {
public:
    Prompts(const Host& host, const stories::KitConfig& config, const stories::Story& story);

    static Prompt briefing();
    Prompt scout() const;
    Prompt draft(bool scouted) const;

    // For an assistant of the user's own, which is to save the plan at `destination`.
    std::string to_copy(const stories::PlanFile& destination) const;

private:
    std::string draft_text(const std::string& delivery) const;

    const Host& host_;
    std::string name_;
    std::string project_;
    std::string story_;
};

}  // namespace squads::planner
