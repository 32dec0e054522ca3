// Runs beside their transcripts, on a script in Claude Code's place; and `budget`.
#include "ledger.hpp"

namespace squads::testing {

class RunsInLedger : public LedgerTest {
protected:
    void SetUp() override { define(""); }

    void define(const std::string& squad_settings, const std::string& agent_settings = "") {
        write(".agents/squads/eng/SQUAD.md", "---\nbackend: claude\n" + squad_settings + "\n---\n");
        write(".agents/squads/eng/dev.md", "---\nrole: worker\n" + agent_settings + "\n---\nWork.");
    }

    // A run whose stream tells of one call. It writes no transcript.
    void run(const std::string& session, int output) {
        const Json events[]{{{"type", "system"}, {"subtype", "init"}, {"session_id", session}},
                            reply("in " + session, output, {{"session_id", session}}),
                            {{"type", "result"}, {"result", "done"}, {"session_id", session}}};
        std::string script = "#!/bin/sh\n";
        for (const Json& event : events) {
            script += "echo " + shell_quote(event.dump()) + "\n";
        }
        write_program(root / "bin/claude", script);
        ASSERT_EQ(json({"run", "eng/dev", "go"})["status"], "completed");
    }

    // What a run's transcript has of that call.
    std::string line_of(const std::string& run, int output, const std::string& session) const {
        return line("in " + run, output, {{"sessionId", session}, {"cwd", "/a/worktree"}});
    }
};

TEST_F(RunsInLedger, ACallInBothTheJournalAndATranscriptCountsOnceWhicheverComesFirst) {
    append(transcript, line_of("ours", 100, "ours"));
    EXPECT_EQ(outputs(everything("agent")), Json({{"", 100}}));

    run("ours", 100);
    run("later", 20);
    EXPECT_EQ(outputs(everything("agent")), Json({{"eng/dev", 120}}));
    append(transcript, line_of("later", 20, "later"));

    const Json report = everything("agent");
    EXPECT_EQ(outputs(report), Json({{"eng/dev", 120}}));
    EXPECT_EQ(report["totals"]["calls"], 2);
    fs::remove_all(ledger);
    EXPECT_EQ(everything("agent")["rows"], report["rows"]);
}

TEST_F(RunsInLedger, WhatATranscriptHasBeyondTheJournalGoesToTheSquadButNotToTheCap) {
    run("ours", 100);
    append(transcript,
           line_of("ours", 100, "ours") + line_of("missed", 20, "ours") + line("by hand", 3));

    const Json report = json({"cost"});

    EXPECT_EQ(outputs(report), Json({{"eng", 120}, {"", 3}}));
    EXPECT_EQ(to_micros(report["today"]), 123 * 15);
    EXPECT_EQ(to_micros(report["budget"]["spent"]), 100 * 15);
    EXPECT_EQ(json({"cost", "-s", "eng"})["totals"]["outputTokens"], 120);
    EXPECT_EQ(json({"cost", "-s", "Eng"})["totals"]["outputTokens"], 120);
    EXPECT_EQ(squads({"cost", "-s", "dev"}).exit, 2);
    for (const char* command : {"dash", "context", "history"}) {
        const Json costs = json({command})["costs"];
        EXPECT_EQ(costs["today"], report["today"]) << command;
        EXPECT_EQ(costs["week"], report["week"]) << command;
        EXPECT_EQ(costs["runsToday"], report["budget"]["spent"]) << command;
    }
}

TEST_F(RunsInLedger, LaterWorkByHandIsNotHiddenByWhatOnlyTheJournalKnows) {
    run("ours", 100);
    append(transcript,
           line("later", 20,
                {{"sessionId", "ours"}, {"timestamp", format_iso_time(now_ms() + 600'000)}}));

    EXPECT_EQ(outputs(everything("squad")), Json({{"eng", 120}}));
}

TEST_F(RunsInLedger, AForksCopiesStayWithTheRunThatMadeThem) {
    append(transcript, line_of("z", 100, "a") + line_of("z", 100, "b") + line_of("b", 20, "b") +
                           line_of("z", 100, "z"));
    EXPECT_EQ(output_tokens(), 120);

    run("z", 100);
    run("b", 20);

    EXPECT_EQ(outputs(everything("session")), Json({{"z", 100}, {"b", 20}}));
}

TEST_F(RunsInLedger, AJournalThatIsBegunAgainAddsToTheHistory) {
    run("one", 100);
    EXPECT_EQ(output_tokens(), 100);
    for (const char* name : {"journal.db", "journal.db-wal", "journal.db-shm"}) {
        fs::remove(ledger.parent_path() / name);
    }
    EXPECT_EQ(output_tokens(), 100);

    run("two", 20);
    run("three", 3);

    EXPECT_EQ(output_tokens(), 123);
}

TEST_F(RunsInLedger, BudgetWarnsAndThenFails) {
    run("one", 60'000);
    append(transcript, line("by hand", 10'000'000));
    EXPECT_EQ(json({"budget", "eng"})["status"], "no-budget");

    define("budget: {daily: 1, weekly: 9}");
    Json report = json({"budget", "eng"});
    report.erase("caps");
    EXPECT_EQ(report, Json({{"squad", "eng"},
                            {"spent", 0.9},
                            {"dailyBudget", 1},
                            {"weeklyBudget", 9},
                            {"dailyPercent", 90},
                            {"weeklyPercent", 10},
                            {"status", "warning"}}));
    EXPECT_EQ(squads({"budget", "eng"}).exit, 0);

    define("budget: {monthly: 0.9}");
    const Result over = squads({"budget"});
    EXPECT_EQ(over.exit, 1);
    EXPECT_THAT(over.out, HasSubstr("change `monthly`"));

    define("", "budget: {daily: 0}");
    EXPECT_EQ(squads({"budget", "eng"}).exit, 1);

    define("");
    variables["SQUADS_DAILY_BUDGET"] = "0.5";
    EXPECT_EQ(json({"budget", "eng"})["status"], "over");
    EXPECT_EQ(squads({"budget", "egn"}).exit, 2);
}

}  // namespace squads::testing
