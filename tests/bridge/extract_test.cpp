// `memory extract`, through a model and through mem0.
#include "bridge.hpp"

namespace squads::testing {

class Extraction : public BridgeTest {
protected:
    const std::string key = "ghp_" + std::string(30, '7');
    const fs::path learnings = ".agents/memory/general/shared/learnings.md";

    void SetUp() override {
        append(transcript,
               said("user", "Deploy with " + key) + said("assistant", "Warm the cache"));
        append(
            transcript.parent_path() / "old.jsonl",
            said("user", "LAST WEEK",
                 {{"sessionId", "older"}, {"timestamp", format_iso_time(now_ms() - 600'000'000)}}));
        append(transcript.parent_path() / "far.jsonl",
               said("user", "ANOTHER PROJECT", {{"sessionId", "far"}, {"cwd", root}}));
    }

    Json extract(Words arguments = {}) {
        arguments.insert(arguments.begin(), {"memory", "extract"});
        return json(arguments);
    }

    void answer_with(const std::string& script) {
        write(
            home / ".squad/config.yaml",
            Json{{"backend", "mine"}, {"backends", {{"mine", {{"command", {"sh", "-c", script}}}}}}}
                .dump());
    }
};

TEST_F(Extraction, TheRealClaudeCodeMakesLearningsOnceAndSeesNoSecret) {
    const std::string invented = "sk-ant-" + std::string(30, '8');
    const ModelServer server(*this, [&](const ModelRequest&) {
        return say("## Learnings\n- Warm the cache before a deploy.\n- Its key is " + invented);
    });
    EXPECT_EQ(extract({"--dry-run"})["messages"], 2);
    EXPECT_THAT(server.requests(), IsEmpty());

    const Json run = extract();
    ASSERT_EQ(run["status"], "completed") << run;
    EXPECT_EQ(run["budgetUsd"], 1);
    ASSERT_EQ(server.requests().size(), 1);
    const ModelRequest request = server.requests()[0];
    EXPECT_THAT(request.model, HasSubstr("haiku"));
    EXPECT_THAT(request.tools, Not(Contains("Write")));
    EXPECT_THAT(request.said, AllOf(HasSubstr("Deploy with [secret]"), Not(HasSubstr("LAST WEEK")),
                                    Not(HasSubstr("ANOTHER PROJECT"))));
    EXPECT_THAT(read(learnings),
                AllOf(HasSubstr("Warm the cache before"), Not(HasSubstr(invented))));
    EXPECT_EQ(spawn({"grep", "-rl", key, home, project}).wait().out, transcript.string() + "\n");

    // Nor is the extraction's own conversation extracted.
    EXPECT_EQ(extract()["messages"], 0);
    append(transcript, said("user", "One more thing"));
    EXPECT_EQ(extract({"-d"})["messages"], 1);
}

TEST_F(Extraction, HoursAndSessionChooseTheMessages) {
    EXPECT_EQ(extract({"-d", "--hours", "200"})["messages"], 3);
    EXPECT_EQ(extract({"-d", "-h", "48"})["messages"], 2);
    EXPECT_EQ(extract({"-d", "-h", "200"})["messages"], 3);
    EXPECT_EQ(extract({"-d", "-s", "old"})["excerpts"][0]["session"], "older");
    EXPECT_EQ(extract({"-d", "-s", "far"})["error"]["code"], "unknown_session");
}

TEST_F(Extraction, AFolderDoesNotTakeTheConversationsOfTheProjectsWithinIt) {
    EXPECT_EQ(extract({"-d"})["messages"], 2);
    const Json above = extract({"-d", "-C", root});
    ASSERT_EQ(above["messages"], 1);
    EXPECT_EQ(above["excerpts"][0]["session"], "far");
}

TEST_F(Extraction, AHooksBadNameForASquadLosesNoLearning) {
    open_bridge();
    post("/api/conversations", {{"content", "hello"}, {"session_id", "hook"}, {"squad", "../x y"}});
    answer_with("cat >/dev/null; echo '- Pin the compiler.'");
    EXPECT_EQ(extract({"-s", "hook"})["status"], "completed");
    EXPECT_THAT(read(learnings), HasSubstr("Pin the compiler."));
    EXPECT_EQ(extract({"-d", "-s", "hook"})["messages"], 0);
}

TEST_F(Extraction, WhatFailedIsTriedAgainAndNothingIsNoLearning) {
    answer_with("cat >/dev/null; exit 1");
    EXPECT_EQ(extract()["status"], "failed");
    answer_with("cat >/dev/null; echo I found nothing of note here.");
    EXPECT_EQ(extract()["status"], "completed");
    EXPECT_FALSE(has(learnings));
    EXPECT_EQ(extract()["messages"], 0);
}

TEST_F(Extraction, WhatARunIsWorkingOnIsLeftToIt) {
    answer_with("cat >/dev/null; until [ -e go ]; do sleep 0.02; done; echo '- Pin the compiler.'");
    Child first = start({"memory", "extract"});
    ASSERT_TRUE(eventually([&] { return json({"runs"})["runs"].size() == 1; }));
    EXPECT_EQ(extract({"-d"})["messages"], 0);
    write("go", "");
    EXPECT_EQ(first.wait().exit, 0);
    EXPECT_THAT(read(learnings), HasSubstr("Pin the compiler."));
}

TEST_F(Extraction, Mem0GetsEachMessageOnceItHasTakenIt) {
    std::vector<Json> taken;
    const LoopbackSite mem0([&, posts = 0](const auto& in, auto& out, size_t) mutable {
        if (in.method != "POST" || in.path != "/memories") {
            out.status = 404;
        } else if (++posts == 1) {
            out.status = 500;
        } else {
            taken.push_back(parse_json(in.body));
            out.set_content(R"({"results":[{"id":"1","memory":"m","event":"ADD"}]})",
                            "application/json");
        }
    });
    variables["MEM0_API_URL"] = mem0.url() + "/";
    EXPECT_EQ(extract({"-d", "--local"})["to"], "learnings");
    EXPECT_EQ(extract()["error"]["code"], "server");
    EXPECT_EQ(extract()["memories"], 1);
    EXPECT_EQ(extract()["messages"], 0);
    ASSERT_EQ(taken.size(), 1);
    EXPECT_EQ(taken[0]["run_id"], "one");
    EXPECT_EQ(taken[0]["user_id"], "general");
    EXPECT_EQ(taken[0]["messages"][0],
              (Json{{"role", "user"}, {"content", "Deploy with [secret]"}}));
}

}  // namespace squads::testing
