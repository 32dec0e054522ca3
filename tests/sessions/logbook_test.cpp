#include <squads/support/calendar.hpp>
#include <squads/support/format.hpp>

#include "crowd.hpp"

namespace squads::testing {

class Logbook : public Crowd {
protected:
    static constexpr const char* log = ".agents/sessions/history.jsonl";

    Words active() const { return names_in(project / ".agents/sessions/active"); }

    Words logged() const {
        Words types;
        const std::string text = read(log);
        for (const std::string_view line : split(text, '\n')) {
            const Json event = parse_json_if_any(line);
            types.push_back(event.is_object() ? text_of(event["type"]) : "broken");
        }
        return types;
    }

    // So many minutes into the day before yesterday.
    static std::string at(int minutes) {
        return format_iso_time(start_of(Period::Day, now_ms() - 2 * day_ms) + minutes * 60'000L);
    }

    static std::string event(const char* type, const char* id, const Json& squad,
                             const std::string& ts, Json more = Json::object()) {
        more.update({{"type", type}, {"sessionId", id}, {"squad", squad}, {"ts", ts}});
        return more.dump() + "\n";
    }
};

TEST_F(Logbook, ASessionIsThatOfTheAssistantAboveHoweverManyShellsLieBetween) {
    const pid_t pid = launch_running(
        "sh -c 'squads session start -s DOCS; :'; sh -c 'squads session start; :'; squads session "
        "heartbeat",
        "site");
    const Json found = sessions();
    ASSERT_EQ(found.size(), 1) << found;
    EXPECT_EQ(found[0]["pid"], pid);
    EXPECT_EQ(found[0]["squad"], "docs");
    EXPECT_THAT(active(), ElementsAre(text_of(found[0]["sessionId"]) + ".json"));

    launch_running("sh -c 'squads session start; :'; sh -c 'squads session stop; :'");
    EXPECT_EQ(active().size(), 1);
    EXPECT_THAT(logged(), ElementsAre("start", "start", "stop"));
}

TEST_F(Logbook, WithNoAssistantItIsTheCallersAndQuietSaysNothing) {
    shell("git init -q && git add -A && git commit -qm first");
    EXPECT_EQ(squads({"session", "start", "-q"}).out, "");
    EXPECT_EQ(sessions()[0]["pid"], ::getpid());
    EXPECT_THAT(tools(), ElementsAre("other"));
    EXPECT_EQ(squads({"workers", "-k", std::to_string(::getpid())}).exit, 2);
    EXPECT_EQ(shell("git status --porcelain").out, "");
    EXPECT_THAT(squads({"session", "stop"}).out, HasSubstr("stopped after"));
    EXPECT_EQ(squads({"session", "stop"}).exit, 0);
    EXPECT_EQ(json({"session", "heartbeat"})["session"], Json());
    EXPECT_THAT(logged(), ElementsAre("start", "stop"));
}

TEST_F(Logbook, AReusedPidDoesNotKeepASessionAlive) {
    const pid_t pid = launch_running("squads session start -s docs");
    const fs::path file = fs::path(".agents/sessions/active") / active().at(0);
    Json record = parse_json(read(file));
    record["processStart"] = record["processStart"].get<long>() - 1;
    write(file, record.dump());
    EXPECT_EQ(sessions()[0]["pid"], pid);
    EXPECT_EQ(sessions()[0]["sessionId"], Json());
    squads({"session", "heartbeat"});
    EXPECT_THAT(logged(), ElementsAre("start", "stale_cleanup"));
}

TEST_F(Logbook, FiftyAtOnceLoseNothing) {
    const Result result = shell(
        "for n in $(seq 50); do sh -c 'squads session start -q; squads session stop -q; :' & done; "
        "wait");
    EXPECT_EQ(result.err, "");
    EXPECT_EQ(std::ranges::count(logged(), "start"), 50);
    EXPECT_EQ(std::ranges::count(logged(), "stop"), 50);
    EXPECT_THAT(active(), IsEmpty());
}

TEST_F(Logbook, ReadsSquadsClisRecordsAndKeepsWhatItCannotRead) {
    const auto record = [&](const std::string& id, std::int64_t age) {
        const std::string time = format_iso_time(now_ms() - age);
        write(".agents/sessions/active/" + id + ".json", Json{{"sessionId", id},
                                                              {"squad", "docs"},
                                                              {"startedAt", time},
                                                              {"lastHeartbeat", time},
                                                              {"cwd", "/srv/app"},
                                                              {"pid", 4242}}
                                                             .dump());
    };
    record("fresh", 1000);
    record("stale", 301'000);
    write(".agents/sessions/active/broken.json", "{");
    write(log, R"({"type": "sta)");
    EXPECT_EQ(sessions().size(), 1);
    EXPECT_THAT(squads({"sessions"}).err, HasSubstr("broken.json"));
    squads({"session", "stop"});
    EXPECT_THAT(active(), ElementsAre("broken.json", "fresh.json"));
    EXPECT_THAT(logged(), ElementsAre("broken", "stale_cleanup"));
}

TEST_F(Logbook, RefusesAMistypedSquadAndALinkAndLeavesOtherFoldersAlone) {
    const Result mistyped = squads({"session", "start", "-s", "wep"});
    EXPECT_EQ(mistyped.exit, 2);
    EXPECT_THAT(mistyped.err, HasSubstr("'web'"));
    write(home / ".bashrc", "mine");
    make_folders(project / ".agents/sessions");
    fs::create_symlink(home / ".bashrc", project / log);
    EXPECT_EQ(squads({"session", "start"}).exit, 1);
    EXPECT_EQ(read(home / ".bashrc"), "mine");
    directory = root / "tmp";
    EXPECT_EQ(squads({"session", "start", "-q"}).exit, 0);
    EXPECT_THAT(names_in(directory), IsEmpty());
}

TEST_F(Logbook, HooksRegisterOnlyAnAssistantInAProjectWithSquads) {
    squads({"hook", "session-start"});
    EXPECT_FALSE(has(".agents/sessions"));
    launch_running("squads hook session-start; squads hook prompt", root / "plain");
    EXPECT_THAT(names_in(root / "plain"), IsEmpty());
    launch_running("squads hook session-start; squads hook prompt");
    EXPECT_THAT(logged(), ElementsAre("start"));
}

TEST_F(Logbook, HistoryAddsUp) {
    const std::string stop = event("stop", "a", "docs", at(20), {{"durationMs", 1'200'000}});
    write(log, event("start", "old", "docs", format_iso_time(now_ms() - 20 * day_ms)) +
                   event("start", "a", "docs", at(0)) + event("start", "b", nullptr, at(10)) +
                   stop + stop + "not json\n" + R"({"type": "session_end", "timestamp": 1})" +
                   "\r\n" + event("stale_cleanup", "b", nullptr, at(50)) +
                   event("stop", "c", "web", at(110), {{"durationMs", 3'600'000}}));
    const Json stats = json({"sessions", "history"})["stats"];
    EXPECT_EQ(stats["totalSessions"], 3);
    EXPECT_EQ(stats["totalDurationMs"], 7'200'000);
    EXPECT_EQ(stats["avgDurationMs"], 2'400'000);
    EXPECT_EQ(stats["peakConcurrent"], 2);
    EXPECT_EQ(stats["byDate"].size(), 1);
    EXPECT_EQ(stats["bySquad"]["docs"], Json({{"count", 1}, {"durationMs", 1'200'000}}));
    EXPECT_EQ(json({"sessions", "history", "-d", "30", "-s", "docs"})["stats"]["totalSessions"], 2);
    EXPECT_EQ(json({"sessions", "history", "-d", "1"})["stats"]["totalSessions"], 0);
    EXPECT_EQ(squads({"sessions", "history", "-d", "0"}).exit, 2);
    EXPECT_THAT(squads({"sessions", "history"}).err, HasSubstr("history.jsonl:6: skipped 1 line"));
}

TEST_F(Logbook, NoDamageBetweenLinesChangesTheHistory) {
    const Words pieces{"{",
                       "}",
                       "[1]",
                       "null",
                       "\xff",
                       "\n",
                       R"({"type":"stop"})",
                       R"({"type":7})",
                       R"({"type":"start","sessionId":[],"ts":"x"})"};
    Dice dice(3);
    std::string text;
    for (int count = 0; count < 200; ++count) {
        text += dice.text(pieces, 4) + "\n" +
                event("stop", std::to_string(count).c_str(), "web", at(count), {{"durationMs", 5}});
    }
    write(log, text);
    EXPECT_EQ(json({"sessions", "history"})["stats"]["totalDurationMs"], 1000);
}

TEST_F(Logbook, SummaryLaysOutWhatItIsGivenOrElseFreshMemory) {
    const std::string account = R"({"squads": [{"name": "web", "actions": "Fixed CI"}],
        "decisions": [{"question": "Ship?", "answer": "Friday"}], "model": "opus",
        "customer": {"painPoints": ["slow", "dear"]}, "targets": [{"metric": "Users", "value": 40}],
        "nextActions": [{"squad": "docs", "action": "Write it up"}], "filesUpdated": ["a.md"]})";
    write("data.json", "\uFEFF" + account);
    EXPECT_THAT(
        squads({"sessions", "summary", "-f", "data.json"}).out,
        ::testing::ContainsRegex("opus.*Fixed CI.*Friday.*slow, dear.*Write it up.*40.*a.md"));
    EXPECT_EQ(json({"sessions", "summary", "-d", account}), parse_json(account));
    for (const char* bad : {"{", "{}", "[]", R"({"squads": [{}]})", R"({"squads": 1})"}) {
        EXPECT_EQ(squads({"sessions", "summary", "-d", bad}).exit, 2) << bad;
    }
    EXPECT_EQ(squads({"sessions", "summary", "-f", "none.json"}).exit, 2);

    write(".agents/memory/web/coder/state.md", "Halfway through the menu\n");
    write(".agents/memory/docs/writer/state.md", "Long ago\n");
    shell("touch -d '3 hours ago' .agents/memory/docs/writer/state.md");
    EXPECT_EQ(json({"sessions", "summary"})["filesUpdated"],
              Json::array({".agents/memory/web/coder/state.md"}));
}

}  // namespace squads::testing
