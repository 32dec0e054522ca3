// The panel as a user has it: in tmux, on real runs whose agents are scripts.
#include <thread>

#include "support/repository.hpp"

namespace squads::testing {

class Panel : public RepositoryTest {
protected:
    Panel() {
        fs::create_symlink(program, root / "bin/squads");
        variables["TERM"] = "xterm";
    }

    void TearDown() override {
        for (const Json& run : json({"runs"}).value("runs", Json::array())) {
            squads({"cancel", text_of(run["id"])});
        }
        if (server_) {
            tmux({"kill-server"});
            server_->wait();
        }
        EXPECT_TRUE(eventually([&] { return processes().empty(); }));
    }

    void open(const std::string& command = "squads panel", int width = 120, int height = 30) {
        server_.emplace(spawn({"tmux", "-D", "-S", root / "tmux", "-f", "/dev/null"}));
        eventually([&] { return fs::exists(root / "tmux"); });
        tmux({"new-session", "-d", "-x", std::to_string(width), "-y", std::to_string(height),
              "exec sh"});
        keys({command + "; echo exit=$?", "Enter"});
    }

    std::string tmux(Words arguments) {
        arguments.insert(arguments.begin(), {"tmux", "-u", "-S", root / "tmux"});
        return spawn(arguments).wait().out;
    }

    void keys(Words names) {
        names.insert(names.begin(), "send-keys");
        tmux(std::move(names));
    }

    std::string screen() { return tmux({"capture-pane", "-p"}); }

    ::testing::AssertionResult shows(const std::string& pattern) {
        const auto matches = ::testing::Matches(::testing::ContainsRegex(pattern));
        return eventually([&] { return matches(screen()); }) ? ::testing::AssertionSuccess()
                                                             : ::testing::AssertionFailure()
                                                                   << "no " << pattern << " in\n"
                                                                   << screen();
    }

    pid_t panel_process() {
        for (const pid_t process : processes()) {
            const auto words = read_file_if_present(fmt::format("/proc/{}/cmdline", process));
            if (words && words->starts_with(std::string("squads\0panel", 12))) {
                return process;
            }
        }
        throw std::runtime_error("the panel is not running");
    }

    // Any system call that waits adds to these, as does being woken.
    std::string switches(pid_t process) {
        std::string counts;
        const fs::path threads = fmt::format("/proc/{}/task", process);
        for (const std::string& thread : names_in(threads)) {
            const std::string status = read_file(threads / thread / "status");
            counts += status.substr(status.find("voluntary_ctxt_switches"));
        }
        return counts;
    }

    std::string start_run(const std::vector<Json>& steps) { return run(steps, {"--detach"})["id"]; }

    void team(Words arguments) {
        arguments.insert(arguments.begin(), "team");
        const Result result = squads(arguments);
        ASSERT_EQ(result.exit, 0) << result.err;
    }

    void teammate(const std::string& name, const std::string& script) {
        agent(name, script);
        team({"spawn", name});
    }

    std::optional<Child> server_;
};

TEST_F(Panel, RefusesWithoutATerminal) {
    const Result result = squads({"panel"});
    EXPECT_EQ(result.exit, 2);
    EXPECT_THAT(result.err, AllOf(HasSubstr("needs a terminal"), HasSubstr("squads attach")));
}

TEST_F(Panel, RefusesATerminalThatCannotDrawAndAnUnknownRun) {
    open("TERM=dumb squads panel; TERM=nonesuch squads panel; squads panel 1999");
    EXPECT_TRUE(shows("TERM='dumb'.*TERM='nonesuch'.*no run '1999'.*exit=2"));
}

TEST_F(Panel, FollowsARecipeWithItsDiffAndDetails) {
    start_run({agent("coder", "await go; echo 日本語 >> two.txt"),
               agent("checker", "true", {{"dependsOn", {"coder"}}})});
    open();
    ASSERT_TRUE(shows("checker +← coder +blocked"));
    keys({"1", "Right", "Right"});
    ASSERT_TRUE(shows("coder: .*\\[Diff\\].*no changes"));
    write(home / ".cache/go", "");
    EXPECT_TRUE(shows("completed  2/2.*\\+日本語"));
    keys({"Tab"});
    EXPECT_TRUE(shows("Prompt +Do the part of coder.*Result +done"));
}

TEST_F(Panel, ShowsEscapesAndDoesNotObeyThem) {
    completed({agent("a", R"(printf '\033]2;taken\007\033[2Jwiped\n')")});
    open();
    ASSERT_TRUE(shows("✓ a"));
    keys({"1"});
    EXPECT_TRUE(shows("\\^\\[\\]2;taken\\^G\\^\\[\\[2Jwiped"));
    EXPECT_THAT(tmux({"display", "-p", "#{pane_title}"}), Not(HasSubstr("taken")));
}

TEST_F(Panel, SendsAPastedMessageAndGoesOnAfterAnError) {
    start_run({agent("early", "true"),
               agent("late", "[ $TRY -gt 1 ] || await never", {{"dependsOn", {"early"}}})});
    open();
    ASSERT_TRUE(shows("● late"));
    keys({"1", "m", "hello", "Enter"});
    ASSERT_TRUE(shows("finished"));
    keys({"2", "Tab", "m"});
    tmux({"set-buffer", "quick\nfix"});
    tmux({"paste-buffer", "-p"});
    ASSERT_TRUE(shows("> quick fix"));
    keys({"Enter"});
    EXPECT_TRUE(shows("lead → late +delivered"));
    EXPECT_THAT(seen("late.2"), HasSubstr("quick\nfix"));
}

TEST_F(Panel, PausesResumesAndCancelsARecipesTasks) {
    start_run({agent("a", "await never"), agent("b", "await never")});
    open();
    ASSERT_TRUE(eventually([&] { return tries("a") == 1; }));
    ASSERT_TRUE(shows("● a"));
    keys({"1", "p"});
    ASSERT_TRUE(shows("‖ a +paused"));
    keys({"p"});
    ASSERT_TRUE(eventually([&] { return tries("a") == 2; }));
    keys({"x", "y"});
    ASSERT_TRUE(shows("– a +cancelled"));
    keys({"2", "p"});
    ASSERT_TRUE(shows("‖ b +paused"));
    keys({"c", "By hand", "Enter"});
    EXPECT_TRUE(shows("cancelled  1/1"));
}

TEST_F(Panel, ApprovesAndDenies) {
    start_run(
        {agent("ship", "true", {{"approval", true}}), agent("drop", "true", {{"approval", true}})});
    open();
    ASSERT_TRUE(shows("v to approve or deny: ship, drop"));
    keys({"v"});
    ASSERT_TRUE(shows("ship asks"));
    keys({"y"});
    ASSERT_TRUE(shows("✓ ship"));
    keys({"v", "n", "Enter"});
    ASSERT_TRUE(shows("failed  1/2"));
    EXPECT_EQ(tries("drop"), 0);
}

TEST_F(Panel, AnswersTheToolRequestsOfTheRealClaudeCode) {
    write_program("make.sh", "#!/bin/sh\ntouch \"$1\"\n");
    const ModelServer server(*this, [](const ModelRequest& request) {
        ModelReply reply =
            std::vector{run_command("./make.sh one"), run_command("./make.sh two"), say("All done")}
                .at(request.turn);
        reply.text = request.turn == 0 ? "Let me build it" : reply.text;
        return reply;
    });
    start_run({agent("gate", "await go"),
               agent("coder", "",
                     {{"backend", "claude"}, {"dependsOn", {"gate"}}, {"maxBudgetUsd", 20}})});
    open();
    ASSERT_TRUE(shows("started worker"));
    write(home / ".cache/go", "");
    ASSERT_TRUE(shows("│ Let me build it.*v to approve or deny: coder"));
    keys({"v"});
    ASSERT_TRUE(shows("coder asks.*make.sh one"));
    keys({"y"});
    ASSERT_TRUE(shows("asked[^\n]*make.sh two.*v to approve"));
    keys({"v", "n", "One is enough", "Enter"});
    ASSERT_TRUE(shows("completed  2/2"));
    EXPECT_TRUE(has("one"));
    EXPECT_FALSE(has("two"));
    EXPECT_TRUE(server.requests().back().mentions("One is enough"));
}

TEST_F(Panel, SteersATeam) {
    teammate("ann", "[ $SQUADS_TASK_ID = ann ] || await never");
    team({"task", "add", "Write the parser"});
    open();
    ASSERT_TRUE(shows("● ann +#1 Write the parser"));
    teammate("bob", "[ $SQUADS_TASK_ID = bob ] || await never");
    ASSERT_TRUE(shows("○ bob"));
    keys({"3", "r", "Enter"});
    ASSERT_TRUE(shows("● bob +#1"));
    keys({"2", "a", "y"});
    ASSERT_TRUE(shows("○ bob.*Write the parser +paused"));
    keys({"0", "Tab", "m", "Stand by", "Enter"});
    ASSERT_TRUE(shows("lead → ann +delivered.*lead → bob +delivered"));
    keys({"1", "k", "y"});
    EXPECT_TRUE(shows("– ann[^\n]*left"));
}

TEST_F(Panel, NoticesRunsThatStartStopAndResume) {
    open();
    ASSERT_TRUE(shows("There are no runs yet"));
    const std::string id = start_run({agent("a", "await go")});
    ASSERT_TRUE(shows(id + ".*running"));
    keys({"Enter"});
    ASSERT_TRUE(shows("● a"));
    keys({"x", "y"});
    ASSERT_TRUE(shows("cancelled  0/1"));
    ASSERT_EQ(squads({"resume", id, "--detach"}).exit, 0);
    ASSERT_TRUE(shows("running  0/1"));
    keys({"x", "y"});
    ASSERT_TRUE(shows("cancelled  0/1"));
    write(home / ".cache/go", "");
    keys({"p", "y"});
    EXPECT_TRUE(shows("completed  1/1"));
}

TEST_F(Panel, PicksARunOfAnotherProject) {
    const std::string id = completed({agent("a", "echo more >> two.txt")})["id"];
    make_folders(root / "other");
    open("squads panel -C " + (root / "other").string());
    ASSERT_TRUE(shows("There are no runs yet"));
    keys({"a"});
    ASSERT_TRUE(shows("all projects.*" + id));
    keys({"Enter", "Left", "Left"});
    EXPECT_TRUE(shows("✓ a.*\\+more"));
}

TEST_F(Panel, FollowsTheSizeOfTheWindow) {
    completed({agent("a", "true")});
    open();
    ASSERT_TRUE(shows("┬"));
    tmux({"resize-window", "-x", "10", "-y", "5"});
    ASSERT_TRUE(shows("too"));
    tmux({"resize-window", "-x", "60", "-y", "20"});
    ASSERT_TRUE(shows("✓ a.*\\[Transcript\\].*q quit"));
    EXPECT_THAT(screen(), Not(HasSubstr("┬")));
}

TEST_F(Panel, HonoursNoColor) {
    completed({agent("a", "true")});
    open("squads panel; NO_COLOR=1 squads panel --all");
    ASSERT_TRUE(shows("✓ a"));
    EXPECT_THAT(tmux({"capture-pane", "-ep"}), HasSubstr("\x1b[32m"));
    keys({"q"});
    ASSERT_TRUE(shows("Runs of all projects.*completed"));
    keys({"Enter"});
    ASSERT_TRUE(shows("✓ a"));
    EXPECT_THAT(tmux({"capture-pane", "-ep"}), Not(::testing::ContainsRegex("\x1b\\[3[0-8]")));
}

TEST_F(Panel, RestoresTheTerminalHoweverItEnds) {
    open("ulimit -c 0; stty -g > before");
    const std::vector<std::pair<std::string, int>> endings{
        {"q", 0},   {"C-q", 0},    {"C-c", 0},   {"Escape", 0},
        {"C-z", 0}, {"", SIGTERM}, {"", SIGHUP}, {"", SIGSEGV}};
    for (const auto& [key, signal] : endings) {
        SCOPED_TRACE(fmt::format("{} {}", key, signal));
        fs::remove(project / "after");
        keys({"squads panel; stty -g > after", "Enter"});
        ASSERT_TRUE(shows("There are no runs yet"));
        signal == 0 ? keys({key}) : void(::kill(panel_process(), signal));
        ASSERT_TRUE(eventually([&] { return !read("after").empty(); }));
        EXPECT_EQ(read("after"), read("before"));
        EXPECT_TRUE(eventually(
            [&] { return tmux({"display", "-p", "#{alternate_on}#{cursor_flag}"}) == "01\n"; }));
        if (key == "C-z") {
            keys({"fg; echo back$?", "Enter"});
            ASSERT_TRUE(shows("There are no runs yet"));
            keys({"q"});
            ASSERT_TRUE(shows("back0"));
        }
    }
}

TEST_F(Panel, IsNeverWokenBesideAnIdleRunner) {
    start_run({agent("a", "true", {{"approval", true}})});
    open();
    ASSERT_TRUE(shows("v to approve"));
    const pid_t process = panel_process();
    EXPECT_TRUE(eventually([&] {
        const std::string before = switches(process);
        std::this_thread::sleep_for(std::chrono::milliseconds(1500));
        return switches(process) == before;
    }));
}

TEST_F(Panel, KeepsUpWithTwoThousandTasks) {
    Json steps = Json::array();
    for (int step = 1; step <= 2000; ++step) {
        steps.push_back({{"name", fmt::format("t{}", step)}, {"prompt", "Hello"}});
    }
    Scratch::recipe(steps);
    ASSERT_EQ(squads({"run", "r.json", "--echo", "--detach"}).exit, 0);
    open();
    ASSERT_TRUE(shows("completed  2000/2000"));
    keys({"End"});
    EXPECT_TRUE(shows("2000 of 2000.*t2000: .*completed"));
}

}  // namespace squads::testing
