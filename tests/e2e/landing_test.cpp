// What the user does with a run's edits: diff, land, undo and gc.
#include "support/repository.hpp"

namespace squads::testing {

class Landing : public RepositoryTest {
protected:
    Json edit(Words more = {"--worktree"}) {
        return completed(
            {agent("a", "sed -i s/1/one/ one.txt; mkdir -p 'new é'; echo A > 'new é/a.txt'"),
             agent("b", "rm two.txt; printf '\\0\\377' > b.bin; chmod +x b.bin; ln -s one.txt link",
                   {{"dependsOn", {"a"}}})},
            std::move(more));
    }

    void succeed(const Words& arguments) {
        const Result result = squads(arguments);
        EXPECT_EQ(result.exit, 0) << result.err;
    }

    std::string status() { return shell("git status --porcelain").out; }
    std::string one() { return shell("tr -d '\\n' < one.txt").out; }
};

TEST_F(Landing, ACleanCheckoutGetsTheBranchAndUndoTakesItOffAgain) {
    const std::string before = checkout();
    const Json run = edit();
    succeed({"land", "last"});
    EXPECT_EQ(git("rev-parse HEAD"), git("rev-parse " + branch_of(run)));
    EXPECT_EQ(status(), "");
    EXPECT_THAT(squads({"land", "last"}).out, HasSubstr("already"));

    succeed({"undo", "last"});
    EXPECT_EQ(checkout(), before);
    EXPECT_FALSE(has("new é"));
    succeed({"land", "last"});
    EXPECT_EQ(one(), "one23456789");
}

TEST_F(Landing, OnlyTheAgentsChangesAreShownAndCommittedInADirtyCheckout) {
    shell(
        "sed -i s/5/staged/ one.txt; git add one.txt; sed -i s/9/edited/ one.txt; echo mine > "
        "mine.txt");
    const std::string before = checkout();
    edit();
    EXPECT_THAT(squads({"diff"}).out,
                AllOf(HasSubstr("+one"), Not(HasSubstr("mine")), Not(HasSubstr("+edited"))));

    succeed({"land", "last"});

    EXPECT_EQ(one(), "one234staged678edited");
    EXPECT_EQ(status(), "MM one.txt\n?? mine.txt\n");
    EXPECT_EQ(git("show HEAD:one.txt | tr -d '\\n'"), "one23456789");
    EXPECT_EQ(git("log --format=%s"), "b: The job\na: The job\nMine");
    succeed({"undo", "last"});
    EXPECT_EQ(checkout(), before);
}

TEST_F(Landing, ChangesThatBuildOnUncommittedOnesStayUncommitted) {
    write("one.txt", "1 of mine\n");
    edit();
    EXPECT_THAT(squads({"land", "last"}).out, HasSubstr("not committed"));
    EXPECT_EQ(one(), "one of mine");
    EXPECT_EQ(git("rev-list --count HEAD"), "1");
    succeed({"undo", "last"});
    EXPECT_EQ(one() + status(), "1 of mine M one.txt\n");
}

TEST_F(Landing, RunCanLandAndSquashByItself) {
    const Json run = edit({"--land", "--squash"});
    EXPECT_EQ(run["edits"]["place"], "checkout");
    EXPECT_EQ(git("log -1 --format=%B"),
              fmt::format("The job\n\nAgent: a\nRun: {}\nAgent: b", text_of(run["id"])));
    EXPECT_EQ(git("rev-list --count HEAD") + status(), "2");
}

TEST_F(Landing, ARunThatCannotLandFailsAndKeepsItsBranch) {
    recipe({agent("a", "echo theirs > two.txt; tell began; await go")});
    Child child = start({"run", "r.json", "--land"});
    ASSERT_TRUE(eventually([&] { return has(home / ".cache/began"); }));
    expect_refusal({"land", "last"}, "still running");
    write("two.txt", "mine\n");
    write(home / ".cache/go", "");
    const Result result = child.wait();
    EXPECT_EQ(result.exit, 1);
    EXPECT_THAT(result.out + result.err, AllOf(HasSubstr("two.txt"), HasSubstr("squads land")));
    EXPECT_EQ(read("two.txt"), "mine\n");
}

TEST_F(Landing, ItGoesOnTopOfLaterCommitsAndIsThenRevertedNotRemoved) {
    edit();
    shell("sed -i s/9/later/ one.txt");
    commit();
    EXPECT_THAT(squads({"land", "last"}).err, HasSubstr("no check has run on the two together"));
    write("after.txt", "after\n");
    commit();
    succeed({"undo", "last"});
    EXPECT_EQ(one() + read("two.txt") + read("after.txt") + status(), "12345678latertwo\nafter\n");
    EXPECT_EQ(git("rev-list --count HEAD"), "6");
}

TEST_F(Landing, CommitsThatWerePushedAreRevertedNotRemoved) {
    edit({"--land"});
    git("update-ref refs/remotes/origin/main HEAD");
    succeed({"undo", "last"});
    EXPECT_EQ(git("rev-parse HEAD^"), git("rev-parse origin/main"));
    EXPECT_EQ(one() + status(), "123456789");
}

TEST_F(Landing, ItOverwritesNothingOfTheUsers) {
    edit();
    shell("sed -i s/1/mine/ one.txt");
    expect_refusal({"land", "last"}, "one.txt");
    git("checkout one.txt");
    write("b.bin", "untracked");
    expect_refusal({"land", "last"}, "b.bin");
    write(".git/info/exclude", "b.bin\n");
    expect_refusal({"land", "last"}, "b.bin");
    EXPECT_EQ(read("b.bin"), "untracked");
}

TEST_F(Landing, UndoOfEditsInPlaceKeepsTheUsersEarlierAndLaterOnes) {
    shell("sed -i s/5/earlier/ one.txt");
    const Json run = edit({});
    EXPECT_EQ(run["edits"]["place"], "checkout");
    EXPECT_EQ(json({"diff"})["files"],
              Json({"b.bin", "link", "new é/a.txt", "one.txt", "two.txt"}));
    EXPECT_EQ(json({"diff", "last", "a"})["files"], Json({"new é/a.txt", "one.txt"}));
    shell("sed -i s/9/later/ one.txt; echo mine > mine.txt");

    succeed({"undo", "last"});

    EXPECT_EQ(one(), "1234earlier678later");
    EXPECT_EQ(status(), " M one.txt\n?? mine.txt\n");
    EXPECT_THAT(squads({"undo", "last"}).out, HasSubstr("nothing to undo"));
    succeed({"land", "last"});
    EXPECT_EQ(one(), "one234earlier678later");
}

TEST_F(Landing, UndoRefusesAndNamesTheFilesThatTheUserHasSinceEdited) {
    edit({});
    shell("sed -i s/one/mine/ one.txt; echo more >> 'new é/a.txt'");
    expect_refusal({"undo", "last"}, "new é/a.txt, one.txt");
}

TEST_F(Landing, UndoKeepsWhatTheUserDidBetweenAFailureAndItsResume) {
    run({agent("a", "touch try$TRY; [ $TRY = 2 ] || exit 1")});
    write("between.txt", "mine\n");
    succeed({"resume"});
    succeed({"undo", "last"});
    EXPECT_EQ(status(), "?? between.txt\n");
}

TEST_F(Landing, GcRemovesOnlyWhatIsLandedOrSavedAndSaysWhatItKept) {
    const Json landed = edit({"--land"});
    const Json waiting = completed({agent("c", "echo C > c.txt")}, {"--worktree"});
    const Json failed = run({agent("d", "echo D > d.txt; exit 1")}, {"--worktree"});
    write(folder_of("d") / "by hand.txt", "MINE\n");
    git("worktree add -q ../own");
    const std::string refs = git("for-each-ref");
    succeed({"gc", "--dry-run"});
    EXPECT_EQ(git("for-each-ref"), refs);

    EXPECT_THAT(squads({"gc"}).out,
                AllOf(HasSubstr(text_of(waiting["id"]) + ": its branch has not been landed"),
                      HasSubstr(text_of(failed["id"]) + ": it has work that was never accepted")));

    EXPECT_EQ(git("worktree list | wc -l"), "2");
    EXPECT_THAT(git("for-each-ref"), Not(HasSubstr(text_of(landed["id"]))));
    EXPECT_EQ(on_branch(waiting, "c.txt"), "C");
    EXPECT_THAT(squads({"diff", "last", "d"}).out, AllOf(HasSubstr("+D"), HasSubstr("+MINE")));
    succeed({"gc", "--discard", waiting["id"], "--discard", "last"});
    EXPECT_EQ(git("for-each-ref '--format=%(refname:short)'"), "main\nown");
}

TEST_F(Landing, GcLeavesARunningRunAlone) {
    recipe({agent("a", "echo A > a.txt; tell began; await go")});
    Child child = start({"run", "r.json", "--worktree", "--json"});
    ASSERT_TRUE(eventually([&] { return has(home / ".cache/began"); }));
    EXPECT_EQ(json({"gc", "--discard", "last"})["removed"], Json::array());
    write(home / ".cache/go", "");
    EXPECT_EQ(on_branch(child.wait().json(), "a.txt"), "A");
}

TEST_F(Landing, UndoSparesIgnoredFilesThatAnAgentHasUnignored) {
    write("secret.log", "SECRET\n");
    completed({agent("a", "echo other > .gitignore")});
    EXPECT_THAT(squads({"diff"}).out, Not(HasSubstr("SECRET")));
    succeed({"undo", "last"});
    EXPECT_EQ(read("secret.log") + status(), "SECRET\n");
}

TEST_F(Landing, ModesLineEndsAndWhatAFilterStripsAreKept) {
    git("config filter.strip.clean 'grep -v ^OUT'");
    write(".gitattributes", "* text=auto\n*.nb filter=strip\n");
    write("w.bat", "one\r\n");
    write("n.nb", "OUT precious\n1\n2\n3\n");
    fs::permissions(project / "w.bat", fs::perms::owner_read | fs::perms::owner_write);
    commit();
    completed({agent("a", "echo two >> w.bat; echo 4 >> n.nb")}, {"--land"});
    EXPECT_EQ(read("w.bat") + read("n.nb"), "one\r\ntwo\r\nOUT precious\n1\n2\n3\n4\n");
    succeed({"undo", "last"});
    EXPECT_EQ(read("w.bat") + read("n.nb") + shell("stat -c %a w.bat").out,
              "one\r\nOUT precious\n1\n2\n3\n600\n");

    completed({agent("b", "rm n.nb")}, {"--worktree"});
    expect_refusal({"land", "last"}, "n.nb");
}

TEST_F(Landing, ItGoesByWhatTheCheckoutHasNow) {
    const Json run = edit();
    git("switch -qc other");
    EXPECT_THAT(squads({"land", "last"}).out, HasSubstr("2 commits on other"));
    git("switch -q main");
    EXPECT_THAT(squads({"undo", "last"}).out, HasSubstr("nothing to undo"));
    succeed({"land", "last"});
    EXPECT_EQ(one(), "one23456789");
    succeed({"undo", "last"});

    git("merge -q " + branch_of(run));
    succeed({"undo", "last"});
    EXPECT_EQ(one() + status(), "123456789");
    expect_refusal({"undo", ""}, "empty");
    expect_refusal({"gc", "--discard", ""}, "empty");
}

TEST_F(Landing, ARunDoesNotLandItselfOnAnotherBranch) {
    recipe({agent("a", "touch a; tell began; await go")});
    Child child = start({"run", "r.json", "--land"});
    ASSERT_TRUE(eventually([&] { return has(home / ".cache/began"); }));
    git("switch -qc other");
    write(home / ".cache/go", "");
    EXPECT_THAT(child.wait().err, HasSubstr("switched branches"));
    EXPECT_FALSE(has("a"));
}

TEST_F(Landing, ItWaitsForARunThatIsEditingInPlace) {
    const Json waiting = edit();
    recipe({agent("c", "tell began; await go")});
    Child child = start({"run", "r.json"});
    ASSERT_TRUE(eventually([&] { return has(home / ".cache/began"); }));
    expect_refusal({"land", waiting["id"]}, "is editing your checkout");
    write(home / ".cache/go", "");
    child.wait();
    succeed({"land", waiting["id"]});
}

}  // namespace squads::testing
