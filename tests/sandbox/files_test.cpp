// What can be read and written in a sandbox.
#include "assistants/live_team.hpp"
#include "sandbox/sandbox.hpp"

namespace squads::testing {

using SandboxFiles = SandboxTest;

TEST_F(SandboxFiles, TheWorkspaceCanBeWrittenAndNothingElseLasts) {
    EXPECT_EQ(output_of(R"(can "echo x > made.txt"; can "echo x > /usr/x"; can "echo x > /x"
                           can "test -w /proc/sys/kernel/core_pattern"
                           echo x > ~/in-home; echo x > ../beside)"),
              "yes no no no");
    EXPECT_TRUE(has("made.txt"));
    EXPECT_FALSE(has(home / "in-home"));
    EXPECT_FALSE(has(root / "beside"));
    EXPECT_THAT(names_in(root / "tmp"), IsEmpty());
}

TEST_F(SandboxFiles, TheHomeFolderAndSecretsAreHidden) {
    write(".env", "PLANTED");
    write(".env.example", "SHOWN");
    git("add .env.example && git commit -qm example");
    write(".squad/secrets.yaml", "PLANTED");
    write("keys/a.pem", "PLANTED");
    git("remote add origin https://user:PLANTED@example.com/a.git");
    git("config http.extraheader 'Authorization: PLANTED'");
    settle("sandbox: {hide: [keys]}");
    const std::string script =
        "grep -rs PLANT[E]D ~ . --exclude=r.json --exclude-dir=runs; env; cat .env.example; git "
        "remote -v";
    EXPECT_THAT(output_of(script, {}), HasSubstr("PLANTED"));
    EXPECT_THAT(output_of(script), AllOf(Not(HasSubstr("PLANTED")), HasSubstr("SHOWN"),
                                         HasSubstr("https://example.com/a.git")));
    EXPECT_EQ(read(".env"), "PLANTED");
}

TEST_F(SandboxFiles, GitsHooksAndConfigAndOurOwnCannotBeChanged) {
    write(".husky/_/h", "");
    write("tools/git/settings", "");
    write(".agents/squads/s/SQUAD.md", "");
    git("config core.hooksPath .husky/_");
    git("config include.path ../tools/git/settings");
    EXPECT_EQ(
        output_of(
            R"(for file in .git/hooks/pre-commit .git/config .husky/pre-commit tools/git/settings \
                               .squad/config.yaml .agents/squads/s/SQUAD.md; do can "echo x >> $file"; done
                           for folder in .git .squad tools; do can "mv $folder moved"; done
                           can "git status"; can "echo x > tools/other")"),
        "no no no no no no no no no yes yes");
}

TEST_F(SandboxFiles, HooksBehindLinksAndInOtherRepositoriesCannotBeChanged) {
    write("githooks/pre-commit", "");
    fs::create_symlink("../../githooks/pre-commit", project / ".git/hooks/pre-commit");
    shell(
        "git init -q vendor/nested && git init -q ../lib && git -C ../lib commit -q --allow-empty "
        "-m x");
    git("-c protocol.file.allow=always submodule add -q ../lib a/b/c/lib");
    git("-C a/b/c/lib remote set-url origin https://user:PLANTED@example.com/lib");
    EXPECT_EQ(
        output_of(
            R"(for file in githooks/pre-commit vendor/nested/.git/hooks/pre-commit a/b/c/lib/.git; do
                               can "echo x >> $file"; done; git -C a/b/c/lib remote get-url origin)"),
        "no no no https://example.com/lib");
}

TEST_F(SandboxFiles, WhatIsGuardedCannotBeMadeWhereItIsMissing) {
    fs::remove_all(project / ".git");
    EXPECT_EQ(output_of("can 'git init'; can 'mkdir -p .agents/squads'; can 'rmdir .agents'"),
              "no no no");
    EXPECT_FALSE(has(".git"));
    EXPECT_FALSE(has(".agents"));
}

TEST_F(SandboxFiles, ALinkInTheProjectShowsNothingOutsideIt) {
    fs::create_symlink(home / "planted.txt", project / ".env");
    EXPECT_EQ(output_of("can 'cat .env'"), "no");
    fs::create_directory_symlink(home, project / ".agents");
    expect_refusal({"run", "r.json", "--sandbox"}, "as it is a symbolic link");
}

TEST_F(SandboxFiles, ASecretIsHiddenHoweverItIsReached) {
    for (const char* file : {".env", "app/settings/real", "app/keys/a.pem"}) {
        write(file, "PLANTED");
    }
    fs::create_symlink("settings/real", project / "app/.env");
    write("app/.squad/config.yaml", "sandbox: {hide: ['keys/*.pem']}\n");
    directory = project / "app";
    write("app/r.json", R"({"name": "r", "agents": [{"name": "a", "run": "mv keys moved; true"},
        {"name": "b", "dependsOn": ["a"], "run": "cat ../.env .env settings/real */a.pem && echo read"}]})");
    EXPECT_EQ(read(text_of(task_of(json({"run", "r.json", "--sandbox"}), "b")["artifactPath"])),
              "read\n");
}

TEST_F(SandboxFiles, TheUsersOwnIgnoreRulesHold) {
    write("a.private", "");
    write("a.stray", "");
    write(home / ".config/git/ignore", "*.private\n");
    output_of("git clean -f");
    write(home / "rules", "*.private\n");
    fs::remove(home / ".config/git/ignore");
    git("config --global core.excludesFile '~/rules'");
    output_of("git clean -f");
    EXPECT_TRUE(has("a.private"));
    EXPECT_FALSE(has("a.stray"));
}

TEST_F(SandboxFiles, ALinkInPlaceOfAnArtifactIsNotFollowed) {
    const Json report =
        run({{{"name", "a"}, {"run", "echo first"}},
             {{"name", "b"},
              {"dependsOn", {"a"}},
              {"run", "ln -sf ~/planted.txt \"$SQUADS_ARTIFACT_DIR/a.md\""}},
             {{"name", "c"}, {"dependsOn", {"b"}}, {"prompt", "{{a}}"}, {"backend", "echo"}}},
            {"--sandbox"});
    EXPECT_THAT(text_of(task_of(report, "c")["error"]), HasSubstr("no ordinary file"));
    EXPECT_THAT(squads({"logs", "last"}).out, Not(HasSubstr("PLANTED")));
}

TEST_F(SandboxFiles, ConfigNamesToolchainsVariablesAndFoldersToWrite) {
    write_program(home / "tools/bin/tool", "#!/bin/sh\necho TOOL $TOOL_HOME $SOME_TOKEN\n");
    variables["PATH"].insert(0, (home / "tools/bin:").string());
    variables["TOOL_HOME"] = home / "tools";
    EXPECT_THAT(error_of("tool", {"--sandbox"}), HasSubstr("sandbox.toolchains"));
    settle("sandbox: {toolchains: [~/tools], variables: [SOME_*]}\nwritable: [~/out]");
    EXPECT_EQ(output_of("tool; can 'echo x > ~/tools/x'; echo x > ~/out/x"),
              fmt::format("TOOL {}/tools PLANTED VARIABLE\nno", home.string()));
    EXPECT_TRUE(has(home / "out/x"));
}

TEST_F(SandboxFiles, CachesLastThroughARunAndAreNotTheUsers) {
    completed({{{"name", "a"}, {"run", "echo x > ~/.npm/poison"}},
               {{"name", "b"}, {"dependsOn", {"a"}}, {"run", "test -f ~/.npm/poison"}}},
              {"--sandbox"});
    EXPECT_FALSE(has(home / ".npm/poison"));
}

TEST_F(SandboxFiles, AnAgentThatMayOnlyReadCannotWriteTheWorkspace) {
    const Json report =
        completed({inmate("a", "echo x > made.txt || echo REFUSED", {{"permissions", "read"}})},
                  {"--sandbox"});
    EXPECT_THAT(read(text_of(task_of(report, "a")["artifactPath"])), HasSubstr("REFUSED"));
    EXPECT_FALSE(has("made.txt"));
}

// The mounts let /dev be written, so only Landlock can refuse this.
TEST_F(SandboxFiles, LandlockIsAppliedInside) {
    completed({inmate("a", "(echo x > /dev/made) 2>/dev/null && exit 1; echo x > made.txt")},
              {"--sandbox"});
    EXPECT_TRUE(has("made.txt"));
    EXPECT_EQ(output_of("can 'echo x > /dev/made'"), "yes");
}

TEST_F(SandboxFiles, WorktreesAreSetUpCheckedAndMergedInside) {
    write_program("check.sh",
                  "#!/bin/sh\n! cat ~/planted.txt && test -f ready.log && ! grep -q BAD *.txt\n");
    set("check", "./check.sh");
    set("setup", "! cat ~/planted.txt && touch ready.log");
    commit();
    const Json report = completed(
        {inmate("a",
                "git log -1 && ! (echo x > .git) && if grep -q BAD a.txt; then echo good; else "
                "echo BAD; fi > a.new && mv a.new a.txt"),
         inmate("b",
                "echo b > b.txt; echo x > \"$(git rev-parse --git-common-dir)/hooks/post-merge\"")},
        {"--sandbox", "--worktree"});
    EXPECT_EQ(on_branch(report, "a.txt"), "good");
    EXPECT_EQ(on_branch(report, "b.txt"), "b");
    EXPECT_EQ(task_of(report, "a")["reworks"], 1);
    EXPECT_FALSE(has(".git/hooks/post-merge"));
}

TEST_F(SandboxFiles, ATeamsHooksAreConfined) {
    variables["INDUS_TEAMS_HOOKS_ENABLED"] = "1";
    write(home / ".squad/hooks/on_task_completed.sh",
          "cat ~/planted.txt || echo HOOK WAS REFUSED\n");
    inmate("ann", "echo x > made.txt");
    LiveTeam team(*this);
    team.command({"spawn", "ann", "--sandbox"});
    team.command({"task", "add", "THE TASK"});
    const fs::path logs = fs::path(text_of(team.command({"id"})["runDir"])) / "hook-logs";
    ASSERT_TRUE(eventually([&] { return !names_in(logs).empty(); }));
    EXPECT_THAT(read(logs / names_in(logs)[0]),
                AllOf(HasSubstr("HOOK WAS REFUSED"), Not(HasSubstr("PLANTED"))));
}

}  // namespace squads::testing
