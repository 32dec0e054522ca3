// Reading, saving and comparing the text of stories and plans.
#pragma once

#include "shelf.hpp"

namespace squads::stories {

struct DocumentRequest {
    std::string target;
    std::optional<std::string> text;  // These two are for a save.
    std::string revision;
    SQUADS_FIELDS(target, text, revision)
};

struct DiffRequest {
    std::string plan;
    std::string other;
    std::string feature;
    SQUADS_FIELDS(plan, other, feature)
};

Reply describe_plan(const Layout& layout, const PlanFile& plan);

Reply read_story(const Host& host, const DocumentRequest& request);
Reply read_plan(const Host& host, const DocumentRequest& request);
Reply save_story(const Host& host, const DocumentRequest& request);
Reply save_plan(const Host& host, const DocumentRequest& request);

// With one plan, it compares its newest version in the trash with it.
Reply diff_plans(const Host& host, const DiffRequest& request);

}  // namespace squads::stories
