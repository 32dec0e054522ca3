// After the clients and interfaces of azure-devops-node-api, for version 7.1.
#include <ranges>

#include "service.hpp"

namespace squads::testing {
namespace {

Filter read_wiql(std::string wiql, const std::string& project) {
    const std::string text = "'((?:[^']|'')*)'";
    Filter filter;
    take(wiql, R"(SELECT \[System\.Id\] FROM WorkItems WHERE )");
    do {
        if (!project.empty() && take(wiql, R"(\[System\.TeamProject\] = @project)")) {
            filter.project = project;
        } else if (const auto word = take(wiql, R"(\[System\.Title\] CONTAINS )" + text)) {
            filter.words.push_back(replace_all(*word, "''", "'"));
        } else if (const auto tag = take(wiql, R"(\[System\.Tags\] CONTAINS )" + text)) {
            filter.labels.push_back(*tag);
        } else if (take(wiql, R"(\[System\.State\] NOT IN \([^)]*'Closed'[^)]*\))")) {
            filter.open = true;
        } else if (take(wiql, R"(\[Microsoft\.VSTS\.Common\.ClosedDate\] >= '\d{4}-\d\d-\d\d')")) {
            filter.open = false;
        } else if (!take(wiql, R"(\[System\.Id\] > 0)")) {
            throw refusal(400, "TF51006: the query cannot be read at: " + wiql);
        }
    } while (take(wiql, " AND "));
    if (wiql != " ORDER BY [System.ChangedDate] DESC") {
        throw refusal(400, "TF51006: the query cannot be read at: " + wiql);
    }
    return filter;
}

class AzureService {
public:
    AzureService(Store& store, const SeenRequest& request) : store_(store), request_(request) {}

    Served serve() {
        const std::string boards = "/acme(?:/((?!missing)[^/_]+))?/_apis/wit";
        const std::string comments = R"(/acme/shop/_apis/wit/work[iI]tems/(\d+)/comments)";
        const std::string repository = "/acme/shop/_apis/git/repositories/shop";
        const bool is_preview = request_.path.ends_with("/comments");
        if (!request_.parameter("api-version").starts_with(is_preview ? "7.1-preview" : "7.1")) {
            throw refusal(400, "No api-version was supplied, or one that needs -preview");
        }
        Route route(request_);
        if (route.is("POST", boards + "/wiql")) {
            const auto all =
                read_wiql(parse_json(request_.body).at("query"), route[1]).apply(store_);
            return json_answer(
                {{"workItems",
                  page_of(all, 0, std::stoul(request_.parameter("$top", "20000")),
                          [](const ServedTicket& each) { return Json{{"id", each.number}}; })}});
        }
        if (route.is("GET", boards + "/workitems")) {
            return batch();
        }
        if (route.is("GET", boards + R"(/workitems/(\d+))")) {
            return json_answer(item(ticket_numbered(store_, route[2])));
        }
        if (route.is("POST", boards + R"(/workitems/\$(.+))")) {
            return create(route[2]);
        }
        if (route.is("GET", comments)) {
            return list_comments(ticket_numbered(store_, route[1]));
        }
        if (route.is("POST", comments)) {
            ticket_numbered(store_, route[1])
                .comments.push_back(parse_json(request_.body).at("text"));
            return json_answer({{"id", 1}, {"workItemId", std::stoi(route[1])}});
        }
        if (route.is("GET", boards + R"(/attachments/guid-(\d+)-(\d+))")) {
            return file_answer(
                ticket_numbered(store_, route[2]).files.at(std::stoul(route[3])).second);
        }
        if (route.is("GET", repository)) {
            return json_answer({{"id", "a-guid"}, {"defaultBranch", "refs/heads/main"}});
        }
        if (route.is("GET", repository + "/pullrequests")) {
            return list_pulls();
        }
        if (route.is("POST", repository + "/pullrequests")) {
            return open_pull(parse_json(request_.body));
        }
        throw refusal(404, "TF401232: it does not exist, or you may not read it");
    }

private:
    static std::string html(const std::string& words) {
        return words.starts_with("<p>") ? words : html_paragraph(words);
    }

    Json item(const ServedTicket& ticket) const {
        Json item{
            {"id", ticket.number},
            {"fields",
             {{"System.Title", ticket.title},
              {"System.State", ticket.open ? "Active" : "Closed"},
              {"System.TeamProject", ticket.project},
              {"System.WorkItemType", ticket.type},
              {"System.Tags", fmt::to_string(fmt::join(ticket.labels, "; "))},
              {"System.CreatedDate", "2026-02-03T09:15:00.12Z"},
              {"System.Description",
               ticket.native.is_string() ? ticket.native : Json(html(ticket.description))},
              {"Microsoft.VSTS.Common.AcceptanceCriteria", html(ticket.acceptance_criteria)}}}};
        for (size_t index = 0;
             index < ticket.files.size() && request_.parameter("$expand") == "all"; ++index) {
            const auto& [name, content] = ticket.files[index];
            item["relations"].push_back(
                {{"rel", "AttachedFile"},
                 {"url", fmt::format("{}/acme/a-guid/_apis/wit/attachments/guid-{}-{}", store_.url,
                                     ticket.number, index)},
                 {"attributes", {{"name", name}, {"resourceSize", content.size()}}}});
        }
        return item;
    }

    Served batch() const {
        const std::string ids = request_.parameter("ids");
        Json items = Json::array();
        for (const std::string_view id : split(ids, ',')) {
            items.insert(items.begin(), item(ticket_numbered(store_, std::string(id))));
        }
        if (items.empty() || items.size() > 200) {
            throw refusal(400, "VS403474: between 1 and 200 work items may be asked for");
        }
        return json_answer({{"count", items.size()}, {"value", items}});
    }

    Served create(const std::string& type) {
        if (request_.header("content-type") != "application/json-patch+json") {
            throw refusal(400,
                          "Valid content types for this method are: application/json-patch+json");
        }
        std::map<std::string, std::string> fields;
        for (const Json& change : parse_json(request_.body)) {
            fields[change.at("path")] = change.at("value");
        }
        ServedTicket ticket{.title = fields.at("/fields/System.Title"),
                            .description = fields["/fields/System.Description"],
                            .type = type};
        for (const std::string_view tag : split(fields["/fields/System.Tags"], ';')) {
            ticket.labels.emplace_back(trim(tag));
        }
        return json_answer(item(add_ticket(store_, ticket)));
    }

    // The newest come first unless it is told otherwise.
    Served list_comments(ServedTicket ticket) const {
        if (request_.parameter("order") != "asc") {
            std::ranges::reverse(ticket.comments);
        }
        const size_t first = std::stoul(request_.parameter("continuationToken", "0"));
        const size_t size = std::min(std::stoul(request_.parameter("$top", "200")), 200UL);
        Json page{{"totalCount", ticket.comments.size()},
                  {"comments", page_of(ticket.comments, first, size, [](const std::string& words) {
                       return Json{{"text", html(words)},
                                   {"createdBy", {{"displayName", "Sam"}}},
                                   {"createdDate", "2026-02-04T10:00:00Z"}};
                   })}};
        if (first + size < ticket.comments.size()) {
            page["continuationToken"] = std::to_string(first + size);
        }
        return json_answer(page);
    }

    static std::string status_of(const ServedPull& pull) {
        return pull.state == "open" ? "active" : pull.state == "merged" ? "completed" : "abandoned";
    }

    static Json pull(const ServedPull& pull) {
        return {{"pullRequestId", pull.number},
                {"title", pull.title},
                {"status", status_of(pull)},
                {"sourceRefName", "refs/heads/" + pull.branch}};
    }

    Served list_pulls() const {
        const std::string status = request_.parameter("searchCriteria.status", "active");
        std::vector<ServedPull> all;
        for (const ServedPull& each : store_.pulls | std::views::reverse) {
            const std::string branch = "refs/heads/" + each.branch;
            if ((status == "all" || status == status_of(each)) &&
                request_.parameter("searchCriteria.sourceRefName", branch) == branch &&
                each.closed_on + "T00:00:01Z" >= request_.parameter("searchCriteria.minTime")) {
                all.push_back(each);
            }
        }
        return json_answer(
            {{"value", page_of(all, std::stoul(request_.parameter("$skip", "0")),
                               std::stoul(request_.parameter("$top", "101")), pull)}});
    }

    Served open_pull(const Json& body) {
        const auto branch = [&](const char* key) {
            std::string name = body.at(key);
            if (!take(name, "refs/heads/")) {
                throw refusal(400, "TF401398: a branch is named by its whole ref");
            }
            return name;
        };
        const std::string source = branch("sourceRefName");
        const std::string target = branch("targetRefName");
        const ServedPull wanted{source,
                                body.at("title"),
                                "open",
                                target,
                                body.value("description", ""),
                                body.value("isDraft", false)};
        if (wanted.body.size() > 4000) {
            throw refusal(400, "A description must not be longer than 4000 characters.");
        }
        if (std::ranges::any_of(store_.pulls, [&](const ServedPull& each) {
                return each.state == "open" && each.branch == source;
            })) {
            throw refusal(409,
                          "TF401179: an active pull request for these branches already exists");
        }
        return json_answer(pull(add_pull_to(store_, wanted)), 201);
    }

    Store& store_;
    const SeenRequest& request_;
};

}  // namespace

Served serve_azure(Store& store, const SeenRequest& request) {
    return AzureService(store, request).serve();
}

}  // namespace squads::testing
