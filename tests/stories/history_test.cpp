#include "samples.hpp"

namespace squads::testing {
namespace {

class RunHistory : public ShelfTest {
protected:
    std::string quick_run() {
        Scratch::recipe(Json::array({{{"name", "a"}, {"prompt", "{{task}}"}}}));
        return text_of(json({"run", "r.json", "go", "--echo"}).at("id"));
    }

    std::string count(const std::string& pattern) {
        return std::string(trim(shell("find .squad/runs -name '" + pattern + "' | wc -l").out));
    }

    // Older than any of ours, and the older the lower its number.
    void kit_run(int number) {
        const std::string stem = fmt::format(".squad/runs/0mk{:06}-0123456789abcdef", number);
        write(stem + ".json",
              to_text(
                  {{"provider", "anthropic"},
                   {"feature", "auth"},
                   {"storyId", "login"},
                   {"success", true},
                   {"startedAt", fmt::format("2020-04-01T10:{:02}:00.000Z", number)},
                   {"stats", {{"inputTokens", 40}, {"outputTokens", 2}, {"cacheHitRatio", 0.5}}}}));
        write(stem + ".events.jsonl", R"({"kind":"stage_started","stage":"scout"}
{"kind":"thinking_delta","delta":"PRIVATE THOUGHT"}
{"kind":"tool_call","toolCall":{"name":"read_file","input":{"path":"a.ts"}}}
{"kind":"assistant_text","delta":"Hel"}
{"kind":"assistant_text","delta":"lo"}
{"kind":"do)");
        fs::last_write_time(project / (stem + ".events.jsonl"),
                            fs::file_time_type::clock::now() - std::chrono::hours(100 - number));
    }
};

TEST_F(RunHistory, FiveLogsStayPlainFifteenAreGzippedAndNothingElseGoes) {
    const std::string failed =
        text_of(run({agent("flaky", "[ $TRY = 2 ] || exit 1")}, {"--no-check"}).at("id"));
    const std::string going =
        text_of(run({agent("slow", "tell begun; await go")}, {"--detach"}).at("id"));
    ASSERT_TRUE(eventually([&] { return is_file(home / ".cache/begun"); }));
    Words ids;
    for (int number = 0; number < 22; ++number) {
        ids.push_back(quick_run());
    }

    EXPECT_EQ(count("events.jsonl"), "6");
    EXPECT_EQ(count("events.jsonl.gz"), "15");
    EXPECT_EQ(count("a.md"), "22");
    EXPECT_TRUE(has(".squad/runs/" + going + "/events.jsonl"));
    EXPECT_THAT(shell("zcat .squad/runs/" + ids[2] + "/events.jsonl.gz").out,
                HasSubstr("\"ended\""));
    EXPECT_THAT(succeed({"logs", ids[0], "--events"}), HasSubstr("completed"));

    write(home / ".cache/go", "");
    succeed({"attach", going});
    succeed({"resume", failed});
    EXPECT_THAT(read(".squad/runs/" + failed + "/events.jsonl"),
                AllOf(HasSubstr("\"began\""), HasSubstr("\"resumed\"")));
}

TEST_F(RunHistory, SquadKitsRecordsAreListedReplayedAndKept) {
    for (int number = 0; number < 22; ++number) {
        kit_run(number);
    }
    write(".squad/runs/broken.json", "{");
    quick_run();

    EXPECT_EQ(count("0mk*.json"), "22");
    EXPECT_EQ(count("*.events.jsonl"), "5");
    EXPECT_EQ(count("*.events.jsonl.gz"), "15");
    const Result listing = squads({"plan", "runs"});
    EXPECT_THAT(listing.out,
                AllOf(HasSubstr("0mk000021"), HasSubstr("50%"), Not(HasSubstr("0mk000001"))));
    EXPECT_THAT(listing.err, HasSubstr("broken.json"));
    const Json events = json({"plan", "replay", "0mk000003"}).at("events");
    ASSERT_EQ(events.size(), 3);
    EXPECT_EQ(events[1].at("text"), "read_file a.ts");
    EXPECT_EQ(events[2].at("text"), "Hello");
    EXPECT_THAT(succeed({"plan", "replay", "0mk000000"}), HasSubstr("no longer kept"));
    EXPECT_EQ(json({"runs"}).at("runs").size(), 1);
}

}  // namespace
}  // namespace squads::testing
