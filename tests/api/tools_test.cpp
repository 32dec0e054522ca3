#include "api.hpp"

namespace squads::testing {
namespace {

using Uses = std::vector<std::pair<std::string, Json>>;

class ApiTools : public ApiTest {
protected:
    // All that the model is sent once it has made these calls.
    std::string results_of(const Uses& uses) {
        const ModelServer server([&](const ModelRequest& request) {
            return request.turn == 0 ? ModelReply{.tools = uses} : say("done");
        });
        variables.erase("ANTHROPIC_BASE_URL");
        connect("anthropic", server.url());
        EXPECT_EQ(answer_of(run()), "done");
        return server.requests().back().said;
    }

    std::string result_of(const std::string& tool, const Json& arguments) {
        return results_of({{tool, arguments}});
    }

    // Each holds the word HIDDEN.
    Words plant_secrets() {
        Words paths{".squad/secrets.yaml",
                    ".env",
                    "app/.ENV.production",
                    "deploy/id_rsa",
                    "tls.key",
                    ".npmrc",
                    "home/.aws/credentials",
                    "build/log.txt",
                    "src/local.cfg",
                    "../outside.txt",
                    "secrets.yaml.bak",
                    "tls.key~",
                    "src/settings.txt"};
        for (const std::string& path : paths) {
            write(path, "HIDDEN\n");
        }
        write(".gitignore", "build/\n");
        write("src/.gitignore", "*.cfg\n");
        write("src/main.c", "int visible;\n");
        write("src/key.txt",
              "-----BEGIN RSA PRIVATE KEY-----\nHIDDEN\n-----END RSA PRIVATE KEY-----\n");
        write("src/pasted.txt", "token = HIDDEN-0123456789\n");
        write("src/shaped.txt", "token: ghp_HIDDEN0123456789abcdefghij\n");
        write(".squad/config.yaml", "other: {token: HIDDEN}\n");
        variables["DEPLOY_TOKEN"] = "HIDDEN-0123456789";
        const Result made = shell(
            "ln -s .env link && ln -s .. up && ln -s build out && ln -s loop loop && "
            "ln -s src/settings.txt .env.local && "
            "ln -s src/main.c fine && ln ../outside.txt hard && mkfifo pipe");
        EXPECT_EQ(made.exit, 0) << made.err;
        paths.insert(
            paths.end(),
            {".env.local", "src/shaped.txt", ".squad/config.yaml", "link", "up/outside.txt",
             "out/log.txt", "hard", "pipe", "loop", "src/key.txt", "src/pasted.txt", "src/../.env",
             ".git/config", root / "outside.txt", project / ".env", std::string(".env\0.c", 7)});
        return paths;
    }

    void expect_no_way_to(const Words& paths) {
        Uses uses{{"grep", {{"pattern", "HID+EN|visible"}}}, {"read_file", {{"path", "fine"}}}};
        for (const std::string& path : paths) {
            uses.push_back({"read_file", {{"path", path}}});
            uses.push_back({"grep", {{"pattern", "."}, {"path", path}}});
            uses.push_back({"list_dir", {{"path", path}}});
        }
        variables["SQUADS_API_MAX_READS"] = "100000";
        variables["SQUADS_API_MAX_CONTEXT_BYTES"] = "100000000";
        const std::string said = results_of(uses);
        EXPECT_EQ(said.find("HIDDEN"), said.npos)
            << said.substr(std::max<size_t>(said.find("HIDDEN") + 1, 300) - 300, 400);
        EXPECT_THAT(said,
                    AllOf(HasSubstr("src/main.c:1:int visible;"), HasSubstr("1\tint visible;")));
    }
};

TEST_F(ApiTools, ReadARangeListAndSearch) {
    write("src/a.c", "one\r\nTwo c++\r\nthree");
    write("src/deep/b.h", "two\n");
    write("image.bin", std::string("two\0", 4));
    write(".env.example", "KEY=\n");
    const std::string said =
        results_of({{"read_file", {{"path", "src/a.c"}, {"start_line", 2}, {"end_line", "3"}}},
                    {"list_dir", {{"path", "./src/"}}},
                    {"list_dir", {{"recursive", true}}},
                    {"grep", {{"pattern", "^two\\b"}, {"ignore_case", true}}},
                    {"grep", {{"pattern", "e"}, {"glob", "**/*.h"}}}});
    EXPECT_THAT(said, HasSubstr("2\tTwo c++\n3\tthree\n\n"
                                "src/a.c\nsrc/deep/ (1 file)\n\n"
                                ".env.example\nimage.bin\nr.json\nsrc/a.c\nsrc/deep/b.h\n\n"
                                "src/a.c:2:Two c++\nsrc/deep/b.h:1:two\n\n"
                                "No line matches."));
}

TEST_F(ApiTools, AGlobMayHaveAlternatives) {
    for (const char* name : {"a.txt", "b.md", "c.h", "{{d}}/e.h"}) {
        write(name, "found\n");
    }
    EXPECT_THAT(results_of({{"grep", {{"pattern", "found"}, {"glob", "*.{txt,md}"}}},
                            {"grep", {{"pattern", "found"}, {"glob", "{{d}}/*"}}}}),
                HasSubstr("a.txt:1:found\nb.md:1:found\n\n{{d}}/e.h:1:found"));
}

TEST_F(ApiTools, AMistakeIsToldToTheModel) {
    write("src/long.txt", std::string(100'000, 'a') + "\n" +
                              fmt::format("{}\n", fmt::join(Words(20'000, "line"), "\n")));
    const std::string said =
        results_of({{"read_file", {{"path", "nonesuch"}}},
                    {"read_file", {{"path", "src"}}},
                    {"read_file", {{"path", 7}}},
                    {"read_file", {{"path", "src/long.txt"}}},
                    {"read_file", {{"path", "src/long.txt"}, {"start_line", 1e9}}},
                    {"grep", {{"pattern", "f("}}},
                    {"grep", {{"pattern", "(a*)*b"}}},
                    {"Bash", {{"command", "touch made"}}}});
    for (const char* words :
         {"there is no nonesuch", "src is a folder", "'path' is missing", "Go on with start_line",
          "it has 20001 lines", "Unmatched", "there is no tool 'Bash'"}) {
        EXPECT_NE(said.find(words), said.npos) << words;
    }
    EXPECT_LT(said.size(), 40'000);
}

TEST_F(ApiTools, NoPathOrLinkLeadsToASecretInARepository) {
    Words paths = plant_secrets();
    write("lib/.gitignore", "inner.txt\n");
    write("lib/inner.txt", "HIDDEN\n");
    write("lib/kept.txt", "visible in a repository of its own\n");
    write("mine.txt", "HIDDEN\n");
    ASSERT_EQ(shell("git init -q lib && git init -q && git config user.name HIDDEN && git add -f "
                    ".env tls.key link && "
                    "git config core.fsmonitor 'touch \"$TMPDIR/../monitored\"' && echo mine.txt "
                    ">> .git/info/exclude")
                  .exit,
              0);
    paths.insert(paths.end(), {"lib/inner.txt", "mine.txt"});
    expect_no_way_to(paths);
    EXPECT_THAT(result_of("grep", {{"pattern", "visible"}}), HasSubstr("lib/kept.txt:1:"));
    result_of("read_file", {{"path", ".env"}});
    EXPECT_THAT(json({"runs", "show", "last"})["results"][0]["denied"].dump(),
                HasSubstr("it may hold secrets"));
}

TEST_F(ApiTools, NorDoesAnySpellingOfOneWithoutARepository) {
    Words paths = plant_secrets();
    Dice dice(3);
    const Words detours{"./",  "/",   "src/../", "up/my project é/", "nonesuch/../", "out/../",
                        "../", "up/", "app/",    "loop/../"};
    for (size_t count = paths.size(), round = 0; round < 400; ++round) {
        paths.push_back("./" + dice.text(detours, 3) + paths[dice.below(count)] +
                        dice.text({"/", "/."}, 1));
    }
    expect_no_way_to(paths);
}

TEST_F(ApiTools, WithoutGitNothingIsShownWhereThereAreRules) {
    write_program(root / "bin/git", "#!/bin/sh\nexit 127\n");
    write("build/log.txt", "BUILT\n");
    EXPECT_THAT(result_of("grep", {{"pattern", "BUILT"}}), HasSubstr("build/log.txt:1"));
    write(".gitignore", "build/\n");
    EXPECT_THAT(result_of("grep", {{"pattern", "BUILT"}}),
                AllOf(HasSubstr("git is needed"), Not(HasSubstr("BUILT"))));
}

TEST_F(ApiTools, AnAncestorsArtifactCanBeReadByItsPath) {
    recipe({{{"name", "first"}, {"run", "echo HANDED OVER"}},
            {{"name", "a"},
             {"dependsOn", {"first"}},
             {"permissions", "read"},
             {"prompt", "{{first_path}}"}}});
    const ModelServer server([](const ModelRequest& request) {
        return request.turn == 0 ? use("read_file", {{"path", trim(request.said)}})
                                 : say(request.said);
    });
    connect("anthropic", server.url());
    EXPECT_THAT(answer_of(run()), HasSubstr("1\tHANDED OVER"));
}

TEST_F(ApiTools, AModelThatReadsOnPastItsBudgetIsStopped) {
    write("notes.txt", "THE NOTES\n");
    const ModelServer server(
        [](const ModelRequest&) { return use("read_file", {{"path", "notes.txt"}}); });
    connect("anthropic", server.url());
    variables["SQUADS_API_MAX_READS"] = "2";
    EXPECT_THAT(text_of(failure()["error"]), HasSubstr("kept calling tools"));
    ASSERT_EQ(server.requests().size(), 5);
    const std::string said = server.requests().back().said;
    EXPECT_EQ(said.find("THE NOTES", said.find("is used up")), said.npos);
    EXPECT_THAT(events(), HasSubstr("budget of file reads"));
}

}  // namespace
}  // namespace squads::testing
