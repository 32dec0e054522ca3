#include "team.hpp"

namespace squads::testing {
namespace {

using Mail = TeamTest;

TEST_F(Mail, AMessageWakesAnIdleTeammateAndItsAnswerIsInTheInbox) {
    script("alice", "echo '@lead Postgres it is'");
    ok({"spawn", "alice"});
    ok({"dm", "alice", "Which", "database?"});
    ASSERT_TRUE(hears("alice", "Which database?"));
    ASSERT_TRUE(eventually([&] { return data({"inbox"})["messages"].size() == 2; }));
    EXPECT_THAT(ok({"inbox", "alice"}), AllOf(HasSubstr("lead → alice  delivered"),
                                              HasSubstr("alice → lead"), HasSubstr("Postgres")));
}

TEST_F(Mail, ABroadcastReachesEveryoneWhoIsThere) {
    for (const char* name : {"alice", "bob", "carol"}) {
        ok({"spawn", name});
    }
    ok({"shutdown", "carol"});
    EXPECT_THAT(ok({"broadcast", "The API is frozen"}), HasSubstr("alice, bob."));
    EXPECT_TRUE(hears("alice", "frozen") && hears("bob", "frozen"));
}

TEST_F(Mail, MsgGoesToTheNamedOrElseToThoseAtWork) {
    script("1", "[ $TRY -gt 1 ] || await go");
    ok({"spawn", "alice"});
    ok({"spawn", "bob"});
    refused({"msg", "Use", "postgres"}, "nobody is at work");
    refused({"msg", "@bbo", "Hello"}, "no teammate '@bbo'");
    refused({"msg", "bob"}, "empty");
    ok({"task", "add", "alice: Slow"});
    ASSERT_TRUE(starts("1"));
    EXPECT_THAT(ok({"msg", "Use", "postgres"}), HasSubstr("for alice."));
    EXPECT_EQ(data({"msg", "bob:", "Stand", "by"})["messages"][0]["text"], "Stand by");
    tell("go");
    EXPECT_TRUE(hears("alice", "Use postgres") && hears("bob", "Stand by"));
}

TEST_F(Mail, AnUnknownOrFinishedRecipientIsRefused) {
    ok({"spawn", "alice"});
    ok({"task", "add", "Quick"});
    ASSERT_TRUE(becomes("1", "completed"));
    refused({"dm", "alise", "Hello"}, "Did you mean 'alice'");
    refused({"steer", "1", "Too late"}, "'1'");
    refused({"dm", "alice", " "}, "empty");
    EXPECT_THAT(data({"inbox"})["messages"], IsEmpty());
}

TEST_F(Mail, NotesAreShownAndReachLaterTasks) {
    script("1", "echo 'Decision: ids are UUIDs'");
    ok({"spawn", "alice", "--no-claim"});
    ok({"spawn", "bob", "--no-claim"});
    ok({"task", "add", "alice: Decide"});
    ASSERT_TRUE(becomes("1", "completed"));
    EXPECT_THAT(ok({"inbox"}), AllOf(HasSubstr("alice: decision"), HasSubstr("ids are UUIDs")));
    ok({"task", "add", "bob: Build"});
    EXPECT_TRUE(hears("bob", "ids are UUIDs"));
}

}  // namespace
}  // namespace squads::testing
