// After the models and routes of jira.js, versions 2 and 3.
#include <squads/support/node.hpp>

#include "service.hpp"

namespace squads::testing {
namespace {

Json adf_paragraph(const std::string& text) {
    const Json words{{"type", "text"}, {"text", text}};
    const Json paragraph{{"type", "paragraph"}, {"content", Json::array({words})}};
    return {{"type", "doc"}, {"version", 1}, {"content", Json::array({paragraph})}};
}

void check_adf(Node node) {
    const std::map<std::string, std::string> holds{
        {"doc", "paragraph heading codeBlock blockquote bulletList orderedList rule table"},
        {"paragraph", "text hardBreak"},
        {"heading", "text hardBreak"},
        {"codeBlock", "text"},
        {"blockquote", "paragraph codeBlock bulletList orderedList"},
        {"listItem", "paragraph codeBlock bulletList orderedList"},
        {"bulletList", "listItem"},
        {"orderedList", "listItem"},
        {"table", "tableRow"},
        {"tableRow", "tableCell tableHeader"},
        {"tableCell", "paragraph"},
        {"tableHeader", "paragraph"}};
    for (const auto& [index, child] : node["content"].entries()) {
        const bool is_empty_text = child["type"] == "text" && child["text"].text().empty();
        if (is_empty_text || std::ranges::count(split(holds.at(node["type"].text()), ' '),
                                                child["type"].text()) == 0) {
            throw refusal(400, "INVALID_INPUT");
        }
        check_adf(child);
    }
}

Filter read_jql(std::string jql, bool is_cloud) {
    const std::string text = R"re("((?:[^"\\]|\\["\\])*)")re";
    Filter filter;
    if (is_cloud && starts_with_folded(trim(jql), "order by")) {
        throw refusal(400, "Unbounded JQL queries are not allowed here.");
    }
    do {
        if (const auto project = take(jql, "project = " + text)) {
            filter.project = *project;
        } else if (const auto words = take(jql, "text ~ " + text)) {
            if (words->find_first_of("\\\"[]{}()*?~^!:") != std::string::npos) {
                throw refusal(400, "Unable to parse the text for field 'text'.");
            }
            std::ranges::for_each(split(*words, ' '),
                                  [&](std::string_view word) { filter.words.emplace_back(word); });
        } else if (const auto label = take(jql, "labels = " + text)) {
            filter.labels.push_back(*label);
        } else if (take(jql, "statusCategory != Done")) {
            filter.open = true;
        } else if (take(jql, R"(resolved >= "\d{4}-\d\d-\d\d")")) {
            filter.open = false;
        } else if (!take(jql, R"(updated >= -\d+d)")) {
            throw refusal(400, "Error in the JQL Query at: " + jql);
        }
    } while (take(jql, " AND "));
    if (!jql.empty() && jql != " ORDER BY updated DESC") {
        throw refusal(400, "Error in the JQL Query at: " + jql);
    }
    return filter;
}

class JiraService {
public:
    JiraService(Store& store, const SeenRequest& request) : store_(store), request_(request) {}

    Served serve() {
        const std::string api = is_cloud_ ? "/rest/api/3" : "/rest/api/2";
        Route route(request_);
        if (route.is("GET", "/rest/api/2/serverInfo")) {
            return json_answer(
                {{"version", "9.12.0"}, {"deploymentType", is_cloud_ ? "Cloud" : "DataCenter"}});
        }
        if (is_cloud_ && route.is("GET", "/rest/api/[23]/search")) {
            throw refusal(410, "The requested API has been removed.");
        }
        if (route.is("GET", api + (is_cloud_ ? "/search/jql" : "/search"))) {
            return search();
        }
        if (route.is("GET", api + "/myself") || route.is("GET", api + "/project/ENG")) {
            return json_answer(
                {{"self", store_.url + request_.path}, {"displayName", "Dana Account"}});
        }
        if (route.is("GET", api + R"(/issue/ENG-(\d+))")) {
            return json_answer(
                issue(ticket_numbered(store_, route[1]), request_.parameter("fields", "*all")));
        }
        if (route.is("GET", api + R"(/issue/ENG-(\d+)/comment)")) {
            return comments(ticket_numbered(store_, route[1]));
        }
        if (route.is("POST", api + R"(/issue/ENG-(\d+)/comment)")) {
            ticket_numbered(store_, route[1])
                .comments.push_back(posted(parse_json(request_.body).at("body")));
            return json_answer({{"id", "10000"}}, 201);
        }
        if (route.is("POST", api + "/issue")) {
            return create(parse_json(request_.body).at("fields"));
        }
        if (route.is(
                "GET",
                R"(/(?:rest/api/3/attachment/content|secure/attachment)/(\d+)0(\d)(?:/.*)?)")) {
            return file_answer(
                ticket_numbered(store_, route[1]).files.at(std::stoul(route[2])).second);
        }
        throw refusal(404, "No such resource");
    }

private:
    Json text(const std::string& words) const {
        if (words.empty() || !is_cloud_) {
            return words.empty() ? Json() : Json(words);
        }
        return words.starts_with("{\"") ? parse_json(words) : adf_paragraph(words);
    }

    std::string posted(const Json& body) const {
        if (is_cloud_ ? Node(body)["type"] != "doc" || Node(body)["version"].count() != 1
                      : !body.is_string()) {
            throw refusal(400, is_cloud_ ? "Operation value must be an Atlassian Document"
                                         : "Operation value must be a string");
        }
        check_adf(Node(body));
        return is_cloud_ ? body.dump() : body.get<std::string>();
    }

    Json all_fields(const ServedTicket& ticket) const {
        Json files = Json::array();
        for (const auto& [name, content] : ticket.files) {
            files.push_back({{"filename", name},
                             {"size", content.size()},
                             {"mimeType", "text/plain"},
                             {"content", fmt::format("{}/{}/{}0{}", store_.url,
                                                     is_cloud_ ? "rest/api/3/attachment/content"
                                                               : "secure/attachment",
                                                     ticket.number, files.size())}});
        }
        return {
            {"summary", ticket.title},
            {"description", ticket.native.is_object() ? ticket.native : text(ticket.description)},
            {"customfield_10035", text(ticket.acceptance_criteria)},
            {"labels", ticket.labels},
            {"status",
             {{"name", ticket.open ? "To Do" : "Shipped"},
              {"statusCategory", {{"key", ticket.open ? "new" : "done"}}}}},
            {"issuetype", {{"name", ticket.type}}},
            {"assignee", nullptr},
            {"created", "2026-02-03T09:15:00.000+0000"},
            {"attachment", files}};
    }

    Json issue(const ServedTicket& ticket, const std::string& wanted) const {
        Json issue{{"id", std::to_string(10000 + ticket.number)}};
        if (wanted == "id") {
            return issue;
        }
        issue["key"] = fmt::format("{}-{}", ticket.project, ticket.number);
        for (const Json fields = all_fields(ticket); const auto& [name, value] : fields.items()) {
            if (wanted.starts_with("*all") || std::ranges::count(split(wanted, ','), name) > 0) {
                issue["fields"][name] = value;
            }
        }
        const std::string expand = request_.parameter("expand");
        if (expand.find("names") != std::string::npos) {
            issue["names"] = {{"summary", "Summary"}, {"customfield_10035", "Acceptance Criteria"}};
        }
        if (expand.find("renderedFields") != std::string::npos) {
            issue["renderedFields"] = {
                {"description", ticket.native.is_string()
                                    ? ticket.native
                                    : Json(html_paragraph(ticket.description))},
                {"customfield_10035", html_paragraph(ticket.acceptance_criteria)}};
        }
        return issue;
    }

    // It may give fewer than were asked for.
    size_t page_size() const {
        return std::min(std::stoul(request_.parameter("maxResults", "50")), 60UL);
    }

    Served search() const {
        const std::vector<ServedTicket> all =
            read_jql(request_.parameter("jql"), is_cloud_).apply(store_);
        const size_t first =
            std::stoul(is_cloud_ ? request_.parameter("nextPageToken", "t+/=0").substr(4)
                                 : request_.parameter("startAt", "0"));
        const std::string fields = request_.parameter("fields", is_cloud_ ? "id" : "*all");
        Json page{{"issues", page_of(all, first, page_size(), [&](const ServedTicket& each) {
                       return issue(each, fields);
                   })}};
        if (!is_cloud_) {
            page.update({{"startAt", first}, {"maxResults", page_size()}, {"total", all.size()}});
        } else if (first + page_size() < all.size()) {
            page["nextPageToken"] = fmt::format("t+/={}", first + page_size());
        }
        return json_answer(page);
    }

    Served comments(const ServedTicket& ticket) const {
        const size_t first = std::stoul(request_.parameter("startAt", "0"));
        const auto describe = [&](const std::string& words) {
            Json comment{{"author", {{"displayName", "Sam"}}},
                         {"created", "2026-02-04T10:00:00.000+0000"},
                         {"body", text(words)}};
            if (request_.parameter("expand") == "renderedBody") {
                comment["renderedBody"] = std::regex_replace(html_paragraph(words),
                                                             Route::compiled(R"(\[(http[^\]]+)\])"),
                                                             "<a href=\"$1\">$1</a>");
            }
            return comment;
        };
        return json_answer({{"startAt", first},
                            {"maxResults", page_size()},
                            {"total", ticket.comments.size()},
                            {"comments", page_of(ticket.comments, first, page_size(), describe)}});
    }

    Served create(const Json& fields) {
        ServedTicket ticket{.title = fields.at("summary"),
                            .labels = fields.value("labels", Words())};
        ticket.description = fields.contains("description") ? posted(fields["description"]) : "";
        ticket.project = fields.at("project").at("key");
        ticket.type = fields.at("issuetype").at("name");
        if (std::ranges::any_of(ticket.labels, [](const std::string& label) {
                return label.find(' ') != std::string::npos;
            })) {
            throw refusal(400, "A label cannot contain spaces.");
        }
        const int number = add_ticket(store_, ticket).number;
        return json_answer(
            {{"id", std::to_string(10000 + number)}, {"key", fmt::format("ENG-{}", number)}}, 201);
    }

    Store& store_;
    const SeenRequest& request_;
    const bool is_cloud_ = store_.service == Service::JiraCloud;
};

}  // namespace

Served serve_jira(Store& store, const SeenRequest& request) {
    return JiraService(store, request).serve();
}

}  // namespace squads::testing
