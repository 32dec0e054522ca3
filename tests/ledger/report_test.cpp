// What `cost` shows, and of whose files.
#include "ledger.hpp"

namespace squads::testing {

class CostReport : public LedgerTest {
protected:
    void spend_at(const std::string& time, int output) {
        append(transcript, line(time, output, {{"timestamp", time}}));
    }

    Json output_between(const std::string& since, const std::string& until) {
        return json({"cost", "--since", since, "--until", until})["totals"]["outputTokens"];
    }

    static std::string codex_line(const char* type, const Json& payload,
                                  std::int64_t at = now_ms()) {
        return Json{{"timestamp", format_iso_time(at)}, {"type", type}, {"payload", payload}}
                   .dump() +
               "\n";
    }
};

TEST_F(CostReport, WithNothingSpentItSaysSoAndWritesNothing) {
    EXPECT_THAT(squads({"cost"}).out, AllOf(HasSubstr("$0.00 today"), HasSubstr("none seen")));
    EXPECT_EQ(everything()["totals"]["costUsd"], 0);
    EXPECT_FALSE(fs::exists(ledger));
}

TEST_F(CostReport, ItCoversThisProjectThisWeekUnlessToldOtherwise) {
    append(transcript, line("a", 1) + line("b", 2, {{"cwd", project / "gone/folder"}}) +
                           line("c", 4, {{"cwd", project.string() + "-other"}}));
    spend_at("2026-02-03T12:00:00Z", 8);

    EXPECT_EQ(json({"cost"})["totals"]["outputTokens"], 3);
    EXPECT_EQ(json({"cost", "--by", "month"})["totals"]["outputTokens"], 11);
    EXPECT_EQ(json({"cost", "--all", "--since", "yesterday"})["totals"]["outputTokens"], 7);
    EXPECT_EQ(output_tokens(), 15);
}

TEST_F(CostReport, ASubfolderAndAWorktreeCountToTheirProject) {
    shell(
        "git init -q && git commit -q --allow-empty -m first && mkdir src && "
        "git worktree add -q ../tree");
    append(transcript,
           line("a", 1, {{"cwd", project / "src"}}) + line("b", 2, {{"cwd", root / "tree"}}));

    EXPECT_EQ(outputs(json({"cost", "--by", "project"})), Json({{project.string(), 3}}));
}

TEST_F(CostReport, AWorktreeThatIsGoneCountsIfItLayInsideOrIsStillListed) {
    shell(
        "git init -q && git commit -q --allow-empty -m first && git worktree add -q ../tree && "
        "rm -r ../tree");
    append(transcript, line("a", 1, {{"cwd", project / ".claude/worktrees/x"}}) +
                           line("b", 2, {{"cwd", root / "tree/src"}}) +
                           line("c", 4, {{"cwd", root / "tree2"}}));
    directory = home;

    EXPECT_EQ(outputs(everything("project")),
              Json({{project.string(), 3}, {(root / "tree2").string(), 4}}));
}

TEST_F(CostReport, AProjectWithNothingPointsAtWhatOthersHave) {
    append(transcript, line("a", 100'000, {{"cwd", root / "old"}}));

    EXPECT_THAT(squads({"cost"}).out,
                HasSubstr("$1.50 was spent in other folders: see `squads cost --all"));
}

TEST_F(CostReport, OtherViewsSayWhatTheirFiguresLack) {
    squads({"init"});
    append(transcript, line("a", 1));
    EXPECT_EQ(json({"dash"})["costs"]["exact"], true);
    append(transcript, "not JSON\n" + line("b", 1, {{"message", {{"model", "own"}}}}));

    for (const char* command : {"dash", "history", "context", "live"}) {
        EXPECT_THAT(squads({command}).out,
                    HasSubstr("some usage unreadable, 1 model unpriced (see `squads cost`)"))
            << command;
    }
    EXPECT_EQ(json({"dash"})["costs"]["exact"], false);
}

TEST_F(CostReport, ContextCatchesUpOnFilesAboveItsAllowance) {
    const std::string filler = Json{{"text", std::string(33 << 20, 'x')}}.dump() + "\n";
    append(transcript, filler + line("a", 1));
    append(transcript.parent_path() / "two.jsonl", filler + line("b", 2));

    EXPECT_EQ(json({"context"})["costs"]["today"], Json());
    EXPECT_EQ(json({"context"})["costs"]["today"], to_usd(45));
}

TEST_F(CostReport, ABadPriceListIsExplainedAndStopsNoOtherView) {
    append(transcript, line("a", 1));
    write(home / ".squad/prices.json", "{bad");

    EXPECT_THAT(squads({"cost"}).err, AllOf(HasSubstr("line 1"), HasSubstr("Correct or remove"),
                                            Not(HasSubstr("json.exception"))));
    const Result live = squads({"live"});
    EXPECT_EQ(live.exit, 0);
    EXPECT_THAT(live.out, HasSubstr("not known"));
}

TEST_F(CostReport, DaysAreLocalAcrossAChangeOfTheClocks) {
    variables["TZ"] = "EST5EDT,M3.2.0,M11.1.0";
    spend_at("2026-11-01T03:59:59.999Z", 1);
    spend_at("2026-11-01T04:00:00Z", 2);
    spend_at("2026-11-02T10:29:00+05:30", 4);
    spend_at("2026-11-02T00:00:00-05:00", 8);

    EXPECT_EQ(outputs(everything("day")),
              Json({{"2026-10-31", 1}, {"2026-11-01", 6}, {"2026-11-02", 8}}));
    EXPECT_EQ(output_between("1 Nov 2026", "November 1st, 2026"), 6);
    EXPECT_EQ(output_between("20261101", "2026/11/2"), 14);
    EXPECT_EQ(output_between("2026-10", "Oct 2026"), 1);
}

TEST_F(CostReport, BadArgumentsAreRefused) {
    for (const char* date : {"01/02/2026", "2026-02-30", "soon", "2026-02-03 and so on", "-3d"}) {
        const Result result = squads({"cost", std::string("--since=") + date});
        EXPECT_EQ(result.exit, 2) << date;
        EXPECT_THAT(result.err, HasSubstr(date));
    }
    EXPECT_EQ(squads({"cost", "--since", "today", "--until", "7d"}).exit, 2);
    EXPECT_EQ(squads({"cost", "--by", "colour"}).exit, 2);
    EXPECT_EQ(squads({"cost", "-s", "nobody"}).exit, 2);
}

TEST_F(CostReport, RowsCanBeSplitFurtherAndCsvCellsAreNoFormulas) {
    const auto use_model = [&](const std::string& model) {
        append(transcript,
               line(model, 1,
                    {{"timestamp", "2026-02-03T12:00:00Z"}, {"message", {{"model", model}}}}));
    };
    use_model("=cmd(\"a\",1)\n");
    use_model("claude-haiku-4-5");

    EXPECT_EQ(squads({"cost", "--by", "day", "--then-by", "model", "--csv"}).out,
              "day,model,calls,inputTokens,outputTokens,cacheWriteTokens,cacheReadTokens,costUsd\n"
              "2026-02-03,\"'=cmd(\"\"a\"\",1) \",1,0,1,0,0,0.000075\n"
              "2026-02-03,claude-haiku-4-5,1,0,1,0,0,0.000005\n");
}

TEST_F(CostReport, AnUnpricedModelIsNamedAndAPriceRepricesItsHistory) {
    const auto call = [&](const std::string& id, int input) {
        append(
            transcript,
            line(id, 1, {{"message", {{"model", "own"}, {"usage", {{"input_tokens", input}}}}}}));
    };
    call("a", 60);
    call("b", 60);
    call("c", 200);
    EXPECT_THAT(squads({"cost"}).err, HasSubstr("'own' has no price, so its 3 calls"));
    EXPECT_GT(cost_of(everything()["unpriced"].at(0)), 0);
    fs::remove(transcript);

    write(home / ".squad/prices.json", R"({"models": {"own": {"rates": {"input": 1, "output": 0},
        "longContext": {"above": 100, "rates": {"input": 10, "output": 0}}}}})");

    EXPECT_EQ(cost_of(everything()["totals"]), 60 + 60 + 2000);
    EXPECT_THAT(everything()["unpriced"], IsEmpty());
}

TEST_F(CostReport, ItGivesTheCacheHitRatioAndBurnRateAndLabelsAFlatPlan) {
    const Json usage{{"input_tokens", 100},
                     {"cache_creation_input_tokens", 100},
                     {"cache_read_input_tokens", 600}};
    append(transcript, line("a", 100'000, {{"message", {{"usage", usage}}}}));
    append(transcript, line("b", 100'000, {{"timestamp", format_iso_time(now_ms() - 7'200'000)}}));

    const Json report = json({"cost"});

    EXPECT_EQ(report["cacheHitRatio"], 0.75);
    EXPECT_NEAR(report["burnUsdPerHour"], 1.35, 0.151);
    EXPECT_THAT(squads({"cost"}).out, Not(HasSubstr("API-equivalent")));
    squads({"init"});
    variables["SQUADS_PLAN_TYPE"] = "Max";
    for (const char* command : {"cost", "budget", "dash", "context", "history"}) {
        EXPECT_THAT(squads({command}).out, HasSubstr("API-equivalent")) << command;
    }
    for (const char* command : {"cost", "dash"}) {
        EXPECT_THAT(squads({command}).out, HasSubstr("(API-equivalent), of a daily cap"));
    }
    variables["SQUADS_PLAN_TYPE"] = "maxx";
    EXPECT_THAT(squads({"cost"}).err, HasSubstr("'max'"));
}

TEST_F(CostReport, CodexsOlderCountsAndItsRateLimitsAreRead) {
    const std::int64_t now = now_ms() / 1000;
    const auto count = [&](int total, int last, std::int64_t at) {
        const Json limits{
            {"primary",
             {{"used_percent", 42.5}, {"window_minutes", 300}, {"resets_at", now + 600}}},
            {"secondary",
             {{"used_percent", 100}, {"window_minutes", 10080}, {"resets_at", now - 1}}}};
        const Json info{{"total_token_usage", {{"output_tokens", total}}},
                        {"last_token_usage", {{"output_tokens", last}}}};
        return codex_line("event_msg",
                          {{"type", "token_count"}, {"info", info}, {"rate_limits", limits}}, at);
    };
    const std::int64_t began = now_ms() - 60'000;
    const fs::path file = home / ".codex/sessions/2026/02/03/rollout-a.jsonl";
    const std::string model = codex_line("turn_context", {{"model", "gpt-5-codex"}}, began);
    append(file, codex_line("session_meta", {{"id", "a"}}, began) + model + count(1, 1, began));
    EXPECT_EQ(output_tokens(), 1);
    append(file, count(1, 1, began) + count(3, 2, began));
    append(file.parent_path() / "rollout-b.jsonl",
           codex_line("session_meta", {{"id", "b"}, {"forked_from_id", "a"}}, began + 9000) +
               model + count(1, 1, began + 9001) + count(3, 2, began + 9002) +
               count(7, 4, began + 20'000));

    const Json report = everything();

    EXPECT_EQ(outputs(report), Json({{"gpt-5-codex", 7}}));
    ASSERT_EQ(report["limits"].size(), 2);
    EXPECT_EQ(report["limits"][0]["resetsAt"], format_iso_time((now + 600) * 1000));
    EXPECT_THAT(squads({"cost"}).out,
                AllOf(HasSubstr("codex 5h: 42% used"), HasSubstr("codex 7d: reset at")));
}

TEST_F(CostReport, GeminisOlderDocumentsAndItsSubagentsAreRead) {
    const auto message = [](const char* id, int output) {
        return Json{{"id", id},
                    {"type", "gemini"},
                    {"model", "gemini-2.5-pro"},
                    {"tokens", {{"output", output}}}};
    };
    const fs::path folder = home / ".gemini/tmp/p";
    write(folder / ".project_root", project.string());
    write(folder / "chats/session-1.json",
          Json{{"sessionId", "main"}, {"messages", {message("a", 1), message("b", 2)}}}.dump(2));
    write(folder / "chats/main/part.jsonl",
          Json{{"sessionId", "part"}}.dump() + "\n" + message("c", 4).dump() + "\n");

    EXPECT_EQ(outputs(json({"cost", "--by", "session"})), Json({{"main", 7}}));
}

}  // namespace squads::testing
