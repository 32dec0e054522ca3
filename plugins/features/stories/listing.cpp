#include "listing.hpp"

#include <fmt/format.h>

#include <squads/support/format.hpp>

#include "contents.hpp"
#include "progress.hpp"

namespace squads::stories {
namespace {

std::vector<Feature> read_features(const Layout& layout, const std::string& only = {}) {
    std::vector<Feature> features;
    for (const std::string& name :
         only.empty() ? feature_names(layout) : Row{find_feature(layout, only)}) {
        features.push_back(read_feature(layout, name));
    }
    return features;
}

// That of its first plan that is not done.
std::string_view status_of(const Story& story, const Progress& progress) {
    for (const PlanFile& plan : story.plans) {
        if (progress.status(plan) != "done" && !(plan.partial && story.is_planned())) {
            return progress.status(plan);
        }
    }
    return story.plans.empty() ? "unplanned" : "done";
}

// Entries are lean, and leave out what is empty: with a thousand, passing them on takes longer
// than reading their files.
void add_text(Json& entry, const char* key, std::string_view text) {
    if (!text.empty()) {
        entry.emplace(key, text);
    }
}

void add_stories(const Feature& feature, const Progress& progress, Json& entries, Block& table) {
    for (const Story& story : feature.stories) {
        const std::string_view status = status_of(story, progress);
        Json& entry = entries.emplace_back(Json::object());
        add_text(entry, "name", story.name());
        add_text(entry, "title", story.intake.title);
        add_text(entry, "ticket", story.intake.ticket);
        add_text(entry, "status", status);
        std::string numbers;
        for (const PlanFile& plan : story.plans) {
            numbers += (numbers.empty() ? "" : ", ") + format_number(plan.number) +
                       (plan.partial && story.is_planned() ? " partial" : "");
        }
        table.rows.push_back(
            {story.name(), std::move(numbers), std::string(status), story.intake.title});
    }
}

void add_plans(const std::vector<PlanFile>& plans, const Progress& progress, Json& entries,
               Block* table) {
    for (const PlanFile& plan : plans) {
        const std::string_view status = progress.status(plan);
        Json& entry = entries.emplace_back(Json::object());
        add_text(entry, "name", plan.name());
        add_text(entry, "title", plan.head.title);
        add_text(entry, "story", plan.story.empty() ? "" : plan.feature + "/" + plan.story);
        add_text(entry, "status", status);
        if (table != nullptr) {
            table->rows.push_back(
                {plan.name(), std::string(status), plan.head.generator, plan.head.title});
        }
    }
}

void add_table(View& shown, const char* heading, Block table) {
    if (!table.rows.empty()) {
        shown.push_back(view::heading(heading));
        shown.push_back(std::move(table));
    }
}

doctor::Check check_folders(const Layout& layout, const Row& features, bool fix) {
    doctor::Check check{.name = "stories", .detail = format_count(features.size(), "feature")};
    Row missing;
    for (const fs::path& path : {layout.stories(), layout.plans()}) {
        if (!is_folder(path)) {
            missing.push_back(display_path(path, layout.project) + "/");
        }
    }
    for (const std::string& feature : features) {
        if (!is_file(layout.overview(feature))) {
            missing.push_back(display_path(layout.overview(feature), layout.project));
        }
    }
    if (!features.empty() && !is_file(layout.index())) {
        missing.push_back(display_path(layout.index(), layout.project));
    }
    if (missing.empty()) {
        return check;
    }
    const std::string paths = clip(fmt::to_string(fmt::join(missing, ", ")), 300);
    if (!fix) {
        return {check.name, doctor::Health::Warning, "there is no " + paths,
                "Run `squads doctor --fix`.", true};
    }
    const Descriptor lock = layout.lock();
    layout.make(layout.stories());
    layout.make(layout.plans());
    for (const std::string& feature : features) {
        const bool had_overview = is_file(layout.overview(feature));
        list_feature(layout, feature);
        for (const PlanFile& plan :
             had_overview ? std::vector<PlanFile>() : read_feature(layout, feature).all_plans()) {
            list_plan(layout, plan);
        }
    }
    return {.name = check.name, .detail = "created " + paths, .fixed = true};
}

doctor::Check check_ignore_block(const Layout& layout, bool fix) {
    const auto missing = [&] {
        return missing_ignore_patterns(
            read_file_if_present(layout.project / ".gitignore", max_input_bytes).value_or(""));
    };
    const bool fixes = fix && !missing().empty();
    if (fixes) {
        keep_ignore_block(layout);
    }
    if (const Row patterns = missing(); !patterns.empty()) {
        return {".gitignore", doctor::Health::Warning,
                fmt::format("it lacks {}", fmt::join(patterns, ", ")),
                fix ? "Add them by hand." : "Run `squads doctor --fix`.", !fix};
    }
    return {.name = ".gitignore",
            .detail = "keeps secrets, attachments, the trash and runs out of git",
            .fixed = fixes};
}

}  // namespace

Reply list_shelf(const Host& host, const ShelfRequest& request) {
    const bool chosen = request.stories || request.plans || !request.feature.empty();
    if (!chosen && (request.squads || request.agents || request.recipes)) {
        return {};
    }
    const bool with_stories = request.stories || !request.plans;
    const bool with_plans = request.plans || !request.stories;
    const Layout layout{host.places().project};
    const Progress progress(layout);
    Json stories = Json::array();
    Json plans = Json::array();
    Block story_table = view::table({"story", "plan", "status", ""}, {});
    Block plan_table = view::table({"plan", "status", "by", ""}, {});
    for (const Feature& feature : read_features(layout, request.feature)) {
        if (with_stories) {
            add_stories(feature, progress, stories, story_table);
        }
        if (request.plans) {
            add_plans(feature.all_plans(), progress, plans, &plan_table);
        } else if (with_plans) {
            for (const Story& story : feature.stories) {
                add_plans(story.plans, progress, plans, nullptr);
            }
            add_plans(feature.loose_plans, progress, plans, &plan_table);
        }
    }
    Reply reply;
    if (with_stories) {
        reply.data["stories"] = std::move(stories);
    }
    if (with_plans) {
        reply.data["plans"] = std::move(plans);
    }
    add_table(reply.view, "Stories", std::move(story_table));
    add_table(reply.view, request.plans ? "Plans" : "Plans without a story", std::move(plan_table));
    if (reply.view.empty() && chosen) {
        reply.view = {view::text(with_stories ? "There are no stories. Write one: squads new-story"
                                              : "There are no plans. Draft one: squads new-plan")};
    }
    return reply;
}

Reply brief_shelf(const Host& host, const Nothing&) {
    const Layout layout{host.places().project};
    const Progress progress(layout);
    const std::vector<Feature> features = read_features(layout);
    size_t stories = 0;
    size_t plans = 0;
    std::map<std::string_view, size_t> counts;
    int highest = 0;
    const auto count_plans = [&](const std::vector<PlanFile>& some) {
        for (const PlanFile& plan : some) {
            ++plans;
            ++counts[progress.status(plan)];
            highest = std::max(highest, plan.number);
        }
    };
    for (const Feature& feature : features) {
        count_plans(feature.loose_plans);
        for (const Story& story : feature.stories) {
            ++stories;
            counts["unplanned"] += story.is_planned() ? 0 : 1;
            count_plans(story.plans);
        }
    }
    Reply reply{.data = {{"features", features.size()},
                         {"stories", stories},
                         {"unplanned", counts["unplanned"]},
                         {"plans", plans},
                         {"partial", counts["partial"]},
                         {"done", counts["done"]},
                         {"nextNumber", highest + 1}}};
    if (stories + plans > 0) {
        reply.view = {view::text(
            fmt::format("Stories: {} ({} unplanned) · Plans: {} ({} done, {} partial)", stories,
                        counts["unplanned"], plans, counts["done"], counts["partial"]))};
    }
    return reply;
}

Reply story_names(const Host& host, const Nothing&) {
    Row names;
    for (const Feature& feature : read_features({host.places().project})) {
        std::ranges::transform(feature.stories, std::back_inserter(names), &Story::name);
    }
    return {.data = names};
}

Reply check_shelf(const Host& host, const doctor::Request& request) {
    const Layout layout{host.places().project};
    doctor::Checks checks;
    if (is_folder(layout.stories()) || is_folder(layout.plans())) {
        checks.push_back(check_folders(layout, feature_names(layout), request.fix));
        checks.push_back(check_ignore_block(layout, request.fix));
    }
    return {.data = checks};
}

}  // namespace squads::stories
