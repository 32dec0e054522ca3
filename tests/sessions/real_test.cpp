// The six real assistants, all at once, each held in a call to the model.
#include <atomic>

#include "assistants/profile.hpp"
#include "crowd.hpp"

namespace squads::testing {

using RealAssistants = Crowd;

TEST_F(RealAssistants, EachIsSeenOnceInItsOwnFolderAndCanBeEnded) {
    const std::map<std::string, Words> prompts{
        {"claude", {"-p"}},    {"codex", {"exec", "--skip-git-repo-check"}},
        {"copilot", {"-p"}},   {"gemini", {"--skip-trust", "-p"}},
        {"opencode", {"run"}}, {"pi", {"-p"}}};
    std::atomic<bool> over = false;
    std::list<ModelServer> servers;
    std::map<std::string, std::atomic<bool>> called;
    std::map<std::string, Json> expected;
    for (auto [name, argv] : prompts) {
        servers.emplace_back([&over, &has_called = called[name]](const ModelRequest&) {
            has_called = true;
            over.wait(false);
            return say("done");
        });
        profiles().at(name).connect(*this, servers.back().url());
        argv.insert(argv.begin(), {"env", name});
        argv.emplace_back("Say hello");
        make_folders(directory = project / "site" / name);
        expected[name] = {{"pid", crowd_.emplace_back(spawn(argv)).pid()}, {"cwd", directory}};
    }
    directory = project;
    for (const auto& entry : called) {
        const auto has_called = [&] { return entry.second.load(); };
        EXPECT_TRUE(eventually(has_called) || eventually(has_called) || eventually(has_called))
            << entry.first;
    }

    const Json found = json({"sessions", "-v"})["sessions"];
    EXPECT_EQ(found.size(), prompts.size()) << found;
    for (const Json& session : found) {
        EXPECT_EQ(Json({{"pid", session["pid"]}, {"cwd", session["cwd"]}}),
                  expected[session["tool"]]);
        EXPECT_EQ(session["squad"], "web");
        if (std::set<Json>{"claude", "codex", "copilot"}.contains(session["tool"])) {
            EXPECT_TRUE(session["conversation"].is_string()) << session;
        }
    }
    std::list<Child> enders;
    for (const Json& session : found) {
        enders.push_back(start({"workers", "-k", text_of(session["pid"])}));
    }
    for (Child& ender : enders) {
        EXPECT_EQ(ender.wait().exit, 0);
    }
    EXPECT_THAT(sessions(), IsEmpty());
    over = true;
    over.notify_all();
}

TEST_F(RealAssistants, ClaudesInstalledHookRegistersItsSession) {
    const ModelServer server(*this, [](const ModelRequest&) { return say("done"); });
    ASSERT_EQ(squads({"install", "claude"}).exit, 0);
    directory = project / "site";
    ASSERT_EQ(shell("claude -p hello").exit, 0);
    const Json recent = json({"sessions", "history"})["recentSessions"];
    ASSERT_EQ(recent.size(), 1) << recent;
    EXPECT_EQ(recent[0]["tool"], "claude");
    EXPECT_EQ(recent[0]["squad"], "web");
    EXPECT_EQ(recent[0]["active"], false);
}

}  // namespace squads::testing
