// After @octokit/openapi, under Enterprise Server's prefix.
#include <httplib.h>

#include "service.hpp"

namespace squads::testing {
namespace {

Filter read_terms(std::string terms) {
    Filter filter;
    bool is_scoped = false;
    bool only_issues = false;
    for (; !terms.empty(); take(terms, " +")) {
        if (const auto repository = take(terms, R"((?:repo:acme/(\S+)|user:acme))")) {
            filter.project = *repository;
            is_scoped = true;
        } else if (take(terms, "is:issue")) {
            only_issues = true;
        } else if (const auto state = take(terms, R"((is:open|closed:>=\S+))")) {
            filter.open = *state == "is:open";
        } else if (const auto label = take(terms, R"re(label:"([^"]+)")re")) {
            filter.labels.push_back(*label);
        } else if (const auto phrase = take(terms, R"re("([^"]+)")re")) {
            std::ranges::for_each(split(*phrase, ' '),
                                  [&](std::string_view word) { filter.words.emplace_back(word); });
        } else {
            throw refusal(422, "Validation Failed at: " + terms);
        }
    }
    if (!is_scoped || !only_issues) {
        throw refusal(422, "Query must include 'is:issue' or 'is:pull-request'");
    }
    return filter;
}

class GitHubService {
public:
    GitHubService(Store& store, const SeenRequest& request) : store_(store), request_(request) {}

    Served serve() {
        const std::string repository = "/api/v3/repos/acme/((?!missing)[^/]+)";
        Route route(request_);
        if (route.is("GET", R"(/user-attachments/files/(\d+)0(\d)/.*)")) {
            return file_answer(
                ticket_numbered(store_, route[1]).files.at(std::stoul(route[2])).second);
        }
        if (request_.header("user-agent").empty() ||
            request_.header("x-github-api-version") != "2022-11-28") {
            throw refusal(400, "A User-Agent and a supported API version are required");
        }
        if (route.is("GET", repository) || route.is("GET", "/api/v3/user")) {
            return json_answer({{"id", 7}, {"default_branch", "main"}, {"login", "Dana Account"}});
        }
        if (route.is("GET", "/api/v3/search/issues")) {
            const std::vector<ServedTicket> all = read_terms(request_.parameter("q")).apply(store_);
            Served page = paged(described(all));
            page.body = to_text({{"total_count", all.size()},
                                 {"incomplete_results", false},
                                 {"items", parse_json(page.body)}});
            return page;
        }
        if (route.is("GET", repository + "/issues")) {
            return list_issues(route[1]);
        }
        if (route.is("POST", repository + "/issues")) {
            const Json body = parse_json(request_.body);
            const ServedTicket ticket{.title = body.at("title"),
                                      .description = body.value("body", ""),
                                      .labels = body.value("labels", Words())};
            return json_answer(issue(add_ticket(store_, ticket)), 201);
        }
        if (route.is("GET", repository + R"(/issues/(\d+))")) {
            return json_answer(issue(ticket_numbered(store_, route[2])));
        }
        if (route.is("GET", repository + R"(/issues/(\d+)/comments)")) {
            return paged(page_of(ticket_numbered(store_, route[2]).comments, 0, 10'000, comment));
        }
        if (route.is("POST", repository + R"(/issues/(\d+)/comments)")) {
            const std::string body = parse_json(request_.body).at("body");
            return json_answer(
                comment(ticket_numbered(store_, route[2]).comments.emplace_back(body)), 201);
        }
        if (route.is("GET", repository + "/pulls")) {
            return list_pulls();
        }
        if (route.is("POST", repository + "/pulls")) {
            return open_pull(parse_json(request_.body));
        }
        throw refusal(404, "Not Found");
    }

private:
    static Json comment(const std::string& body) {
        return {{"id", 1},
                {"body", body},
                {"user", {{"login", "Sam"}}},
                {"created_at", "2026-02-04T10:00:00Z"}};
    }

    Json issue(const ServedTicket& ticket) const {
        std::string body = ticket.description;
        for (size_t index = 0; index < ticket.files.size(); ++index) {
            const std::string& name = ticket.files[index].first;
            body += fmt::format("\r\n[a file]({}/user-attachments/files/{}0{}/{})", store_.url,
                                ticket.number, index,
                                replace_all(replace_all(name, "../", "%2E%2E%5C"), " ", "%20"));
        }
        return {
            {"number", ticket.number},
            {"title", ticket.title},
            {"body", body.empty() ? Json() : Json(body)},
            {"state", ticket.open ? "open" : "closed"},
            {"html_url",
             fmt::format("{}/acme/{}/issues/{}", store_.url, ticket.project, ticket.number)},
            {"repository_url", fmt::format("{}/api/v3/repos/acme/{}", store_.url, ticket.project)},
            {"labels", page_of(ticket.labels, 0, 100,
                               [](const std::string& name) { return Json{{"name", name}}; })},
            {"assignee", nullptr},
            {"comments", ticket.comments.size()},
            {"created_at", "2026-02-03T09:15:00Z"},
            {"closed_at", ticket.open ? Json() : Json(store_.today + "T00:00:01Z")}};
    }

    Json described(const std::vector<ServedTicket>& all) const {
        return page_of(all, 0, all.size(), [&](const ServedTicket& each) { return issue(each); });
    }

    Json pull(const ServedPull& pull) const {
        const std::string closed = pull.closed_on + "T00:00:01Z";
        return {{"number", pull.number},
                {"title", pull.title},
                {"state", pull.state == "open" ? "open" : "closed"},
                {"html_url", fmt::format("{}/acme/shop/pull/{}", store_.url, pull.number)},
                {"head", {{"ref", pull.branch}}},
                {"labels", Json::array()},
                {"updated_at", closed},
                {"closed_at", pull.state == "open" ? Json() : Json(closed)},
                {"merged_at", pull.state == "merged" ? Json(closed) : Json()}};
    }

    Served paged(const Json& all) const {
        const size_t size = std::min(std::stoul(request_.parameter("per_page", "30")), 100UL);
        const size_t page = std::stoul(request_.parameter("page", "1"));
        Served served = json_answer(
            page_of(all.get<std::vector<Json>>(), (page - 1) * size, size, std::identity()));
        const auto link = [&](size_t number, const char* relation) {
            httplib::Params query(request_.query.begin(), request_.query.end());
            query.erase("page");
            query.emplace("page", std::to_string(number));
            return fmt::format("<{}{}>; rel=\"{}\"", store_.url,
                               httplib::append_query_params(request_.path, query), relation);
        };
        if (page * size < all.size()) {
            served.headers["Link"] = link(1, "first") + ", " + link(page + 1, "next");
        }
        return served;
    }

    // Every pull request is an issue too.
    Served list_issues(const std::string& repository) const {
        const std::string state = request_.parameter("state", "open");
        const std::string labels = request_.parameter("labels");
        Filter filter{.project = repository,
                      .open = state == "all" ? std::nullopt : std::optional(state == "open")};
        std::ranges::for_each(split(labels, ','),
                              [&](std::string_view label) { filter.labels.emplace_back(label); });
        Json all = described(filter.apply(store_));
        for (const ServedPull& each : labels.empty() ? store_.pulls : std::vector<ServedPull>()) {
            Json item = pull(each);
            item["pull_request"] = {{"html_url", item["html_url"]}};
            all.insert(all.begin(), item);
        }
        return paged(all);
    }

    // A `head` without its owner filters nothing.
    Served list_pulls() const {
        const std::string state = request_.parameter("state", "open");
        const std::string head = request_.parameter("head");
        Json all = Json::array();
        for (const ServedPull& each : store_.pulls) {
            if ((state == "all" || (state == "open") == (each.state == "open")) &&
                (head.find(':') == std::string::npos || head == "acme:" + each.branch)) {
                all.insert(all.begin(), pull(each));
            }
        }
        return paged(all);
    }

    Served open_pull(const Json& body) {
        const ServedPull wanted{
            body.at("head"), body.at("title"),       "open",
            body.at("base"), body.value("body", ""), body.value("draft", false)};
        if (std::ranges::any_of(store_.pulls, [&](const ServedPull& each) {
                return each.state == "open" && each.branch == wanted.branch;
            })) {
            throw refusal(422, "A pull request already exists");
        }
        return json_answer(pull(add_pull_to(store_, wanted)), 201);
    }

    Store& store_;
    const SeenRequest& request_;
};

}  // namespace

Served serve_github(Store& store, const SeenRequest& request) {
    return GitHubService(store, request).serve();
}

}  // namespace squads::testing
