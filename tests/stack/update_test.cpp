#include "feed.hpp"
#include "stack_fixture.hpp"

namespace squads::testing {
namespace {

// An unpacked installation of the real command, and a feed that serves the folder site/.
class Update : public ScratchTest {
protected:
    Update() {
        const fs::path build = BUILD_DIR;
        for (const char* path :
             {"bin/squads", "lib/squads/keeper", "lib/squads/manifest",
              "lib/squads/plugins/update.so", "lib/squads/plugins/update.json",
              "lib/squads/plugins/update-notice.so", "lib/squads/plugins/update-notice.json",
              "lib/squads/plugins/plugins.so", "lib/squads/plugins/plugins.json"}) {
            make_folders((prefix / path).parent_path());
            fs::copy_file(build / path, prefix / path);
        }
        program = prefix / "bin/squads";
        variables["SQUADS_UPDATE_FEED"] = site.url() + "/feed.json";
        write_program(root / "bin/dpkg-query", "#!/bin/sh\nexit 1\n");
    }

    // The release is that installation, but its command is a script that gives another version.
    void pack(const std::string& version, const std::string& change = "true") {
        write_program("script",
                      fmt::format("#!/bin/sh\n[ \"$1\" = --version ] && exec echo squads "
                                  "{}\nexec \"$(dirname \"$(readlink -f \"$0\")\")/real\" "
                                  "\"$@\"\n",
                                  version));
        const Result result = shell(fmt::format(
            "rm -rf r; mkdir -p site r/bin r/lib && cp -r {}/lib/squads r/lib && cp {}/bin/squads "
            "r/bin/real && cp script r/bin/squads && {} && tar -c r | gzip -1 >site/r.tgz",
            shell_quote(prefix.native()), BUILD_DIR, change));
        ASSERT_EQ(result.exit, 0) << result.err;
    }

    void publish(const std::string& version, const std::string& format = "tar.gz") {
        const Json file{{"platform", "linux-" + one_line(shell("uname -m").out)},
                        {"format", format},
                        {"url", "r.tgz"},
                        {"sha256", shell("sha256sum site/r.tgz").out.substr(0, 64)}};
        write("site/feed.json", Json{{"version", version}, {"files", Json::array({file})}}.dump());
    }

    std::string version() { return one_line(squads({"--version"}).out); }

    std::string refusal() {
        const Result result = squads({"update", "-y"});
        EXPECT_NE(result.exit, 0);
        EXPECT_EQ(version(), "squads " SQUADS_VERSION);
        EXPECT_THAT(names_in(prefix / "lib/squads-releases"), IsEmpty());
        return result.err;
    }

    fs::path prefix = root / "my prefix";
    LoopbackSite site{[this](const httplib::Request& in, httplib::Response& out, size_t) {
        out.status = has("site" + in.path) ? 200 : 404;
        out.body = read("site" + in.path);
    }};
};

TEST_F(Update, SwapsInOneReleaseAfterAnother) {
    pack("9.0.0");
    publish("9.0.0");
    EXPECT_EQ(json({"update", "-c"})["available"], true);
    EXPECT_THAT(squads({"update"}).err, HasSubstr("update -y"));
    EXPECT_EQ(version(), "squads " SQUADS_VERSION);
    EXPECT_EQ(json({"update", "-y"})["updated"], true);
    EXPECT_EQ(version(), "squads 9.0.0");

    pack("9.1.0");
    publish("v9.1.0");
    EXPECT_EQ(json({"update", "-y"})["updated"], true);
    EXPECT_EQ(version(), "squads 9.1.0");
    EXPECT_EQ(names_in(prefix / "lib/squads-releases").size(), 2);
}

TEST_F(Update, TheFirstVersionCanBeGoneBackToAndADamagedTreeIsFetchedAgain) {
    pack("9.0.0");
    publish("9.0.0");
    EXPECT_EQ(json({"update", "-y"})["updated"], true);
    fs::remove(fs::canonical(program).parent_path() / "real");
    fs::remove(program);
    fs::create_symlink("squads-" SQUADS_VERSION, program);
    EXPECT_EQ(version(), "squads " SQUADS_VERSION);
    EXPECT_EQ(json({"update", "-y"})["updated"], true);
    EXPECT_EQ(json({"update", "-c"})["latest"], "9.0.0");
    EXPECT_EQ(version(), "squads 9.0.0");
}

TEST_F(Update, ACorruptReleaseLeavesTheOldVersion) {
    EXPECT_THAT(refusal(), AllOf(HasSubstr("404"), Not(HasSubstr("token"))));
    pack("9.0.0", "rm r/lib/squads/plugins/update.*");
    publish("9.0.0");
    EXPECT_THAT(refusal(), HasSubstr("lacks the plugin"));
    pack("9.0.0", "truncate -s 999 r/lib/squads/plugins/update.so");
    publish("9.0.0");
    EXPECT_THAT(refusal(), HasSubstr("update.so"));
    publish("9.0.1");
    EXPECT_THAT(refusal(), HasSubstr("should be 9.0.1"));
    fs::resize_file(project / "site/r.tgz", 5000);
    EXPECT_THAT(refusal(), HasSubstr("SHA-256"));
    publish("9.0.0");
    EXPECT_THAT(refusal(), HasSubstr("cannot be used"));
    publish("../9.0.0");
    EXPECT_THAT(refusal(), HasSubstr("feed.json:1"));
    publish("9.0.0", "rpm");
    EXPECT_THAT(refusal(), HasSubstr("no tar.gz"));
    write("site/feed.json", "<html>");
    EXPECT_THAT(refusal(), HasSubstr("feed.json:1"));
}

TEST_F(Update, AKilledUpdateLeavesTheOldVersionAndCanBeRepeated) {
    pack("9.0.0");
    publish("9.0.0");
    write_program(root / "bin/tar", "#!/bin/sh\n/bin/tar \"$@\"; touch ~/unpacked; sleep 100\n");
    Child update = start({"update", "-y"});
    ASSERT_TRUE(eventually([&] { return has(home / "unpacked"); }));
    update.signal(SIGKILL);
    update.wait();
    EXPECT_EQ(version(), "squads " SQUADS_VERSION);
    fs::remove(root / "bin/tar");
    EXPECT_EQ(squads({"update", "-y"}).exit, 0);
    EXPECT_EQ(version(), "squads 9.0.0");
}

TEST_F(Update, APackageOrACheckoutGetsACommand) {
    write("site/r.tgz", "a package");
    publish("9.0.0");
    write_program(root / "bin/dpkg-query", "#!/bin/sh\necho \"squads: $2\"\n");
    EXPECT_THAT(text_of(json({"update", "-y"})["command"]), HasSubstr("--only-upgrade squads"));
    publish("9.0.0", "deb");
    const fs::path package = home / ".cache/squads/squads_9.0.0.deb";
    EXPECT_EQ(json({"update"})["command"], "sudo apt install " + package.string());
    EXPECT_EQ(read(package), "a package");
    write(prefix / "CMakeCache.txt", "");
    EXPECT_EQ(json({"update", "-y"})["command"], "git pull && ./dev build");
    EXPECT_FALSE(fs::is_symlink(program));
}

TEST_F(Update, OnlyTheUserNamesTheFeed) {
    add_stubborn_plugin(*this);
    const std::string config = "update:\r\n  feed: " + variables["SQUADS_UPDATE_FEED"] + "\r\n";
    variables.erase("SQUADS_UPDATE_FEED");
    write("site/feed.json", "\xEF\xBB\xBF{\"version\": \"0.0.1\"}");
    write(".squad/config.yaml", config);
    EXPECT_EQ(json({"update", "-c"})["error"]["code"], "no_feed");
    EXPECT_EQ(squads({"peek-notice"}).out, "");
    EXPECT_THAT(site.requests(), IsEmpty());
    write(home / ".squad/config.yaml", config);
    EXPECT_THAT(squads({"update", "-y"}).out, HasSubstr("up to date"));
}

TEST_F(Update, TheNoticeComesFromACacheThatIsFilledInTheBackground) {
    add_stubborn_plugin(*this);
    write("site/feed.json", R"({"version": "9.0.0"})");
    EXPECT_EQ(squads({"peek-notice"}).out, "");
    EXPECT_TRUE(eventually([&] { return json({"peek-notice"}).contains("latest"); }));
    EXPECT_THAT(squads({"peek-notice"}).out, HasSubstr(SQUADS_VERSION " → 9.0.0"));
    EXPECT_EQ(site.requests().size(), 1);
    EXPECT_THAT(read(prefix / "lib/squads/plugins/update-notice.so"), Not(HasSubstr("libcurl")));

    const SilentPort silent;
    variables["SQUADS_UPDATE_FEED"] = "http://127.0.0.1:" + silent.port();
    EXPECT_EQ(squads({"peek-notice"}).out, "");
    EXPECT_THAT(processes(), Not(IsEmpty()));
}

TEST(Versions, AreOrderedByNumberThenByLabel) {
    const Words rising{"0.9.9", "0.10.0-rc.2", "0.10.0-rc.10", "v0.10.0", "0.10.1", "1.0.0"};
    for (size_t one = 0; one < rising.size(); ++one) {
        for (size_t other = 0; other < rising.size(); ++other) {
            EXPECT_EQ(update::is_newer(rising[one], rising[other]), one > other);
        }
    }
}

TEST(Versions, AreSafeAsFileNames) {
    Dice dice(3);
    int accepted = 0;
    for (int round = 0; round < 5000; ++round) {
        const std::string text =
            dice.text({"1.2.3", "1", ".", "-", "v", "/", "rc", " ", "\n", "99999999999"}, 4);
        if (update::is_version(text)) {
            ++accepted;
            EXPECT_TRUE(is_plain_name(text)) << text;
        }
    }
    EXPECT_GT(accepted, 50);
}

}  // namespace
}  // namespace squads::testing
