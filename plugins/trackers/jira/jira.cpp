// Jira Cloud speaks version 3 of the API, with text as ADF and pages by token. Data Center has only
// version 2, with wiki markup, which it renders as HTML, and pages by offset.
#include <fmt/format.h>

#include <mutex>
#include <regex>
#include <squads/support/text.hpp>
#include <squads/support/trackers/client.hpp>
#include <squads/support/trackers/rich_text.hpp>

namespace squads::jira {
namespace {

constexpr const char* listed_fields = "summary,status,issuetype,assignee,labels,created,project";

// Empty unless it is a key, or the URL of one.
std::string key_in(std::string_view text) {
    static const std::regex key(R"((?:https?://\S+/browse/)?([A-Za-z]\w*-\d+)(?:\?\S*)?)");
    const std::string typed = clip(trim(text), 300);
    std::smatch match;
    std::string found = std::regex_match(typed, match, key) ? match.str(1) : "";
    std::ranges::transform(found, found.begin(),
                           [](unsigned char letter) { return std::toupper(letter); });
    return found;
}

std::string literal(const std::string& text) {
    return "\"" + replace_all(replace_all(one_line(text), "\\", "\\\\"), "\"", "\\\"") + "\"";
}

// Inside JQL's quotes a second language begins. Its operators are not in the index, and its
// keywords are capitals.
std::string plain_words(std::string text) {
    for (char& letter : text) {
        const bool is_operator =
            std::string_view("+-&|!(){}[]^~*?\\:\"/").find(letter) != std::string::npos;
        letter =
            is_operator ? ' ' : static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
    }
    return one_line(text);
}

class Jira {
public:
    static TrackerInfo info() { return {.title = "Jira"}; }

    Jira(const Host& host, const Site& site)
        : site_(site),
          client_(host, site,
                  {.url = site.address,
                   .service = "Jira",
                   .headers = {{"Accept", "application/json"}},
                   .credentials = site.user.empty() ? http::bearer(site.secret)
                                                    : http::basic(site.user, site.secret)}) {}

    FoundTickets search(const TicketQuery& query) const {
        Findings findings(query);
        const std::string key = key_in(query.query);
        if (const auto issue = key.empty()
                                   ? std::nullopt
                                   : client_.find(issue_path(key), {{"fields", listed_fields}})) {
            findings.add(ticket_of(Node(*issue)));
        } else if (trim(query.query).empty() || !plain_words(query.query).empty()) {
            add_matches(jql_for(query), findings);
        }
        return findings.found;
    }

    Ticket fetch(const TicketId& request) const {
        const Json issue = client_
                               .get(issue_path(request.id),
                                    {{"fields", "*all,-comment,-worklog"},
                                     {"expand", is_cloud() ? "names" : "names,renderedFields"}})
                               .json;
        const Node fields = Node(issue)["fields"];
        const Node rendered = Node(issue)["renderedFields"];
        Ticket ticket = ticket_of(Node(issue));
        ticket.description = markdown_of(fields["description"], rendered["description"]);
        for (const auto& [field, name] : Node(issue)["names"].entries()) {
            if (fold_case(name.text()) == "acceptance criteria" &&
                ticket.acceptance_criteria.empty()) {
                ticket.acceptance_criteria = markdown_of(fields[field], rendered[field]);
            }
        }
        for (const auto& [index, file] : fields["attachment"].entries()) {
            ticket.attachments.push_back({file["filename"].text(), file["content"].text(),
                                          file["size"].count(), file["mimeType"].text()});
        }
        ticket.comments = comments_of(ticket.id);
        return ticket;
    }

    Downloaded download(const AttachmentDownload& request) const {
        return client_.download(request);
    }

    Ticket create(const NewTicket& request) const {
        path_part(site_.project, "the Jira project", "tracker.project");
        Json fields{{"project", {{"key", site_.project}}},
                    {"summary", clip(one_line(request.title), 250)},
                    {"issuetype", {{"name", request.type.empty() ? "Task" : request.type}}}};
        if (!trim(request.description).empty()) {
            fields["description"] = body_of(request.description);
        }
        for (const std::string& label : request.labels) {
            fields["labels"].push_back(replace_all(one_line(label), " ", "-"));
        }
        const Json created = client_.post(api() + "/issue", {{"fields", fields}});
        Ticket ticket = ticket_of(Node(created));
        ticket.title = fields["summary"];
        return ticket;
    }

    Nothing comment(const NewComment& request) const {
        const std::string path = issue_path(request.id) + "/comment";
        const Json body = body_of(request.body);
        client_.id(Node(client_.post(path, {{"body", body}}))["id"]);
        return {};
    }

    Nothing probe(const Nothing&) const {
        client_.id(Node(client_.get(api() + "/myself").json)["self"]);
        if (!site_.project.empty()) {
            client_.get(api() + "/project" +
                        path_part(site_.project, "the project", "tracker.project"));
        }
        return {};
    }

private:
    // Cloud can have any domain, so any but its usual one is asked, once.
    bool is_cloud() const {
        static std::mutex mutex;
        static std::map<std::string, bool> known;
        if (http::parse_url(site_.address).host.ends_with(".atlassian.net")) {
            return true;
        }
        const std::scoped_lock lock(mutex);
        if (!known.contains(site_.address)) {
            const Json about = client_.get("/rest/api/2/serverInfo").json;
            client_.id(Node(about)["version"]);
            known[site_.address] = Node(about)["deploymentType"] == "Cloud";
        }
        return known[site_.address];
    }

    std::string api() const { return is_cloud() ? "/rest/api/3" : "/rest/api/2"; }

    std::string issue_path(const std::string& id) const {
        const std::string number = ticket_number(id);
        const std::string key = key_in(number.empty() ? id : site_.project + "-" + number);
        if (key.empty()) {
            throw bad_ticket_id(id, "ENG-7");
        }
        return api() + "/issue/" + key;
    }

    std::string jql_for(const TicketQuery& query) const {
        // Cloud refuses a query that nothing bounds.
        Row clauses{site_.project.empty() ? "updated >= -3650d"
                                          : "project = " + literal(site_.project)};
        if (const std::string words = plain_words(query.query); !words.empty()) {
            clauses.push_back("text ~ " + literal(words));
        }
        if (query.open) {
            clauses.emplace_back("statusCategory != Done");
        }
        if (!query.closed_since.empty()) {
            clauses.push_back("resolved >= " + literal(query.closed_since));
        }
        for (const std::string& label : query.labels) {
            clauses.push_back("labels = " + literal(label));
        }
        return fmt::format("{} ORDER BY updated DESC", fmt::join(clauses, " AND "));
    }

    // Empty after the last page of a list that goes by offset.
    static std::string next_offset(Node page, size_t size) {
        const std::int64_t next = page["startAt"].count() + static_cast<std::int64_t>(size);
        return size > 0 && next < page["total"].count() ? std::to_string(next) : "";
    }

    void add_matches(const std::string& jql, Findings& findings) const {
        Pages pages;
        std::string next;
        do {
            http::Pairs query{
                {"jql", jql}, {"fields", listed_fields}, {"maxResults", findings.page_size(100)}};
            if (!next.empty()) {
                query.emplace_back(is_cloud() ? "nextPageToken" : "startAt", next);
            }
            const Json page =
                client_.get(api() + (is_cloud() ? "/search/jql" : "/search"), query).json;
            const std::vector<Node> issues = client_.list(Node(page)["issues"]);
            std::ranges::for_each(issues, [&](Node issue) { findings.add(ticket_of(issue)); });
            next = is_cloud() ? Node(page)["nextPageToken"].text()
                              : next_offset(Node(page), issues.size());
        } while (!findings.is_full() && pages.go_on(next));
    }

    std::vector<TicketComment> comments_of(const std::string& key) const {
        std::vector<TicketComment> comments;
        Pages pages;
        for (std::string next = "0"; pages.go_on(next);) {
            const Json page = client_
                                  .get(issue_path(key) + "/comment", {{"startAt", next},
                                                                      {"maxResults", "100"},
                                                                      {"orderBy", "created"},
                                                                      {"expand", "renderedBody"}})
                                  .json;
            const std::vector<Node> items = client_.list(Node(page)["comments"]);
            for (const Node item : items) {
                comments.push_back({item["author"]["displayName"].text(), item["created"].text(),
                                    markdown_of(item["body"], item["renderedBody"])});
            }
            next = next_offset(Node(page), items.size());
        }
        return comments;
    }

    Ticket ticket_of(Node issue) const {
        const Node fields = issue["fields"];
        const std::string key = client_.id(issue["key"]);
        Ticket ticket{.id = key,
                      .title = fields["summary"].text(),
                      .status = fields["status"]["name"].text(),
                      .url = site_.address + "/browse/" + http::escape(key),
                      .open = fields["status"]["statusCategory"]["key"] != "done",
                      .type = fields["issuetype"]["name"].text(),
                      .assignee = fields["assignee"]["displayName"].text(),
                      .created_at = fields["created"].text(),
                      .tracker = "jira",
                      .project = key.substr(0, key.rfind('-'))};
        for (const auto& [index, label] : fields["labels"].entries()) {
            ticket.labels.push_back(label.text());
        }
        return ticket;
    }

    // A field without the wiki renderer comes as it was typed.
    std::string markdown_of(Node value, Node rendered) const {
        if (value.json().is_object()) {
            return rich::write_markdown(rich::read_adf(value));
        }
        return rendered.text().empty() || rendered.text() == value.text()
                   ? value.text()
                   : rich::write_markdown(
                         rich::read_html(rendered.text(), http::parse_url(site_.address).origin));
    }

    Json body_of(const std::string& markdown) const {
        const rich::Elements elements = rich::read_markdown(markdown);
        return is_cloud() ? rich::write_adf(elements) : Json(rich::write_wiki(elements));
    }

    Site site_;
    TrackerClient client_;
};

}  // namespace
}  // namespace squads::jira

SQUADS_PLUGIN(plugin, "jira", "tracker", SQUADS_VERSION, "Jira Cloud and Jira Data Center") {
    squads::offer_tracker<squads::jira::Jira>(plugin);
}
