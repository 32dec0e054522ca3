#include "listing.hpp"

#include <fmt/format.h>

#include <squads/support/format.hpp>
#include <squads/support/text.hpp>

#include "at_once.hpp"

namespace squads::trackers {
namespace {

struct Listed {
    std::string name;
    std::vector<Ticket> issues;
    bool more = false;
    std::optional<Problem> error;
    SQUADS_FIELDS(name, issues, more, error)
};

Block table_of(const std::vector<Ticket>& tickets) {
    Block table = view::table({"id", "status", "labels", "title"}, {});
    for (const Ticket& ticket : tickets) {
        table.rows.push_back(
            {ticket.id, ticket.status,
             fit_width(printable_line(fmt::to_string(fmt::join(ticket.labels, ", "))), 40),
             ticket.title});
    }
    return table;
}

std::vector<Connection> connections_for(const Project& project, const IssuesRequest& request) {
    std::vector<Connection> connections;
    if (!request.repos) {
        connections.push_back(project.tracker({.workspace = request.org}));
        if (!request.org.empty()) {
            connections[0].site.project.clear();
        }
        return connections;
    }
    Row names;
    for (const std::string_view name : split(*request.repos, ',')) {
        if (!trim(name).empty() && std::ranges::count(names, trim(name)) == 0) {
            connections.push_back(project.tracker(
                {.workspace = request.org, .project = names.emplace_back(trim(name))}));
        }
    }
    if (connections.empty()) {
        throw invalid("usage", "--repos names no repository", "Give some, such as -r shop,docs.");
    }
    return connections;
}

View view_of(const std::vector<Listed>& lists) {
    View shown;
    for (const Listed& list : lists) {
        if (list.error) {
            shown.insert(shown.end(),
                         {view::heading(list.name + ": could not be read"),
                          view::text(list.error->message), view::note(list.error->hint)});
            continue;
        }
        shown.push_back(
            view::heading(fmt::format("{}: {}{}", list.name, list.more ? "the latest " : "",
                                      format_count(list.issues.size(), "open issue"))));
        if (!list.issues.empty()) {
            shown.push_back(table_of(list.issues));
        }
    }
    if (std::ranges::any_of(lists, &Listed::more)) {
        shown.push_back(view::note("There are more. See them all with --limit 0."));
    }
    return shown;
}

}  // namespace

Reply search(const Host& host, const TicketQuery& request) {
    const Connection tracker = Project(host).tracker();
    host.progress("Searching " + tracker.title);
    const FoundTickets found = tracker.search(request);
    Reply reply{
        .data = found,
        .view = {found.issues.empty() ? view::note("No ticket matches.") : table_of(found.issues)}};
    if (found.more) {
        reply.view.push_back(view::note("There are more. Narrow the search, or raise --limit."));
    }
    return reply;
}

Reply show(const Host& host, const TicketId& request) {
    const Ticket ticket = Project(host).tracker().fetch(request.id);
    return {.data = ticket, .view = {view::text(describe_ticket(ticket))}};
}

Reply issues(const Host& host, const IssuesRequest& request) {
    const std::vector<Connection> connections = connections_for(Project(host), request);
    host.progress("Asking " + connections[0].title);
    std::vector<Listed> lists(connections.size());
    at_once(connections.size(), [&](size_t index) {
        const Connection& tracker = connections[index];
        lists[index].name =
            tracker.project_name().empty() ? tracker.site.address : tracker.project_name();
        try {
            FoundTickets found =
                tracker.search({.limit = request.limit, .open = true, .labels = request.labels});
            lists[index].issues = std::move(found.issues);
            lists[index].more = found.more;
        } catch (const Error& error) {
            if (connections.size() == 1) {
                throw;
            }
            lists[index].error = error.problem();
        }
    });
    size_t total = 0;
    std::ranges::for_each(lists, [&](const Listed& list) { total += list.issues.size(); });
    return {.data = {{"tracker", connections[0].type}, {"total", total}, {"repos", lists}},
            .view = view_of(lists),
            .failed = std::ranges::any_of(
                lists, [](const Listed& list) { return list.error.has_value(); })};
}

Reply activity(const Host& host, const ActivityRequest& request) {
    const Project project(host);
    const Connection tracker = project.tracker();
    const std::optional<Connection> forge =
        project.has_forge() ? std::optional(project.forge()) : std::nullopt;
    host.progress("Asking " + tracker.title);
    TrackerActivity found;
    const std::function<void()> questions[] = {
        [&] { found.open = tracker.search({.limit = 0, .open = true}).issues; },
        [&] { found.closed = tracker.search({.limit = 0, .closed_since = request.since}).issues; },
        [&] {
            found.merged =
                forge ? forge->pull_requests({.merged_since = request.since}) : found.merged;
        }};
    at_once(std::size(questions), [&](size_t index) { questions[index](); });
    return {.data = found};
}

std::string describe_ticket(const Ticket& ticket) {
    std::string text =
        fmt::format("# {}: {}\n\n{}\n", ticket.id, one_line(ticket.title), ticket.url);
    for (const auto& [label, value] :
         {std::pair{"Status", ticket.status},
          {"Type", ticket.type},
          {"Assignee", ticket.assignee},
          {"Labels", fmt::to_string(fmt::join(ticket.labels, ", "))}}) {
        text += value.empty() ? "" : fmt::format("{}: {}\n", label, one_line(value));
    }
    for (const Attachment& attachment : ticket.attachments) {
        text += fmt::format("Attachment: {}\n", one_line(attachment.filename));
    }
    text += ticket.description.empty() ? "" : "\n" + ticket.description + "\n";
    if (!ticket.acceptance_criteria.empty()) {
        text += "\n## Acceptance criteria\n\n" + ticket.acceptance_criteria + "\n";
    }
    for (const TicketComment& comment : ticket.comments) {
        text += fmt::format("\n## Comment by {}, {}\n\n{}\n", one_line(comment.author),
                            comment.created_at.substr(0, 10), comment.body);
    }
    return text;
}

}  // namespace squads::trackers
