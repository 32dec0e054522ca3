// Which tracker is asked, and what is peculiar to one service.
#include <squads/support/http.hpp>

#include "services.hpp"

namespace squads::testing {
namespace {

class Trackers : public ScratchTest {
protected:
    std::string project_at(const std::string& remote) {
        shell(fmt::format("git init -q; git remote remove origin; git remote add origin {}",
                          shell_quote(remote)));
        return squads({"solve-issues", "--label", "x"}).out;
    }
};

TEST_F(Trackers, WithoutOneItSaysHowToChooseOne) {
    const Result result = squads({"issues"});
    EXPECT_EQ(result.exit, 2);
    EXPECT_THAT(result.err, HasSubstr("config set tracker.type"));
    write(".squad/config.yaml", "tracker: {type: jria}\n");
    EXPECT_THAT(squads({"issues"}).err, HasSubstr("Did you mean 'jira'?"));
    write(".squad/config.yaml", "tracker: [jira]\n");
    EXPECT_THAT(squads({"issues"}).err, HasSubstr("config.yaml:1"));
}

TEST_F(Trackers, TheRemoteIsTheDefault) {
    const TrackerServer github(Service::GitHub);
    const TrackerServer azure(Service::Azure);
    github.connect(*this);
    azure.connect(*this);
    write(".squad/config.yaml", "tracker: {type: none}\n");
    for (const std::string& remote :
         Words{github.url() + "/acme/shop.git", "git@127.0.0.1:acme/shop.git",
               "ssh://git@127.0.0.1:22/acme/shop/", azure.url() + "/acme/sh%6Fp/_git/shop"}) {
        EXPECT_THAT(project_at(remote), HasSubstr("No open ticket of acme/shop")) << remote;
    }
    EXPECT_EQ(github.requests().size(), 3);
    EXPECT_EQ(azure.requests().size(), 1);
}

TEST_F(Trackers, PublicRemotesAreRecognised) {
    variables["GITHUB_TOKEN"] = variables["AZURE_DEVOPS_PAT"] = "dummy";
    const std::pair<const char*, const char*> cases[] = {
        {"git@github.com:acme/shop.git", "acme/shop on GitHub at https://github.com"},
        {"https://me:pw@github.com/acme/shop", "acme/shop on GitHub"},
        {"https://acme@dev.azure.com/acme/My%20Shop/_git/web", "acme/My Shop on Azure DevOps"},
        {"git@ssh.dev.azure.com:v3/acme/shop/web", "acme/shop on Azure DevOps"},
        {"https://acme.visualstudio.com/shop/_git/web",
         "acme/shop on Azure DevOps at https://dev.azure.com"}};
    for (const auto& [remote, expected] : cases) {
        shell(
            fmt::format("git init -q; git remote remove origin; git remote add origin {}", remote));
        write(
            ".squad/config.yaml",
            fmt::format("pullRequests: {{type: {}}}\n",
                        std::string_view(expected).find("GitHub") == std::string::npos ? "azure"
                                                                                       : "github"));
        EXPECT_THAT(text_of(call(*this, "tracker.health", {{"offline", true}}).at(0)["detail"]),
                    HasSubstr(expected));
    }
}

TEST_F(Trackers, SquadKitsJiraWorkspaceIsAHostThatGetsNoStrangersToken) {
    const TrackerServer mine(Service::JiraCloud);
    const TrackerServer other(Service::JiraCloud);
    mine.connect(*this);
    write(".squad/config.yaml",
          fmt::format("tracker: {{type: jira, workspace: '{}/'}}\n", mine.url()));
    EXPECT_EQ(squads({"tracker", "search"}).exit, 0);
    write(".squad/config.yaml",
          fmt::format("tracker: {{type: jira, workspace: '{}'}}\n", other.url()));
    EXPECT_EQ(code_of(squads({"tracker", "search", "--json"}).json()), "wrong_origin");
    EXPECT_THAT(other.requests(), IsEmpty());
}

TEST_F(Trackers, AzuresAddressMayEndInTheOrganization) {
    const TrackerServer azure(Service::Azure);
    azure.connect(*this);
    variables["AZURE_DEVOPS_HOST"] += "/acme/";
    EXPECT_EQ(squads({"issues"}).exit, 0);
    write(".squad/config.yaml", "tracker: {type: azure, project: shop}\n");
    EXPECT_EQ(squads({"issues"}).exit, 0);
}

TEST_F(Trackers, OnlyACommandThatAsksAServerLoadsTheHttpLibrary) {
    const TrackerServer github(Service::GitHub);
    github.connect(*this);
    variables["LD_DEBUG"] = "files";
    EXPECT_THAT(squads({"issues"}).err, HasSubstr("libcurl"));
    for (const char* command : {"status", "list", "results"}) {
        EXPECT_EQ(squads({command}).err.find("libcurl"), std::string::npos) << command;
    }
}

TEST_F(Trackers, JiraCloudsOddPagesAreUnderstood) {
    TrackerServer jira(Service::JiraCloud);
    jira.connect(*this);
    jira.add({.title = "After the empty page"});
    const auto search = [&] { return squads({"tracker", "search", "--json"}).json(); };
    const std::string empty_page = R"({"issues": [], "nextPageToken": "t+/=0"})";
    jira.fail({.body = empty_page, .path = "/search", .times = 1});
    EXPECT_EQ(search()["issues"].size(), 1);
    jira.fail({.body = R"({"issues": []})",
               .headers = {{"X-Seraph-LoginReason", "AUTHENTICATED_FAILED"}},
               .path = "/search",
               .times = 1});
    EXPECT_EQ(code_of(search()), "auth");
    jira.fail({.body = empty_page, .path = "/search"});
    EXPECT_EQ(code_of(search()), "bad_answer");
}

TEST_F(Trackers, ANextPageOnAnotherHostIsNotAskedFor) {
    TrackerServer github(Service::GitHub);
    const TrackerServer other(Service::GitHub);
    github.connect(*this);
    github.fail({200, "[]", {{"Link", fmt::format("<{}/x>; rel=\"next\"", other.url())}}});
    EXPECT_EQ(code_of(squads({"issues", "--json"}).json()), "redirect");
    EXPECT_THAT(other.requests(), IsEmpty());
}

TEST_F(Trackers, RepositoriesAreAskedAtOnceAndOneThatFailsHidesNoOther) {
    TrackerServer github(Service::GitHub);
    github.connect(*this);
    github.add({.title = "Here"});
    github.fail({.body = "[]", .path = "/r", .times = 10, .hangs = true});
    Child child = start({"issues", "-r", "r0,r1,r2,r3,r4,r5,r6,r7,r8,r9"});
    EXPECT_TRUE(eventually([&] { return github.requests().size() == 10; }));
    github.release();
    EXPECT_EQ(child.wait().exit, 0);

    const Result result = squads({"issues", "-r", "missing,acme/shop"});
    EXPECT_EQ(result.exit, 1);
    EXPECT_THAT(result.out, AllOf(HasSubstr("acme/missing: could not be read"), HasSubstr("Here")));
}

TEST_F(Trackers, TheDashboardAndResultsAskOnlyWhenToldTo) {
    TrackerServer github(Service::GitHub);
    github.connect(*this);
    write(".agents/squads/website/SQUAD.md", "# Website\n");
    github.add({.title = "z", .labels = {"squad:website"}});
    github.add({.title = "fix(website): y", .open = false});
    github.add_pull({"a", "feat(website): x", "merged"});
    github.add_pull({"b", "Another's", "merged"});
    for (const char* command : {"dash", "results", "status"}) {
        EXPECT_EQ(squads({command}).exit, 0);
    }
    EXPECT_THAT(github.requests(), IsEmpty());
    for (const char* command : {"dash", "results"}) {
        const Json squad = json({command, "-f"})["squads"][0];
        EXPECT_EQ(Json({squad["mergedPrs"], squad["openIssues"], squad["closedIssues"]}),
                  Json({1, 1, 1}))
            << command;
    }
    github.fail({401});
    const Result result = squads({"dash", "-f"});
    EXPECT_EQ(result.exit, 0);
    EXPECT_THAT(result.err, HasSubstr("did not accept the credentials"));
}

TEST(Http, ReadsRetryAfterInEachForm) {
    const auto wait = [](std::map<std::string, std::string> headers) {
        return http::retry_after({429, std::move(headers)})
            .value_or(std::chrono::milliseconds(-1))
            .count();
    };
    const std::string date = "Wed, 21 Oct 2015 07:28:00 GMT";
    EXPECT_EQ(wait({{"retry-after", "7"}}), 7000);
    EXPECT_EQ(wait({{"retry-after", "Wed, 21 Oct 2015 07:28:30 GMT"}, {"date", date}}), 30'000);
    EXPECT_EQ(wait({{"retry-after", date}}), 0);
    EXPECT_EQ(
        wait({{"x-ratelimit-remaining", "0"}, {"x-ratelimit-reset", "1445412485"}, {"date", date}}),
        5000);
    EXPECT_EQ(wait({{"retry-after", "soon"}}), -1);
}

TEST(Http, WaitsForAsLongAsTheServerAsks) {
    TrackerServer server(Service::GitHub);
    server.fail({.status = 429, .headers = {{"Retry-After", "1"}}, .times = 1});
    server.fail({.body = "{}"});
    std::vector<std::int64_t> waits;
    http::Request request{.url = server.url() + "/x"};
    request.retry.on_wait = [&](int, auto wait) { waits.push_back(wait.count()); };
    EXPECT_EQ(http::fetch_json(request), Json::object());
    EXPECT_THAT(waits, ElementsAre(1000));
}

TEST(Http, RefusesWhatCouldLeakBeforeItConnects) {
    const TrackerServer server(Service::GitHub);
    const auto problem = [](const http::Request& request) {
        try {
            http::send(request);
        } catch (const Error& error) {
            return error.problem().code + " " + error.what();
        }
        return std::string();
    };
    EXPECT_THAT(problem({.url = "file:///dev/null"}), HasSubstr("insecure_url"));
    EXPECT_THAT(problem({.url = replace_all(server.url(), "//", "//me:hidden@") + "/?sig=hidden"}),
                AllOf(HasSubstr("bad_url"), Not(HasSubstr("hidden"))));
    EXPECT_THAT(problem({.url = server.url(), .credentials = http::bearer("hidden\r\nX: y")}),
                AllOf(HasSubstr("bad_header"), Not(HasSubstr("hidden"))));
    EXPECT_THAT(server.requests(), IsEmpty());
    EXPECT_FALSE(http::parse_url("http://127.0.0.1.example.com").loopback);
    EXPECT_EQ(http::parse_url("https://EXAMPLE.com:443/a").origin, "https://example.com");
}

}  // namespace
}  // namespace squads::testing
