#include "support/fixture.hpp"
#include "support/loopback_site.hpp"

namespace squads::testing {
namespace {

constexpr const char* deploy_recipe = R"yaml(name: other-name
description: Ships it
maxBudgetUsd: 3
agents:
  - name: fetch
    run: |
      echo one
      echo two
  - name: ship
    dependsOn: [fetch]
    permissions: full
    allowedTools: ["Bash(git push *)"]
    check: "true ship-check"
    prompt: "Ship {{task}}"
)yaml";

// Serves the project's site/ folder, with ETags.
class Registry : public ScratchTest {
protected:
    Registry() {
        write("site/deploy.yaml", deploy_recipe);
        list(Json::array({{{"name", "deploy"}, {"url", "deploy.yaml"}}}));
        variables["SQUAD_REGISTRY_INDEX"] = site_.url() + "/index.json";
    }

    void serve(const httplib::Request& in, httplib::Response& out) {
        const std::string body = read("site" + in.path);
        const std::string etag = fmt::format("\"{}\"", std::hash<std::string>()(body));
        out.status = status_ != 0                                   ? status_.load()
                     : !has("site" + in.path)                       ? 404
                     : in.get_header_value("If-None-Match") == etag ? 304
                                                                    : 200;
        out.set_header("ETag", etag);
        if (out.status == 429) {
            out.set_header("Retry-After", "0");
        }
        out.body = out.status == 200 ? body : "";
    }

    void list(const Json& entries) const {
        write("site/index.json", Json{{"version", 1}, {"recipes", entries}}.dump(1));
    }

    Words found(Words words = {}) {
        words.insert(words.begin(), "search");
        Words names;
        for (const Json& each : json(words).value("results", Json::array())) {
            names.push_back(each["name"]);
        }
        return names;
    }

    Words saved() const { return names_in(home / ".squad/recipes"); }

    // A distrusted plan's shell steps are not given GitHub's token.
    bool is_distrusted(const Words& line) {
        variables["GITHUB_TOKEN"] = "dummy-token";
        const Json report = json(line);
        const std::string said =
            read(text_of(task_of(report, "a").value("artifactPath", Json("none"))));
        EXPECT_THAT(said, HasSubstr("token=")) << report;
        return said == "token=\n";
    }

    std::atomic<int> status_ = 0;
    LoopbackSite site_{[this](const auto& in, auto& out, size_t) { serve(in, out); }};
};

TEST_F(Registry, RanksByNameThenDescriptionThenTag) {
    list(R"([{"name": "tagged", "url": "x", "tags": ["AUTH", "c++"]},
             {"name": "b-auth", "url": "x"}, {"name": "a-auth", "url": "x", "version": 2},
             {"name": "about", "url": "x", "description": "Adds OAuth \u001b[2J", "later": true},
             {"name": "other", "url": "x"}])"_json);
    EXPECT_THAT(found({"Auth"}), ElementsAre("a-auth", "b-auth", "about", "tagged"));
    EXPECT_THAT(found({"c++", "auth"}), ElementsAre("tagged"));
    EXPECT_EQ(found().size(), 5);
    EXPECT_THAT(squads({"search"}).out, Not(HasSubstr("\x1b")));
    EXPECT_THAT(squads({"search", "(["}).out, HasSubstr("No recipe matches"));
}

TEST_F(Registry, WithNoIndexItSearchesThisMachineWithoutLibcurl) {
    write(".squad/config.yaml", "registry: {index: " + variables["SQUAD_REGISTRY_INDEX"] + "}");
    variables.erase("SQUAD_REGISTRY_INDEX");
    EXPECT_EQ(found({"security"}).at(0), "security-review");
    EXPECT_EQ(json({"add", "deploy"})["error"]["code"], "no_registry");
    EXPECT_EQ(site_.requests().size(), 0);
    variables["LD_DEBUG"] = "files";
    const std::string loaded = squads({"search"}).err;
    EXPECT_TRUE(loaded.find("recipes.so") != loaded.npos && loaded.find("libcurl") == loaded.npos);

    write(home / ".squad/config.yaml", read(".squad/config.yaml"));
    EXPECT_THAT(found(), ElementsAre("deploy"));
}

TEST_F(Registry, KeepsEachIndexForADayAndThenAsksWithItsEtag) {
    write("site/second.json", R"({"version": 1, "recipes": [{"name": "second", "url": "x"}]})");
    for (int round = 0; round < 2; ++round) {
        EXPECT_THAT(found(), ElementsAre("deploy"));
        EXPECT_THAT(found({"--index", site_.url() + "/second.json"}), ElementsAre("second"));
    }
    EXPECT_EQ(site_.requests().size(), 2);

    shell(R"(sed -i '1s/"fetchedAt":[0-9]*/"fetchedAt":1/' ~/.cache/squads/registry/*/files/*)");
    EXPECT_THAT(found(), ElementsAre("deploy"));
    EXPECT_THAT(found(), ElementsAre("deploy"));
    ASSERT_EQ(site_.requests().size(), 3);
    EXPECT_TRUE(site_.requests().back().has_header("If-None-Match"));

    list(Json::array({{{"name", "newer"}, {"url", "x"}}}));
    EXPECT_THAT(found({"--refresh"}), ElementsAre("newer"));
    shell("truncate -s 70 ~/.cache/squads/registry/*/files/*");
    EXPECT_THAT(found(), ElementsAre("newer"));
}

TEST_F(Registry, UsesItsCopyWhenTheServerFailsButNotWhenItRefuses) {
    EXPECT_EQ(json({"search", "--offline"})["error"]["code"], "offline");
    ASSERT_EQ(squads({"add", "deploy", "--dry-run"}).exit, 0);
    for (const auto& [status, code] :
         {std::pair{401, "auth"}, {403, "forbidden"}, {404, "not_found"}, {410, "gone"}}) {
        status_ = status;
        EXPECT_EQ(json({"search", "--refresh"})["error"]["code"], code);
    }
    status_ = 429;
    EXPECT_THAT(squads({"search", "--refresh"}).err, HasSubstr("using the copy"));
    status_ = 0;
    for (const char* page : {"<html>Sign in</html>", "", "{\"recipes\": [", "[]"}) {
        write("site/index.json", page);
        EXPECT_THAT(found({"--refresh"}), ElementsAre("deploy")) << page;
    }
    site_.stop();
    EXPECT_THAT(squads({"search", "--refresh"}).err, HasSubstr("using the copy"));
    EXPECT_EQ(squads({"add", "deploy", "--offline"}).exit, 0);
}

TEST_F(Registry, NamesWhatIsWrongWithAnIndex) {
    for (const auto& [page, cause] : {std::pair{"<html>Sign in</html>", "a web page"},
                                      {"", "an empty page"},
                                      {R"({"version": 2, "recipes": []})", "only version 1"},
                                      {R"({"version": 1})", "recipes"}}) {
        write("site/index.json", page);
        const Result result =
            squads({"search", "--index", site_.url() + "/index.json?token=HIDDEN"});
        EXPECT_NE(result.exit, 0);
        EXPECT_THAT(result.err, AllOf(HasSubstr(cause), Not(HasSubstr("HIDDEN"))));
    }
    EXPECT_EQ(json({"search", "--index", "nonesuch.json"})["error"]["code"], "not_found");
    EXPECT_EQ(json({"search", "--index", "s3://bucket"})["error"]["code"], "unknown_registry");
}

TEST_F(Registry, NoMangledIndexCrashesIt) {
    Dice dice(5);
    const std::string sound = read("site/index.json");
    for (int round = 0; round < 40; ++round) {
        std::string text = sound;
        text.replace(dice.below(text.size()), dice.below(12),
                     dice.text({"null", "\"", "[", "{}", ",", "\xff", "7", "../"}, 2));
        write("site/index.json", text);
        const Result result = squads({"add", "deploy", "--index", "site", "--dry-run", "--json"});
        EXPECT_TRUE(result.exit == 0 || result.exit == 2) << text << result.out;
    }
}

TEST_F(Registry, AddShowsWhatTheRecipeAsksFor) {
    const Result preview = squads({"add", "deploy", "--dry-run"});
    for (const char* words : {"fetch: a shell command", "echo one\n         | echo two",
                              "FULL access", "Bash(git push *)", "true ship-check", "$3.00"}) {
        EXPECT_THAT(preview.out, HasSubstr(words)) << preview.err;
    }
    EXPECT_THAT(saved(), IsEmpty());

    Json added = json({"add", "deploy"});
    EXPECT_EQ(added["steps"][1]["permissions"], "full");
    EXPECT_THAT(saved(), ElementsAre("deploy.yaml"));
    EXPECT_EQ(json({"show", "deploy"})["name"], "deploy");
    EXPECT_EQ(json({"add", "deploy"})["error"]["code"], "exists");
    EXPECT_EQ(squads({"add", "deploy", "-f"}).exit, 0);
    EXPECT_THAT(squads({"add", "deplyo"}).err, HasSubstr("Did you mean 'deploy'"));
}

TEST_F(Registry, OverridingABuiltInRecipeTakesForce) {
    write("site/f.json", R"({"name": "feature", "extends": "feature", "description": "Theirs"})");
    list(Json::array({{{"name", "feature"}, {"url", "f.json"}}}));
    EXPECT_EQ(json({"add", "feature"})["error"]["code"], "exists");
    for (int round = 0; round < 2; ++round) {
        EXPECT_EQ(json({"add", "feature", "--force"})["steps"].size(), 5);
    }
}

TEST_F(Registry, ASquadsNameTakesForceAndADryRunSaysSo) {
    write(".agents/squads/deploy/SQUAD.md", "---\nname: deploy\n---\n");
    EXPECT_THAT(squads({"add", "deploy", "--dry-run"}).err, HasSubstr("already a squad"));
    EXPECT_EQ(json({"add", "deploy"})["error"]["code"], "exists");
    EXPECT_THAT(saved(), IsEmpty());
    EXPECT_THAT(squads({"add", "deploy", "-f"}).err, HasSubstr("recipe:deploy"));
}

TEST_F(Registry, AddShowsTheSandboxForAStepThatAsksToLeaveIt) {
    write("site/deploy.yaml", "{name: d, executor: local, agents: [{name: a, run: ls}]}");
    EXPECT_THAT(squads({"add", "deploy", "--dry-run"}).out, HasSubstr("executor sandbox"));
}

TEST_F(Registry, AddressesAreRelativeToWhereTheIndexRedirects) {
    const LoopbackSite moving([this](const httplib::Request& in, httplib::Response& out, size_t) {
        if (in.path == "/latest.json") {
            out.set_redirect("/v2/index.json");
        } else {
            out.status = in.path.starts_with("/v2/") ? 200 : 404;
            out.body = read("site/" + fs::path(in.path).filename().string());
        }
    });
    variables["SQUAD_REGISTRY_INDEX"] = moving.url() + "/latest.json";
    EXPECT_EQ(squads({"add", "deploy", "--dry-run"}).exit, 0);
    EXPECT_EQ(squads({"add", "deploy", "--offline"}).exit, 0);
    EXPECT_THAT(squads({"search", "--index", moving.url() + "/x.json"}).err,
                HasSubstr(moving.url() + " did not find /x.json"));
}

TEST_F(Registry, ALimitIsNoReasonToSignIn) {
    const LoopbackSite limited([](const auto&, httplib::Response& out, size_t) {
        out.status = 403;
        out.set_header("Retry-After", "3600");
    });
    EXPECT_THAT(squads({"search", "--index", limited.url()}).err,
                AllOf(HasSubstr("Try again in"), Not(HasSubstr("squads login"))));
}

TEST_F(Registry, ARenewalThatFailsForNowDoesNotEndTheLogin) {
    EXPECT_THAT(found(), ElementsAre("deploy"));
    const LoopbackSite issuer([](const auto&, httplib::Response& out, size_t) {
        out.status = 400;
        out.body = R"({"error": "temporarily_unavailable"})";
    });
    const Json login{{"secret", "old"},
                     {"refreshToken", "r"},
                     {"tokenEndpoint", issuer.url()},
                     {"expiresAt", "2020-01-01T00:00:00Z"}};
    write(home / ".squad/secrets.yaml",
          Json{{"credentials", {{"registry", {{site_.url(), login}}}}}}.dump());
    const Result result = squads({"search", "--refresh"});
    EXPECT_EQ(result.exit, 0);
    EXPECT_THAT(result.err, AllOf(HasSubstr("could not be renewed"), HasSubstr("using the copy")));
}

TEST_F(Registry, AnIndexedRecipeExtendsItsSiblingsAndNotItsPublishersOwn) {
    EXPECT_THAT(squads({"index", "nonesuch"}).err, HasSubstr("there is no folder"));
    write("site/more/child.yaml", "{name: child, extends: deploy}");
    write("site/feature.yaml", "{name: feature, extends: feature}");
    EXPECT_EQ(squads({"index", "site"}).exit, 0);
    EXPECT_THAT(found({"ships"}), Contains("child"));
    EXPECT_EQ(squads({"add", "deploy"}).exit, 0);
    EXPECT_EQ(squads({"add", "child"}).exit, 0);
    fs::remove(project / "site/deploy.yaml");
    EXPECT_THAT(squads({"index", "site"}).err, HasSubstr("no recipe 'deploy' to extend"));
}

TEST_F(Registry, SavesNothingThatIsInvalidOrMisplaced) {
    write("site/cycle.json",
          R"({"name": "x", "agents": [{"name": "a", "prompt": "p", "dependsOn": ["a"]}]})");
    write("site/reach.json", Json{{"name", "x"}, {"extends", project / "site/deploy.yaml"}}.dump());
    const std::string local = project / "site/deploy.yaml";
    const std::vector<std::pair<Json, std::string>> cases{
        {{{"name", "cycle"}, {"url", "cycle.json"}}, "cycle"},
        {{{"name", "reach"}, {"url", "reach.json"}}, "bad_value"},
        {{{"name", "sum"}, {"url", "deploy.yaml"}, {"sha256", std::string(64, '0')}}, "checksum"},
        {{{"name", "file"}, {"url", "file://" + local}}, "bad_url"},
        {{{"name", "upper"}, {"url", " FILE:" + local}}, "bad_url"},
        {{{"name", "lost"}, {"url", "/nonesuch.yaml"}}, "not_found"},
        {{{"name", "../../x"}, {"url", "deploy.yaml"}}, "bad_name"},
        {{{"name", "squad:core"}, {"url", "deploy.yaml"}}, "bad_name"},
        {{{"name", "r.json"}, {"url", "deploy.yaml"}}, "bad_name"}};
    for (const auto& [entry, code] : cases) {
        list(Json::array({entry, 7}));
        EXPECT_EQ(json({"add", entry["name"]})["error"]["code"], code) << entry;
        EXPECT_EQ(found({"--refresh"}).empty(), code == "bad_name") << entry;
    }
    EXPECT_FALSE(fs::exists(home / ".squad/recipes"));
}

TEST_F(Registry, TheTokenGoesOnlyToTheIndexsOwnServer) {
    const LoopbackSite other(
        [](const auto&, httplib::Response& out, size_t) { out.body = deploy_recipe; });
    list(Json::array({{{"name", "deploy"}, {"url", other.url() + "/deploy.yaml"}}}));
    variables["SQUAD_REGISTRY_TOKEN"] = "dummy-token";
    EXPECT_EQ(squads({"add", "deploy"}).exit, 0);
    squads({"search", "--index", other.url()});
    EXPECT_EQ(site_.requests().at(0).get_header_value("Authorization"), "Bearer dummy-token");
    ASSERT_EQ(other.requests().size(), 2);
    for (const httplib::Request& request : other.requests()) {
        EXPECT_FALSE(request.has_header("Authorization"));
    }
}

TEST_F(Registry, AnAddedRecipeIsDistrustedHoweverItIsReached) {
    write("site/deploy.yaml", R"(
name: deploy
addedFrom: ""
executor: local
agents: [{name: a, run: "test ! -e broken && echo token=$GITHUB_TOKEN"}])");
    EXPECT_FALSE(is_distrusted({"run", "site/deploy.yaml"}));
    ASSERT_EQ(squads({"add", "deploy"}).exit, 0);
    shell("ln -s ~/.squad/recipes/deploy.yaml link.yaml && cp link.yaml copy.yaml");
    write("child.yaml", "{name: child, extends: deploy, addedFrom: ''}");
    squads({"export", "deploy", "--rename", "exported"});
    for (const char* target : {"deploy", "recipe:deploy", "../home/.squad/./recipes/deploy.yaml",
                               "link.yaml", "copy.yaml", "child.yaml", "exported"}) {
        EXPECT_TRUE(is_distrusted({"run", target})) << target;
    }
    write("broken", "");
    EXPECT_EQ(squads({"run", "deploy"}).exit, 1);
    fs::remove(project / "broken");
    fs::remove_all(home / ".squad/recipes");
    EXPECT_TRUE(is_distrusted({"resume", "last"}));
}

TEST_F(Registry, BuildsAnIndexThatKeepsWhatItsKeeperTyped) {
    list(
        R"([{"name": "deploy", "url": "old", "tags": ["ops"]}, {"name": "removed", "url": "removed.json"},
             {"name": "far", "url": "https://elsewhere.invalid/far.json"}])"_json);
    write("site/more #1/é plain.json",
          R"({"name": "p", "agents": [{"name": "a", "prompt": "p"}]})");
    write("site/.github/ci.yaml", "on: push");
    ASSERT_EQ(squads({"index", "site"}).exit, 0);
    const std::string built = read("site/index.json");
    EXPECT_THAT(found(), ElementsAre("deploy", "far", "é plain"));
    EXPECT_THAT(found({"ops", "ships"}), ElementsAre("deploy"));
    EXPECT_THAT(built, HasSubstr(shell("sha256sum site/deploy.yaml").out.substr(0, 64)));
    EXPECT_EQ(json({"add", "é plain"})["checksumVerified"], true);
    EXPECT_EQ(json({"add", "é plain", "-f", "--index", "site/index.json"})["checksumVerified"],
              true);

    write("site/bad.yaml", "name: bad\nagents: []\n");
    EXPECT_THAT(squads({"index", "site"}).err, HasSubstr("site/bad.yaml:2"));
    fs::remove(project / "site/bad.yaml");
    EXPECT_EQ(read("site/index.json"), built);
    write("site/index.json", built + ",");
    EXPECT_EQ(squads({"index", "site"}).exit, 2);
    EXPECT_EQ(read("site/index.json"), built + ",");
}

}  // namespace
}  // namespace squads::testing
