// The stories and plans that a project has, and which belongs to which.
#pragma once

#include "intake.hpp"
#include "layout.hpp"
#include "plan_text.hpp"

namespace squads::stories {

struct PlanFile {
    std::string feature;  // Empty for a file outside .squad/plans.
    std::string file;
    int number = 0;
    std::string subject;  // What its name has after "NN-story-", in lower case.
    bool partial = false;
    PlanHead head;
    std::string story;  // These two are empty if it has none.
    std::string ticket;

    std::string name() const { return feature + "/" + file; }
    fs::path path(const Layout& layout) const {
        return feature.empty() ? fs::path(file) : layout.plans() / feature / file;
    }
};

struct Story {
    std::string feature;
    std::string id;
    Intake intake;
    std::vector<PlanFile> plans;

    std::string name() const { return feature + "/" + id; }
    fs::path folder(const Layout& layout) const { return layout.stories() / feature / id; }
    fs::path path(const Layout& layout) const { return folder(layout) / "intake.md"; }
    bool is_planned() const { return std::ranges::count(plans, false, &PlanFile::partial) > 0; }
};

struct Feature {
    std::string name;
    std::vector<Story> stories;
    std::vector<PlanFile> loose_plans;  // Those of no story.

    std::vector<PlanFile> all_plans() const;
};

// Nothing unless it is "NN-story-SUBJECT[.partial].md". The file is not read.
std::optional<PlanFile> plan_named(const std::string& feature, const std::string& file);

// In the order of their numbers, and not read.
std::vector<PlanFile> plan_names(const Layout& layout, const std::string& feature);

Row feature_names(const Layout& layout);
Feature read_feature(const Layout& layout, const std::string& name);

// These take a name in any letter case, or a path. A story also answers to FEATURE/ID and to its
// ticket, and a plan to its number; none answers to a part of its name.
std::vector<Story> match_stories(const Places& places, const std::string& target);
std::vector<PlanFile> match_plans(const Places& places, const std::string& target);

// The same, refusing none or several. For a plan, the name of its story will do too.
std::string find_feature(const Layout& layout, const std::string& name);
Story find_story(const Places& places, const std::string& target, const std::string& feature = {});
PlanFile find_plan(const Places& places, const std::string& target,
                   const std::string& feature = {});

}  // namespace squads::stories
