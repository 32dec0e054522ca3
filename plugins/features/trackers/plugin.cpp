#include <squads/squad.hpp>

#include "evaluating.hpp"
#include "findings.hpp"
#include "health.hpp"
#include "listing.hpp"
#include "publishing.hpp"
#include "run_flags.hpp"
#include "solving.hpp"

namespace squads::trackers {
namespace {

constexpr const char* group = "Tickets and plans";

void require_words(std::string_view text, const std::string& what) {
    if (trim(text).empty()) {
        throw invalid("usage", what + " is empty");
    }
}

Reply tracker_type(const Host& host, const Nothing&) {
    return {.data = {{"tracker", Project(host).tracker_type()}}};
}

Reply download(const Host& host, const AttachmentDownload& request) {
    return {.data = Project(host).tracker().download(request)};
}

Reply create(const Host& host, const NewTicket& request) {
    require_words(request.title, "the ticket's title");
    const Project project(host);
    NewTicket wanted = request;
    wanted.type = wanted.type.empty() ? project.settings.issue_type : wanted.type;
    const Ticket ticket = project.tracker().create(wanted);
    return {.data = ticket,
            .view = {view::text(fmt::format("Created {}: {}", ticket.id, ticket.url))}};
}

Reply comment(const Host& host, const NewComment& request) {
    require_words(request.body, "the comment");
    Project(host).tracker().comment(request);
    return {.data = {{"id", request.id}},
            .view = {view::text(fmt::format("Commented on {}.", request.id))}};
}

Reply pull_request(const Host& host, const NewPullRequest& request) {
    require_words(request.branch, "the pull request's branch");
    return {.data = Project(host).forge().open_pull_request(request)};
}

void declare_tickets(Plugin& plugin) {
    using enum ArgumentType;
    const Argument id{.name = "id", .help = "The ticket, such as ENG-7 or 42", .required = true};
    const Argument labels{"labels", "--label", List, "LABEL", "Only those with this label"};
    plugin.operation({"tracker.search",
                      "",
                      "tracker search",
                      group,
                      "Find tickets by words or by id",
                      "squads tracker search login timeout",
                      {{.name = "query", .type = Words, .help = "Without any, the latest"},
                       {"limit", "-n,--limit", Count, "N", "At most so many: 25, or 0 for all"},
                       {"open", "--open", Flag, "", "Leave out the closed ones"},
                       labels}},
                     search);
    plugin.operation({"tracker.fetch",
                      "",
                      "tracker show",
                      group,
                      "Show a ticket and its comments as markdown",
                      "squads tracker show ENG-7",
                      {id}},
                     show);
    plugin.operation({"tracker.create",
                      "",
                      "tracker create",
                      group,
                      "Create a ticket",
                      "squads tracker create Login times out --label bug",
                      {{.name = "title", .type = Words, .help = "Its title", .required = true},
                       {"description", "--body", Text, "TEXT", "Its description, in markdown"},
                       {"labels", "--label", List, "LABEL", "A label to give it"},
                       {"type", "--type", Text, "TYPE", "Such as Bug or Task"}}},
                     create);
    plugin.operation(
        {"tracker.comment",
         "",
         "tracker comment",
         group,
         "Comment on a ticket",
         "squads tracker comment ENG-7 'Fixed in **2.1**'",
         {id, {.name = "body", .type = Words, .help = "In markdown", .required = true}}},
        comment);
    plugin.operation(
        {"tracker.issues",
         "",
         "issues",
         group,
         "List the open issues of one repository or of several",
         "squads issues -o acme -r shop,docs",
         {{"org", "-o,--org", Text, "ORG", "The organization; without -r, all of it"},
          {"repos", "-r,--repos", Text, "A,B", "Repositories, or Jira's or Azure's projects"},
          {"limit", "-n,--limit", Count, "N", "At most so many of each: 50, or 0 for all"},
          labels}},
        issues);
    plugin.operation({"tracker.type"}, tracker_type);
    plugin.operation({"tracker.download"}, download);
    plugin.operation({"tracker.pull_request"}, pull_request);
    plugin.operation({"tracker.publish"}, publish);
    plugin.operation({"tracker.activity"}, activity);
    plugin.operation({"tracker.probe"}, probe);
    plugin.operation({"tracker.health", doctor::topic}, check_health);
}

void declare_runs(Plugin& plugin) {
    using enum ArgumentType;
    plugin.operation(
        {"tracker.solve", "", "solve-issues", group,
         "Take each ready ticket to a checked pull request", "squads solve-issues -i 123 -e",
         with_run_flags(
             {{"repo", "-r,--repo", Text, "REPO", "The repository or project of the tickets"},
              {"issue", "-i,--issue", Text, "ID", "This one, whatever its labels"},
              {"label", "--label", Text, "LABEL", "In place of ready-to-fix"},
              {"limit", "-n,--limit", Count, "N", "At most so many: 20, or 0 for all"},
              {"check", "--check", Text, "COMMAND", "In place of the project's check"},
              {"fixCheck", "--fix-check", Flag, "", "Begin though that check already fails"}},
             "For each ticket")},
        solve_issues);
    plugin.operation(
        {"tracker.evaluate", "", "open-issues", group,
         "Run the evaluators, and file what is new in their findings",
         "squads open-issues -s website -e",
         with_run_flags(
             {squad_option(), {"agent", "-a,--agent", Text, "AGENT", "Only this evaluator"}},
             "For all evaluators together")},
        open_issues);
    plugin.operation({"tracker.solve_more"}, solve_more);
    plugin.operation({"tracker.judge_findings"}, judge_findings);
    plugin.operation({"tracker.file_findings"}, file_findings);
}

}  // namespace
}  // namespace squads::trackers

SQUADS_PLUGIN(plugin, "trackers", "feature", SQUADS_VERSION,
              "Finds, solves and opens tickets, and opens pull requests") {
    squads::trackers::declare_tickets(plugin);
    squads::trackers::declare_runs(plugin);
}
