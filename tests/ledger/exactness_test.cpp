// Totals against what the generator knows to be true.
#include <thread>

#include "generator.hpp"
#include "ledger.hpp"

namespace squads::testing {

class Generated : public LedgerTest {
protected:
    using Key = std::function<std::string(const GeneratedCall&)>;

    static Tokens sum_of(const TranscriptGenerator& generator) {
        Tokens sum;
        for (const GeneratedCall& call : generator.calls) {
            sum.add(call.tokens);
        }
        return sum;
    }

    void expect_totals(const TranscriptGenerator& generator, const Json& report) {
        EXPECT_EQ(Json(tokens_in(report.at("totals"))), Json(sum_of(generator)));
        EXPECT_EQ(report["totals"]["calls"], generator.calls.size());
        EXPECT_EQ(report["unreadable"]["lines"], 0);
        EXPECT_THAT(report["unpriced"], IsEmpty());
    }

    // With no key, only the rows' sum is known.
    void expect_rows(const TranscriptGenerator& generator, const std::string& by, const Key& key) {
        const Json report = everything(by);
        expect_totals(generator, report);
        std::map<std::string, Tokens> expected;
        std::map<std::string, Tokens> found;
        Micros cost = 0;
        for (const GeneratedCall& call : generator.calls) {
            expected[key ? key(call) : ""].add(call.tokens);
        }
        for (const Json& row : report["rows"]) {
            found[key ? row["key"].get<std::string>() : ""].add(tokens_in(row));
            cost += cost_of(row);
        }
        EXPECT_EQ(Json(found), Json(expected)) << by;
        EXPECT_EQ(cost, cost_of(report["totals"])) << by;
    }
};

class WithQuirks : public Generated, public ::testing::WithParamInterface<std::set<Quirk>> {};

TEST_P(WithQuirks, EveryGroupingIsExactAndOutlivesTheTranscripts) {
    // Nepal is 5:45 ahead.
    variables["TZ"] = "NPT-5:45";
    const auto local = [](const GeneratedCall& call) { return call.at + 345 * 60'000; };
    const auto day = [&](const auto& call) { return format_iso_time(local(call)).substr(0, 10); };
    const auto monday = [&](const auto& call) {
        const std::int64_t days = local(call) / 86'400'000;
        return format_iso_time((days - (days + 3) % 7) * 86'400'000).substr(0, 10);
    };
    for (const unsigned seed : {1U, 2U, 3U}) {
        SCOPED_TRACE(seed);
        fs::remove_all(ledger);
        TranscriptGenerator generator(home / ".claude", seed, GetParam());
        generator.write(5'000'000, 8);

        expect_rows(generator, "day", day);
        fs::remove_all(home / ".claude");

        expect_rows(generator, "week", monday);
        expect_rows(generator, "month", [&](const auto& call) { return day(call).substr(0, 7); });
        expect_rows(generator, "model", &GeneratedCall::model);
        expect_rows(generator, "project", &GeneratedCall::folder);
        expect_rows(generator, "session",
                    GetParam().contains(Quirk::NewSession) ? Key() : &GeneratedCall::session);
        expect_rows(generator, "backend", [](const auto&) { return "claude"; });
        expect_rows(generator, "squad", [](const auto&) { return ""; });
        expect_rows(generator, "agent", [](const auto&) { return ""; });
    }
}

const std::set<Quirk> all_quirks{Quirk::NoRequestId, Quirk::ReplayedSideChain,
                                 Quirk::NullSpeed,   Quirk::NullCache,
                                 Quirk::Spaced,      Quirk::NewSession};

INSTANTIATE_TEST_SUITE_P(Ledger, WithQuirks,
                         ::testing::Values(std::set<Quirk>(), std::set{Quirk::NoRequestId},
                                           std::set{Quirk::ReplayedSideChain},
                                           std::set{Quirk::NullSpeed}, std::set{Quirk::NullCache},
                                           std::set{Quirk::Spaced}, std::set{Quirk::NewSession},
                                           all_quirks));

TEST_F(Generated, FilesThatArriveInPiecesAndInAnyOrderGiveTheSameRows) {
    TranscriptGenerator generator(home / ".claude", 4, all_quirks);
    generator.write(3'000'000, 6);
    const Json at_once = everything("session")["rows"];
    std::vector<std::pair<fs::path, std::string>> files;
    for (const auto& entry : fs::recursive_directory_iterator(home / ".claude")) {
        if (entry.is_regular_file()) {
            files.emplace_back(entry.path(), read_file(entry.path()));
        }
    }
    fs::remove_all(home / ".claude");
    fs::remove_all(ledger);

    for (Dice dice(4); !files.empty();) {
        const auto file = files.begin() + static_cast<std::ptrdiff_t>(dice.below(files.size()));
        const size_t count = 1 + dice.below(60'000);
        append(file->first, file->second.substr(0, count));
        if (file->second.erase(0, count).empty()) {
            files.erase(file);
        }
        if (dice.one_in(4)) {
            EXPECT_EQ(everything()["unreadable"]["lines"], 0);
        }
    }

    EXPECT_EQ(everything("session")["rows"], at_once);
}

TEST_F(Generated, AKillAtAnyPointLosesAndRepeatsNothing) {
    TranscriptGenerator generator(home / ".claude", 5, all_quirks);
    generator.write(60'000'000);
    for (int delay_ms = 2; delay_ms < 150; delay_ms += 2 + delay_ms / 3) {
        fs::remove_all(ledger);
        if (delay_ms % 2 == 0) {
            squads({"budget"});  // It reads a part.
        }
        Child child = start({"cost"});
        std::this_thread::sleep_for(std::chrono::milliseconds(delay_ms));
        child.signal(SIGKILL);
        child.wait();

        expect_totals(generator, everything());
    }
}

TEST_F(Generated, ManyProcessesAtFirstUseAllGetTheWhole) {
    TranscriptGenerator generator(home / ".claude", 6);
    generator.write(5'000'000);
    std::vector<Child> children;
    for (int count = 0; count < 50; ++count) {
        children.push_back(start({"cost", "--all", "--json"}));
    }

    for (Child& child : children) {
        expect_totals(generator, child.wait().json());
    }
}

TEST_F(Generated, ContextShowsNoFigureUntilAllIsRead) {
    TranscriptGenerator generator(home / ".claude", 7);
    generator.write(100'000'000);
    append(transcript, line("a", 1000));

    EXPECT_EQ(json({"context"})["costs"]["today"], nullptr);
    EXPECT_THAT(squads({"context"}).out, HasSubstr("not all counted yet"));

    EXPECT_EQ(json({"dash"})["costs"]["today"], 0.015);
    EXPECT_EQ(json({"context"})["costs"]["today"], 0.015);
}

}  // namespace squads::testing
