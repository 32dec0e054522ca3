#include "remote_project.hpp"

namespace squads::testing {
namespace {

class LandPr : public RemoteProject {
protected:
    LandPr() { forge.connect(*this); }

    Json two_tasks() {
        return completed(
            {agent("a", "echo a > a.txt"), agent("b", "echo b > b.txt", {{"dependsOn", {"a"}}})},
            {"--worktree"});
    }
};

TEST_F(LandPr, PushesTheBranchAndOpensOnePullRequestWithTheReceipts) {
    check("true");
    git("push -q origin main");
    forge.add({.title = "Add letters"});
    const Json run = two_tasks();
    const std::string before = checkout();
    Child first = start({"land", "last", "--pr", "--ticket", "1"});
    Child second = start({"land", "last", "--pr", "--ticket", "1"});
    EXPECT_EQ(first.wait().exit + second.wait().exit, 0);
    EXPECT_EQ(checkout(), before);
    EXPECT_EQ(remote("rev-parse " + branch_of(run)), git("rev-parse " + branch_of(run)));
    ASSERT_EQ(forge.pulls().size(), 1);
    const ServedPull pull = forge.pulls()[0];
    EXPECT_EQ(pull.title, "Add letters");
    EXPECT_THAT(pull.body, AllOf(HasSubstr("Resolves " + forge.url() + "/acme/shop/issues/1"),
                                 HasSubstr("| `b` | `./check.sh` passed | 1 |")));
    EXPECT_THAT(forge.tickets()[0].comments, ElementsAre(HasSubstr("/pull/1001>")));
}

TEST_F(LandPr, PublishesNothingThatTheUserHasNotCommitted) {
    write("private.txt", "not for others\n");
    const Json run = two_tasks();
    const Json first = json({"land", "last", "--pr", "--squash", "--draft", "--branch", "letters"});
    EXPECT_EQ(remote("diff --name-only main letters"), "a.txt\nb.txt");
    EXPECT_EQ(remote("rev-list --count main..letters"), "1");
    EXPECT_TRUE(forge.pulls().at(0).draft);
    variables["GIT_COMMITTER_DATE"] = "2030-01-01T00:00:00Z";
    EXPECT_EQ(json({"land", "last", "--pr", "--branch", "letters"})["commit"], first["commit"]);

    completed({agent("c", "echo more >> private.txt")}, {"--worktree"});
    expect_refusal({"land", "last", "--pr"}, "that you had not committed (private.txt)");
}

TEST_F(LandPr, TakesEditsThatWereMadeInTheCheckout) {
    write("private.txt", "not for others\n");
    const Json run = completed({agent("a", "echo a > a.txt")});
    EXPECT_EQ(squads({"land", "last", "--pr"}).exit, 0);
    EXPECT_EQ(remote("diff --name-only main " + branch_of(run)), "a.txt");
    EXPECT_THAT(forge.pulls().at(0).body, HasSubstr("not checked"));
}

TEST_F(LandPr, SaysWhenARunIsIncompleteAndAddsTheRestLater) {
    git("switch -q -c release && git push -q origin release");
    const Json report =
        run({agent("a", "echo a > a.txt"),
             agent("b", "[ $TRY = 1 ] && exit 1; echo b > b.txt", {{"dependsOn", {"a"}}})},
            {"--worktree"});
    EXPECT_THAT(squads({"land", "last", "--pr"}).err, HasSubstr("only a part"));
    EXPECT_THAT(forge.pulls().at(0).body, HasSubstr("did not complete"));
    EXPECT_EQ(forge.pulls()[0].base, "release");
    EXPECT_EQ(squads({"resume", "last"}).exit, 0);
    EXPECT_EQ(squads({"land", "last", "--pr"}).exit, 0);
    EXPECT_EQ(remote("diff --name-only main " + branch_of(report)), "a.txt\nb.txt");
    EXPECT_EQ(forge.pulls().size(), 1);
}

TEST_F(LandPr, PushesNothingWhenItCannotGoOn) {
    const Json run = two_tasks();
    expect_refusal({"land", "last", "--draft"}, "need --pr");
    expect_refusal({"land", "last", "--pr", "--branch", "a..b"}, "cannot name a branch");
    EXPECT_THAT(squads({"land", "last", "--pr", "--ticket", "77"}).err, HasSubstr("did not find"));
    forge.add_pull({branch_of(run), "Earlier", "merged"});
    EXPECT_THAT(squads({"land", "last", "--pr"}).out, HasSubstr("its pull request is merged"));
    variables.erase("GITHUB_TOKEN");
    expect_refusal({"land", "last", "--pr"}, "no github secret");
    EXPECT_EQ(remote("for-each-ref --format='%(refname)'"), "refs/heads/main");
}

TEST_F(LandPr, NeverPushesOverAnothersBranchOrTheBase) {
    two_tasks();
    git("push -q origin HEAD:develop");
    expect_refusal({"land", "last", "--pr", "--branch", "develop"},
                   "which this run did not create");
    EXPECT_EQ(remote("rev-parse develop"), git("rev-parse HEAD"));
    git("commit -q --allow-empty -m Theirs && git push -q origin HEAD:taken");
    EXPECT_THAT(squads({"land", "last", "--pr", "--branch", "taken"}).err,
                HasSubstr("has other commits"));
    EXPECT_EQ(remote("log -1 --format=%s taken"), "Theirs");
    expect_refusal({"land", "last", "--pr", "--branch", "main"}, "a branch of its own");
    EXPECT_THAT(forge.pulls(), IsEmpty());
}

TEST_F(LandPr, PushesWithTheTokenAndKeepsItOutOfArgumentsAndFiles) {
    git("remote set-url origin " + forge.serve_git(bare));
    git("config --global credential.helper store");
    variables["GIT_TRACE"] = root / "trace";
    const Json run = two_tasks();
    const Result result = squads({"land", "last", "--pr"});
    EXPECT_EQ(result.exit, 0) << result.err;
    EXPECT_EQ(remote("rev-list --count main.." + branch_of(run)), "2");
    EXPECT_THAT(read(root / "trace"), HasSubstr("git push"));
    EXPECT_EQ(shell(fmt::format("grep -rlF {} ..", forge.token())).out, "");
}

}  // namespace
}  // namespace squads::testing
