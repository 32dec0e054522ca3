#include <squads/workspace.hpp>

#include "changes.hpp"
#include "commands.hpp"
#include "in_place.hpp"
#include "isolated.hpp"

namespace squads::git {
namespace {

class Workspace {
public:
    static WorkspaceInfo info() { return {{shared_workspace, worktree_kind, clean_worktree_kind}}; }

    static Arrangement arrange(const Host& host, const ArrangeRequest& request) {
        return git::arrange(host, request);
    }

    explicit Workspace(const OpenedRun& opened) : run_(opened) {}

    Entered enter(const Host& host, const Turn& turn) {
        return is_isolated(turn) ? isolated_.enter(repository(host), turn)
                                 : in_place_.enter(host, turn);
    }

    void snapshot(const Host& host, const Turn& turn) {
        is_isolated(turn) ? isolated_.snapshot(repository(host), turn)
                          : in_place_.snapshot(host, turn);
    }

    Judgement finish(const Host& host, const Turn& turn) {
        return is_isolated(turn) ? isolated_.finish(repository(host), turn)
                                 : in_place_.finish(host, turn);
    }

private:
    static bool is_isolated(const Turn& turn) { return turn.placement.kind == worktree_kind; }
    Repository repository(const Host& host) const { return {host, run_.settings.layout.value()}; }

    Run run_;
    Isolated isolated_{run_};
    InPlace in_place_{run_};
};

Reply land_or_propose(const Host& host, const EditsRequest& request) {
    if (request.pr) {
        return propose(host, request);
    }
    if (request.draft ||
        !(request.branch + request.base + request.title + request.ticket).empty()) {
        throw invalid("usage", "--draft, --branch, --base, --title and --ticket need --pr");
    }
    return land(host, request);
}

void declare(Plugin& plugin) {
    using enum ArgumentType;
    constexpr const char* group = "Edits";
    Argument run{
        .name = "run", .help = "An id, the beginning of one, or `last`", .completion = "runs.ids"};
    plugin.operation({"edits.diff",
                      "",
                      "diff",
                      group,
                      "Show what a run has changed",
                      "squads diff last",
                      {run,
                       {.name = "task", .help = "Only this task's work, accepted or not"},
                       {"stat", "--stat", Flag, "", "Only the files, and how much of each"}}},
                     diff);
    run.required = true;
    plugin.operation(
        {"edits.land",
         "",
         "land",
         group,
         "Bring a run's accepted work into your checkout, or to a pull request",
         "squads land last --squash",
         {run,
          {"squash", "--squash", Flag, "", "As one commit, not one for each task"},
          {"pr", "--pr", Flag, "", "Push it and open a pull request instead"},
          {"draft", "--draft", Flag, "", "Open that as a draft"},
          {"title", "--title", Text, "TEXT", "The pull request's title"},
          {"base", "--base", Text, "BRANCH", "Into this, not the branch that the run began on"},
          {"branch", "--branch", Text, "NAME", "On the remote, in place of squads/RUN"},
          {"ticket", "--ticket", Text, "ID", "Link it to this ticket, and comment there"}}},
        land_or_propose);
    plugin.operation({"edits.undo",
                      "",
                      "undo",
                      group,
                      "Take a run's edits out of your checkout, keeping your own",
                      "squads undo last",
                      {run}},
                     undo);
    plugin.operation({"edits.gc",
                      "",
                      "gc",
                      group,
                      "Remove the worktrees and branches whose work is safe",
                      "squads gc --dry-run",
                      {{"dryRun", "-d,--dry-run", Flag, "", "Only say what would go"},
                       {.name = "discard",
                        .flags = "--discard",
                        .type = List,
                        .value_name = "RUN",
                        .help = "Also give up these runs' edits, landed or not",
                        .completion = "runs.ids"}}},
                     gc);
    plugin.operation({"edits.find", edits_topic}, find_edits);
    offer_workspace<Workspace>(plugin);
}

}  // namespace
}  // namespace squads::git

SQUADS_PLUGIN(plugin, "git", "workspace", SQUADS_VERSION,
              "Gives tasks worktrees, and checks and merges their work") {
    squads::git::declare(plugin);
}
