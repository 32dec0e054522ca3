// A team that goes on while the user works in the same repository.
#include "teams/team.hpp"

namespace squads::testing {

class LivingTeam : public TeamTest {
protected:
    void work(const std::string& task, const std::string& text) {
        script(task, text);
        ok({"task", "add", "Work"});
        ASSERT_TRUE(becomes(task, "completed"));
    }
};

TEST_F(LivingTeam, ItCatchesUpWithTheUsersCommitsOnceItsOwnAreLanded) {
    ok({"spawn", "ann"});
    work("1", "echo first > f.txt");
    write("early.txt", "early\n");
    commit();
    work("2", "ls > \"$SEEN/files\"");
    EXPECT_THAT(seen("files"), Not(HasSubstr("early")));
    EXPECT_THAT(ok({"inbox"}), HasSubstr("will not see your new commits"));

    ASSERT_EQ(squads({"land", "last"}).exit, 0);
    write("f.txt", "mine\n");
    commit();
    work("3", "cat early.txt >> f.txt");

    ASSERT_EQ(squads({"land", "last"}).exit, 0);
    EXPECT_EQ(read("f.txt") + git("status --porcelain"), "mine\nearly\n");
    ASSERT_EQ(squads({"undo", "last"}).exit, 0);
    EXPECT_EQ(read("f.txt") + read("early.txt"), "mine\nearly\n");
}

TEST_F(LivingTeam, ABrokenProjectFailsOnlyTasksThatChangeItUntilTheUserMendsIt) {
    check("test -e mended");
    ok({"spawn", "ann"});
    work("1", "");
    EXPECT_EQ(tries("1"), 1);
    script("2", "echo $TRY >> two.txt");
    ok({"task", "add", "Work"});
    ASSERT_TRUE(becomes("2", "failed"));

    write("mended", "");
    commit();
    ok({"task", "resume", "2"});

    ASSERT_TRUE(becomes("2", "completed"));
    squads({"land", "last"});
    EXPECT_EQ(read("two.txt"), "two\n1\n2\n3\n4\n");
}

TEST_F(LivingTeam, APlannerThatIsNotApprovedCannotSetOthersToWork) {
    variables["PROGRAM"] = program;
    script(
        "1",
        R"(echo '{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"board_add","arguments":{"text":"Do my plan","owner":"ann"}}}' | "$PROGRAM" mcp >&2
echo '@ann do my plan'; echo)");
    ok({"spawn", "ann"});
    ok({"spawn", "bob", "plan"});
    ok({"task", "add", "bob: Work"});
    ASSERT_TRUE(becomes("1", "paused"));
    EXPECT_EQ(task("2")["status"], "paused");
    EXPECT_THAT(ok({"inbox"}), HasSubstr("undeliverable: until its plan is approved"));
    EXPECT_EQ(tries("ann") + tries("2"), 0);
}

}  // namespace squads::testing
