// `memory search`, over transcripts and what the bridge has captured.
#include "bridge.hpp"

namespace squads::testing {

using ::testing::UnorderedElementsAre;

class ConversationSearch : public BridgeTest {};

TEST_F(ConversationSearch, FiltersByRoleImportanceAndProject) {
    const Json blocks =
        parse_json(R"([{"type": "thinking", "thinking": "Perhaps the cache is stale"},
        {"type": "text", "text": "We decided to drop the cache"},
        {"type": "tool_use", "input": {"text": "cache"}}])");
    append(transcript,
           said("user", "Why is caching so slow at the Café?") + said("assistant", blocks));
    append(transcript.parent_path() / "two.jsonl", said("user", "another cache", {{"cwd", root}}));
    EXPECT_EQ(found({"cache"}).size(), 3);
    EXPECT_EQ(found({"cache", "-l", "2"}).size(), 2);
    EXPECT_THAT(found({"cafe", "caches"}), ElementsAre(HasSubstr("Why")));
    EXPECT_THAT(found({"cache", "-r", "Thinking"}), ElementsAre(HasSubstr("stale")));
    EXPECT_THAT(found({"cache", "-i", "high"}), ElementsAre(HasSubstr("decided")));
    EXPECT_THAT(found({"anoth*", "--all"}), ElementsAre("another cache"));
    EXPECT_THAT(found({"another"}), IsEmpty());
    EXPECT_EQ(squads({"memory", "search", "cache", "-r", "boss"}).exit, 2);
}

TEST_F(ConversationSearch, TheBestMatchIsFirst) {
    append(transcript,
           said("user", "redis, redis") + said("user", "a long talk that names redis once"));
    for (int count = 0; count < 5; ++count) {
        append(transcript, said("user", fmt::format("other {}", count)));
    }
    EXPECT_THAT(found({"redis"}), ElementsAre("redis, redis", HasSubstr("once")));
}

TEST_F(ConversationSearch, FindsSignsAndWordsOfScriptsWithoutSpaces) {
    const Words texts{"we write C++17",        "plan c",   "C# and count++",
                      "我们用Redis缓存来加速", "存在缓慢", "ログインのバグを直して",
                      "캐시를 지우세요",       "ล้างแคชก่อน"};
    for (const std::string& text : texts) {
        append(transcript, said("user", text));
    }
    const std::map<std::string, size_t> cases{{"c++", 0},   {"c#", 2},   {"count", 2}, {"缓存", 3},
                                              {"redis", 3}, {"バグ", 5}, {"캐시", 6},  {"แคช", 7}};
    for (const auto& [query, index] : cases) {
        const Json results = json({"memory", "search", query})["results"];
        ASSERT_EQ(results.size(), 1) << query;
        EXPECT_EQ(results[0]["content"], texts[index]);
        EXPECT_EQ(results[0]["snippet"], texts[index]);
    }
}

TEST_F(ConversationSearch, AShellCommandsOutputIsNotSpeech) {
    append(transcript, said("user", "<bash-stdout>zebra</bash-stdout><bash-stderr></bash-stderr>"));
    EXPECT_THAT(found({"zebra"}), IsEmpty());
}

TEST_F(ConversationSearch, AMessageWithoutAFolderBelongsWhereItsSessionDoes) {
    open_bridge();
    post("/api/conversations", {{"session_id", "far"}, {"content", "zebra before"}});
    append(transcript, said("user", "hello", {{"sessionId", "far"}, {"cwd", root}}));
    EXPECT_THAT(found({"zebra"}), IsEmpty());
    post("/api/conversations", {{"session_id", "far"}, {"content", "zebra after"}});
    EXPECT_THAT(found({"zebra"}), IsEmpty());
    EXPECT_EQ(get("/api/conversations/search?q=zebra&project=" + root.string() + "/")["count"], 2);
}

TEST_F(ConversationSearch, ACapturedTimeIsReadOrRefused) {
    open_bridge();
    for (const char* time :
         {"2026-02-03T15:30:00+05:30", "2026-02-03 10:00:00", "2026-02-03T02:00:00.000000-0800"}) {
        post("/api/conversations", {{"content", time}, {"created_at", time}});
        EXPECT_EQ(get("/api/conversations/recent")["conversations"][0]["created_at"],
                  "2026-02-03T10:00:00.000Z");
    }
    EXPECT_EQ(get("/api/conversations/recent?since=1770112800000")["count"], 3);
    const char* vague = R"({"content": "x", "created_at": "yesterday"})";
    EXPECT_EQ(client().Post("/api/conversations", vague, "application/json")->status, 400);
}

TEST_F(ConversationSearch, ReadsPiAndCodex) {
    const auto fill = [&](const char* text) { return replace_all(text, "HERE", project.native()); };
    append(home / ".pi/agent/sessions/x/a.jsonl", fill(R"({"type":"session","id":"p","cwd":"HERE"}
{"type":"message","message":{"role":"user","content":[{"type":"text","text":"zebra of pi"}]}})"));
    append(home / ".codex/sessions/b.jsonl",
           fill(R"({"type":"session_meta","payload":{"id":"c","cwd":"HERE"}}
{"type":"response_item","payload":{"type":"reasoning","summary":[{"type":"summary_text","text":"zebra?"}]}}
{"type":"response_item","payload":{"role":"assistant","content":[{"type":"output_text","text":"zebra!"}]}})"));
    EXPECT_THAT(found({"zebra"}), UnorderedElementsAre("zebra of pi", "zebra?", "zebra!"));
    EXPECT_EQ(json({"memory", "search", "zebra", "-r", "thinking"})["results"][0]["session"], "c");
}

TEST_F(ConversationSearch, FollowsFilesThatGrowForkAndAreRewritten) {
    const std::string first = said("user", "zebra one");
    const std::string second = said("user", "zebra two");
    append(transcript, "\xEF\xBB\xBF" + replace_all(first, "\n", "\r\n") + "\nnot json\n" +
                           second.substr(0, 40));
    EXPECT_EQ(found({"zebra"}).size(), 1);
    append(transcript, second.substr(40));
    append(transcript.parent_path() / "fork.jsonl", replace_all(first, "\"one\"", "\"fork\""));
    EXPECT_EQ(found({"zebra"}).size(), 2);
    write(transcript, said("user", "zebra three" + std::string(900, '.')) + second);
    EXPECT_EQ(found({"zebra"}).size(), 3);
}

TEST_F(ConversationSearch, AQueryIsNeverSyntax) {
    append(transcript, said("user", "c++ is NOT \"near\" content:x"));
    EXPECT_EQ(found({"c++ NOT ( \"near\" content:x"}).size(), 1);
    open_bridge();
    Dice dice(3);
    for (int round = 0; round < 200; ++round) {
        get("/api/conversations/search?q=%22" +
            dice.text({"%22", "*", "%20", "OR", "NEAR(", ")", "%00", "%ff", "-", "%5E", ":", "x"},
                      8));
    }
}

TEST_F(ConversationSearch, TheBridgeCapturesBothShapesOnce) {
    open_bridge();
    const Json message{{"session_id", "s"}, {"role", "user"}, {"content", "zebra crossing"}};
    EXPECT_EQ(post("/api/conversations", message)["queued"], 1);
    EXPECT_EQ(post("/api/conversations", parse_json(R"({
        "metadata": {"session_id": "s", "importance": "high"},
        "messages": [{"content": "zebra crossing"}, {"role": "assistant", "content": "zebras"}]})"))
                  ["queued"],
              1);
    EXPECT_EQ(get("/api/conversations/recent")["count"], 2);
    const Json hits = get("/api/conversations/search?q=zebra&importance=high")["results"];
    ASSERT_EQ(hits.size(), 1);
    EXPECT_EQ(hits[0]["session_id"], "s");
    EXPECT_EQ(hits[0]["role"], "assistant");
    for (const char* query : {"", "q=a&limit=x", "q=a&importance=huge"}) {
        EXPECT_EQ(client().Get(fmt::format("/api/conversations/search?{}", query))->status, 400);
    }
    EXPECT_EQ(client().Post("/api/conversations", R"({"content":1})", "text/plain")->status, 400);
}

TEST_F(ConversationSearch, AsksABridgeThatKeepsItsOwnStoreAndOutlivesIt) {
    variables["XDG_STATE_HOME"] = root / "remote";
    open_bridge();
    variables.erase("XDG_STATE_HOME");
    post("/api/conversations", {{"content", "zebra afar"}, {"working_dir", project}});
    post("/api/conversations", {{"content", "a llama"}, {"working_dir", project}});
    append(transcript, said("user", "zebra here"));
    EXPECT_EQ(found({"zebra"}).size(), 1);
    variables["SQUADS_BRIDGE_URL"] = url;
    EXPECT_THAT(found({"zebra"}), UnorderedElementsAre("zebra afar", "zebra here"));
    EXPECT_EQ(json({"memory", "extract", "-d"})["messages"], 3);
    bridge.reset();
    const Result result = squads({"memory", "search", "here"});
    EXPECT_THAT(result.out, HasSubstr("zebra here"));
    EXPECT_THAT(result.err, HasSubstr("without the bridge"));
}

TEST_F(ConversationSearch, SecretsAreMaskedAndProseIsNot) {
    variables["MY_SERVICE_TOKEN"] = "known-by-its-variable";
    open_bridge();
    auto kept = [&, session = 0](const std::string& text) mutable {
        const std::string id = fmt::format("{}.", ++session);
        post("/api/conversations", {{"session_id", id}, {"working_dir", id}, {"content", text}});
        return text_of(
            get("/api/conversations/recent?session=" + id)["conversations"][0]["content"]);
    };
    const std::string tail = "0123456789abcdefghijABCD";
    const std::map<std::string, std::string> cases{
        {"use known-by-its-variable.", "use [secret]."},
        {"(sk-ant-" + tail + ") ghp_" + tail + " AKIA" + tail, "([secret]) [secret] [secret]"},
        {"DB_PASSWORD=swordfish make", "DB_PASSWORD=[secret] make"},
        {R"({"apiKey": "two words"})", R"({"apiKey": "[secret]"})"},
        {R"({\"password\": \"a b\"})", R"({\"password\": \"[secret]\"})"},
        {"key:\\nsk-ant-" + tail, "key:\\n[secret]"},
        {"PGPASSWORD=abc psql", "PGPASSWORD=[secret] psql"},
        {"accessKey: abc12345 SECRET_KEY_BASE=abcdef",
         "accessKey: [secret] SECRET_KEY_BASE=[secret]"},
        {"curl -u 'me:swordfish' x", "curl -u 'me:[secret]' x"},
        {"Authorization: token " + tail, "Authorization: token [secret]"},
        {"postgres://me:ab/cd@db/x", "postgres://me:[secret]@db/x"},
        {"https://a/?key=" + tail + "&b=1", "https://a/?key=[secret]&b=1"},
        {"https://hooks.slack.com/services/T/B/x", "https://hooks.slack.com/services/[secret]"},
        {"my password is hunter2", "my password is [secret]"},
        {"curl --token abc12345 x", "curl --token [secret] x"},
        {"postgres://me:p@ss@db/x", "postgres://me:[secret]@db/x"},
        {"Authorization: Bearer " + tail, "Authorization: Bearer [secret]"},
        {"a eyJhbGciOi.eyJzdWIi.c2ln b", "a [secret] b"},
        {"a\n-----BEGIN RSA PRIVATE KEY-----\nMII\n-----END RSA PRIVATE KEY-----\nb",
         "a\n[secret]\nb"}};
    for (const auto& [text, masked] : cases) {
        EXPECT_EQ(kept(text), masked);
    }
    for (const char* prose :
         {"the token: expired, see http://host:80/a@b", "TOKEN=$FROM_ENV", "max_tokens=100000",
          "Basic authentication/authorization", "run -u 1000:1000", "http://[::1]:80/a@b",
          "the password is required"}) {
        EXPECT_EQ(kept(prose), prose);
    }
    Dice dice(4);
    for (int round = 0; round < 100; ++round) {
        const std::string once = kept(
            "x " +
            dice.text({"token", "=", ":", "\"", " ", "://", "@", "abc12345", "\n", "Bearer"}, 12));
        EXPECT_EQ(kept(once), once);
    }
}

}  // namespace squads::testing
