#include "listing.hpp"

#include <fmt/format.h>

#include <atomic>
#include <future>
#include <span>
#include <squads/support/format.hpp>

#include "contents.hpp"
#include "progress.hpp"

namespace squads::stories {
namespace {

// Opening the files is most of what `list` does, so a second thread takes half the features.
std::vector<Feature> read_features(const Layout& layout, const std::string& only = {}) {
    constexpr size_t fewest_to_share = 4;
    const Row names = only.empty() ? feature_names(layout) : Row{find_feature(layout, only)};
    std::vector<Feature> features(names.size());
    std::atomic<size_t> next = 0;
    const auto read_rest = [&] {
        for (size_t at = next++; at < names.size(); at = next++) {
            features[at] = read_feature(layout, names[at]);
        }
    };
    std::future<void> helper = names.size() < fewest_to_share
                                   ? std::async(std::launch::deferred, read_rest)
                                   : std::async(read_rest);
    read_rest();
    helper.get();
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

Json story_entries(const std::vector<Feature>& features, const Progress& progress) {
    Json entries = Json::array();
    for (const Feature& feature : features) {
        for (const Story& story : feature.stories) {
            Json& entry = entries.emplace_back();
            add_text(entry, "name", story.name());
            add_text(entry, "title", story.intake.title);
            add_text(entry, "ticket", story.intake.ticket);
            add_text(entry, "status", status_of(story, progress));
        }
    }
    return entries;
}

Json plan_entries(const std::vector<Feature>& features, const Progress& progress) {
    Json entries = Json::array();
    for (const Feature& feature : features) {
        for (const PlanFile& plan : feature.all_plans()) {
            Json& entry = entries.emplace_back();
            add_text(entry, "name", plan.name());
            add_text(entry, "title", plan.head.title);
            add_text(entry, "story", plan.story.empty() ? "" : plan.feature + "/" + plan.story);
            add_text(entry, "status", progress.status(plan));
        }
    }
    return entries;
}

std::string plan_numbers(const Story& story) {
    std::string numbers;
    for (const PlanFile& plan : story.plans) {
        numbers += (numbers.empty() ? "" : ", ") + format_number(plan.number) +
                   (plan.partial && story.is_planned() ? " partial" : "");
    }
    return numbers;
}

void add_table(View& shown, const char* heading, Block table) {
    if (!table.rows.empty()) {
        shown.push_back(view::heading(heading));
        shown.push_back(std::move(table));
    }
}

// Unless plans are asked for, a story's row stands for its plans too.
View shelf_view(const std::vector<Feature>& features, const Progress& progress, bool with_stories,
                bool all_plans) {
    Block stories = view::table({"story", "plan", "status", ""}, {});
    Block plans = view::table({"plan", "status", "by", ""}, {});
    for (const Feature& feature : features) {
        for (const Story& story :
             with_stories ? std::span(feature.stories) : std::span<const Story>()) {
            stories.rows.push_back({story.name(), plan_numbers(story),
                                    std::string(status_of(story, progress)), story.intake.title});
        }
        for (const PlanFile& plan : all_plans ? feature.all_plans() : feature.loose_plans) {
            plans.rows.push_back({plan.name(), std::string(progress.status(plan)),
                                  plan.head.generator, plan.head.title});
        }
    }
    View shown;
    add_table(shown, "Stories", std::move(stories));
    add_table(shown, all_plans ? "Plans" : "Plans without a story", std::move(plans));
    return shown;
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

doctor::Check check_ignore_patterns(const Layout& layout, bool fix) {
    const bool fixes = fix && !missing_ignore_patterns(layout).empty();
    if (fixes) {
        keep_ignore_patterns(layout);
    }
    if (const Row patterns = missing_ignore_patterns(layout); !patterns.empty()) {
        return {".squad/.gitignore", doctor::Health::Warning,
                fmt::format("it lacks {}", fmt::join(patterns, ", ")),
                fix ? "Add them by hand." : "Run `squads doctor --fix`.", !fix};
    }
    return {.name = ".squad/.gitignore",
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
    const Layout layout{host.places().project};
    const Progress progress(layout);
    const std::vector<Feature> features = read_features(layout, request.feature);
    Reply reply;
    if (!request.no_data && with_stories) {
        reply.data["stories"] = story_entries(features, progress);
    }
    if (!request.no_data && (request.plans || !request.stories)) {
        reply.data["plans"] = plan_entries(features, progress);
    }
    if (!request.no_view) {
        reply.view = shelf_view(features, progress, with_stories, request.plans);
    }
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
        checks.push_back(check_ignore_patterns(layout, request.fix));
    }
    return {.data = checks};
}

}  // namespace squads::stories
