// The auth modes, with the real Claude Code.
#include "loopback.hpp"
#include "settings.hpp"

namespace squads::testing {

class Auth : public SettingsTest {
protected:
    Auth() {
        connect_claude(*this, front_.url);
        variables["ANTHROPIC_API_KEY"] = "dummy-key";
        step("claude");
    }

    void give_login() {
        write(home / ".claude/.credentials.json",
              R"({"claudeAiOauth": {"accessToken": "dummy-login", "refreshToken": "dummy",
                  "expiresAt": 4102444800000, "scopes": ["user:inference"], "subscriptionType": "max"}})");
    }

    void choose(const std::string& mode) { set("planner.auth.anthropic", mode); }

    std::string credential_of_a_run() {
        const Json report = run();
        EXPECT_EQ(report.value("status", ""), "completed") << report;
        return front_.credentials();
    }

private:
    ModelServer models_{[](const auto&) { return say("done"); }};
    Loopback front_{[this](const httplib::Request& in, httplib::Response& out) {
        const auto answer =
            httplib::Client(models_.url()).Post(in.path, in.body, "application/json");
        out.set_content(answer ? answer->body : "", "text/event-stream");
    }};
};

TEST_F(Auth, WithALoginAndAKeyTheModeDecides) {
    give_login();
    for (const auto& [mode, credential] : {std::pair<std::string, std::string>{"", "dummy-key"},
                                           {"subscription", "Bearer dummy-login"},
                                           {"auto", "Bearer dummy-login"},
                                           {"api-key", "dummy-key"}}) {
        if (!mode.empty()) {
            choose(mode);
        }
        EXPECT_EQ(credential_of_a_run(), credential) << mode;
        EXPECT_EQ(call("auth.resolve")["mode"],
                  credential == "dummy-key" ? "api-key" : "subscription");
    }
}

TEST_F(Auth, StoredCredentialsReachTheServerAndNoOtherFile) {
    variables.erase("ANTHROPIC_API_KEY");
    piped("dummy-stored-key", "secrets set anthropic");
    choose("auto");
    EXPECT_EQ(credential_of_a_run(), "dummy-stored-key");

    EXPECT_EQ(piped("dummy-stored-token", "auth login --token").exit, 0);
    EXPECT_EQ(credential_of_a_run(), "Bearer dummy-stored-token");
    EXPECT_THAT(squads({"doctor"}).out, HasSubstr("has a login"));
    EXPECT_EQ(files_holding("dummy-stored"), users_secrets.string() + "\n");

    squads({"auth", "logout"});
    EXPECT_EQ(call("auth.resolve")["mode"], "api-key");
}

TEST_F(Auth, TheModeHoldsInASandbox) {
    if (shell("bwrap --ro-bind / / true").exit != 0) {
        GTEST_SKIP() << "bubblewrap does not work here";
    }
    set("executor", "sandbox");
    piped("dummy-stored-token", "secrets set claude");
    choose("subscription");
    EXPECT_EQ(credential_of_a_run(), "Bearer dummy-stored-token");
    EXPECT_EQ(files_holding("dummy-stored"), users_secrets.string() + "\n");
}

TEST_F(Auth, AModeNeverFallsBackToTheOtherCredential) {
    choose("subscription");
    EXPECT_EQ(run()["status"], "failed");
    EXPECT_EQ(check_named(json({"doctor"}), "auth")["status"], "error");

    give_login();
    variables.erase("ANTHROPIC_API_KEY");
    choose("api-key");
    write(users_config, "backends: {claude: {model: haiku}}");
    const Result refused = squads({"run", "r.json", "go"});
    EXPECT_EQ(refused.exit, 2);
    EXPECT_THAT(refused.err, HasSubstr("squads secrets set anthropic"));

    choose("subscription");
    EXPECT_EQ(credential_of_a_run(), "Bearer dummy-login");
}

TEST_F(Auth, StatusShowsTheAccountAndWritesItNowhere) {
    choose("subscription");
    EXPECT_EQ(json({"auth", "status"})["login"], "signed-out");
    EXPECT_EQ(squads({"auth", "status", "--offline"}).exit, 1);

    give_login();
    write(home / ".claude.json",
          R"({"oauthAccount": {"emailAddress": "ada@example.com", "organizationName": "Acme"}})");
    EXPECT_THAT(squads({"auth", "status"}).out, HasSubstr("ada@example.com · Acme · max"));
    const std::string holders = files_holding("ada@example.com");
    for (const std::string_view file : split(trim(holders), '\n')) {
        EXPECT_TRUE(file.starts_with((home / ".claude").string())) << file;
    }

    EXPECT_EQ(json({"auth", "logout"})["claudeCodeLogin"], true);
    EXPECT_EQ(json({"auth", "logout", "--all"})["claudeCodeLogin"], false);
}

TEST_F(Auth, AProbeThatFailsIsNotASignOut) {
    make_folders(home / ".cache");
    install("claude", R"(echo "$*" >> "$SEEN/calls"; [ "$1" = --version ] || kill -SEGV $$)");
    call("auth.resolve");
    squads({"auth", "status", "--offline"});
    EXPECT_EQ(seen("calls"), "");

    const Result status = squads({"auth", "status"});
    EXPECT_EQ(status.exit, 0);
    EXPECT_THAT(status.out, AllOf(HasSubstr("could not verify"), Not(HasSubstr("not signed in"))));
    EXPECT_THAT(squads({"doctor"}).out, HasSubstr("could not verify"));
}

TEST_F(Auth, LoginHandsTheTerminalToClaudeCode) {
    make_folders(home / ".cache");
    install("claude", R"([ -t 0 ] && echo "$*" >> "$SEEN/calls"; echo '{"loggedIn": true}')");
    EXPECT_THAT(squads({"auth", "login"}).err, HasSubstr("--token"));
    for (const char* flag : {"", " --print-only"}) {
        EXPECT_EQ(shell("script -qec '" + program + " auth login" + flag + "' /dev/null").exit, 0);
    }
    EXPECT_EQ(seen("calls"), "auth login\nsetup-token\n");
}

}  // namespace squads::testing
