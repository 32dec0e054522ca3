// The console's server, without a browser.
#include "client/client.hpp"
#include "support/repository.hpp"

namespace squads::testing {
namespace {

class ConsoleServer : public RepositoryTest {
protected:
    void TearDown() override {
        console.process.signal(SIGINT);
        EXPECT_EQ(console.process.wait().exit, 0);
        EXPECT_TRUE(eventually([&] { return processes().empty(); }));
    }

    Answer bare(const std::string& route, const std::string& headers) const {
        return console.exchange(route + " HTTP/1.1\r\n" + headers + "\r\n");
    }

    std::string begin(const std::vector<Json>& steps) {
        recipe(steps);
        const Answer answer = console.call("POST /api/runs", {{"target", "r.json"}, {"task", "x"}});
        EXPECT_EQ(answer.status, 200) << answer.body;
        return answer.data()["id"];
    }

    bool becomes(const std::string& run, const char* pointer, const char* status) const {
        return eventually([&] {
            return console.call("GET /api/runs/" + run).data()[Json::json_pointer(pointer)] ==
                   status;
        });
    }

    Console console{*this};
    const std::string host = fmt::format("Host: localhost:{}\r\n", console.port);
};

TEST_F(ConsoleServer, EveryRouteNeedsTheToken) {
    Words routes{"GET stream", "GET runs/last/stream"};
    for (const Json& route : parse_json(read(SOURCE_DIR "/plugins/surfaces/console/routes.json"))) {
        routes.push_back(route["route"]);
    }
    for (const std::string& route : routes) {
        const std::string line = replace_all(route, " ", " /api/");
        EXPECT_EQ(bare(line, host).status, 401) << route;
        EXPECT_EQ(bare(line + "?t=", host + "Authorization: Bearer \r\n").status, 401);
        EXPECT_EQ(bare(line + "?t=" + console.token.substr(1), host).status, 401);
    }
    EXPECT_EQ(bare("GET /api/meta?t=" + console.token, host).data()["root"], project.string());
    EXPECT_EQ(bare("GET /healthz", host).status, 200);
    EXPECT_EQ(bare("POST /session", host + "Authorization: Bearer \r\n").status, 401);
    EXPECT_EQ(console.token.size(), 64);
}

TEST_F(ConsoleServer, AnotherHostOrOriginIsRefusedEvenWithTheToken) {
    const std::string meta = "GET /api/meta?t=" + console.token;
    for (const char* name : {"shop.example", "localhost.example:4571", "127.0.0.1.example", ""}) {
        EXPECT_EQ(bare(meta, fmt::format("Host: {}\r\n", name)).status, 403) << name;
    }
    for (const char* origin : {"http://shop.example", "null", "http://localhost:1", ""}) {
        EXPECT_EQ(bare(meta, fmt::format("{}Origin: {}\r\n", host, origin)).status, 403) << origin;
    }
    EXPECT_EQ(bare(meta, "Host: localhost:9\r\nOrigin: http://localhost:9\r\n").status, 200);
    EXPECT_THAT(read("/proc/self/net/tcp"),
                HasSubstr(fmt::format("0100007F:{:04X} 00000000:0000 0A", console.port)));
}

TEST_F(ConsoleServer, EveryViewGetsThePageUnderAStrictPolicy) {
    const Answer page = bare("GET /plans/shop/01-story-a.md", host);
    EXPECT_THAT(page.body, HasSubstr("/assets/app.js"));
    EXPECT_THAT(page.head, AllOf(HasSubstr("default-src 'none'"), Not(HasSubstr("unsafe"))));
    EXPECT_THAT(bare("GET /assets/licences.txt", host).body, HasSubstr("== preact =="));
    for (const char* path : {"/assets/..%2Fprices.json", "/assets/%2Fetc%2Fpasswd", "/assets/.."}) {
        EXPECT_EQ(bare(std::string("GET ") + path, host).status, 404) << path;
    }
}

TEST_F(ConsoleServer, NoPathLeavesTheProject) {
    write(root / "outside/r.json", R"([{"name": "a", "run": "true"}])");
    write(root / "outside/plan.md", "# Plan\n## Tasks\n- PRIVATE\n");
    fs::create_symlink(root / "outside", project / "link");
    for (const std::string& folder : Words{"../outside", root / "outside", "link"}) {
        for (const std::string& target : {folder + "/r.json", "recipe:" + folder + "/r.json"}) {
            EXPECT_EQ(console.call("POST /api/runs", {{"target", target}}).status, 403) << target;
        }
        const std::string plan = replace_all(folder + "/plan.md", "/", "%2F");
        EXPECT_EQ(console.call("GET /api/plans/" + plan).status, 403) << plan;
        EXPECT_EQ(console.call("GET /api/plans/diff?plan=a&other=" + plan).status, 403);
    }
    EXPECT_THAT(
        console.call("POST /api/runs", {{"target", "feature"}, {"taskFile", "/etc/passwd"}}).body,
        HasSubstr("no field 'taskFile'"));
    EXPECT_THAT(text_of(console.call("POST /api/stories", {{"feature", "../../x"}, {"title", "A"}})
                            .data()["path"]),
                HasSubstr("/.squad/stories/x/a/"));
    EXPECT_THAT(json({"runs"})["runs"], IsEmpty());
}

TEST_F(ConsoleServer, NeitherALinkedConfigNorAnotherProjectsRunIsServed) {
    write(root / "other/.squad/config.yaml", "# PRIVATE\n");
    const std::string run = json({"-C", root / "other", "run", "feature", "x", "--echo"})["id"];
    for (const std::string& path : {"runs/" + run, "runs/" + run + "/stream", "teams/" + run}) {
        EXPECT_EQ(console.call("GET /api/" + path).status, 403) << path;
    }
    make_folders(project / ".squad");
    fs::create_symlink(root / "other/.squad/config.yaml", project / ".squad/config.yaml");
    EXPECT_EQ(console.call("GET /api/config/text").code(), "outside_project");
}

TEST_F(ConsoleServer, AGoalThatHasMovedIsNotMistakenForAnother) {
    const std::string squad = "# A\n\n## Goals\n\n- [ ] Inserted\n- [ ] Alpha\n";
    write(".agents/squads/a/SQUAD.md", squad);
    const Json alpha{{"description", "Alpha"}};
    EXPECT_EQ(console.call("POST /api/squads/a/goals/1/complete", alpha).status, 409);
    EXPECT_EQ(read(".agents/squads/a/SQUAD.md"), squad);
    EXPECT_EQ(console.call("POST /api/squads/a/goals/2/complete", alpha).status, 200);
}

TEST_F(ConsoleServer, BadRequestsNameTheirCause) {
    const std::string post = fmt::format(
        "POST /api/stories HTTP/1.1\r\n{}Authorization: Bearer {}\r\n", host, console.token);
    const auto with_body = [&](const std::string& body) {
        return console.exchange(
            fmt::format("{}Content-Length: {}\r\n\r\n{}", post, body.size(), body));
    };
    const std::string large((8 << 20) + 1, ' ');
    EXPECT_EQ(with_body(large).status, 413);
    const std::string chunk = "400000\r\n" + large.substr(0, 4 << 20) + "\r\n";
    EXPECT_EQ(console.exchange(post + "Transfer-Encoding: chunked\r\n\r\n" + chunk + chunk + chunk)
                  .status,
              413);
    EXPECT_EQ(console.exchange(post + "X: " + large.substr(0, 40'000) + "x\r\n\r\n").status, 431);
    EXPECT_THAT(with_body("{").body, HasSubstr("not a JSON object"));
    EXPECT_THAT(with_body(std::string(1 << 20, '[')).body, HasSubstr("deeper than the limit"));
    EXPECT_THAT(with_body(R"({"title": 7})").body, HasSubstr("'title' must be text"));
    EXPECT_THAT(console.call("GET /api/runs?limit=-1").body, HasSubstr("a whole number"));
    EXPECT_THAT(console.call("POST /api/runs", {{"budget", 0}}).body, HasSubstr("above 0"));
    EXPECT_EQ(console.call("GET /api/runs/none/stream").status, 404);
    EXPECT_EQ(console.call("POST /api/credentials.setup").code(), "unknown_route");
}

TEST_F(ConsoleServer, AnyRequestGetsAnAnswerAndLeavesItServing) {
    Dice dice(10);
    const Words pieces{
        "/",   "/", "runs", "plans", "stories", "diff",  "last",         "..", "%2F",
        "%00", "%", "%FF",  "?",     "&",       "=",     "limit",        " ",  "\r\n",
        "é",   ":", "1e9",  "teams", "cost",    "since", "memory/files/"};
    for (int round = 0; round < 400; ++round) {
        const std::string route = "GET /api/" + dice.text(pieces, 6);
        const Answer answer = console.call(route);
        ASSERT_TRUE(answer.status == 200 || answer.status / 100 == 4) << route << answer.body;
        ASSERT_TRUE(answer.json().is_object());
    }
}

TEST_F(ConsoleServer, AnswersAsTheCommandLineDoesAndKeepsEachRequestsWarnings) {
    json({"init"});
    const std::string run = completed({agent("a", "echo a > a.txt")}, {"--worktree"})["id"];
    EXPECT_EQ(console.call("GET /api/runs/" + run).data(), json({"runs", "show", run}));
    EXPECT_EQ(console.call("GET /api/goals").data(), json({"goal", "list", "--all"}));
    write(".squad/runs/bad.json", "{");
    Line line(console.port);
    line.send(console.request("GET /api/planning") + console.request("GET /api/meta"));
    EXPECT_THAT(line.receive().json()["warnings"].dump(), HasSubstr("bad.json"));
    EXPECT_THAT(line.receive().json()["warnings"], IsEmpty());
}

TEST_F(ConsoleServer, ASecretIsNeverSentBack) {
    const std::string secret = "ghp_" + std::string(30, 'p') + "lanted";
    std::string all = console.call("PUT /api/secrets/anthropic", {{"secret", secret}}).body;
    EXPECT_THAT(read(home / ".squad/secrets.yaml"), HasSubstr(secret));
    write(".squad/config.yaml", "setup: echo " + secret + "\n");
    for (const char* path :
         {"secrets", "auth", "config", "config/text", "doctor?offline=true", "backends"}) {
        all += console.call(std::string("GET /api/") + path).body;
    }
    write(".squad/config.yaml", "tracker:\n  token: qpppppp\nx: [\n");
    all += console.call("GET /api/config/text").body;
    EXPECT_THAT(all, AllOf(HasSubstr("nted"), Not(HasSubstr("pppppp"))));
}

TEST_F(ConsoleServer, OfManySavesOnOneRevisionOnlyOneIsKept) {
    json({"new-story", "shop", "--title", "Pay"});
    const Json revision = console.call("GET /api/stories/shop/pay").data()["revision"];
    std::vector<Line> lines;
    for (int writer = 0; writer < 20; ++writer) {
        lines.emplace_back(console.port)
            .send(console.request("PUT /api/stories/shop/pay",
                                  {{"text", std::to_string(writer)}, {"revision", revision}}));
    }
    for (size_t writer = 0; writer < lines.size(); ++writer) {
        const int status = lines[writer].receive().status;
        EXPECT_EQ(status,
                  read(".squad/stories/shop/pay/intake.md") == std::to_string(writer) ? 200 : 409);
    }
}

TEST_F(ConsoleServer, AStreamThatIsDroppedAgainAndAgainHasNoGapAndNoRepeat) {
    std::vector<Json> steps;
    for (int step = 0; step < 40; ++step) {
        steps.push_back({{"name", fmt::format("s{}", step)}, {"run", "sleep 0.03"}});
    }
    const std::string run = begin(steps);
    Json events = Json::array();
    int drops = 0;
    for (std::string last = "0"; events.empty() || events.back()["type"] != "ended"; ++drops) {
        const ServerEvent batch =
            console
                .stream("/api/runs/" + run + "/stream?after=0", "Last-Event-ID: " + last + "\r\n")
                .next("events");
        ASSERT_FALSE(batch.name.empty());
        events.insert(events.end(), batch.data.begin(), batch.data.end());
        last = batch.id;
    }
    EXPECT_GT(drops, 1);
    EXPECT_EQ(events.size(), json({"logs", run, "--events"})["events"].size());
    for (size_t at = 0; at < events.size(); ++at) {
        EXPECT_EQ(events[at]["sequence"], at + 1);
    }
}

TEST_F(ConsoleServer, AStreamFollowsARunThroughAKillAndAResumeFromElsewhere) {
    recipe({agent("a", "true"),
            agent("b", "tell b; [ $TRY = 2 ] || await never", {{"dependsOn", {"a"}}})});
    Line changes = console.stream("/api/stream");
    Child runner = start({"run", "r.json", "x"});
    EXPECT_EQ(changes.next("changed").name, "changed");
    ASSERT_TRUE(eventually([&] { return is_file(home / ".cache/b"); }));
    Line line = console.stream("/api/runs/last/stream");
    EXPECT_EQ(line.next("report").data["results"].size(), 2);
    const auto report_when = [&](const char* status) {
        ServerEvent report = line.next("report");
        while (!report.name.empty() && report.data["status"] != status) {
            report = line.next("report");
        }
        return report.data;
    };
    runner.signal(SIGKILL);
    EXPECT_EQ(report_when("interrupted")["results"].size(), 1);
    json({"resume", "last"});
    EXPECT_EQ(report_when("completed")["status"], "completed");
}

TEST_F(ConsoleServer, StreamsHaveALimitAndHoldUpNoRequest) {
    std::vector<Line> streams;
    for (int count = 0; count < 100; ++count) {
        streams.push_back(console.stream("/api/stream"));
    }
    EXPECT_EQ(console.call("GET /api/stream").status, 429);
    EXPECT_EQ(console.call("GET /api/runs").status, 200);
    streams.pop_back();
    EXPECT_TRUE(eventually([&] { return console.call("GET /api/stream").status == 200; }));
}

TEST_F(ConsoleServer, PausesCancelsAndResumes) {
    const std::string run = begin({agent("a", "tell a$TRY; [ $TRY = 3 ] || await never"),
                                   agent("b", "true", {{"dependsOn", {"a"}}})});
    const auto order = [&](const std::string& verb, const char* once) {
        ASSERT_TRUE(eventually([&] { return is_file(home / ".cache" / once); }));
        const Answer answer = console.call("POST /api/runs/" + run + "/" + verb);
        EXPECT_EQ(answer.status, 200) << answer.body;
    };
    order("pause", "a1");
    EXPECT_TRUE(becomes(run, "/results/0/status", "paused"));
    EXPECT_TRUE(becomes(run, "/results/1/status", "paused"));
    order("unpause", "a1");
    order("cancel", "a2");
    EXPECT_TRUE(becomes(run, "/status", "cancelled"));
    EXPECT_TRUE(eventually(
        [&] { return console.call("POST /api/runs/" + run + "/resume").status == 200; }));
    EXPECT_TRUE(becomes(run, "/status", "completed"));
}

TEST_F(ConsoleServer, ClosingItStopsNoRun) {
    for (const int number : {SIGINT, SIGHUP, SIGKILL}) {
        Console other(*this);
        recipe({agent("a", fmt::format("await go{}", number))});
        const std::string run = other.call("POST /api/runs", {{"target", "r.json"}}).data()["id"];
        Line open = other.stream("/api/runs/" + run + "/stream");
        other.process.signal(number);
        EXPECT_EQ(other.process.wait().exit, number == SIGKILL ? 128 + SIGKILL : 0);
        write(home / fmt::format(".cache/go{}", number), "");
        EXPECT_EQ(json({"attach", run})["status"], "completed");
    }
}

TEST_F(ConsoleServer, TakesTheNextFreePortAndGivesTheBrowserAPassForOneUse) {
    install("xdg-open", R"(printf %s "$1" > "$SEEN/.url" && mv "$SEEN/.url" "$SEEN/url")");
    const Console first(*this, {"--no-open"});
    const Console second(*this, {});
    EXPECT_EQ(first.port, 4571);
    EXPECT_EQ(second.port, 4572);
    ASSERT_TRUE(eventually([&] { return !seen("url").empty(); }));
    EXPECT_THAT(seen("url"), AllOf(HasSubstr(":4572/?pass="), Not(HasSubstr(second.token))));
    const std::string redeem =
        fmt::format("POST /session HTTP/1.1\r\n{}Authorization: Bearer {}\r\n\r\n", host,
                    seen("url").substr(seen("url").find('=') + 1));
    EXPECT_EQ(second.exchange(redeem).json()["token"], second.token);
    EXPECT_EQ(second.exchange(redeem).status, 401);
    EXPECT_EQ(squads({"console", "--token", "short"}).exit, 2);
    EXPECT_EQ(squads({"console", "--port", "70000"}).exit, 2);
}

TEST_F(ConsoleServer, KeepsRecentProjectsAndLeavesADamagedListAlone) {
    const fs::path list = home / ".squad/recent-projects.json";
    ASSERT_EQ(console.call("GET /healthz").status, 200);
    make_folders(root / "it's");
    write(list,
          Json::array({{{"root", root / "it's"}}, {{"root", root / "gone"}}, {{"root", project}}})
              .dump());
    const Json projects = Console(*this).call("GET /api/projects/recent").data()["projects"];
    ASSERT_EQ(projects.size(), 2);
    EXPECT_EQ(projects[0]["root"], project.string());
    EXPECT_EQ(shell(replace_all(projects[1]["command"], "squads console", "pwd")).out,
              root.string() + "/it's\n");
    write(list, "[{");
    EXPECT_THAT(Console(*this).call("GET /api/projects/recent").body, HasSubstr("not a list"));
    EXPECT_EQ(read(list), "[{");
}

}  // namespace
}  // namespace squads::testing
