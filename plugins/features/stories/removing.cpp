#include "removing.hpp"

#include <fmt/format.h>

#include "contents.hpp"
#include "trash.hpp"

namespace squads::stories {
namespace {

std::string path_lines(std::string_view verb, const Row& paths) {
    std::string lines;
    for (const std::string& path : paths) {
        lines += fmt::format("{} .squad/{}\n", verb, path);
    }
    return lines;
}

// Even what goes for good passes through the trash, so that a failure halfway loses nothing.
Reply discard(const Layout& layout, const RemoveRequest& request, Discarded item,
              const std::vector<PlanFile>& plans) {
    if (request.permanent && request.trash) {
        throw invalid("usage", "give --trash or --permanent, not both");
    }
    if (request.permanent && !request.yes && !request.dry_run) {
        throw invalid("usage", "--permanent cannot be undone, so it needs --yes",
                      "--dry-run shows what would go.");
    }
    for (const PlanFile& plan : plans) {
        item.paths.push_back("plans/" + plan.name());
    }
    Reply reply{
        .data = {{"kind", item.kind},
                 {"name", item.name},
                 {"paths", item.paths},
                 {"removed", !request.dry_run},
                 {"trash", nullptr}},
        .view = {view::text(path_lines(request.dry_run ? "Would remove" : "Removed", item.paths))}};
    if (request.dry_run) {
        return reply;
    }
    const Descriptor lock = layout.lock();
    move_to_trash(layout, item);
    for (const PlanFile& plan : plans) {
        item.rows["plans/" + plan.name()] = unlist_plan(layout, plan);
    }
    if (item.kind == "feature") {
        item.rows["plans/" + item.name] = unlist_feature(layout, item.name);
    }
    if (request.permanent) {
        fs::remove_all(item.folder(layout));
        return reply;
    }
    note_in_trash(layout, item);
    reply.data["trash"] = item.id;
    reply.view.push_back(view::note("To bring it back: squads restore " + item.id));
    return reply;
}

// A plan's number may also be the name of a story that has another plan.
void refuse_second_meaning(const Places& places, const RemoveRequest& request,
                           const PlanFile& plan) {
    for (const Story& story : match_stories(places, request.target)) {
        const auto other = std::ranges::find_if(story.plans, [&](const PlanFile& each) {
            return each.name() != plan.name() && !(each.partial && story.is_planned());
        });
        if (other != story.plans.end() &&
            (request.feature.empty() || story.feature == plan.feature)) {
            throw invalid("ambiguous",
                          fmt::format("'{}' may be the plan {}, or {} of the story {}",
                                      request.target, plan.name(), other->name(), story.name()),
                          "Give its file's name.");
        }
    }
}

Reply list_trash(const std::vector<Discarded>& items) {
    Reply reply{.data = {{"trash", Json::array()}},
                .view = {view::table({"id", "kind", "name"}, {}),
                         view::note("Bring one back: squads restore ID, NAME or last")}};
    for (const Discarded& item : items) {
        reply.data["trash"].push_back(
            {{"id", item.id}, {"kind", item.kind}, {"name", item.name}, {"paths", item.paths}});
        reply.view[0].rows.push_back({item.id, item.kind, item.name});
    }
    if (items.empty()) {
        reply.view = {view::text("The trash is empty.")};
    }
    return reply;
}

// The newest, if several have that name.
const Discarded& find_discarded(const std::vector<Discarded>& items, const std::string& target) {
    const std::string wanted = fold_case(target);
    Row names;
    for (const Discarded& item : items) {
        const std::string name = fold_case(item.name);
        if (wanted == "last" || target == item.id || wanted == name ||
            wanted == name.substr(name.find('/') + 1)) {
            return item;
        }
        names.push_back(item.name);
    }
    throw invalid(
        "not_in_trash",
        items.empty() ? "the trash is empty" : fmt::format("'{}' is not in the trash", target),
        suggest(target, names));
}

void list_again(const Layout& layout, const Discarded& item, const std::string& path) {
    const std::vector<std::string_view> steps = split(path, '/');
    const std::string feature(steps.at(1));
    const std::string row = item.rows.contains(path) ? item.rows.at(path) : "";
    if (steps[0] != "plans") {
        return;
    }
    if (steps.size() == 2) {
        list_feature(layout, feature, row);
        return;
    }
    for (const PlanFile& plan : read_feature(layout, feature).all_plans()) {
        if (plan.file == steps[2]) {
            list_plan(layout, plan, "", row);
        }
    }
}

}  // namespace

Reply remove_story(const Host& host, const RemoveRequest& request) {
    const Story story = find_story(host.places(), request.target, request.feature);
    Discarded item{.kind = "story", .name = story.name(), .paths = {"stories/" + story.name()}};
    return discard({host.places().project}, request, std::move(item), story.plans);
}

Reply remove_plan(const Host& host, const RemoveRequest& request) {
    const PlanFile plan = find_plan(host.places(), request.target, request.feature);
    refuse_second_meaning(host.places(), request, plan);
    return discard({host.places().project}, request, {.kind = "plan", .name = plan.name()}, {plan});
}

Reply remove_feature(const Host& host, const RemoveRequest& request) {
    const Layout layout{host.places().project};
    Discarded item{.kind = "feature", .name = find_feature(layout, request.target)};
    for (const std::string& path : {"stories/" + item.name, "plans/" + item.name}) {
        if (is_folder(layout.root() / path)) {
            item.paths.push_back(path);
        }
    }
    return discard(layout, request, std::move(item), {});
}

Reply restore(const Host& host, const RestoreRequest& request) {
    const Layout layout{host.places().project};
    const Descriptor lock = is_folder(layout.trash()) ? layout.lock() : Descriptor();
    const std::vector<Discarded> items = read_trash(layout);
    if (request.target.empty()) {
        return list_trash(items);
    }
    const Discarded& item = find_discarded(items, request.target);
    if (item.paths.empty()) {
        throw invalid("no_origin",
                      fmt::format("nothing says where the files in {} came from",
                                  display_path(item.folder(layout), host.places().current)),
                      "Move them back by hand.");
    }
    take_from_trash(layout, item, request.force);
    for (const std::string& path : item.paths) {
        list_again(layout, item, path);
    }
    return {.data = {{"kind", item.kind}, {"name", item.name}, {"paths", item.paths}},
            .view = {view::text(path_lines("Restored", item.paths))}};
}

}  // namespace squads::stories
