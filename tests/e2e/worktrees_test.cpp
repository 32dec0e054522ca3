// Where tasks work, what they find there, and what becomes of it in odd repositories.
#include "support/repository.hpp"

namespace squads::testing {

class Worktrees : public RepositoryTest {
protected:
    std::vector<Json> two_editors() {
        return {agent("a", "tell a; await b; echo A > a.txt"),
                agent("b", "tell b; await a; echo B > b.txt")};
    }

    void expect_both_landed() {
        const Result landed = squads({"land", "last"});
        EXPECT_EQ(landed.exit, 0) << landed.err;
        EXPECT_EQ(read("a.txt") + read("b.txt"), "A\nB\n");
    }
};

TEST_F(Worktrees, AreTheDefaultForTwoEditorsAndLeaveTheCheckoutAlone) {
    write("two.txt", "stashed\n");
    git("stash -q");
    write("two.txt", "staged\n");
    git("add two.txt");
    write("two.txt", "staged\nand edited\n");
    write("new file é.txt", "untracked\n");
    const std::string before = checkout();
    std::vector<Json> steps = two_editors();
    steps.push_back(
        agent("c", "cat a.txt b.txt two.txt new*.txt > c.txt", {{"dependsOn", {"a", "b"}}}));

    const Json run = completed(steps);

    EXPECT_NE(folder_of("a"), folder_of("b"));
    EXPECT_EQ(on_branch(run, "c.txt"), "A\nB\nstaged\nand edited\nuntracked");
    EXPECT_EQ(checkout(), before);
    EXPECT_EQ(run["edits"]["branch"], branch_of(run));
    EXPECT_THAT(squads({"runs", "show"}).out,
                AllOf(HasSubstr(branch_of(run)), HasSubstr("squads land " + text_of(run["id"])),
                      HasSubstr("3 unchecked")));
}

TEST_F(Worktrees, AreNotTheDefaultForEditorsThatTakeTurns) {
    completed({agent("a", "echo A > a.txt"), agent("b", "echo B > b.txt", {{"dependsOn", {"a"}}}),
               agent("c", "", {{"permissions", "read"}})});
    EXPECT_EQ(read("a.txt") + read("b.txt"), "A\nB\n");
    EXPECT_EQ(git("worktree list | wc -l"), "1");
}

TEST_F(Worktrees, CanBeAskedForByFlagStepRecipeSquadOrConfig) {
    const auto is_isolated = [&](const Json& run) {
        EXPECT_EQ(run["status"], "completed") << run;
        return !fs::remove(project / "a.txt") && run["edits"]["place"] == "branch";
    };
    Json step = agent("a", "echo A > a.txt");
    EXPECT_FALSE(is_isolated(run({step})));
    EXPECT_TRUE(is_isolated(run({step}, {"--worktree"})));

    write("r.json", Json{{"name", "r"}, {"workspace", "Worktree"}, {"agents", {step}}}.dump());
    EXPECT_TRUE(is_isolated(json({"run", "r.json"})));
    EXPECT_FALSE(is_isolated(json({"run", "r.json", "--no-worktree"})));

    write(".agents/squads/web/SQUAD.md", "---\nworkspace: worktree\n---\n");
    write(".agents/squads/web/a.md", "Work.");
    const Json squads_run = json({"run", "web"});
    EXPECT_TRUE(is_isolated(squads_run));
    EXPECT_EQ(git("log -1 '--format=%(trailers:only)' " + branch_of(squads_run)),
              "Squad: web\nAgent: web/a\nRun: " + text_of(squads_run["id"]));

    EXPECT_TRUE(is_isolated(run({agent("a", "echo A > a.txt", {{"workspace", "worktree"}})})));
    set("workspace", "worktree");
    EXPECT_TRUE(is_isolated(run({step})));
}

TEST_F(Worktrees, AnAgentCannotWriteTheCheckoutFromOne) {
    variables["CHECKOUT"] = project;
    completed({agent("a", R"(echo A > "$CHECKOUT/a.txt"; git branch mine; true)")}, {"--worktree"});
    EXPECT_FALSE(has("a.txt"));
    EXPECT_EQ(git("branch --list mine"), "");
}

TEST_F(Worktrees, CopiesAndWhatSetUpMakesAreThereAndAreNeverCommitted) {
    write(".env", "SECRET=1\n");
    write("conf/local.log", "ignored\n");
    set("copy", ".env, **/local.log");
    set("setup", "mkdir -p deps && cat .env > deps/made");

    const Json run =
        completed({agent("a", "cat deps/made conf/local.log | wc -l > a.txt; echo MORE=2 >> .env")},
                  {"--worktree"});

    EXPECT_EQ(on_branch(run, "a.txt"), "2");
    EXPECT_EQ(shell("git log --all -p | grep -c SECRET").out, "0\n");
    EXPECT_EQ(git("diff --name-only main " + branch_of(run)), "a.txt");
    EXPECT_EQ(read(".env"), "SECRET=1\n");
}

TEST_F(Worktrees, AProjectsSetUpCommandNeedsTrustAndItsFailureSpendsNothing) {
    write(".squad/config.yaml", "setup: echo no network; exit 3\n");
    recipe(two_editors());
    expect_refusal({"run", "r.json"}, "not trusted");

    set("setup", "echo no network; exit 3");
    EXPECT_THAT(text_of(task_of(json({"run", "r.json"}), "a")["error"]),
                AllOf(HasSubstr("set-up"), HasSubstr("no network")));
    EXPECT_EQ(tries("a"), 0);
}

TEST_F(Worktrees, AreUsedAgainWithNothingLeftButIgnoredFiles) {
    completed({agent("a", "echo A > a.txt; echo warm > build.log; rm two.txt")}, {"--worktree"});
    const Json run = completed({agent("b", "ls > \"$SEEN/files\"")}, {"--worktree"});
    EXPECT_EQ(folder_of("a"), folder_of("b"));
    EXPECT_EQ(seen("files"), "build.log\none.txt\ntwo.txt\n");
    EXPECT_EQ(run["edits"]["place"], "none");
}

TEST_F(Worktrees, AFailedTasksWorkIsOnARefAndAResumeGoesOnFromIt) {
    const Json run =
        this->run({agent("a", "echo $TRY >> a.txt; [ $TRY = 2 ] || exit 1")}, {"--worktree"});
    EXPECT_EQ(run["edits"]["place"], "saved");
    EXPECT_THAT(squads({"diff", "last", "a"}).out, HasSubstr("+1"));
    expect_refusal({"land", "last"}, "no work of this run has been accepted");

    EXPECT_EQ(on_branch(json({"resume"}), "a.txt"), "1\n2");
}

TEST_F(Worktrees, OneThatIsDeletedByHandCostsOnlyWhatCameAfterTheLastSnapshot) {
    recipe(
        {agent("a", "[ $TRY = 2 ] || { echo early > a.txt; await deleted; }", {{"retries", 1}})});
    Child child = start({"run", "r.json", "--worktree", "--json"});
    ASSERT_TRUE(eventually(
        [&] { return shell("git log --all -p").out.find("+early") != std::string::npos; }));
    fs::remove_all(folder_of("a"));
    write(home / ".cache/deleted", "");

    const Json run = child.wait().json();

    ASSERT_EQ(run["status"], "completed") << run;
    EXPECT_EQ(git("diff --name-status main " + branch_of(run)), "A\ta.txt");
}

TEST_F(Worktrees, OnesThatWereDeletedBetweenRunsAreMadeAgain) {
    completed(two_editors());
    fs::remove_all(folder_of("a"));
    fs::remove_all(folder_of("b").parent_path());
    completed(two_editors());
    expect_both_landed();
}

TEST_F(Worktrees, WithoutARepositoryTheyAreRefusedAndEditorsAreWarned) {
    fs::remove_all(project / ".git");
    recipe(two_editors());
    expect_refusal({"run", "r.json", "--worktree"}, "git init");
    const Result result = squads({"run", "r.json"});
    EXPECT_EQ(result.exit, 0);
    EXPECT_THAT(result.err, HasSubstr("at once"));
    EXPECT_THAT(result.out, HasSubstr("cannot be undone"));
    expect_refusal({"undo", "last"}, "no git repository");
    expect_refusal({"gc"}, "no git repository");
}

TEST_F(Worktrees, WorkBeforeTheFirstCommit) {
    fs::remove_all(project / ".git");
    git("init -q");
    completed(two_editors());
    expect_both_landed();
    EXPECT_EQ(git("ls-files"), "a.txt\nb.txt");
    EXPECT_EQ(squads({"undo", "last"}).exit, 0);
    EXPECT_FALSE(has("a.txt"));
    EXPECT_EQ(read("two.txt"), "two\n");
}

TEST_F(Worktrees, WorkOnADetachedHead) {
    git("checkout -q --detach");
    completed(two_editors());
    expect_both_landed();
    EXPECT_EQ(git("rev-list --count main..HEAD"), "2");
}

TEST_F(Worktrees, WorkWithoutAnIdentity) {
    for (const char* name : {"GIT_AUTHOR_NAME", "GIT_COMMITTER_NAME", "EMAIL"}) {
        variables.erase(name);
    }
    git("config user.useConfigOnly true");
    completed(two_editors());
    expect_both_landed();
    EXPECT_EQ(git("log -1 --format=%ae"), "squads@localhost");
}

TEST_F(Worktrees, WorkInAShallowCloneAndFromAFolderOfIt) {
    write("pkg/kept.txt", "kept\n");
    commit();
    git("clone -q --depth 1 \"file://$PWD\" ../shallow");
    project = directory = root / "shallow/pkg";
    make_folders(project / ".squad");
    const Json run = completed(two_editors());
    EXPECT_EQ(on_branch(run, "pkg/a.txt"), "A");
    expect_both_landed();
}

TEST_F(Worktrees, WorkFromTheUsersOwnLinkedWorktree) {
    git("worktree add -q ../linked");
    project = directory = root / "linked";
    completed(two_editors());
    expect_both_landed();
    EXPECT_EQ(git("rev-list --count main..linked"), "2");
}

TEST_F(Worktrees, AreRefusedDuringAMerge) {
    shell(
        "git checkout -qb side; echo side > two.txt; git commit -qam side; git checkout -q main;"
        "echo main > two.txt; git commit -qam main; git merge side");
    recipe(two_editors());
    expect_refusal({"run", "r.json"}, "a merge is in progress");
}

TEST_F(Worktrees, HaveTheFilesOfSubmodulesAndKeepEditsInThem) {
    shell(
        "git init -q ../lib && cd ../lib && echo lib > lib.txt && git add . && git commit -qm lib");
    git("-c protocol.file.allow=always submodule add -q ../lib lib");
    commit();
    EXPECT_EQ(on_branch(completed({agent("a", "cp lib/lib.txt a.txt")}, {"--worktree"}), "a.txt"),
              "lib");

    const Json task = task_of(run({agent("b", "echo mine > lib/lib.txt")}, {"--worktree"}), "b");
    EXPECT_THAT(text_of(task["error"]), HasSubstr("submodule"));
    EXPECT_THAT(squads({"gc"}).out, HasSubstr("no ref can hold"));
    EXPECT_EQ(read(folder_of("b") / "lib/lib.txt"), "mine\n");
    EXPECT_EQ(read("lib/lib.txt"), "lib\n");
}

TEST_F(Worktrees, RunNoneOfTheRepositorysHooks) {
    for (const std::string hook : {"post-checkout", "reference-transaction", "pre-commit"}) {
        write_program(".git/hooks/" + hook, "#!/bin/sh\ntouch \"$SEEN/hooked\"; exit 1\n");
    }
    completed(two_editors());
    expect_both_landed();
    EXPECT_FALSE(has(home / ".cache/hooked"));
}

TEST_F(Worktrees, ADryRunShowsThemAndMakesNone) {
    check("true");
    recipe(two_editors());
    EXPECT_THAT(
        squads({"run", "r.json", "--dry-run"}).out,
        AllOf(HasSubstr("In a worktree: a, b"), HasSubstr("Checked by `./check.sh`: a, b")));
    EXPECT_EQ(git("for-each-ref | wc -l") + git("worktree list | wc -l"), "11");
    EXPECT_EQ(checks_run(), 0);
}

TEST_F(Worktrees, AnAgentsFileInAFolderThatSetUpMadeIsItsWork) {
    set("setup", "mkdir -p gen && echo x > gen/stub");
    const Json run = completed({agent("a", "echo new > gen/real.py")}, {"--worktree"});
    EXPECT_EQ(git("diff --name-only main " + branch_of(run)), "gen/real.py");
}

TEST_F(Worktrees, SourcesThatAPatternHidesAreNamed) {
    write(".gitignore", read(".gitignore") + "build/\n");
    recipe({agent("a", "mkdir -p src/build build; touch src/main.sh src/build/lib.sh build/out")});
    EXPECT_THAT(squads({"run", "r.json", "--worktree"}).err, HasSubstr("lacks them: src/build/\n"));
}

TEST_F(Worktrees, TakeFilesThatBecomeFoldersAndFoldersThatBecomeLinks) {
    write("folder/inner.txt", "inner\n");
    commit();
    completed({agent("a", "rm two.txt; mv folder two.txt; ln -s two.txt folder")}, {"--land"});
    EXPECT_EQ(read("two.txt/inner.txt") + fs::read_symlink(project / "folder").string(),
              "inner\ntwo.txt");
    EXPECT_EQ(git("status --porcelain"), "");
}

TEST_F(Worktrees, ARunWhoseBranchWasDiscardedCannotPassForComplete) {
    run({agent("a", "touch a"), agent("b", "[ $TRY = 2 ] || exit 1")});
    squads({"gc", "--discard", "last"});
    EXPECT_THAT(text_of(task_of(json({"resume"}), "b")["error"]), HasSubstr("has been deleted"));
    expect_refusal({"land", "last"}, "no longer on record");
}

}  // namespace squads::testing
