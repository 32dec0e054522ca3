// Against the real oidc-provider, through its own sign-in pages.
#include "support/fixture.hpp"

namespace squads::testing {
namespace {

class Login : public ScratchTest {
protected:
    void serve(const Json& options = Json::object()) {
        install_assistant(*this, "node");
        server_.emplace(spawn({"node", OAUTH_DIR "/issuer.mjs", options.dump()}));
        ASSERT_TRUE(eventually([&] { return log().find('\n') != std::string::npos; }));
        const Json addresses = parse_json(first_line(log()));
        issuer_ = addresses["issuer"];
        registry_ = addresses["registry"];
        variables["SQUAD_REGISTRY_INDEX"] = registry_ + "/index.json";
    }

    std::string log() const { return server_->output_so_far(); }

    size_t times(const std::string& words) const {
        const std::string text = log();
        return std::ranges::count_if(split(text, '\n'), [&](std::string_view line) {
            return line.find(words) != line.npos;
        });
    }

    Result sign_in(const std::string& choice = "approve", const Words& line = {"login"}) {
        Child login = start(line);
        EXPECT_TRUE(eventually([&] {
            return login.output_so_far().find("Waiting") != std::string::npos &&
                   times("/token") > 0;
        }));
        const std::string shown = login.output_so_far();
        const std::string address(first_line(shown.substr(shown.find("Open") + 7)));
        const Result browser = spawn({"node", OAUTH_DIR "/browser.mjs", address, choice}).wait();
        EXPECT_EQ(browser.exit, 0) << browser.err;
        if (browser.exit != 0) {
            login.signal(SIGTERM);
        }
        return login.wait();
    }

    void tell_registry(const std::string& path) {
        spawn({"node", "-e", fmt::format("fetch('{}{}')", registry_, path)}).wait();
    }

    std::string stored() const { return read(home / ".squad/secrets.yaml"); }

    std::optional<Child> server_;
    std::string issuer_;
    std::string registry_;
};

TEST_F(Login, OpensAPrivateRegistryUntilLogout) {
    serve();
    EXPECT_THAT(squads({"search"}).err, AllOf(HasSubstr("401"), HasSubstr("squads login")));
    EXPECT_EQ(squads({"whoami"}).exit, 1);

    const Result login = sign_in();
    ASSERT_EQ(login.exit, 0) << login.err;
    EXPECT_THAT(login.out,
                HasSubstr(fmt::format("Signed in to {} as ada@example.com.", registry_)));
    EXPECT_EQ(fs::status(home / ".squad/secrets.yaml").permissions(),
              fs::perms::owner_read | fs::perms::owner_write);
    EXPECT_EQ(squads({"add", "private"}).exit, 0);
    Json who = json({"whoami"});
    EXPECT_EQ(who["user"], "ada@example.com");
    EXPECT_EQ(who["verified"], true);
    EXPECT_EQ(json({"whoami", issuer_})["loggedIn"], false);

    // The tokens are in that one file, and were never shown.
    const std::string tokens =
        shell(
            R"(grep -E '(secret|refreshToken):' ~/.squad/secrets.yaml | grep -oE '[-_[:alnum:]]{40,}')")
            .out;
    ASSERT_EQ(std::ranges::count(tokens, '\n'), 2) << stored();
    EXPECT_THAT(
        spawn({"grep", "-rlaF", "--exclude=child-*.out", "--", std::string(trim(tokens)), root})
            .wait()
            .out,
        (home / ".squad/secrets.yaml").string() + "\n");
    EXPECT_THAT(login.out + who.dump(), Not(HasSubstr(tokens.substr(0, 40))));

    const std::string before = stored();
    EXPECT_EQ(json({"logout"})["revoked"], true);
    EXPECT_THAT(stored(), Not(HasSubstr("refreshToken")));
    EXPECT_EQ(squads({"search", "--offline"}).exit, 1);
    EXPECT_THAT(squads({"logout"}).out, HasSubstr("not signed in"));

    write(home / ".squad/secrets.yaml", before);
    EXPECT_THAT(squads({"search"}).err, HasSubstr("has ended"));
    EXPECT_EQ(squads({"whoami"}).exit, 1);
}

TEST_F(Login, ARefusedTokenIsRefreshedOnceByManyProcesses) {
    serve();
    ASSERT_EQ(sign_in().exit, 0);
    tell_registry("/end-token");
    std::vector<Child> searches;
    for (int count = 0; count < 6; ++count) {
        searches.push_back(start({"search", "--refresh"}));
    }
    for (Child& search : searches) {
        const Result result = search.wait();
        EXPECT_THAT(result.out, HasSubstr("private")) << result.err;
    }
    EXPECT_EQ(times("refresh_token"), 1) << log();

    tell_registry("/end-grant");
    EXPECT_THAT(squads({"search", "--refresh"}).err, HasSubstr("Sign in again"));
}

TEST_F(Login, ATokenAboutToRunOutIsRefreshedFirstAndAnIssuerCanBeNamed) {
    serve({{"tokenSeconds", 20}, {"nameless", true}});
    EXPECT_THAT(squads({"login"}).err, HasSubstr("--issuer"));
    EXPECT_THAT(squads({"login", "--issuer", issuer_, "--client-id", "other"}).err,
                HasSubstr("invalid_client"));
    ASSERT_EQ(sign_in("approve", {"login", "--issuer", issuer_}).exit, 0);
    EXPECT_EQ(squads({"add", "private"}).exit, 0);
    EXPECT_EQ(times("refresh_token 200"), 2) << log();

    server_.reset();
    const Result who = squads({"whoami"});
    EXPECT_THAT(who.out, HasSubstr("ada@example.com"));
    EXPECT_THAT(who.err, HasSubstr("could not verify"));
    EXPECT_THAT(squads({"logout"}).out, HasSubstr("not revoked"));
    EXPECT_THAT(stored(), Not(HasSubstr("refreshToken")));
}

TEST_F(Login, DecliningStoresNothing) {
    serve();
    const Result login = sign_in("decline");
    EXPECT_EQ(login.exit, 1);
    EXPECT_THAT(login.err, HasSubstr("declined"));
    EXPECT_EQ(stored(), "");
}

TEST_F(Login, SlowsDownWhenToldToUntilTheCodeRunsOut) {
    serve({{"codeSeconds", 4}, {"slowDowns", 1}});
    const Result login = squads({"login", "--json"});
    EXPECT_THAT(text_of(login.json()["verificationUri"]), HasSubstr(issuer_));
    EXPECT_EQ(login.exit, 1);
    EXPECT_THAT(login.err, HasSubstr("ran out"));
    EXPECT_EQ(times("slow_down"), 1);
    EXPECT_EQ(times("authorization_pending"), 0) << log();
}

TEST_F(Login, ARegistryCannotAskForAnotherServicesToken) {
    serve({{"resource", "https://other.invalid"}});
    EXPECT_THAT(squads({"login"}).err, HasSubstr("calls itself"));
    EXPECT_EQ(times("/device/auth"), 0);
}

TEST_F(Login, NeedsARegistryOnTheWeb) {
    EXPECT_EQ(squads({"login"}).exit, 2);
    EXPECT_EQ(squads({"login", "index.json"}).exit, 2);
    variables["SQUAD_REGISTRY_INDEX"] = "index.json";
    EXPECT_EQ(squads({"logout"}).exit, 0);
    EXPECT_EQ(json({"whoami"})["loggedIn"], false);
}

}  // namespace
}  // namespace squads::testing
