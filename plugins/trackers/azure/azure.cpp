// Azure DevOps: work items in Boards, and pull requests in Repos.
#include <fmt/format.h>

#include <span>
#include <squads/support/text.hpp>
#include <squads/support/trackers/client.hpp>
#include <squads/support/trackers/rich_text.hpp>

namespace squads::azure {
namespace {

constexpr const char* version = "?api-version=7.1";
constexpr const char* comments_version = "?api-version=7.1-preview.3";
constexpr const char* listed_fields =
    "System.Title,System.State,System.WorkItemType,System.AssignedTo,System.Tags,"
    "System.CreatedDate,System.TeamProject";
constexpr std::string_view heads = "refs/heads/";

// Those of the four standard processes. WIQL cannot ask for a state's category.
constexpr std::array closed_states{"Closed", "Done", "Removed", "Completed", "Inactive"};

std::string literal(std::string_view text) {
    return "'" + replace_all(std::string(text), "'", "''") + "'";
}

std::string last_part(const std::string& url) {
    const std::string path = url.substr(0, url.find_first_of("?#"));
    return path.substr(path.rfind('/') + 1);
}

// The address may end in it already, as it does when it is copied from a browser.
std::string organization_of(const Site& site) {
    const bool has_path = http::parse_url(site.address).path != "/";
    if (has_path &&
        (site.workspace.empty() || site.address.ends_with("/" + http::escape(site.workspace)))) {
        return site.address;
    }
    return site.address +
           path_part(site.workspace, "the Azure DevOps organization", "tracker.workspace");
}

class Azure {
public:
    static TrackerInfo info() {
        return {"Azure DevOps",
                "https://dev.azure.com",
                false,
                {R"(dev\.azure\.com/([^/]+)/([^/]+)/_git/([^/]+))",
                 R"(dev\.azure\.com/([^/]+)/_git/([^/]+))",
                 R"((?:ssh\.dev\.azure|vs-ssh\.visualstudio)\.com/v3/([^/]+)/([^/]+)/([^/]+))",
                 R"(([^./]+)\.visualstudio\.com/(?:DefaultCollection/)?([^/]+)/_git/([^/]+))"},
                {"(?:.+/)?([^/]+)/([^/]+)/_git/([^/]+)"}};
    }

    // Without that header, a wrong token gets a sign-in page and no 401.
    Azure(const Host& host, const Site& site)
        : site_(site),
          organization_(organization_of(site)),
          client_(
              host, site,
              {.url = organization_,
               .service = "Azure DevOps",
               .headers = {{"Accept", "application/json"}, {"X-TFS-FedAuthRedirect", "Suppress"}},
               .credentials = http::basic("", site.secret)}) {}

    FoundTickets search(const TicketQuery& query) const {
        constexpr size_t most_ids = 19'999;  // It refuses a query that would give more.
        constexpr size_t batch = 200;
        Findings findings(query);
        const std::string number = ticket_number(query.query);
        if (const auto item =
                number.empty() ? std::nullopt : client_.find(item_path(number) + version)) {
            findings.add(ticket_of(Node(*item)));
            return findings.found;
        }
        const Json matches = client_.ask(
            fmt::format("{}/wiql{}&$top={}", boards(), version, findings.page_size(most_ids)),
            {{"query", wiql_for(query)}});
        Row ids;
        for (const Node item : client_.list(Node(matches)["workItems"])) {
            ids.push_back(client_.id(item["id"]));
        }
        for (size_t first = 0; first < ids.size(); first += batch) {
            add_items(std::span(ids).subspan(first, std::min(batch, ids.size() - first)), findings);
        }
        findings.found.more |= ids.size() == most_ids;
        return findings.found;
    }

    Ticket fetch(const TicketId& request) const {
        const Json json = client_.get(item_path(request.id) + version, {{"$expand", "all"}}).json;
        const Node item(json);
        const auto field = [&](const char* name) {
            return markdown_of(item["fields"][name], item["multilineFieldsFormat"][name]);
        };
        Ticket ticket = ticket_of(item);
        ticket.description = field("System.Description");
        for (const auto& [heading, name] :
             {std::pair{"Steps to reproduce", "Microsoft.VSTS.TCM.ReproSteps"},
              {"System", "Microsoft.VSTS.TCM.SystemInfo"}}) {
            if (const std::string text = field(name); !text.empty()) {
                ticket.description += fmt::format(
                    "{}**{}**\n\n{}", ticket.description.empty() ? "" : "\n\n", heading, text);
            }
        }
        ticket.acceptance_criteria = field("Microsoft.VSTS.Common.AcceptanceCriteria");
        for (const auto& [index, link] : item["relations"].entries()) {
            // Whoever adds the link chooses its URL, so only the id is taken from that.
            if (link["rel"] == "AttachedFile") {
                ticket.attachments.push_back(
                    {link["attributes"]["name"].text(),
                     fmt::format("{}{}/attachments/{}{}&download=true", organization_, boards(),
                                 http::escape(last_part(link["url"].text())), version),
                     link["attributes"]["resourceSize"].count()});
            }
        }
        ticket.comments = comments_of(ticket);
        return ticket;
    }

    Downloaded download(const AttachmentDownload& request) const {
        return client_.download(request);
    }

    Ticket create(const NewTicket& request) const {
        const std::string path =
            fmt::format("{}/_apis/wit/workitems/${}{}", project(),
                        http::escape(request.type.empty() ? "Task" : request.type), version);
        // A bug's form shows no description.
        const char* body = fold_case(request.type) == "bug" ? "Microsoft.VSTS.TCM.ReproSteps"
                                                            : "System.Description";
        Json patch = Json::array();
        for (const auto& [field, value] :
             http::Pairs{{"System.Title", clip(one_line(request.title), 250)},
                         {body, rich::markdown_to_html(request.description)},
                         {"System.Tags", fmt::to_string(fmt::join(request.labels, "; "))}}) {
            if (!value.empty()) {
                patch.push_back({{"op", "add"}, {"path", "/fields/" + field}, {"value", value}});
            }
        }
        return ticket_of(Node(client_.post(path, patch, "application/json-patch+json")));
    }

    Nothing comment(const NewComment& request) const {
        project();
        const std::string path = item_path(request.id) + "/comments" + comments_version;
        client_.id(Node(
            client_.post(path, {{"text", rich::markdown_to_html(request.body)}}))["workItemId"]);
        return {};
    }

    // Reading the project itself needs a scope that a token for Boards or Repos need not have.
    Nothing probe(const Nothing&) const {
        if (site_.repository.empty()) {
            search({.limit = 1});
        } else {
            client_.id(Node(client_.get(repository() + version).json)["id"]);
        }
        return {};
    }

    std::vector<PullRequest> pull_requests(const PullQuery& query) const {
        constexpr size_t page_size = 100;
        const http::Pairs filter =
            query.branch.empty()
                ? http::Pairs{{"searchCriteria.status", "completed"},
                              {"searchCriteria.queryTimeRangeType", "closed"},
                              {"searchCriteria.minTime", query.merged_since + "T00:00:00Z"}}
                : http::Pairs{{"searchCriteria.status", "all"},
                              {"searchCriteria.sourceRefName", std::string(heads) + query.branch}};
        std::vector<PullRequest> pulls;
        Pages pages;
        for (bool more = true; more;) {
            const Json page = client_
                                  .get(fmt::format("{}/pullrequests{}&$top={}&$skip={}",
                                                   repository(), version, page_size, pulls.size()),
                                       filter)
                                  .json;
            const std::vector<Node> items = client_.list(Node(page)["value"]);
            std::ranges::for_each(items, [&](Node item) { pulls.push_back(pull_of(item)); });
            more = items.size() >= page_size && pages.go_on(std::to_string(pulls.back().number));
        }
        return pulls;
    }

    PullRequest open_pull_request(const NewPullRequest& request) const {
        constexpr size_t longest_description = 3990;
        return TrackerClient::find_or_open(
            [&] { return pull_requests({request.branch}); },
            [&] {
                const std::string base =
                    request.base.empty()
                        ? client_.id(
                              Node(client_.get(repository() + version).json)["defaultBranch"])
                        : std::string(heads) + request.base;
                const Json pull{{"sourceRefName", std::string(heads) + request.branch},
                                {"targetRefName", base},
                                {"title", clip(one_line(request.title), 250)},
                                {"description", clip(request.body, longest_description)},
                                {"isDraft", request.draft}};
                return pull_of(Node(client_.post(repository() + "/pullrequests" + version, pull)));
            });
    }

private:
    std::string project() const {
        return path_part(site_.project, "the Azure DevOps project", "tracker.project");
    }
    std::string boards() const { return (site_.project.empty() ? "" : project()) + "/_apis/wit"; }
    std::string repository_name() const {
        return site_.repository.empty()
                   ? project()
                   : path_part(site_.repository, "the repository", "pullRequests.repository");
    }
    std::string repository() const {
        return project() + "/_apis/git/repositories" + repository_name();
    }

    std::string item_path(const std::string& id) const {
        const bool is_url = id.starts_with(organization_ + "/");
        const std::string number =
            ticket_number(is_url ? last_part(id) : id.substr(id.starts_with("AB#") ? 2 : 0));
        if (number.empty()) {
            throw bad_ticket_id(id, "42");
        }
        return boards() + "/workitems/" + number;
    }

    std::string wiql_for(const TicketQuery& query) const {
        Row clauses{site_.project.empty() ? "[System.Id] > 0" : "[System.TeamProject] = @project"};
        const std::string words = one_line(query.query);
        for (const std::string_view word : split(words, ' ')) {
            if (!word.empty()) {
                clauses.push_back("[System.Title] CONTAINS " + literal(word));
            }
        }
        if (query.open) {
            clauses.push_back(
                fmt::format("[System.State] NOT IN ('{}')", fmt::join(closed_states, "', '")));
        }
        if (!query.closed_since.empty()) {
            clauses.push_back("[Microsoft.VSTS.Common.ClosedDate] >= " +
                              literal(query.closed_since));
        }
        for (const std::string& label : query.labels) {
            clauses.push_back("[System.Tags] CONTAINS " + literal(label));
        }
        return fmt::format(
            "SELECT [System.Id] FROM WorkItems WHERE {} ORDER BY [System.ChangedDate] DESC",
            fmt::join(clauses, " AND "));
    }

    // They come in no promised order, and one that has since been deleted as null.
    void add_items(std::span<const std::string> ids, Findings& findings) const {
        const Json page = client_
                              .get(boards() + "/workitems" + version,
                                   {{"ids", fmt::to_string(fmt::join(ids, ","))},
                                    {"fields", listed_fields},
                                    {"errorPolicy", "omit"}})
                              .json;
        std::map<std::string, Node> items;
        for (const Node item : client_.list(Node(page)["value"])) {
            items.emplace(std::to_string(item["id"].count()), item);
        }
        for (const std::string& id : ids) {
            if (items.contains(id)) {
                findings.add(ticket_of(items.at(id)));
            }
        }
    }

    std::vector<TicketComment> comments_of(const Ticket& ticket) const {
        const std::string path =
            fmt::format("/{}/_apis/wit/workitems/{}/comments{}&$top=200&order=asc",
                        http::escape(ticket.project), http::escape(ticket.id), comments_version);
        std::vector<TicketComment> comments;
        Pages pages;
        std::string next;
        do {
            const Json page =
                client_
                    .get(path,
                         next.empty() ? http::Pairs() : http::Pairs{{"continuationToken", next}})
                    .json;
            for (const Node item : client_.list(Node(page)["comments"])) {
                comments.push_back({item["createdBy"]["displayName"].text(),
                                    item["createdDate"].text(),
                                    markdown_of(item["text"], item["format"])});
            }
            next = Node(page)["continuationToken"].text();
        } while (pages.go_on(next));
        return comments;
    }

    std::string markdown_of(Node text, Node format) const {
        return fold_case(format.text()) == "markdown"
                   ? text.text()
                   : rich::write_markdown(
                         rich::read_html(text.text(), http::parse_url(site_.address).origin));
    }

    Ticket ticket_of(Node item) const {
        const Node fields = item["fields"];
        const std::string id = client_.id(item["id"]);
        const std::string& home = fields["System.TeamProject"].exists()
                                      ? fields["System.TeamProject"].text()
                                      : site_.project;
        Ticket ticket{
            .id = id,
            .title = fields["System.Title"].text(),
            .status = fields["System.State"].text(),
            .url = fmt::format("{}/{}/_workitems/edit/{}", organization_, http::escape(home), id),
            .open = std::ranges::count(closed_states, fields["System.State"].text()) == 0,
            .type = fields["System.WorkItemType"].text(),
            .assignee = fields["System.AssignedTo"]["displayName"].text(),
            .created_at = fields["System.CreatedDate"].text(),
            .tracker = "azure",
            .project = home};
        for (const std::string_view tag : split(fields["System.Tags"].text(), ';')) {
            if (!trim(tag).empty()) {
                ticket.labels.emplace_back(trim(tag));
            }
        }
        return ticket;
    }

    PullRequest pull_of(Node item) const {
        const std::string& branch = item["sourceRefName"].text();
        const std::string number = client_.id(item["pullRequestId"]);
        PullRequest pull{.number = item["pullRequestId"].count(),
                         .url = fmt::format("{}{}/_git{}/pullrequest/{}", organization_, project(),
                                            repository_name(), number),
                         .title = item["title"].text(),
                         .branch = branch.substr(branch.starts_with(heads) ? heads.size() : 0),
                         .state = item["status"] == "completed"   ? PullState::Merged
                                  : item["status"] == "abandoned" ? PullState::Closed
                                                                  : PullState::Open,
                         .created_at = item["creationDate"].text(),
                         .closed_at = item["closedDate"].text()};
        for (const auto& [index, label] : item["labels"].entries()) {
            pull.labels.push_back(label["name"].text());
        }
        return pull;
    }

    Site site_;
    std::string organization_;
    TrackerClient client_;
};

}  // namespace
}  // namespace squads::azure

SQUADS_PLUGIN(plugin, "azure", "tracker", SQUADS_VERSION,
              "Work items and pull requests on Azure DevOps") {
    squads::offer_tracker<squads::azure::Azure>(plugin);
}
