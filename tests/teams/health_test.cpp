// When the runner steps in: silence, circles, and an agent at another's socket.
#include "teams/team.hpp"

namespace squads::testing {

class TeamHealth : public TeamTest {};

TEST_F(TeamHealth, ASilentBuildIsNotIdleButASleeperIsWarnedOfStoppedAndToldWhy) {
    write(".squad/config.yaml", "team: {idleSec: 1, stuckSec: 2}\n");
    script("1", R"(until [ -e "$SEEN/built" ]; do :; done)");
    script("2", "[ $TRY = 2 ] || sleep 600");
    for (const std::string name : {"builder", "sleeper"}) {
        ok({"spawn", name});
        ok({"task", "add", name + ": Work"});
    }

    ASSERT_TRUE(becomes("2", "completed"));
    tell("built");
    ASSERT_TRUE(becomes("1", "completed"));

    EXPECT_THAT(squads({"logs", "last", "2", "--events"}).out,
                AllOf(HasSubstr("it has done nothing for"), HasSubstr("it was stopped after")));
    EXPECT_THAT(seen("2.2"), HasSubstr("You seem to be stuck"));
    EXPECT_THAT(squads({"logs", "last", "1", "--events"}).out, Not(HasSubstr("health")));
}

TEST_F(TeamHealth, AgentsThatAnswerEachOtherInACircleAreStoppedUntilTheUserSpeaks) {
    write(".squad/config.yaml", "team: {maxHops: 4}\n");
    for (const auto& [name, next] : {std::pair{"ann", "bob"}, {"bob", "cat"}, {"cat", "ann"}}) {
        script(name, fmt::format("echo '@{} thank you'; echo", next));
        ok({"spawn", name});
    }
    for (const size_t round : {1, 2}) {
        ok({"dm", "ann", "begin"});
        ASSERT_TRUE(eventually([&] {
            return std::ranges::count(data({"inbox"})["messages"], "undeliverable",
                                      [](const Json& message) {
                                          return text_of(message["status"]);
                                      }) == static_cast<ptrdiff_t>(round);
        }));
        EXPECT_EQ(tries("ann") + tries("bob") + tries("cat"), 5 * round);
    }
    EXPECT_THAT(ok({"inbox"}), HasSubstr("answered one another 4 times"));
}

TEST_F(TeamHealth, AnAgentThatFindsAnothersSocketIsNotServedThere) {
    variables["PROGRAM"] = program;
    script("1",
           R"(echo "$SQUADS_SOCKET" > "$SEEN/draft"; mv "$SEEN/draft" "$SEEN/socket"; await over)");
    script("2", R"sh(await socket
ask() { echo '{"jsonrpc":"2.0","id":1,"method":"ping"}' | "$PROGRAM" mcp --socket "$1"; }
ask "$SQUADS_SOCKET" > "$SEEN/own"; ask "$(cat "$SEEN/socket")" > "$SEEN/other"; touch "$SEEN/over")sh");
    for (const std::string name : {"ann", "bob"}) {
        ok({"spawn", name});
        ok({"task", "add", name + ": Work"});
    }
    ASSERT_TRUE(becomes("2", "completed"));
    EXPECT_THAT(seen("own"), HasSubstr("result"));
    EXPECT_THAT(seen("other"), Not(HasSubstr("result")));
}

}  // namespace squads::testing
