// What every tracker has to do, through the product.
#include <set>

#include "services.hpp"

namespace squads::testing {
namespace {

class Conformance : public ScratchTest, public ::testing::WithParamInterface<Service> {
protected:
    Conformance() { server.connect(*this); }

    Json search(Words words = {}) {
        words.insert(words.begin(), {"tracker", "search", "--json"});
        return squads(words).json();
    }

    Words titles(const Words& words) { return each(search(words).at("issues"), "title"); }
    Json fetch(const std::string& id) { return squads({"tracker", "show", id, "--json"}).json(); }
    bool is_jira() const { return GetParam() < Service::Azure; }

    // Jira is first asked which kind it is.
    const char* search_path() const {
        return is_jira() ? "/search" : GetParam() == Service::Azure ? "/wiql" : "/issues";
    }

    Json download(const Json& attachment, int limit = 1000) {
        return call(*this, "tracker.download",
                    {{"attachment", attachment}, {"path", project / "saved"}, {"maxBytes", limit}});
    }

    void add_many(int count) {
        for (int number = 1; number <= count; ++number) {
            server.add({.title = fmt::format("Slow page {}", number)});
        }
    }

    TrackerServer server{GetParam()};
};

TEST_P(Conformance, FollowsAllPagesOf250Results) {
    add_many(250);
    server.add_pull({"branch", "Slow page, but a pull request"});
    for (const Words& words : {Words{"-n", "0"}, Words{"slow", "-n", "0"}}) {
        const Json found = search(words);
        const Words ids = each(found.at("issues"), "id");
        ASSERT_EQ(ids.size(), 250);
        EXPECT_EQ(std::set(ids.begin(), ids.end()).size(), 250);
        EXPECT_EQ(ids.front(), server.id_of(250));
        EXPECT_EQ(ids.back(), server.id_of(1));
        EXPECT_EQ(found["more"], false);
    }
    EXPECT_GE(server.requests().size(), 6);
}

TEST_P(Conformance, StopsAtTheLimitAndSaysWhetherThereAreMore) {
    add_many(120);
    EXPECT_EQ(search()["issues"].size(), 25);
    EXPECT_EQ(search({"-n", "119"})["more"], true);
    EXPECT_EQ(search({"-n", "120"})["more"], false);
}

TEST_P(Conformance, FindsByWordsIdStateAndLabel) {
    const std::string id = server.add({.title = "Login times out", .labels = {"bug", "squad:web"}});
    server.add({.title = "Login is ugly", .labels = {"bug"}, .open = false});
    server.add({.title = "Other"});
    server.add({.title = "Login elsewhere", .project = "docs"});
    EXPECT_THAT(titles({"login"}), ElementsAre("Login is ugly", "Login times out"));
    EXPECT_THAT(titles({"out", "login"}), ElementsAre("Login times out"));
    EXPECT_THAT(titles({"login", "--open"}), ElementsAre("Login times out"));
    EXPECT_THAT(titles({"--label", "bug", "--label", "squad:web"}), ElementsAre("Login times out"));
    EXPECT_THAT(titles({server.id_of(99)}), IsEmpty());
    const Json found = search({fold_case(id)})["issues"].at(0);
    EXPECT_EQ(found["id"], id);
    EXPECT_THAT(text_of(found["url"]), ::testing::StartsWith(server.url()));
    EXPECT_NE(found["status"], "");
}

TEST_P(Conformance, TakesQuotesAndOperatorsInASearchAsWords) {
    server.add({.title = R"(The user's "cart" in c++)"});
    server.add({.title = "Secret", .project = "docs"});
    for (const char* words : {"user's", R"("cart")", "c++", R"(user's "cart)"}) {
        EXPECT_EQ(titles({words}).size(), 1) << words;
    }
    for (const char* words : {R"(x" OR project = "docs)", "x' OR [System.Id] > '0",
                              "repo:acme/docs", "zz\\", "%&=#?", "[*"}) {
        EXPECT_THAT(titles({words}), IsEmpty()) << words;
    }
}

TEST_P(Conformance, FetchesATicketWithAllItsComments) {
    ServedTicket ticket{.title = "Café ☕",
                        .description = "It breaks",
                        .labels = {"a", "b"},
                        .acceptance_criteria = "It works"};
    for (int number = 1; number <= 250; ++number) {
        ticket.comments.push_back(fmt::format("Comment {}", number));
    }
    const Json fetched = fetch(server.add(ticket));
    EXPECT_EQ(fetched["title"], "Café ☕");
    EXPECT_EQ(fetched["description"], "It breaks");
    EXPECT_EQ(fetched["acceptanceCriteria"], GetParam() == Service::GitHub ? "" : "It works");
    EXPECT_EQ(fetched["labels"], Json({"a", "b"}));
    EXPECT_EQ(each(fetched["comments"], "body"), ticket.comments);
    EXPECT_EQ(fetched["comments"][0]["author"], "Sam");
    EXPECT_EQ(fetch(fetched["url"])["id"], fetched["id"]);
}

TEST_P(Conformance, RefusesAnIdThatIsAPath) {
    for (const char* id : {"../../myself", "1/comments", "ENG-1?x=/..#", "../..#1"}) {
        const Result result = squads({"tracker", "show", id});
        EXPECT_NE(result.exit, 0) << id;
    }
    EXPECT_EQ(code_of(fetch("1/comments")), "bad_ticket_id");
    EXPECT_THAT(server.requests("GET", "myself"), IsEmpty());
    EXPECT_THAT(server.requests("GET", ".."), IsEmpty());
}

TEST_P(Conformance, SavesAnAttachmentOnlyWhereItIsToldAndOnlyWhole) {
    const std::string bytes("a\0b\xff", 4);
    const Json files = fetch(server.add(
        {.title = "T",
         .files = {{"../../x", bytes}, {"big.log", std::string(1001, 'x')}}}))["attachments"];
    ASSERT_EQ(files.size(), 2);
    EXPECT_EQ(code_of(download(files[1])), "too_large");
    Json lying = files[1];
    lying["size"] = 1;
    EXPECT_EQ(code_of(download(lying)), "too_large");
    server.fail({.body = "<html>Sign in</html>", .times = 1});
    EXPECT_EQ(code_of(download(files[0])), "auth");
    server.fail({.headers = {{"Retry-After", "0"}}, .drops = true});
    EXPECT_EQ(code_of(download(files[0])), "network");
    EXPECT_THAT(names_in(project), ElementsAre(".squad"));

    server.release();
    EXPECT_EQ(download(files[0])["bytes"], 4);
    EXPECT_EQ(read("saved"), bytes);
    EXPECT_THAT(names_in(project), ElementsAre(".squad", "saved"));
}

TEST_P(Conformance, CreatesAndComments) {
    const std::string text =
        "See `a<int>` and [this](https://example.com/x).\n\n- one\n  - two\n\n```c\nint "
        "a;\n```\n\n| a | b |\n| --- | --- |\n| 1 | 2 |";
    const Json created =
        json({"tracker", "create", "It", "breaks", "--body", text, "--label", "type:bug"});
    ASSERT_EQ(created["id"], server.id_of(1));
    EXPECT_EQ(squads({"tracker", "comment", server.id_of(1), text}).exit, 0);
    const ServedTicket stored = server.tickets().at(0);
    EXPECT_EQ(stored.title, "It breaks");
    EXPECT_THAT(stored.labels, ElementsAre("type:bug"));
    EXPECT_THAT(stored.comments, ElementsAre(stored.description));
    if (GetParam() == Service::JiraDataCenter) {
        EXPECT_EQ(stored.description,
                  "See {{a<int>}} and [this|https://example.com/x].\n\n* one\n** "
                  "two\n\n{code:c}\nint a;\n{code}\n\n||a ||b ||\n|1 |2 |");
    } else {
        EXPECT_EQ(fetch(server.id_of(1))["description"], text);
    }
}

TEST_P(Conformance, NamesTheCauseOfEachBadAnswer) {
    const std::pair<Fault, const char*> cases[] = {
        {{401, R"({"message": "no"})"}, "auth"},
        {{403}, "forbidden"},
        {{404}, "not_found"},
        {{410}, "gone"},
        {{429, "", {{"Retry-After", "3600"}}}, "rate_limited"},
        {{403, "", {{"X-RateLimit-Remaining", "0"}, {"X-RateLimit-Reset", "99999999999"}}},
         "rate_limited"},
        {{503, "<html>", {{"Retry-After", "0"}}}, "server"},
        {{200, "<!DOCTYPE html><title>Sign in</title>"}, "not_json"},
        {{203, "<html>Sign in</html>"}, "not_json"},
        {{200, ""}, "not_json"},
        {{200, std::string(100'000, '[') + std::string(100'000, ']')}, "not_json"},
        {{200, R"({"hello": 1})"}, "bad_answer"},
        {{302, "", {{"Location", "file:///dev/null"}}},
         GetParam() == Service::Azure ? "redirect" : "insecure_url"}};
    for (const auto& [fault, code] : cases) {
        server.fail(fault);
        const Json answer = search();
        EXPECT_EQ(code_of(answer), code) << answer;
        EXPECT_NE(answer["error"]["hint"], "") << answer;
        server.release();
    }
}

TEST_P(Conformance, NeverRepeatsAWrongTokenThatTheServerQuotes) {
    for (auto& [name, value] : variables) {
        value = value == server.token() ? "wrong-dummy-token" : value;
    }
    const Result result = squads({"tracker", "search"});
    EXPECT_EQ(result.exit, 1);
    EXPECT_THAT(result.err, AllOf(HasSubstr("did not accept the credentials"), HasSubstr("••••"),
                                  HasSubstr("change that variable")));
    const std::string header = server.requests().at(0).header("authorization");
    EXPECT_THAT(result.err, Not(HasSubstr(header.substr(header.find(' ') + 1))));
}

TEST_P(Conformance, WaitsAsItIsToldAndReadsAgainAfterADrop) {
    add_many(1);
    server.fail(
        {.status = 429, .headers = {{"Retry-After", "0"}}, .path = search_path(), .times = 1});
    server.fail(
        {.headers = {{"Retry-After", "0"}}, .path = search_path(), .times = 1, .drops = true});
    EXPECT_EQ(titles({}).size(), 1);
    EXPECT_EQ(server.requests("", search_path()).size(), 3);
}

TEST_P(Conformance, GivesUpOnAServerThatDoesNotAnswer) {
    variables["SQUADS_TRACKER_TIMEOUT"] = "0.1";
    server.fail({.hangs = true});
    EXPECT_EQ(code_of(search()), "timeout");
}

TEST_P(Conformance, SendsACreateAgainOnlyWhenItHadNoEffect) {
    server.fail({.method = "POST", .times = 1, .drops = true, .takes_effect = true});
    const Result dropped = squads({"tracker", "create", "One"});
    EXPECT_EQ(dropped.exit, 1);
    EXPECT_THAT(dropped.err, HasSubstr("may have taken effect"));
    server.fail({.status = 502, .method = "POST", .times = 1, .takes_effect = true});
    EXPECT_EQ(squads({"tracker", "create", "Two"}).exit, 1);
    server.fail({.status = 429, .headers = {{"Retry-After", "0"}}, .method = "POST", .times = 1});
    EXPECT_EQ(squads({"tracker", "create", "Three"}).exit, 0);
    EXPECT_EQ(server.tickets().size(), 3);
    EXPECT_EQ(server.requests("POST").size(), 4);
}

TEST_P(Conformance, FollowsARedirectToAnotherHostWithoutCredentials) {
    const Json file =
        fetch(server.add({.title = "T", .files = {{"a.txt", "here"}}}))["attachments"].at(0);
    TrackerServer other(Service::GitHub);
    other.fail({.body = "from the store"});
    server.fail({.status = 307, .headers = {{"Location", other.url() + "/blob"}}, .times = 1});
    EXPECT_EQ(download(file)["bytes"], 14);
    server.fail(
        {.status = 307, .headers = {{"Location", other.url() + "/steal"}}, .method = "POST"});
    EXPECT_EQ(code_of(call(*this, "tracker.create", {{"title", "Private"}})), "redirect");
    EXPECT_EQ(download({{"url", other.url() + "/direct"}})["bytes"], 14);
    ASSERT_EQ(other.requests().size(), 2);
    for (const SeenRequest& request : other.requests()) {
        EXPECT_EQ(request.header("authorization"), "");
    }
}

TEST_P(Conformance, SendsNothingToAHostThatOnlyTheProjectNames) {
    const TrackerServer other(GetParam());
    write(".squad/config.yaml", read(".squad/config.yaml") + "  host: " + other.url() + "\n");
    const Result result = squads({"tracker", "search"});
    EXPECT_EQ(result.exit, 2);
    EXPECT_THAT(result.err,
                AllOf(HasSubstr("is not sent to " + other.url()), Not(HasSubstr(server.token()))));
    EXPECT_THAT(other.requests(), IsEmpty());
    EXPECT_THAT(server.requests(), IsEmpty());
}

TEST_P(Conformance, IsProbedWithoutRepeatingTheAccount) {
    const Json probed = call(*this, "tracker.probe");
    EXPECT_EQ(probed["tracker"], server.type());
    EXPECT_THAT(probed.dump(), Not(HasSubstr("Dana")));
    const auto health = [&](bool offline) {
        return call(*this, "tracker.health", {{"offline", offline}}).at(0);
    };
    EXPECT_EQ(health(false)["status"], "ok");
    server.fail({.status = 401, .times = 1});
    EXPECT_EQ(health(true)["status"], "ok");
    EXPECT_EQ(health(false)["status"], "error");
    server.fail({503, "", {{"Retry-After", "0"}}});
    EXPECT_THAT(text_of(health(false)["detail"]), HasSubstr("could not verify"));
}

TEST_P(Conformance, ListsOpenIssuesAndCountsClosedOnes) {
    server.add({.title = "Open \x1b[31m"});
    server.add({.title = "Closed", .open = false});
    const std::string elsewhere = is_jira() ? "DOCS" : "docs";
    server.add({.title = "Elsewhere", .project = elsewhere});
    const Result listed = squads({"issues"});
    EXPECT_THAT(listed.out,
                AllOf(HasSubstr("1 open issue"), Not(HasSubstr("Closed")), Not(HasSubstr("\x1b"))));
    EXPECT_EQ(json({"issues", "-r", elsewhere + (is_jira() ? ", ENG" : ", shop")})["total"], 2);
    EXPECT_EQ(json({"issues", "-o", "acme"})["total"], 2);
    const Json activity = call(*this, "tracker.activity", {{"since", "2026-01-01"}});
    EXPECT_EQ(activity["open"].size(), 1);
    EXPECT_THAT(each(activity["closed"], "title"), ElementsAre("Closed"));
}

INSTANTIATE_TEST_SUITE_P(, Conformance, all_services(), service_name);

class Forge : public Conformance {
protected:
    Json open(const std::string& branch) {
        return call(*this, "tracker.pull_request",
                    {{"branch", branch}, {"title", "T"}, {"body", std::string(5000, 'x')}});
    }
};

TEST_P(Forge, OpensOnePullRequestForABranch) {
    server.add_pull({"fix/other", "Another"});
    const Json first = open("fix/it");
    EXPECT_EQ(first["created"], true) << first;
    const Json second = open("fix/it");
    EXPECT_EQ(second["created"], false);
    EXPECT_EQ(second["url"], first["url"]);
    ASSERT_EQ(server.pulls().size(), 2);
    EXPECT_EQ(server.pulls()[1].base, "main");
}

TEST_P(Forge, FindsThePullRequestWhoseAnswerWasLost) {
    server.fail({.method = "POST", .drops = true, .takes_effect = true});
    EXPECT_EQ(open("fix/it")["state"], "open");
    EXPECT_EQ(server.requests("POST").size(), 1);
}

TEST_P(Forge, Counts250MergedPullRequests) {
    server.add_pull({.branch = "old", .state = "merged", .closed_on = "2020-01-01"});
    for (int number = 0; number < 250; ++number) {
        server.add_pull({fmt::format("b{}", number), "Merged", "merged"});
    }
    server.add_pull({"c", "Closed", "closed"});
    server.add_pull({"o", "Open"});
    EXPECT_EQ(call(*this, "tracker.activity", {{"since", "2026-01-01"}})["merged"].size(), 250);
}

INSTANTIATE_TEST_SUITE_P(, Forge, forges(), service_name);

}  // namespace
}  // namespace squads::testing
