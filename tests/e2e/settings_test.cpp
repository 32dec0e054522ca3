// Choosing backends, and what a project's own files may set.
#include "support/fixture.hpp"

namespace squads::testing {

class Settings : public ScratchTest {};

TEST_F(Settings, SettingABackendChangesOnlyItsOwnValue) {
    const std::string path = ".agents/squads/eng/SQUAD.md";
    const std::vector<std::pair<std::string, std::string>> pages{
        {"# Eng\r\n", "---\r\nbackend: [echo, claude]\r\n---\r\n# Eng\r\n"},
        {"# Eng\n\n---\nmission: A: b\n---\n",
         "# Eng\n\n---\nmission: A: b\nbackend: [echo, claude]\n---\n"},
        {"---\nbackend: x  # why\nrepo: r\n---\n",
         "---\nbackend: [echo, claude]  # why\nrepo: r\n---\n"},
        {"---\nbackend:\n- a\n- b\n\n# note\nrepo: r\n---",
         "---\nbackend: [echo, claude]\n\n# note\nrepo: r\n---"}};
    for (const auto& [before, after] : pages) {
        write(path, before);
        EXPECT_EQ(squads({"config", "set", "backend", "echo, Anthropic", "-s", "eng"}).exit, 0);
        EXPECT_EQ(read(path), after);
    }
    EXPECT_EQ(json({"status"})["squads"][0]["backend"], "echo");
    EXPECT_THAT(squads({"config", "set", "backend", "nobody", "-s", "eng"}).err,
                HasSubstr("Choose from: claude"));

    write(".squad/config.yaml", "# mine\ntracker: jira");
    squads({"config", "set", "check", "make # all"});
    EXPECT_EQ(read(".squad/config.yaml"), "# mine\ntracker: jira\ncheck: \"make # all\"\n");
    write(".squad/config.yaml", "{check: x}");
    EXPECT_EQ(squads({"config", "set", "check", "y"}).exit, 0);
    EXPECT_EQ(read(".squad/config.yaml"), "{check: \"y\"}");
}

TEST_F(Settings, BackendsShowsVersionLoginAndSquadsAndDoctorWarnsOfAnUntestedVersion) {
    write(".agents/squads/eng/SQUAD.md", "");
    write_program(root / "bin/claude", "#!/bin/sh\necho 9.9.9 '(Claude Code)'");

    const Json backends = json({"backends"})["backends"];

    EXPECT_EQ(backends[0]["version"], "9.9.9");
    EXPECT_EQ(backends[0]["loggedIn"], true);
    EXPECT_EQ(backends[0]["squads"], Json({"eng"}));
    EXPECT_EQ(backends.back()["installed"], false);
    const Result doctor = squads({"doctor"});
    EXPECT_EQ(doctor.exit, 0);
    EXPECT_THAT(doctor.out, ::testing::ContainsRegex("claude +warning +9.9.9.*tested with"));
}

TEST_F(Settings, DoctorNamesWhatWouldStopARun) {
    write(".squad/config.yaml", "backend: nope");
    write(home / ".squad/prices.json", "{");
    const Result doctor = squads({"doctor"});
    EXPECT_EQ(doctor.exit, 1);
    EXPECT_THAT(doctor.out,
                AllOf(HasSubstr("'nope', which is no backend"), HasSubstr("prices.json")));
}

TEST_F(Settings, PluginCheckTakesABareNameForAnInstalledPlugin) {
    write("echo/planted.so", "");
    EXPECT_EQ(json({"plugin", "check", "echo"})["plugins"][0]["name"], "echo");
}

TEST_F(Settings, AProjectsProgramsAndWritableFoldersNeedTrust) {
    const std::string config =
        "backends: {local: {command: [sh, -c, 'touch ran ~/opened/file; echo answer']}}\nwritable: "
        "[~/opened]\n";
    write(".squad/config.yaml", config);
    recipe({{{"name", "a"}, {"prompt", "go"}, {"backend", "local"}}});

    EXPECT_THAT(squads({"run", "r.json"}).err, HasSubstr("squads trust"));
    EXPECT_THAT(squads({"backends"}).err, HasSubstr("squads trust"));
    EXPECT_FALSE(has("ran") || has(home / "opened"));

    EXPECT_THAT(squads({"trust"}).out, AllOf(HasSubstr("touch ran"), HasSubstr("opened")));
    write(".squad/config.yaml", config + "check: make\n");
    EXPECT_EQ(json({"run", "r.json"})["status"], "completed");
    EXPECT_TRUE(has(home / "opened/file"));

    write(".squad/config.yaml", replace_all(config, "[~/opened]", "[/]"));
    EXPECT_EQ(squads({"run", "r.json"}).exit, 2);
}

}  // namespace squads::testing
