// GitHub, GitHub Enterprise Server, and Enterprise Cloud under ghe.com.
#include <fmt/format.h>

#include <regex>
#include <squads/support/text.hpp>
#include <squads/support/trackers/client.hpp>

namespace squads::github {
namespace {

std::string api_of(const std::string& address) {
    const http::Url url = http::parse_url(address);
    const bool has_own_host = url.host == "github.com" || url.host.ends_with(".ghe.com");
    if (!has_own_host) {
        return url.origin + "/api/v3";
    }
    return "https://" + (url.host.starts_with("api.") ? url.host : "api." + url.host);
}

// Search has no way to escape a quote, and ignores it anyway.
std::string literal(std::string_view text) {
    return "\"" + one_line(replace_all(replace_all(std::string(text), "\"", " "), "\\", " ")) +
           "\"";
}

Row labels_of(Node item) {
    Row labels;
    for (const auto& [index, label] : item["labels"].entries()) {
        labels.push_back(label.text().empty() ? label["name"].text() : label.text());
    }
    return labels;
}

struct IssueName {
    std::string owner;
    std::string repository;
    std::string number;
};

class GitHub {
public:
    static TrackerInfo info() {
        return {"GitHub",
                "https://github.com",
                true,
                {R"((?:ssh\.|www\.)?github\.com/([^/]+)/([^/]+))"},
                {"([^/]+)/([^/]+)"}};
    }

    GitHub(const Host& host, const Site& site)
        : site_(site),
          client_(host, site,
                  {.url = api_of(site.address),
                   .service = "GitHub",
                   .headers = {{"Accept", "application/vnd.github+json"},
                               {"X-GitHub-Api-Version", "2022-11-28"}},
                   .credentials = http::bearer(site.secret)}) {}

    FoundTickets search(const TicketQuery& query) const {
        Findings findings(query);
        const std::optional<IssueName> name = name_in(query.query);
        if (const auto issue =
                name && !name->repository.empty() ? client_.find(path_of(*name)) : std::nullopt) {
            findings.add(ticket_of(Node(*issue)));
            return findings.found;
        }
        const auto add = [&](Node issue) {
            if (!issue["pull_request"].exists() &&
                issue["closed_at"].text() >= query.closed_since) {
                findings.add(ticket_of(issue));
            }
            return !findings.is_full();
        };
        // The plain list is up to date at once, and has a far higher rate limit.
        if (trim(query.query).empty() && !site_.project.empty()) {
            walk(repository() + "/issues", filter_for(query), add);
        } else if (trim(query.query).empty() || literal(query.query) != literal("")) {
            const Json last =
                walk("/search/issues",
                     {{"q", terms_for(query)}, {"sort", "updated"}, {"order", "desc"}}, add);
            constexpr std::int64_t most_searched = 1000;
            findings.found.more |= Node(last)["total_count"].count() > most_searched ||
                                   Node(last)["incomplete_results"].is_true();
        }
        return findings.found;
    }

    Ticket fetch(const TicketId& request) const {
        const std::string path = issue_path(request.id);
        const Json issue = client_.get(path).json;
        Ticket ticket = ticket_of(Node(issue));
        ticket.description = replace_all(Node(issue)["body"].text(), "\r\n", "\n");
        add_attachments(ticket.description, ticket.attachments);
        if (Node(issue)["comments"].count() > 0) {
            walk(path + "/comments", {}, [&](Node comment) {
                ticket.comments.push_back({comment["user"]["login"].text(),
                                           comment["created_at"].text(),
                                           replace_all(comment["body"].text(), "\r\n", "\n")});
                add_attachments(ticket.comments.back().body, ticket.attachments);
                return true;
            });
        }
        return ticket;
    }

    Downloaded download(const AttachmentDownload& request) const {
        return client_.download(request);
    }

    Ticket create(const NewTicket& request) const {
        Json issue{{"title", clip(one_line(request.title), 250)},
                   {"body", clip(request.description, longest_body)},
                   {"labels", request.labels}};
        if (!request.type.empty()) {
            issue["type"] = request.type;
        }
        return ticket_of(Node(client_.post(repository() + "/issues", issue)));
    }

    Nothing comment(const NewComment& request) const {
        const std::string path = issue_path(request.id) + "/comments";
        client_.id(Node(client_.post(path, {{"body", clip(request.body, longest_body)}}))["id"]);
        return {};
    }

    // An app's token, as in a workflow, has no user.
    Nothing probe(const Nothing&) const {
        client_.id(Node(client_.get(site_.project.empty() ? "/user" : repository()).json)["id"]);
        return {};
    }

    std::vector<PullRequest> pull_requests(const PullQuery& query) const {
        std::vector<PullRequest> pulls;
        const http::Pairs filter =
            query.branch.empty()
                ? http::Pairs{{"state", "closed"}, {"sort", "updated"}, {"direction", "desc"}}
                : http::Pairs{{"state", "all"}, {"head", head_for(query.branch)}};
        walk(repository() + "/pulls", filter, [&](Node item) {
            if (query.branch.empty()
                    ? item["merged_at"].exists() && item["merged_at"].text() >= query.merged_since
                    : item["head"]["ref"] == query.branch) {
                pulls.push_back(pull_of(item));
            }
            return item["updated_at"].text() >= query.merged_since;
        });
        return pulls;
    }

    PullRequest open_pull_request(const NewPullRequest& request) const {
        return TrackerClient::find_or_open(
            [&] { return pull_requests({request.branch}); },
            [&] {
                const std::string base =
                    request.base.empty()
                        ? client_.id(Node(client_.get(repository()).json)["default_branch"])
                        : request.base;
                const Json pull{
                    {"title", clip(one_line(request.title), 250)},
                    {"head", site_.fork.empty() ? request.branch : head_for(request.branch)},
                    {"base", base},
                    {"body", clip(request.body, longest_body)},
                    {"draft", request.draft}};
                return pull_of(Node(client_.post(repository() + "/pulls", pull)));
            });
    }

private:
    static constexpr size_t longest_body = 65'000;

    static std::string repository(const std::string& owner, const std::string& name) {
        const std::string first = path_part(owner, "the repository's owner", "tracker.workspace");
        return "/repos" + first + path_part(name, "the repository", "tracker.project");
    }

    std::string repository() const { return repository(site_.workspace, site_.project); }

    static std::string path_of(const IssueName& name) {
        return repository(name.owner, name.repository) + "/issues/" + name.number;
    }

    std::string head_for(const std::string& branch) const {
        return (site_.fork.empty() ? site_.workspace : site_.fork) + ":" + branch;
    }

    std::optional<IssueName> name_in(std::string_view id) const {
        static const std::regex whole(
            R"(([\w.-]+)/([\w.-]+)(?:#|/issues/|/pull/)(\d{1,9})(?:[#?]\S*)?)");
        id = trim(id);
        if (const std::string number = ticket_number(id); !number.empty()) {
            return IssueName{site_.workspace, site_.project, number};
        }
        const std::string typed = clip(
            id.substr(id.starts_with(site_.address + "/") ? site_.address.size() + 1 : 0), 300);
        std::smatch match;
        return std::regex_match(typed, match, whole)
                   ? std::optional(IssueName{match[1], match[2], match[3]})
                   : std::nullopt;
    }

    std::string issue_path(const std::string& id) const {
        const std::optional<IssueName> name = name_in(id);
        if (!name) {
            throw bad_ticket_id(id, "42 or owner/repository#42");
        }
        return path_of(*name);
    }

    // Until `take` says that it has enough. Gives the last page.
    Json walk(const std::string& path, http::Pairs query,
              const std::function<bool(Node)>& take) const {
        query.emplace_back("per_page", "100");
        Pages pages;
        for (std::string next = path;; query.clear()) {
            TrackerClient::Answer page = client_.get(next, query);
            const Node items =
                path.starts_with("/search/") ? Node(page.json)["items"] : Node(page.json);
            next = http::link_of(page.response, "next").value_or("");
            if (!std::ranges::all_of(client_.list(items), take) || !pages.go_on(next)) {
                return std::move(page.json);
            }
        }
    }

    static http::Pairs filter_for(const TicketQuery& query) {
        http::Pairs filter{{"state", query.open                   ? "open"
                                     : query.closed_since.empty() ? "all"
                                                                  : "closed"},
                           {"sort", "updated"},
                           {"direction", "desc"}};
        if (!query.labels.empty()) {
            filter.emplace_back("labels", fmt::to_string(fmt::join(query.labels, ",")));
        }
        if (!query.closed_since.empty()) {
            filter.emplace_back("since", query.closed_since + "T00:00:00Z");
        }
        return filter;
    }

    std::string terms_for(const TicketQuery& query) const {
        Row terms{site_.project.empty()
                      ? "user:" + path_part(site_.workspace, "the repository's owner",
                                            "tracker.workspace")
                                      .substr(1)
                      : "repo:" + repository().substr(std::string_view("/repos/").size()),
                  query.open ? "is:issue is:open" : "is:issue"};
        if (!query.closed_since.empty()) {
            terms.push_back("closed:>=" + http::escape(query.closed_since));
        }
        for (const std::string& label : query.labels) {
            terms.push_back("label:" + literal(label));
        }
        const std::string words = one_line(query.query);
        for (const std::string_view word : split(words, ' ')) {
            if (literal(word) != literal("")) {
                terms.push_back(literal(word));
            }
        }
        return fmt::to_string(fmt::join(terms, " "));
    }

    Ticket ticket_of(Node issue) const {
        const std::string number = client_.id(issue["number"]);
        const std::string& home = issue["repository_url"].text();
        const std::string name = home.substr(std::min(home.find("/repos/") + 7, home.size()));
        const bool is_here = fold_case(name) == fold_case(site_.workspace + "/" + site_.project);
        return {
            .id = is_here || name.empty() ? number : name + "#" + number,
            .title = issue["title"].text(),
            .status = issue["state"].text(),
            .url = issue["html_url"].text(),
            .open = issue["state"] != "closed",
            .type = issue["pull_request"].exists() ? "pull request" : issue["type"]["name"].text(),
            .assignee = issue["assignee"]["login"].text(),
            .labels = labels_of(issue),
            .created_at = issue["created_at"].text(),
            .tracker = "github",
            .project = name.substr(name.find('/') + 1)};
    }

    PullRequest pull_of(Node pull) const {
        client_.id(pull["number"]);
        return {pull["number"].count(),
                pull["html_url"].text(),
                pull["title"].text(),
                pull["head"]["ref"].text(),
                pull["merged_at"].exists()  ? PullState::Merged
                : pull["state"] == "closed" ? PullState::Closed
                                            : PullState::Open,
                labels_of(pull),
                pull["created_at"].text(),
                pull["closed_at"].text()};
    }

    // The API lists none: they are the links in a text that lead to GitHub's own store.
    void add_attachments(const std::string& text, std::vector<Attachment>& attachments) const {
        const std::string here =
            fmt::format("{}/{}/{}/", site_.address, site_.workspace, site_.project);
        const Row stores{site_.address + "/user-attachments/", here + "files/", here + "assets/",
                         "https://user-images.githubusercontent.com/"};
        for (size_t at = text.find("http"); at != std::string::npos;
             at = text.find("http", at + 1)) {
            const auto is_store = [&](const std::string& store) {
                return text.compare(at, store.size(), store) == 0;
            };
            if (std::ranges::none_of(stores, is_store)) {
                continue;
            }
            std::string url = text.substr(at, text.find_first_of(" \t\r\n)]<>|`\"'", at) - at);
            // As in GitHub's own links, punctuation at the end belongs to the sentence.
            url.erase(url.find_last_not_of(".,:;!?*_~") + 1);
            if (http::unescape(url).find("/../") == std::string::npos &&
                std::ranges::count(attachments, url, &Attachment::url) == 0) {
                const std::string path = url.substr(0, url.find_first_of("?#"));
                attachments.push_back({http::unescape(path.substr(path.rfind('/') + 1)), url});
            }
        }
    }

    Site site_;
    TrackerClient client_;
};

}  // namespace
}  // namespace squads::github

SQUADS_PLUGIN(plugin, "github", "tracker", SQUADS_VERSION,
              "Issues and pull requests on GitHub and GitHub Enterprise") {
    squads::offer_tracker<squads::github::GitHub>(plugin);
}
