// What tokens cost, and what an attempt has spent.
#include "runner/meter.hpp"

#include "unit/checks.hpp"

namespace squads::testing {
namespace {

Prices sample_prices() {
    return Prices({{"small-1", {.rates = {1, 5, 1.25, 2, 0.1}}},
                   {"small-1-20270101", {.rates = {2, 5}}},
                   {"long-1", {.rates = {1, 5}, .long_context = LongContext{1000, {2, 10}}}},
                   {"large-1", {.rates = {10, 50}}}});
}

Micros sample_cost(std::string_view model, const Tokens& tokens, bool one_call = true) {
    return sample_prices().quote(model, tokens, one_call).cost;
}

}  // namespace

TEST(Prices, EachKindOfTokenHasItsRateOrElseTheInputRate) {
    const Tokens tokens{
        .input = 1, .output = 10, .cache_write = 500, .cache_write_hour = 100, .cache_read = 3000};
    EXPECT_EQ(sample_cost("small-1", tokens), 1 + 50 + 500 + 200 + 300);
    EXPECT_EQ(sample_cost("large-1", tokens), 10 + 500 + 5000 + 30'000);
}

TEST(Prices, ProvidersSpellingsOfAModelShareItsPrice) {
    for (const char* model : {"small-1-20250929", "us.anthropic.small-1-20250929-v1:0",
                              "small-1@20250929", "small-1[1m]", "anthropic/small-1"}) {
        EXPECT_EQ(sample_cost(model, {.input = 100}), 100) << model;
    }
    EXPECT_EQ(sample_cost("small-1-20270101", {.input = 100}), 200);
}

TEST(Prices, UnknownModelCostsAsMuchAsTheDearest) {
    for (const char* model : {"other", "small-1-5", "small-10", "very-small-1", ""}) {
        const auto quote = sample_prices().quote(model, {.input = 100, .output = 1}, true);
        EXPECT_FALSE(quote.known) << model;
        EXPECT_EQ(quote.cost, 1050) << model;
    }
}

TEST(Prices, LongPromptIsDearerButASumOfCallsIsNotOne) {
    EXPECT_EQ(sample_cost("long-1", {.input = 1, .cache_read = 999}), 1000);
    EXPECT_EQ(sample_cost("long-1", {.input = 1, .cache_read = 1000}), 2002);
    EXPECT_EQ(sample_cost("long-1", {.input = 1, .cache_read = 1000}, false), 1001);
}

class PriceFiles : public ScratchTest {
protected:
    Prices load() const { return Prices::load({.user = home, .data = BUILD_DIR "/share/squads"}); }
};

TEST_F(PriceFiles, UsersPriceReplacesTheShippedOneForThatModelAlone) {
    write(home / "prices.json",
          R"({"models": {"claude-opus-4-5": {"rates": {"input": 7, "output": 9}}}})");
    EXPECT_EQ(load().quote("claude-opus-4-5", {.input = 10}, true).cost, 70);
    EXPECT_EQ(load().quote("claude-sonnet-4-5", {.input = 10}, true).cost, 30);
}

TEST_F(PriceFiles, DamagedFileIsRefusedByName) {
    for (const char* text : {"{", "[]", R"({"models": {"m": {"rates": {"input": "3"}}}})"}) {
        write(home / "prices.json", text);
        EXPECT_THAT(refusal_of([&] { load(); }).message, StartsWith(home / "prices.json")) << text;
    }
}

class Metering : public ::testing::Test {
protected:
    void record(const Usage& usage) { meter_.record(usage, prices_); }
    void settle(const std::vector<Usage>& models) { meter_.record(Statement{models}, prices_); }
    journal::Spend total() const { return meter_.total(); }

private:
    Prices prices_ = sample_prices();
    runner::Meter meter_;
};

TEST_F(Metering, LaterUsageOfACallReplacesTheEarlier) {
    record({.call = "a", .model = "small-1", .tokens = {100, 1}, .finished = false});
    EXPECT_EQ(total(), (journal::Spend{105, true, {100, 1}}));
    record({.call = "a", .model = "small-1", .tokens = {100, 20}});
    EXPECT_EQ(total(), (journal::Spend{200, false, {100, 20}}));
}

TEST_F(Metering, CallsWithoutAnIdAddUp) {
    record({.cost_micros = 3});
    record({.cost_micros = 4});
    EXPECT_EQ(total().cost, 7);
}

TEST_F(Metering, BackendsOwnCostIsExactButNeverARefund) {
    record({.call = "a", .model = "other", .tokens = {100}, .cost_micros = 9});
    record({.call = "b", .cost_micros = -5});
    EXPECT_EQ(total(), (journal::Spend{9, false, {100}}));
}

TEST_F(Metering, StatementReplacesFinishedCallsAndLaterOnesAddToIt) {
    record({.call = "a", .model = "other", .tokens = {100}});
    EXPECT_EQ(total(), (journal::Spend{1000, true, {100}}));
    settle({{.model = "other", .tokens = {120}, .cost_micros = 40}});
    EXPECT_EQ(total(), (journal::Spend{40, false, {120}}));
    record({.call = "b", .model = "small-1", .tokens = {10}});
    EXPECT_EQ(total().cost, 50);
    settle({{.cost_micros = 45}, {.cost_micros = 6}});
    EXPECT_EQ(total().cost, 51);
}

TEST_F(Metering, CallThatWasCutShortOutlastsAStatementAsAnEstimate) {
    record({.call = "cut", .model = "small-1", .tokens = {100}, .finished = false});
    settle({{.cost_micros = 40}});
    EXPECT_EQ(total(), (journal::Spend{140, true, {100}}));
}

TEST(Meter, TotalIsTheLastStatementPlusTheCallsThatItDoesNotCover) {
    const Prices prices = sample_prices();
    for_seeds(300, [&](Dice& dice) {
        runner::Meter meter;
        Micros stated = 0;
        std::map<std::string, Usage> uncovered;
        for (int events = 0; events < 30; ++events) {
            const Usage usage{.call = std::to_string(dice.below(6)),
                              .cost_micros = dice.below(100),
                              .finished = dice.one_in(2)};
            if (usage.finished && dice.one_in(3)) {
                meter.record(Statement{{usage}}, prices);
                stated = *usage.cost_micros;
                std::erase_if(uncovered, [](const auto& call) { return call.second.finished; });
            } else {
                meter.record(uncovered[usage.call] = usage, prices);
            }
            journal::Spend expected{stated};
            for (const auto& [id, call] : uncovered) {
                expected.cost += *call.cost_micros;
                expected.estimated |= !call.finished;
            }
            ASSERT_EQ(meter.total(), expected);
        }
    });
}

}  // namespace squads::testing
