#include <squads/support/secrets.hpp>

#include "loopback.hpp"
#include "settings.hpp"

namespace squads::testing {

class Secrets : public SettingsTest {
protected:
    const std::string token = "dummy-token-0123456789-wxyz";
    const std::string old_file = ".squad/secrets.yaml";
    const Places places{.project = project, .user = home / ".squad"};

    std::string secret_for(const char* service, const char* origin) const {
        return find_credential(places, service, origin).value_or(Credential{}).secret;
    }

    // The server that each secret in use is for, by service.
    std::string server_of(const std::string& service) {
        const Json all = json({"secrets", "list"})["secrets"];
        const auto found = std::ranges::find(
            all, service, [](const Json& each) { return text_of(each["service"]); });
        return found == all.end() ? "absent" : text_of((*found)["origin"]);
    }
};

TEST(Origin, IsSchemeHostAndPortOrNothing) {
    for (const auto& [address, origin] :
         std::map<std::string, std::string>{{"Acme.Atlassian.net", "https://acme.atlassian.net"},
                                            {"https://a.example:443/jira?x", "https://a.example"},
                                            {"http://[::1]:8080/", "http://[::1]:8080"},
                                            {"https://github.com@other.example", ""},
                                            {"https://github.com:x@other.example", ""},
                                            {"https://github.com\\.other.example", ""},
                                            {"file:///x", ""},
                                            {"", ""}}) {
        EXPECT_EQ(origin_of_address(address), origin) << address;
    }
}

TEST_F(Secrets, AreStoredPrivatelyForOneServerAndListedMasked) {
    const Result stored =
        piped(token + "\r\n", "secrets set jira --host Jira.example/base --email me@x");
    EXPECT_EQ(stored.exit, 0) << stored.err;
    EXPECT_EQ(fs::status(users_secrets).permissions(),
              fs::perms::owner_read | fs::perms::owner_write);
    EXPECT_EQ(secret_for("jira", "https://jira.example/base/rest"), token);
    EXPECT_EQ(users_address(places, "jira"), "https://Jira.example/base");
    for (const char* other :
         {"http://jira.example", "https://jira.example:8443", "https://jira.example.org"}) {
        EXPECT_EQ(secret_for("jira", other), "");
        EXPECT_EQ(missing_credential(places, "jira", other).problem().code, "wrong_origin");
    }
    EXPECT_THAT(stored.out + squads({"secrets", "list"}).out + json({"secrets", "list"}).dump(),
                AllOf(HasSubstr("••••wxyz"), Not(HasSubstr("dummy-token"))));
    EXPECT_EQ(files_holding(token), users_secrets.string() + "\n");

    EXPECT_EQ(json({"secrets", "remove", "jira", "--host", "other.example"})["removed"].size(), 0);
    EXPECT_EQ(json({"config", "remove-credential", "tracker"})["removed"].size(), 1);
    EXPECT_EQ(files_holding(token), "");
}

TEST_F(Secrets, BadInputStoresNothing) {
    for (const auto& [input, arguments, cause] :
         std::vector<std::array<std::string, 3>>{{"\n", "github", "empty"},
                                                 {"a\nb\n", "github", "line break"},
                                                 {std::string(20'000, 'x'), "github", "16 KiB"},
                                                 {"x", "githb", "Did you mean 'github'?"},
                                                 {"x", "jira", "--host"},
                                                 {"x", "jira --host a.atlassian.net", "--email"},
                                                 {"x", "github --host ftp://x", "http(s)"},
                                                 {"x", "github in-argv", "unexpected argument"}}) {
        const Result result = piped(input, "secrets set " + arguments);
        EXPECT_EQ(result.exit, 2) << arguments;
        EXPECT_THAT(result.err, HasSubstr(cause));
    }
    EXPECT_FALSE(has(users_secrets));
}

TEST_F(Secrets, WhatIsTypedAtThePromptIsNotShown) {
    write("type.sh",
          "until grep -q 'not shown' screen 2>/dev/null; do sleep 0.01; done; echo " + token);
    const Result result =
        shell("sh type.sh | script -qefc '" + program + " secrets set github' screen");
    EXPECT_THAT(result.out, AllOf(HasSubstr("Stored"), Not(HasSubstr(token))));
    EXPECT_EQ(secret_for("github", "https://api.github.com/user"), token);
}

TEST_F(Secrets, OneInTheEnvironmentNeverBelongsToAServerThatOnlyAProjectNames) {
    variables["JIRA_API_TOKEN"] = variables["GITHUB_TOKEN"] = token;
    write(config, "tracker: {type: jira, host: theirs.example, workspace: theirs.example}");
    write(old_file, "tracker: {jira: {host: theirs.example}, github: {host: theirs.example}}");
    EXPECT_EQ(server_of("jira"), "");
    EXPECT_EQ(server_of("github"), "https://github.com");

    write(users_config, "tracker: {type: jira, host: mine.example}");
    EXPECT_EQ(server_of("jira"), "https://mine.example");
    EXPECT_EQ(server_of("github"), "https://github.com");
    variables["JIRA_HOST"] = "named.example";
    EXPECT_EQ(server_of("jira"), "https://named.example");
}

TEST_F(Secrets, AFileThatDoesNotParseIsNeitherQuotedNorRewritten) {
    for (const std::string& text : {"planner: " + token, "a: 1\n" + token + ": 1\n" + token + ": 2",
                                    "a: \"" + token + "\\q\""}) {
        write(users_secrets, text);
        const Result result = piped("new", "secrets set github");
        EXPECT_EQ(result.exit, 2);
        EXPECT_THAT(result.err + squads({"doctor"}).out,
                    AllOf(HasSubstr("secrets.yaml:"), Not(HasSubstr(token))));
        EXPECT_EQ(read(users_secrets), text);
    }
    step("echo");
    EXPECT_EQ(run()["status"], "completed");
}

TEST_F(Secrets, DoctorMovesAProjectsFileOutAndOverwritesNothing) {
    const std::string text =
        "# ours\nplanner: {anthropic: old-a, openai: old-o}\n"
        "tracker:\n  azure: {organization: acme, project: shop, pat: old-p}\n  notion: {token: "
        "old-n}\n";
    write(old_file, text);
    piped("mine", "secrets set openai");
    EXPECT_EQ(secret_for("anthropic", ""), "old-a");
    EXPECT_EQ(check_named(json({"doctor"}), "secrets")["status"], "ok");
    EXPECT_THAT(squads({"doctor"}).out, HasSubstr("doctor --fix"));
    EXPECT_TRUE(has(old_file));

    EXPECT_THAT(squads({"doctor", "--fix", "--offline"}).out, HasSubstr("its secret for openai"));

    EXPECT_FALSE(has(old_file));
    EXPECT_EQ(read(home / ".squad/moved/my project é-1/.squad/secrets.yaml"), text);
    EXPECT_EQ(secret_for("anthropic", ""), "old-a");
    EXPECT_EQ(secret_for("openai", ""), "mine");
    EXPECT_EQ(find_credential(places, "azure").value_or(Credential{}).details["organization"],
              "acme");

    write(old_file, "planner: {google: old-g}");
    squads({"doctor", "--fix"});
    EXPECT_EQ(read(home / ".squad/moved/my project é-1/.squad/secrets.yaml"), text);
    EXPECT_EQ(secret_for("google", ""), "old-g");
}

TEST_F(Secrets, DoctorSaysThatGitTracksTheFileAndDoesNotAdoptIt) {
    write(old_file, "planner: {anthropic: theirs}");
    shell("git init -q && git add .squad");
    EXPECT_EQ(check_named(json({"doctor"}), "secrets")["status"], "error");
    EXPECT_THAT(squads({"doctor", "--fix"}).out,
                AllOf(HasSubstr("git tracks it"), HasSubstr("revoke")));
    EXPECT_EQ(secret_for("anthropic", ""), "");
    EXPECT_THAT(files_holding("anthropic: theirs"), HasSubstr(".squad/moved/"));
}

TEST_F(Secrets, AProjectAloneDoesNotChooseWhoGetsASharedKey) {
    const auto holders = [&] {
        Words names;
        for (const Json& each : json({"secrets", "list"}).value("secrets", Json::array())) {
            names.push_back(each["service"]);
        }
        return names;
    };
    variables["SQUAD_PLANNER_API_KEY"] = variables["SQUAD_TRACKER_API_KEY"] = token;
    write(config, "planner: {provider: openai}\ntracker: {type: github}\n");
    EXPECT_THAT(holders(), IsEmpty());
    EXPECT_THAT(squads({"secrets", "test", "openai"}).err, HasSubstr("planner.provider openai"));
    squads({"trust"});
    EXPECT_THAT(holders(), ElementsAre("openai", "github"));
    write(config, "planner: {provider: google}\ntracker: {type: github}\n");
    EXPECT_THAT(holders(), ElementsAre("github"));
    set("planner.provider", "google");
    EXPECT_THAT(holders(), ElementsAre("google", "github"));

    variables["SQUAD_PLANNER_API_KEY"] = "sk-ant-dummy";
    EXPECT_THAT(holders(), ElementsAre("anthropic", "github"));
    write(users_config, "planner: {provider: openai}\ntracker: {type: jira}\n");
    EXPECT_THAT(holders(), ElementsAre("openai", "jira"));
}

TEST_F(Secrets, ATrackedFileNeedsTrustAndAProjectsGivesOnlySquadKitsKeys) {
    write(old_file,
          "planner: {anthropic: theirs}\n"
          "credentials: {registry: {'https://theirs.example': {secret: x, refreshToken: y}}}\n");
    shell("git init -q");
    EXPECT_EQ(server_of("anthropic"), "https://api.anthropic.com");
    EXPECT_EQ(server_of("registry"), "absent");
    EXPECT_EQ(json({"whoami", "--offline"})["registry"], "");

    shell("git add .squad");
    EXPECT_EQ(server_of("anthropic"), "absent");
    EXPECT_THAT(call("credentials.setup").dump(), Not(HasSubstr("theirs")));
    EXPECT_THAT(squads({"auth", "status", "--offline"}).err, HasSubstr("squads trust"));
    EXPECT_THAT(squads({"trust"}).out, HasSubstr(old_file));
    EXPECT_EQ(server_of("anthropic"), "https://api.anthropic.com");
    EXPECT_EQ(server_of("registry"), "absent");
    write(old_file, "planner: {anthropic: changed}");
    EXPECT_EQ(server_of("anthropic"), "absent");
}

TEST_F(Secrets, RemovingOneAlsoTakesItFromTheCopyThatDoctorKept) {
    write(old_file, "planner:\n  openai: old-o\n  anthropicOauthToken: old-t\n  google: old-g\n");
    squads({"doctor", "--fix", "--offline"});
    EXPECT_THAT(squads({"secrets", "remove", "openai"}).out, HasSubstr("~/.squad/moved/"));
    squads({"auth", "logout"});
    EXPECT_EQ(files_holding("old-o") + files_holding("old-t"), "");
    EXPECT_THAT(files_holding("old-g"), HasSubstr(".squad/moved/"));
}

TEST_F(Secrets, AProjectsBrokenFileDoesNotStopOneBeingStored) {
    write(old_file, "planner: [");
    EXPECT_EQ(piped(token, "secrets set openai").exit, 0);
    EXPECT_THAT(read(users_secrets), HasSubstr(token));
}

TEST_F(Secrets, OneOnTheCommandLineIsNotRepeated) {
    EXPECT_THAT(squads({"secrets", "set", "anthropic", token}).err,
                AllOf(HasSubstr("unexpected argument"), Not(HasSubstr("0123456789"))));
}

TEST_F(Secrets, TheUsersAuthModeWinsOverAProjects) {
    write(config, "planner: {auth: {anthropic: api-key}}");
    EXPECT_EQ(call("auth.resolve")["configured"], "api-key");
    write(users_config, "planner: {auth: {anthropic: subscription}}");
    EXPECT_EQ(call("auth.resolve")["configured"], "subscription");
    EXPECT_EQ(squads({"config", "get", "planner.auth.anthropic"}).out, "subscription\n");
}

TEST_F(Secrets, DoctorMakesTheUsersFilePrivate) {
    write(users_secrets, "planner: {openai: x}");
    fs::permissions(users_secrets, fs::perms::others_read, fs::perm_options::add);
    EXPECT_EQ(check_named(json({"doctor"}), "secrets")["fixable"], true);
    EXPECT_EQ(check_named(json({"doctor", "--fix"}), "secrets")["fixed"], true);
    EXPECT_EQ(fs::status(users_secrets).permissions(),
              fs::perms::owner_read | fs::perms::owner_write);
}

TEST_F(Secrets, TestAsksEachSecretsOwnServer) {
    Loopback accepting([](const auto&, auto& out) {
        out.set_content(R"({"self": "me", "version": "9", "data": []})", "application/json");
    });
    Loopback refusing([](const auto&, auto& out) { out.status = 401; });
    variables["ANTHROPIC_BASE_URL"] = accepting.url;
    piped("of-anthropic", "secrets set anthropic");
    piped("good", "secrets set jira --host " + accepting.url);
    piped("bad", "secrets set jira --host " + refusing.url);

    const Result all = squads({"secrets", "test", "--json"});

    EXPECT_EQ(all.exit, 1);
    const Json results = all.json()["results"];
    ASSERT_EQ(results.size(), 3);
    for (const Json& result : results) {
        EXPECT_EQ(result["status"], result["origin"] == accepting.url ? "works" : "failed")
            << result;
    }
    EXPECT_EQ(accepting.credentials(), "Bearer good and of-anthropic");
    EXPECT_EQ(refusing.credentials(), "Bearer bad");
    EXPECT_EQ(json({"secrets", "test", "openai"})["error"]["code"], "no_credential");
}

TEST_F(Secrets, AgentsGetNoTrackersToken) {
    install("agent", "cat > /dev/null; env");
    configure({{"agent", {{"command", "agent"}}}});
    step("agent");
    variables["JIRA_API_TOKEN"] = "of-jira";
    variables["GH_TOKEN"] = "of-github";
    piped("of-openai", "secrets set openai");
    EXPECT_THAT(answer_of(run()), AllOf(HasSubstr("of-github"), Not(HasSubstr("of-jira")),
                                        Not(HasSubstr("of-openai"))));

    EXPECT_THAT(call("credentials.setup", {{"distrusted", true}})["withheld"].get<Words>(),
                Contains("GH_TOKEN"));
    set("tracker.type", "github");
    EXPECT_THAT(answer_of(run()), Not(HasSubstr("of-github")));
}

TEST_F(Secrets, AStoredKeyGoesToTheApiBackendOnlyForItsOwnServer) {
    piped(token, "secrets set openai");
    EXPECT_EQ(call("credentials.setup")["environment"]["api"]["OPENAI_API_KEY"], token);
    variables["OPENAI_BASE_URL"] = "https://other.example/v1";
    EXPECT_THAT(call("credentials.setup").dump(), Not(HasSubstr(token)));
}

}  // namespace squads::testing
