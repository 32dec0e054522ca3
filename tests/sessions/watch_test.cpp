#include "crowd.hpp"

namespace squads::testing {

class Watch : public Crowd {
protected:
    std::string tmux(Words arguments) {
        arguments.insert(arguments.begin(), {"tmux", "-u", "-S", root / "tmux", "-f", "/dev/null"});
        return spawn(arguments).wait().out;
    }

    void open(const std::string& commands) {
        tmux({"new-session", "-d", "-x", "100", "-y", "20", commands + "; exec sleep 100"});
    }

    void expect(const std::string& pattern) {
        std::string screen;
        eventually([&] {
            screen = tmux({"capture-pane", "-p"});
            return ::testing::Value(screen, ::testing::ContainsRegex(pattern));
        });
        EXPECT_THAT(screen, ::testing::ContainsRegex(pattern));
    }
};

TEST_F(Watch, PrintsOnceWithoutATerminal) {
    launch({"claude"}, "site");
    EXPECT_EQ(squads({"watch", "status", "-v", "-n", "5"}).out, squads({"status", "-v"}).out);
    EXPECT_EQ(json({"watch", "status", "web"}), json({"status", "web"}));
    EXPECT_THAT(squads({"live", "-r", "500"}).out,
                ::testing::ContainsRegex("1 active session.*web.*Spend.*Sessions.*claude"));
    directory = home;
    EXPECT_EQ(json({"-C", project, "watch", "status"})["squads"].size(), 2);
}

TEST_F(Watch, RefusesWhatIsNoCommandOrWouldSpendAndUsesNoShell) {
    EXPECT_THAT(squads({"watch", "stauts"}).err, HasSubstr("Did you mean 'status'?"));
    EXPECT_EQ(json({"watch", "status", "wep"})["error"], json({"status", "wep"})["error"]);
    for (const Words& line : {Words{"watch"},
                              {"watch", "run", "web", "--echo"},
                              {"watch", "status", "-n", "0"},
                              {"watch", "status; touch made"},
                              {"watch", "status", "$(touch made)"}}) {
        EXPECT_EQ(squads(line).exit, 2) << line.back();
    }
    EXPECT_FALSE(has("made"));
}

TEST_F(Watch, NoRunStartsOrResumesUnderItHoweverThatIsSpelled) {
    recipe(Json::array({{{"name", "a"}, {"run", "echo >> ran; false"}}}));
    squads({"run", "r.json"});
    const std::string once = read("ran");
    ASSERT_THAT(once, Not(IsEmpty()));
    for (const Words& line : {Words{"watch", "--", "-C", ".", "run", "r.json"},
                              {"watch", "--", "--json", "run", "r.json", "--detach"},
                              {"watch", "--", "-C", ".", "resume", "last"}}) {
        const Result result = squads(line);
        EXPECT_EQ(result.exit, 2);
        EXPECT_THAT(result.err, HasSubstr("would start a run at every refresh"));
    }
    EXPECT_EQ(read("ran"), once);
    EXPECT_EQ(squads({"watch", "run", "r.json", "--dry-run"}).exit, 0);
}

TEST_F(Watch, EachScreenFollowsChangesAndGivesTheTerminalBack) {
    open(
        "before=$(stty -g); squads watch -n 0.1 sessions; a=$?; squads live -r 100; b=$?; squads "
        "top; c=$?; [ $before = $(stty -g) ] && echo left $a $b $c");
    expect("squads sessions.*every 100ms.*No active sessions");
    launch({"claude"}, "site");
    expect("claude +[0-9]+ +web");
    tmux({"send-keys", "q"});
    expect("squads live.*1 active session.*Spend");
    tmux({"send-keys", "C-c"});
    expect("squads top.*cpu +memory");
    for (const pid_t pid : processes()) {
        if (command_line(pid).starts_with(std::string("squads\0top", 10))) {
            ::kill(pid, SIGTERM);
        }
    }
    expect("left 0 0 1");
}

TEST_F(Watch, OnATerminalJsonPrintsOnceAndAMistakeEndsIt) {
    open("squads top --json; squads watch stauts; echo exit=$?");
    expect("\"processes\".*unknown command 'stauts'.*exit=2");
}

}  // namespace squads::testing
