// The panel's view model, without a terminal.
#include <squads/support/text.hpp>

#include "unit/checks.hpp"
#include "view/keys.hpp"
#include "view/screen.hpp"

namespace squads::testing {

using namespace panel;
using ::testing::ContainsRegex;

class PanelView : public ::testing::Test {
protected:
    PanelView() { open_run(state_, run_); }

    static RunReport team() {
        using enum TaskStatus;
        return {
            .id = "r1",
            .target = "team",
            .task = "Build the API",
            .cost_usd = 0.58,
            .budget_usd = 5,
            .results = {{.task = "ann", .status = Idle, .teammate = true},
                        {.task = "1",
                         .status = Completed,
                         .cost_usd = 0.25,
                         .title = "Schema",
                         .owner = "bob"},
                        {.task = "2", .status = Running, .title = "Routes", .owner = "ann"},
                        {.task = "3", .status = Blocked, .title = "Docs", .depends_on = {"2"}},
                        {.task = "bob", .status = Idle, .teammate = true},
                        {.task = "4", .error_code = "withdrawn", .title = "Gone", .cleared = true}},
            .team = true};
    }

    void report() { take_in(state_, Progress{run_.id, run_}); }

    void happen(const std::string& task, const std::string& type, const std::string& text,
                const Json& data = Json::object()) {
        take_in(state_,
                Progress{.run = run_.id,
                         .after = state_.last_event,
                         .events = {{state_.last_event + 1, 1000, task, type, data, text}}});
    }

    // The request of the action, if the key gives one, with its operation added.
    Json hit(const Key& key) {
        const std::optional<Action> action = press(state_, key);
        Json call = action ? action->call.request : Json();
        if (action) {
            call["operation"] = action->call.operation;
        }
        return call;
    }

    Json hit(KeyName name) { return hit(Key{name}); }

    Json type(std::string_view letters) {
        Json call;
        for (const char letter : letters) {
            EXPECT_TRUE(call.is_null()) << "an earlier key gave " << call;
            call = letter == '\n' ? hit(KeyName::Enter) : hit({KeyName::Character, {letter}});
        }
        return call;
    }

    std::string orders(std::string_view letters) {
        Words said;
        for (const Order& order : type(letters).value("orders", std::vector<Order>())) {
            said.push_back(one_line(fmt::format("{} {} {} {}", name_of(order.verb), order.task,
                                                order.other, order.text)));
        }
        return fmt::to_string(fmt::join(said, ", "));
    }

    std::string screen() const {
        std::string text;
        for (const Line& line : render(state_)) {
            text += line.text() + "\n";
        }
        return text;
    }

    RunReport run_ = team();
    State state_{.size = {120, 24}, .now = 13'000};
};

TEST_F(PanelView, ListsTeammatesThenTasksWithCostAndBudget) {
    happen("2", "started", "claude");
    happen("2", "tool", "Bash npm test");
    EXPECT_THAT(screen(), AllOf(HasSubstr("running  1/3  $0.58 of $5.00"),
                                ContainsRegex("1 ● ann +#2 Routes +running"),
                                ContainsRegex("2 ○ bob +idle +\\$0.25"),
                                ContainsRegex("4 ● #2 +Routes · Bash npm test +ann +12s"),
                                ContainsRegex("Docs · ← #2 +blocked"), Not(HasSubstr("Gone"))));
}

TEST_F(PanelView, ArrowsLettersAndNumbersSelect) {
    type("ss");
    EXPECT_EQ(state_.subject.task, "bob");
    hit(KeyName::Up);
    EXPECT_EQ(state_.subject.task, "ann");
    type("59w");
    EXPECT_EQ(state_.subject.task, "2");
    hit(KeyName::Home);
    EXPECT_EQ(state_.subject.task, "");
}

TEST_F(PanelView, TheSelectionStaysOnItsTaskUntilThatIsCleared) {
    type("4");
    run_.results.push_back({.task = "cat", .status = TaskStatus::Idle, .teammate = true});
    report();
    EXPECT_THAT(screen(), HasSubstr("▸5 ● #2"));
    run_.results[2].cleared = true;
    report();
    EXPECT_EQ(state_.subject.task, "");
}

TEST_F(PanelView, KeysBecomeOrders) {
    EXPECT_EQ(orders("4p"), "pause 2");
    EXPECT_EQ(orders("1p"), "pause 2");
    EXPECT_EQ(orders("1ay"), "assign 2, pause 2");
    EXPECT_EQ(orders("1ky"), "kill ann");
    EXPECT_EQ(orders("4ky"), "kill ann");
    EXPECT_EQ(orders("4uy"), "assign 2");
    EXPECT_EQ(orders("4r\n"), "assign 2 bob");
    EXPECT_EQ(orders("5r2\n"), "assign 3 bob");
    EXPECT_EQ(orders("5xy"), "withdraw 3");
    EXPECT_EQ(orders("5cdone by me\n"), "complete 3 done by me");
    run_.results[2].status = TaskStatus::Paused;
    report();
    EXPECT_EQ(orders("4p"), "resume 2");
    EXPECT_EQ(orders("4i"), "resume 2");
    EXPECT_EQ(type("0xy")["operation"], "runs.cancel");
}

TEST_F(PanelView, WhatDestroysNeedsAYes) {
    for (const char* keys : {"4x", "4a", "1k", "4u", "0x"}) {
        EXPECT_TRUE(type(keys).is_null()) << keys;
        EXPECT_THAT(screen(), HasSubstr("y yes"));
        EXPECT_TRUE(type("\n").is_null()) << keys;
        EXPECT_TRUE(type("y").is_null()) << keys;
    }
}

TEST_F(PanelView, AKeyThatCannotApplySaysWhy) {
    type("2a");
    EXPECT_THAT(screen(), HasSubstr("bob is on no task."));
    type("5u");
    EXPECT_THAT(screen(), HasSubstr("Nobody has task 3."));
    run_.team = false;
    report();
    type("r");
    EXPECT_THAT(screen(), HasSubstr("This run has no teammates."));
}

TEST_F(PanelView, AStoppedRunIsResumedOnlyAfterAYes) {
    run_.status = RunStatus::Interrupted;
    run_.results[2].status = TaskStatus::Interrupted;
    report();
    EXPECT_EQ(type("py")["operation"], "runs.resume");
    EXPECT_EQ(type("4py")["revive"], true);
}

TEST_F(PanelView, AStoppedRunsTeammatesAreStoppedAndTheirMailIsQueued) {
    run_.status = RunStatus::Interrupted;
    report();
    EXPECT_THAT(screen(), ContainsRegex("bob +stopped"));
    type("2mhello");
    const std::optional<Action> action = press(state_, Key{KeyName::Enter});
    EXPECT_THAT(action.value_or(Action()).done,
                AllOf(HasSubstr("Queued for bob"), HasSubstr("press p")));
}

TEST_F(PanelView, AMessageCanBeEditedAndRecalled) {
    type("1dquit wrong ");
    hit(KeyName::EraseWord);
    hit({KeyName::Character, "é"});
    hit(KeyName::Left);
    hit({KeyName::Paste, "a\nb"});
    const Json post = type("\n");
    EXPECT_EQ(post["to"], "ann");
    EXPECT_EQ(post["text"], "quit a\nbé");

    EXPECT_TRUE(type("0m \n").is_null());
    hit(KeyName::Backspace);
    hit(KeyName::Up);
    EXPECT_EQ(type("\n"),
              (Json{{"operation", "teams.broadcast"}, {"team", "r1"}, {"message", "quit a\nbé"}}));
}

TEST_F(PanelView, APasteIsNoCommand) {
    type("4x");
    EXPECT_TRUE(hit({KeyName::Paste, "y"}).is_null());
    EXPECT_TRUE(hit({KeyName::Paste, "p"}).is_null());
}

TEST_F(PanelView, TShowsOneTeammatesTasksAndEscGoesBackStepByStep) {
    type("1t\n");
    EXPECT_THAT(screen(), AllOf(HasSubstr("Tasks of ann"), Not(HasSubstr("Schema"))));
    hit(KeyName::Escape);
    hit(KeyName::Escape);
    EXPECT_THAT(screen(), HasSubstr("Schema"));
    EXPECT_FALSE(state_.closed);
    hit(KeyName::Escape);
    EXPECT_TRUE(state_.closed);
}

TEST_F(PanelView, ATeammatesTranscriptHasWhatItDidWhileItHadEachTask) {
    happen("2", "claimed", "bob", {{"owner", "bob"}});
    happen("2", "text", "first try");
    happen("2", "claimed", "ann", {{"owner", "ann"}});
    happen("2", "text", "second try");
    type("2");
    EXPECT_THAT(screen(), AllOf(HasSubstr("│ first try"), Not(HasSubstr("│ second try"))));
}

TEST_F(PanelView, TheTranscriptFollowsItsEndUnlessItIsScrolled) {
    for (int line = 0; line < 100; ++line) {
        happen("1", "text", fmt::format("line {}.", line));
    }
    type("\nw");
    const std::string scrolled = screen();
    EXPECT_THAT(scrolled, AllOf(HasSubstr("line 98."), Not(HasSubstr("line 99."))));
    happen("1", "text", "line 100.");
    EXPECT_EQ(screen(), scrolled);
    hit(KeyName::End);
    happen("1", "text", "line 101.");
    EXPECT_THAT(screen(), HasSubstr("line 101."));
}

TEST_F(PanelView, EventsCountOnceAndOnlyForTheirRun) {
    const auto news = [](const char* run, std::int64_t after) {
        return Progress{.run = run, .after = after, .events = {{after + 1, 0, "1", "text"}}};
    };
    for (const Progress& progress : {news("r2", 0), news("r1", 7), news("r1", 0), news("r1", 0)}) {
        take_in(state_, progress);
    }
    EXPECT_EQ(state_.transcript.about("").size(), 1);
}

TEST_F(PanelView, TheInboxShowsWhatBecameOfEachMessage) {
    hit(KeyName::Tab);
    using enum MessageStatus;
    take_in(state_,
            Content{interest_of(state_).subject,
                    {{.to = "ann", .status = Delivered},
                     {.to = "bob", .status = Queued},
                     {.from = "ann", .to = "cat", .status = Undeliverable, .reason = "it left"}}});
    EXPECT_THAT(screen(),
                AllOf(ContainsRegex("lead → ann +delivered"), ContainsRegex("lead → bob +queued"),
                      ContainsRegex("ann → cat +undeliverable"), HasSubstr("it left")));
}

TEST_F(PanelView, AQuestionIsApprovedOnlyOnceItsEndIsInSight) {
    const std::string question = "Bash: ls" + repeated("\n", 60) + "rm -rf src";
    run_.results[2].question = question;
    report();
    EXPECT_THAT(screen(), HasSubstr("v to approve or deny: #2"));
    EXPECT_TRUE(type("vy").is_null());
    hit(KeyName::End);
    EXPECT_THAT(screen(), HasSubstr("rm -rf src"));
    const Json call = type("y");
    EXPECT_EQ(call["operation"], "runs.approve");
    EXPECT_EQ(call["question"], question);
}

TEST_F(PanelView, AnAnswerIsToTheQuestionThatWasRead) {
    run_.results[2].question = "First plan";
    report();
    type("4\nn");
    run_.results[2].question = "Second plan";
    report();
    EXPECT_THAT(screen(), HasSubstr("no longer asks this"));
    EXPECT_EQ(type("Too wide\n"), (Json{{"operation", "runs.deny"},
                                        {"run", "r1"},
                                        {"task", "2"},
                                        {"text", "Too wide"},
                                        {"question", "First plan"}}));
}

TEST_F(PanelView, ThePickerOpensAnotherRunAfresh) {
    happen("1", "text", "old words");
    type("la");
    EXPECT_EQ(interest_of(state_).picker, Scope::All);
    take_in(state_, RunList{Scope::All, {{.id = "r2", .project = "/far/away"}, run_}});
    EXPECT_THAT(screen(), ContainsRegex("r2 +away"));
    type("w\n");
    EXPECT_EQ(interest_of(state_), Interest{"r2"});
    EXPECT_THAT(screen(), Not(HasSubstr("old words")));
}

TEST_F(PanelView, ANarrowScreenStacksThePartsAndEnterFillsItWithTheTab) {
    EXPECT_THAT(screen(), HasSubstr("┬"));
    state_.size = {60, 24};
    EXPECT_THAT(screen(), AllOf(Not(HasSubstr("┬")), HasSubstr("Schema"), HasSubstr("Transcript")));
    type("\n");
    EXPECT_THAT(screen(), AllOf(Not(HasSubstr("Schema")), HasSubstr("Transcript")));
}

TEST_F(PanelView, TheClockTicksOnlyWhileATaskRuns) {
    EXPECT_TRUE(is_ticking(state_));
    run_.results[2].status = TaskStatus::Completed;
    report();
    EXPECT_FALSE(is_ticking(state_));
}

TEST_F(PanelView, AnyTextKeysAndSizeGiveAFullScreenWithoutControlCharacters) {
    Words pieces = awkward_pieces();
    pieces.insert(pieces.end(), {"\xff", "\xe6\x97", "\u202e", "\x1b[2J"});
    for_seeds(60, [&](Dice& dice) {
        const auto text = [&] { return dice.text(pieces, 40); };
        run_.task = text();
        run_.results[1].title = text();
        run_.results[2].question = text();
        state_ = {};
        open_run(state_, run_);
        for (int step = 0; step < 60; ++step) {
            state_.size = {1 + dice.below(150), 1 + dice.below(30)};
            happen("2", one_of<std::string>(dice, {"text", "tool", "failed"}), text());
            take_in(state_, Content{state_.subject, {{.text = text()}}, {text()}, text()});
            take_in(state_, RunList{state_.scope, {run_}});
            const std::string letter(1, "1245wsvynmpxaktucrl?"[dice.below(20)]);
            hit(dice.one_in(2) ? Key{KeyName::Character, letter}
                               : Key{static_cast<KeyName>(dice.below(18)), text()});
            const Lines lines = render(state_);
            ASSERT_EQ(lines.size(), state_.size.height);
            for (const Line& line : lines) {
                ASSERT_EQ(line.width(), state_.size.width) << line.text();
                ASSERT_EQ(line.text(), printable_line(line.text()));
            }
        }
    });
}

TEST(PanelText, WrappingLosesNothingAndFits) {
    for_seeds(300, [](Dice& dice) {
        const std::string text = dice.text(awkward_pieces(), 60);
        const size_t width = 2 + dice.below(30);
        std::string joined;
        for (const Line& line : wrap({}, text, Tone::Plain, width)) {
            EXPECT_LE(line.width(), width);
            joined += line.text();
        }
        EXPECT_EQ(joined, replace_all(replace_all(printable(text), "\n", ""), "\t", "    "));
    });
}

TEST(PanelText, ScrollingIsAWindowOnAllTheLines) {
    for_seeds(100, [](Dice& dice) {
        std::vector<Lines> parts(dice.below(12));
        long total = 0;
        for (Lines& part : parts) {
            for (size_t count = 1 + dice.below(5); count > 0; --count) {
                part.emplace_back(std::to_string(total++));
            }
        }
        const Document document{parts.size(), [&](size_t part) { return parts[part]; }};
        const auto height = static_cast<long>(1 + dice.below(10));
        Scroll scroll = Position{};
        for (long top = 0, step = 0; step < 20; ++step) {
            const long move = static_cast<long>(dice.below(17)) - 8;
            scroll = scrolled(document, scroll, height, move);
            top = std::clamp(top + move, 0L, std::max(total - height, 0L));
            const Lines shown = in_sight(document, scroll, height);
            ASSERT_EQ(shown.size(), std::min(total, height));
            ASSERT_TRUE(shown.empty() || shown[0].text() == std::to_string(top));
            ASSERT_EQ(shows_end(document, scroll, height), top + height >= total);
        }
    });
}

}  // namespace squads::testing
