#include <squads/plugin.hpp>

#include "creating.hpp"
#include "documents.hpp"
#include "listing.hpp"
#include "removing.hpp"
#include "running.hpp"

namespace squads::stories {
namespace {

using enum ArgumentType;

constexpr const char* group = "Tickets and plans";

Argument story_argument(const char* name) {
    return {.name = name,
            .value_name = "STORY",
            .help = "Its id, FEATURE/ID, its ticket or its path",
            .required = true,
            .completion = "stories.names"};
}

Argument plan_argument(const char* name) {
    return {.name = name,
            .value_name = "PLAN",
            .help = "Its number, its file or its story",
            .required = true};
}

Argument feature_flag() {
    return {"feature", "--feature", Text, "NAME", "Look only in this feature"};
}

std::vector<Argument> with_import_flags(std::vector<Argument> arguments) {
    arguments.insert(
        arguments.end(),
        {{"noAttachments", "--no-attachments", Flag, "", "Fetch none of the ticket's files"},
         {"attachmentMb", "--attachment-mb", Amount, "N", "Leave out larger files (usually 10)"},
         {"force", "-f,--force", Flag, "", "Move a story of the same name to the trash"}});
    return arguments;
}

std::vector<Argument> with_removal_flags(std::vector<Argument> arguments) {
    arguments.insert(arguments.end(),
                     {{"dryRun", "--dry-run", Flag, "", "Show what would go"},
                      {"trash", "--trash", Flag, "", "Move it to .squad/.trash (the default)"},
                      {"permanent", "--permanent", Flag, "", "Delete it for good; needs --yes"},
                      {"yes", "-y,--yes", Flag, "", "Confirm --permanent"}});
    return arguments;
}

void declare_stories(Plugin& plugin) {
    plugin.operation(
        {"stories.new", "", "new-story", group, "Start a story, by hand or from a ticket",
         R"(squads new-story checkout --title "Pay by invoice")",
         with_import_flags(
             {{.name = "feature", .help = "The folder that it belongs in", .required = true},
              {"id", "--id", Text, "ID", "Its ticket; without a tracker, its name"},
              {"title", "--title", Text, "TEXT", "Its title, and its name if there is no --id"},
              {"description", "--description", Text, "TEXT", "What is wanted"},
              {"noFetch", "--no-fetch", Flag, "", "Link the ticket without fetching it"},
              {"noTracker", "--no-tracker", Flag, "", "Take --id as a name, not as a ticket"},
              {"yes", "-y,--yes", Flag, "", "Accepted; nothing is asked"}})},
        new_story);
    plugin.operation({"stories.import", "", "tracker import", group, "Make a story of a ticket",
                      "squads tracker import ENG-7 --feature checkout",
                      with_import_flags({{.name = "id", .help = "The ticket", .required = true},
                                         {"feature", "--feature", Text, "NAME",
                                          "Where it belongs (usually `tickets`)"}})},
                     import_ticket);
    plugin.operation({"stories.link",
                      "",
                      "tracker link",
                      group,
                      "Say which ticket a story is for",
                      "squads tracker link pay-by-invoice ENG-7",
                      {story_argument("story"),
                       {.name = "id", .help = "The ticket", .required = true},
                       {"yes", "-y,--yes", Flag, "", "Accepted; nothing is asked"}}},
                     link_ticket);
    plugin.operation({"stories.list", catalog::list_topic}, list_shelf);
    plugin.operation({"stories.find", catalog::find_topic}, find_target);
    plugin.operation({"stories.doctor", doctor::topic}, check_shelf);
    plugin.operation({"stories.brief"}, brief_shelf);
    plugin.operation({"stories.names"}, story_names);
    plugin.operation({"stories.read"}, read_story);
    plugin.operation({"stories.save"}, save_story);
    plugin.operation({"stories.validate"}, validate_story);
    plugin.operation({"stories.for_run"}, origin_of_run);
}

void declare_plans(Plugin& plugin) {
    plugin.operation({"plans.diff",
                      "",
                      "plan diff",
                      group,
                      "Compare two plans, or one with its earlier version",
                      "squads plan diff 3 4",
                      {plan_argument("plan"),
                       {.name = "other", .help = "The plan to compare it with"},
                       feature_flag()}},
                     diff_plans);
    plugin.operation({"plans.read"}, read_plan);
    plugin.operation({"plans.save"}, save_plan);
    plugin.operation({"plans.show"}, show_plan);
    plugin.operation({"plans.validate"}, validate_plan);
    plugin.operation({"plans.compile"}, compile_plan);
    plugin.operation({"plans.note_progress", ended_topic}, note_progress);
}

void declare_removal(Plugin& plugin) {
    plugin.operation({"stories.remove", "", "rm story", group,
                      "Move a story and its plans to the trash", "squads rm story checkout/ENG-7",
                      with_removal_flags({story_argument("target"), feature_flag()})},
                     remove_story);
    plugin.operation(
        {"plans.remove", "", "rm plan", group, "Move a plan to the trash", "squads rm plan 3",
         with_removal_flags({plan_argument("target"), feature_flag()})},
        remove_plan);
    plugin.operation(
        {"stories.remove_feature", "", "rm feature", group,
         "Move a feature's stories and plans to the trash", "squads rm feature checkout",
         with_removal_flags(
             {{.name = "target", .value_name = "FEATURE", .help = "Its name", .required = true}})},
        remove_feature);
    plugin.operation(
        {"stories.restore",
         "",
         "restore",
         group,
         "List the trash, or bring something back from it",
         "squads restore last",
         {{.name = "target", .value_name = "ITEM", .help = "Its id, its name, or `last`"},
          {"force", "-f,--force", Flag, "", "Move what has taken its place to the trash"}}},
        restore);
}

}  // namespace
}  // namespace squads::stories

SQUADS_PLUGIN(plugin, "stories", "feature", SQUADS_VERSION, "Keeps stories and their plans") {
    squads::stories::declare_stories(plugin);
    squads::stories::declare_plans(plugin);
    squads::stories::declare_removal(plugin);
}
