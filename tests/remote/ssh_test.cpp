// Tasks on another machine are ordinary tasks.
#include "remote/ssh.hpp"

#include "../../plugins/executors/remote/frames.hpp"

namespace squads::testing {

TEST_F(SshTask, CheckedWorkIsMergedAndArtifactsAreHandedOn) {
    config["check"] = "test $(hostname) = far && test -e ready.log && ! grep -q bad *.txt";
    config["setup"] = "cp local.log ready.log";
    config["copy"] = {"local.log"};
    write("local.log", "");
    const Json run = completed(
        {agent("a", R"([ $TRY = 1 ] && echo bad > a.txt || hostname > a.txt
echo "see $PWD/a.txt" > "$SQUADS_OUTPUT_PATH")"),
         {{"name", "b"},
          {"dependsOn", {"a"}},
          {"run", R"(cat a.txt "$SQUADS_ARTIFACT_DIR/a.md"; git log --format=%s | tail -1)"}}},
        {"--worktree"});
    EXPECT_EQ(git("show squads/" + text_of(run["id"]) + ":a.txt"), "far\n");
    EXPECT_EQ(seen("a.tries"), "xx");
    EXPECT_EQ(answer(run, "a"), "see " + text_of(task_of(run, "a")["workspace"]) + "/a.txt\n");
    EXPECT_THAT(answer(run, "b"), AllOf(HasSubstr("far\nsee "), HasSubstr("First")));
    EXPECT_THAT(events(), HasSubstr("runs on far"));
    EXPECT_EQ(git("status --porcelain"), "");
}

TEST_F(SshTask, EveryKindOfChangeComesBackToADirtyCheckout) {
    write("one.txt", "edited\r\n");
    write("new file", "untracked\n");
    write(".gitignore", "r.json\n");
    write(".squad/secrets.yaml", "{}\n");
    completed({agent("a", R"(git status --porcelain > "$SEEN/status"; ls -A .squad > "$SEEN/ours"
printf 'more \r\n' >> one.txt; mv 'new file' 'né w'; rm two.txt; mkdir two.txt
printf '\0\1\377' > two.txt/binary; chmod +x one.txt; ln -s one.txt link)")});
    EXPECT_THAT(seen("status"), AllOf(HasSubstr(" M one.txt"), HasSubstr("?? \"new file")));
    EXPECT_EQ(seen("ours"), "runs\n");
    EXPECT_EQ(read("one.txt") + read("né w"), "edited\r\nmore \r\nuntracked\n");
    EXPECT_EQ(read("two.txt/binary"), std::string("\0\1\377", 3));
    EXPECT_EQ(shell("test -x one.txt && test -L link && ! test -e 'new file'").exit, 0);
    EXPECT_EQ(git("diff --cached"), "");
}

TEST_F(SshTask, AShallowCloneAndARepositoryWithNoCommitTravelToo) {
    const Json step{{"name", "a"}, {"run", "git log --format=%s; cat one.txt; echo x >> two.txt"}};
    git("commit -q --allow-empty -m Second && git rev-parse HEAD > .git/shallow");
    EXPECT_EQ(answer(completed({step}), "a"), "Second\none\n");
    fs::remove_all(project / ".git");
    git("init -q");
    EXPECT_EQ(answer(completed({step}), "a"), "one\n");
    EXPECT_EQ(read("two.txt"), "two\nx\nx\n");
}

TEST_F(SshTask, WhatIsIgnoredHereStaysIgnoredAndStaysHere) {
    write(home / ".config/git/ignore", "*.pyc\n");
    write(".gitignore", "r.json\n.squad/\n.env\n");
    git("add .gitignore && git commit -qm Ignore");
    write(".env", "PRIVATE");
    write("t.pyc", "mine");
    const Json run =
        completed({{{"name", "a"}, {"run", "echo '!.env' > .gitignore; echo x > t.pyc"}},
                   {{"name", "b"}, {"dependsOn", {"a"}}, {"run", "ls -A"}}});
    EXPECT_THAT(answer(run, "b"), AllOf(HasSubstr("one.txt"), Not(HasSubstr(".env"))));
    EXPECT_EQ(read("t.pyc"), "mine");
}

TEST_F(SshTask, ARepositoryMadeThereComesBackAsFilesAndOneHereIsNamed) {
    completed({{{"name", "a"}, {"run", "git init -q in; git init -q in/ner; echo x > in/ner/f"}}});
    EXPECT_EQ(read("in/ner/f"), "x\n");
    git("init -q vendor && git -C vendor commit -q --allow-empty -m Theirs");
    EXPECT_THAT(begin({agent("a", "true")}).wait().out, HasSubstr("vendor is a repository"));
}

TEST_F(SshTask, LargeStreamsArriveWhole) {
    const Json run = completed({{{"name", "a"}, {"run", "seq 1000000 | tee many.txt"}}});
    EXPECT_EQ(answer(run, "a").size(), 6'888'896);
    EXPECT_TRUE(answer(run, "a") == read("many.txt"));
}

TEST_F(SshTask, ALostCheckIsRunAgainWithoutItsAgent) {
    config["check"] = "! mkdir ~/.cache/once || sleep 600";
    Child runner = begin({agent("a", "echo x > made.txt")}, {"--worktree"});
    ASSERT_TRUE(eventually([&] { return has(far->home / ".cache/once"); }));
    far->kill();
    far->start();
    EXPECT_EQ(runner.wait().exit, 0) << events();
    EXPECT_EQ(seen("a.tries"), "x");
}

TEST_F(SshTask, AMachineThatIsAlwaysLostIsGivenUp) {
    const Json run = begin({agent("a", "kill -9 $PPID")}).wait().json();
    EXPECT_EQ(task_of(run, "a")["errorCode"], "crash");
    EXPECT_EQ(seen("a.tries"), "xxxxxx");
}

TEST_F(SshTask, OnlyNamedVariablesTravelAndLandlockHolds) {
    variables["MINE"] = "private";
    variables["SENT_KEY"] = "named";
    config["ssh"]["forward"] = {"SENT_*"};
    const Json run = completed({agent("a", R"(echo "$MINE:$SENT_KEY"; touch ~/outside made.txt)",
                                      {{"permissions", "read"}})});
    EXPECT_EQ(answer(run, "a"), ":named\ndone\n");
    EXPECT_FALSE(has(far->home / "outside") || has("made.txt"));
}

TEST_F(SshTask, AVariableThatABackendExtendsDoesNotTravelUnasked) {
    variables["OPENCODE_CONFIG_CONTENT"] = R"({"apiKey": "private"})";
    far->install("opencode", "env > ~/.cache/variables");
    const Json run = begin({agent("a", "", {{"backend", "opencode"}})}).wait().json();
    EXPECT_THAT(text_of(task_of(run, "a")["error"]), HasSubstr("`ssh.forward`"));
    EXPECT_EQ(seen("variables"), "");
}

TEST_F(SshTask, TheSandboxIsMadeOverThere) {
    if (squads({"doctor", "--on", "bubblewrap"}).exit != 0) {
        GTEST_SKIP() << "no sandbox";
    }
    write(far->home / "private", "PRIVATE");
    config["check"] = "test -e made.txt && ! test -e ~/private";
    far->install("worker", R"((cat ~/private; git log --format=%s) > "$SQUADS_OUTPUT_PATH"
echo x > made.txt)");
    const Json run = completed({agent("a", "")}, {"--sandbox"});
    EXPECT_EQ(answer(run, "a") + read("made.txt"), "First\nx\n");
}

TEST_F(SshTask, ATaskThatTimesOutKeepsWhatItHadDone) {
    const Json run =
        begin({agent("a", "echo half > one.txt; sleep 600", {{"timeoutSec", 1}})}).wait().json();
    EXPECT_EQ(task_of(run, "a")["errorCode"], "timeout");
    EXPECT_EQ(read("one.txt"), "half\n");
    EXPECT_FALSE(far_runs("sleep"));
}

TEST_F(SshTask, ALostMachineCostsNoRetryAndNoneOfItsWorkIsTaken) {
    Child runner = begin({agent("a", "echo $TRY >> one.txt; [ $TRY = 2 ] || sleep 600")});
    ASSERT_TRUE(eventually([&] { return far_runs("sleep 600"); }));
    far->kill();
    far->start();
    EXPECT_EQ(runner.wait().exit, 0) << events();
    EXPECT_EQ(read("one.txt"), "one\n2\n");
    EXPECT_THAT(events(), HasSubstr("lost far"));
}

TEST_F(SshTask, AKilledRunnerLeavesNothingRunning) {
    const Child runner = begin({agent("a", "trap '' TERM HUP; setsid sleep 601 & sleep 600")});
    ASSERT_TRUE(eventually([&] { return far_runs("sleep 601"); }));
    runner.signal(SIGKILL);
    EXPECT_TRUE(eventually([&] { return !far_runs("sleep") && !far_runs("remote-link"); }));
}

// With the client frozen, no connection closes. Each side has to give up by itself.
TEST_F(SshTask, SilenceEndsBothSidesAndTheStaleAttemptChangesNothing) {
    variables["SQUADS_SILENCE_MS"] = "1500";
    far->install("squads", fmt::format("SQUADS_SILENCE_MS=1500 exec '{}' \"$@\"", program));
    config["ssh"].erase("program");
    Child runner = begin({agent("a", "echo $TRY >> one.txt; [ $TRY = 2 ] || sleep 600")});
    ASSERT_TRUE(eventually([&] { return far_runs("sleep 600"); }));
    ::kill(processes_named(*this, "ssh ").at(0), SIGSTOP);
    EXPECT_TRUE(eventually([&] { return !far_runs("sleep"); }));
    EXPECT_EQ(runner.wait().exit, 0) << events();
    EXPECT_EQ(read("one.txt"), "one\n2\n");
    EXPECT_THAT(events(), HasSubstr("it fell silent"));
}

TEST_F(SshTask, ChangesThatNoLongerFitAreAllRefusedAndKept) {
    Child runner = begin({agent("a", R"(echo far | tee one.txt > two.txt; touch "$SEEN/began"
until [ -e "$SEEN/go" ]; do sleep 0.02; done)")});
    ASSERT_TRUE(eventually([&] { return has(far->home / ".cache/began"); }));
    write("two.txt", "mine\n");
    write(far->home / ".cache/go", "");
    EXPECT_THAT(text_of(task_of(runner.wait().json(), "a")["error"]), HasSubstr("are kept in"));
    EXPECT_EQ(read("one.txt") + read("two.txt"), "one\nmine\n");
    EXPECT_THAT(shell("cat .squad/runs/*/logs/*.patch").out, HasSubstr("+far"));
}

// The far side is a script that passes the trial, and then answers with a patch of its own.
TEST_F(SshTask, APatchCannotWriteInGitOrOutsideTheTree) {
    using remote::Kind;
    config["ssh"]["program"] = "canned";
    far->install("canned", "cat ~/frames; cat > /dev/null");
    for (const char* path : {".git/hooks/pre-commit", "../outside"}) {
        const std::string patch = fmt::format(
            "diff --git a/{0} b/{0}\nnew file mode 100755\n--- /dev/null\n+++ b/{0}\n@@ -0,0 +1 "
            "@@\n+x\n",
            path);
        write(far->home / "frames",
              std::string(remote::greeting) +
                  remote::encode(Kind::Hello, R"({"version":")" SQUADS_VERSION R"("})") +
                  remote::encode(Kind::Patch, patch) + remote::encode(Kind::Ending, "{}"));
        EXPECT_THAT(begin({agent("a", "")}).wait().out, HasSubstr("were not taken"));
        EXPECT_FALSE(has(path));
    }
}

TEST_F(SshTask, WhatIsWrongOverThereIsNamedBeforeTheStart) {
    save_config();
    EXPECT_THAT(squads({"doctor", "--on", "ssh"}).out, HasSubstr("far has squads " SQUADS_VERSION));

    fs::remove(far->bin / "worker");
    expect_refusal("`worker` is not installed on far");

    config["ssh"]["program"] = "older";
    expect_refusal("older: not found");
    far->install("older", "cat ~/frames");
    write(far->home / "frames",
          std::string(remote::greeting) +
              remote::encode(remote::Kind::Hello, R"({"version":"0.0.1","machine":"far"})"));
    expect_refusal("far has squads 0.0.1");

    far->kill();
    expect_refusal("cannot start squads on far");
    EXPECT_EQ(squads({"doctor", "--on", "ssh"}).exit, 1);
}

TEST_F(SshTask, WhatIsWrongHereIsNamedBeforeTheStart) {
    write(".gitmodules", "");
    expect_refusal("submodules");
    fs::remove(project / ".gitmodules");
    write(".gitattributes", "*.bin filter=lfs\n");
    expect_refusal("Git LFS");
    fs::remove_all(project / ".git");
    expect_refusal("is in no repository");
    config["ssh"]["forwards"] = "KEY";
    expect_refusal("config.yaml:1");
    write(".squad/config.yaml", Json{{"ssh", far->config()}}.dump());
    config.erase("ssh");
    expect_refusal("no machine is named");
}

}  // namespace squads::testing
