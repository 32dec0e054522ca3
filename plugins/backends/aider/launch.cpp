#include "launch.hpp"

#include <squads/support/assistant.hpp>

namespace squads::aider {
namespace {

constexpr const char* start_script =
#include "start.sh.inc"
    ;

}  // namespace

Launch launch_for(const Start& start) {
    const AttemptSpec& spec = start.spec;
    Launch launch{.argv = {"/bin/sh", spec.scratch + "/start.sh"},
                  // It says yes to opening help pages.
                  .environment = {{"BROWSER", "true"}, {"TMPDIR", spec.scratch}},
                  .files = {{"start.sh", start_script}, {"prompt.md", prompt_with_briefing(start)}},
                  .writable = {own_folder(nullptr, ".aider/"), spec.keep + "/"}};
    launch.needs = needs_of_any_provider();
    launch.needs.settings = {own_folder(nullptr, ".aider.*.yml"),
                             own_folder(nullptr, ".aider.model.metadata.json")};
    launch.needs.variables.emplace_back("AIDER_*");
    const auto add = [&](const Row& more) {
        launch.argv.insert(launch.argv.end(), more.begin(), more.end());
    };
    add({"--message-file", spec.scratch + "/prompt.md", "--yes-always", "--no-pretty",
         "--no-fancy-input", "--no-check-update", "--no-show-release-notes",
         "--no-show-model-warnings", "--no-detect-urls", "--no-suggest-shell-commands"});
    // When it streams, its token counts are its own guesses.
    add({"--no-stream", "--no-analytics", "--analytics-log", spec.keep + "/" + analytics_file});
    add({"--no-auto-commits", "--no-dirty-commits", "--no-gitignore", "--map-tokens", "0",
         "--chat-history-file", spec.keep + "/" + history_file, "--no-restore-chat-history",
         "--input-history-file", "/dev/null", "--no-auto-lint"});
    if (spec.permissions == Permissions::Read) {
        add({"--chat-mode", "ask"});
    }
    if (spec.permissions == Permissions::Read || spec.check_command.empty()) {
        add({"--no-auto-test"});
    } else {
        add({"--auto-test", "--test-cmd=" + spec.check_command});
    }
    if (!spec.model.empty()) {
        add({"--model=" + spec.model});
    }
    if (spec.equipment && !spec.equipment->effort.empty()) {
        add({"--reasoning-effort=" + spec.equipment->effort});
    }
    return launch;
}

}  // namespace squads::aider
