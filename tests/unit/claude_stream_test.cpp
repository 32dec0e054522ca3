// The built Claude Code backend, fed the streams that Claude Code 2.1.358 wrote when it was run
// against a scripted model. Each call there costs $0.00615 on Sonnet and $0.00205 on Haiku.
#include <squads/support/backend_session.hpp>
#include <squads/support/text.hpp>

#include "loader/places.hpp"
#include "loader/session.hpp"
#include "runner/meter.hpp"
#include "unit/checks.hpp"

namespace squads::testing {
namespace {

constexpr Micros sonnet_call = 6150;
constexpr Micros haiku_call = 2050;
constexpr const char* captures_folder = SOURCE_DIR "/tests/fixtures/claude";

Words captured_lines(const std::string& file) {
    const std::string stream = read_file(fs::path(captures_folder) / file);
    Words lines;
    for (const std::string_view line : split(stream, '\n')) {
        lines.push_back(std::string(line) + "\n");
    }
    return lines;
}

// All that the backend gave the host in one attempt.
struct Replay {
    std::vector<Json> events;
    std::string input;
    std::string answer;
    journal::Spend spend;

    template <class Event>
    std::vector<Event> all() const {
        std::vector<Event> found;
        for (const Json& each : events) {
            if (each.at("type") == Event::type) {
                found.push_back(each.get<Event>());
            }
        }
        return found;
    }

    Failure failure() const { return all<Failure>().at(0); }
};

// Gives one value, at any depth, another type or an absurd size.
void corrupt_a_value(Dice& dice, Json& value) {
    static const auto strangers =
        from_text<std::vector<Json>>(R"([null, true, -1, 1e300, 0.5, "", "x", [], [1], {"": {}}])");
    if (value.is_structured() && !value.empty()) {
        Json& inner = *std::next(value.begin(), static_cast<int>(dice.below(value.size())));
        if (!dice.one_in(4)) {
            corrupt_a_value(dice, inner);
            return;
        }
        inner = one_of(dice, strangers);
    } else {
        value = one_of(dice, strangers);
    }
}

// The captured denial, with a request for that call before it.
Words lines_that_ask(const std::string& tool, const Json& input) {
    Words lines = captured_lines("denied-but-success.jsonl");
    const Json result = parse_json(lines.back());
    const Json request{{"subtype", "can_use_tool"},
                       {"tool_name", tool},
                       {"input", input},
                       {"tool_use_id", result["permission_denials"][0]["tool_use_id"]}};
    lines.insert(
        lines.begin() + 1,
        to_text({{"type", "control_request"}, {"request_id", "q"}, {"request", request}}) + "\n");
    return lines;
}

}  // namespace

class ClaudeStream : public ScratchTest {
protected:
    ClaudeStream() {
        ::setenv("HOME", home.c_str(), 1);
        session_.offer<Json>("prices.known", [this](const Json& asked) {
            return prices_.quote(text_of(asked.at("model")), {}, true).known;
        });
    }

    ~ClaudeStream() override { ::setenv("HOME", home_before_.c_str(), 1); }

    // The backend gets `orders` as soon as it has asked something.
    Replay replay(const Words& pieces, int exit_status = 0, std::string_view errors = "",
                  Words orders = {}) const {
        Replay seen;
        runner::Meter meter;
        const auto take = [&](const BackendOutput& output) {
            EXPECT_FALSE(output.fault) << output.fault->message;
            seen.input += output.input;
            seen.answer += output.answer;
            for (const std::string& text : output.events) {
                const Json& event = seen.events.emplace_back(parse_json(text));
                if (event.at("type") == Usage::type) {
                    meter.record(event.get<Usage>(), prices_);
                } else if (event.at("type") == Statement::type) {
                    meter.record(event.get<Statement>(), prices_);
                }
            }
        };
        BackendSession backend(claude().table<squads_backend_v1>(SQUADS_BACKEND_V1));
        take(backend.start(&session_, {.task = "a", .workspace = "/project"}, "Do it."));
        for (const std::string& piece : pieces) {
            take(backend.feed(SQUADS_STDOUT, piece));
            for (const std::string& order :
                 seen.all<Ask>().empty() ? Words() : std::exchange(orders, {})) {
                take(backend.send(order));
            }
        }
        take(backend.feed(SQUADS_STDERR, errors));
        take(backend.finish(exit_status));
        seen.spend = meter.total();
        return seen;
    }

private:
    const loader::InstalledPlugin& claude() const {
        for (const loader::InstalledPlugin& plugin : registry_.plugins()) {
            if (plugin.manifest.name == "claude") {
                return plugin;
            }
        }
        throw std::runtime_error("the claude plugin has not been built");
    }

    std::string home_before_ = environment("HOME");
    Prices prices_ = Prices::load({.user = home, .data = BUILD_DIR "/share/squads"});
    loader::Registry registry_{{fs::path(BUILD_DIR "/lib/squads/plugins")}};
    loader::Session session_{registry_, loader::find_places(project),
                             [](std::string_view warning) { ADD_FAILURE() << warning; }};
};

TEST_F(ClaudeStream, SuccessGivesTheAnswerTheToolCallsAndAnExactCost) {
    const Replay seen = replay(captured_lines("success-write.jsonl"));
    EXPECT_EQ(seen.answer, "Done.");
    EXPECT_THAT(seen.all<Failure>(), IsEmpty());
    EXPECT_THAT(seen.all<ToolCall>(),
                ElementsAre(::testing::FieldsAre("Write", "a.txt", true, Not(IsEmpty()))));
    EXPECT_EQ(seen.all<Conversation>().at(0).id, "97b619bc-1542-4c6c-8a6a-81fd8433c635");
    EXPECT_EQ(seen.all<Usage>().size(), 2U) << "a call is counted once, not for each of its blocks";
    EXPECT_EQ(seen.spend, (journal::Spend{2 * sonnet_call, false, {2000, 200, 400, 0, 6000}}));
}

TEST_F(ClaudeStream, DeniedToolIsReportedOnceAndIsNoFailure) {
    const Replay seen = replay(captured_lines("denied-but-success.jsonl"));
    EXPECT_THAT(seen.all<Denial>(),
                ElementsAre(::testing::FieldsAre("Write", "a.txt", Not(IsEmpty()))));
    EXPECT_EQ(seen.answer, "I could not write the file.");
    EXPECT_EQ(seen.spend.cost, 2 * sonnet_call);
}

TEST_F(ClaudeStream, RequestHasTheWholeCommandAndANoIsReportedOnce) {
    const std::string command = repeated("true && ", 500) + "./last.sh";
    const std::string no = encode_tagged(Answer{"q", false, "THE REASON"});
    const Replay seen = replay(lines_that_ask("Bash", {{"command", command}}), 0, "", {no, no});
    EXPECT_THAT(seen.all<Ask>(), ElementsAre(::testing::FieldsAre("q", "Bash", command)));
    EXPECT_EQ(seen.all<Denial>().size(), 1U);
    EXPECT_THAT(seen.input, HasSubstr("THE REASON"));
}

TEST_F(ClaudeStream, YesThatComesAfterAStopAllowsNothing) {
    const Replay seen = replay(lines_that_ask("Bash", {{"command", "./a.sh"}}), 0, "",
                               {encode_tagged(Stop{}), encode_tagged(Answer{"q", true})});
    EXPECT_THAT(seen.input,
                AllOf(HasSubstr(R"("behavior":"deny")"), Not(HasSubstr(R"("behavior":"allow")"))));
    EXPECT_THAT(seen.all<Denial>(), IsEmpty());
}

TEST_F(ClaudeStream, WriteOutsideTheWorkspaceIsDeniedWithoutAQuestion) {
    const Replay seen = replay(lines_that_ask("Write", {{"file_path", "/project/../a.txt"}}));
    EXPECT_THAT(seen.all<Ask>(), IsEmpty());
    EXPECT_EQ(seen.all<Denial>().size(), 1U);
}

TEST_F(ClaudeStream, BadLoginIsInterruptedAfterOneRetry) {
    const Replay seen = replay(captured_lines("401-retries-is-error.jsonl"), 1);
    EXPECT_EQ(seen.failure().kind, FailureKind::Auth);
    EXPECT_EQ(seen.all<Notice>().size(), 1U);
    EXPECT_THAT(seen.input, HasSubstr(R"("subtype":"interrupt")"));
    EXPECT_EQ(seen.answer, "");
    EXPECT_EQ(seen.spend.cost, 0);
}

TEST_F(ClaudeStream, UsageLimitIsAFailureThoughItsResultSaysSuccess) {
    const Replay seen = replay(captured_lines("usage-limit-429.jsonl"), 1);
    EXPECT_EQ(seen.failure().kind, FailureKind::Quota);
    EXPECT_GT(seen.failure().resets_at, 0);
    EXPECT_THAT(seen.all<Conversation>(), IsEmpty());
    EXPECT_EQ(seen.spend.cost, 0);
}

TEST_F(ClaudeStream, CallThatBrokeTheBudgetIsStillCounted) {
    const Replay seen = replay(captured_lines("budget-exceeded.jsonl"), 1);
    EXPECT_EQ(seen.failure().kind, FailureKind::TaskCap);
    EXPECT_EQ(seen.spend.cost, 2 * sonnet_call);
}

TEST_F(ClaudeStream, SubagentsCallsAreCountedOnceAndItsWordsAreNotTheAnswer) {
    const Replay seen = replay(captured_lines("background-subagent-two-results.jsonl"));
    EXPECT_EQ(seen.spend.cost, 3 * sonnet_call + 2 * haiku_call);
    EXPECT_THAT(seen.answer, AllOf(HasSubstr("main done"), Not(HasSubstr("sub answer"))));
    EXPECT_THAT(seen.all<Said>(), ::testing::Each(::testing::FieldsAre("main done")));
    EXPECT_EQ(seen.all<Done>().size(), 1U);
}

TEST_F(ClaudeStream, LastResultDecidesAndEveryTurnIsPaidFor) {
    Words lines = captured_lines("interrupt-then-continue.jsonl");
    EXPECT_EQ(replay(lines).answer, "done");
    EXPECT_EQ(replay(lines).spend.cost, 2 * sonnet_call);
    lines.resize(6);
    EXPECT_THAT(replay(lines).failure().message, HasSubstr("ended early (aborted_tools)"));
    EXPECT_EQ(replay(lines).spend.cost, sonnet_call);
}

TEST_F(ClaudeStream, MessagesThatWeDidNotSendAreNotReportedAsDelivered) {
    const Replay seen = replay(captured_lines("steer-mid-tool.jsonl"));
    EXPECT_THAT(seen.all<Delivered>(), IsEmpty());
    EXPECT_EQ(seen.answer, "adjusted");
    EXPECT_EQ(seen.spend.cost, 2 * sonnet_call);
}

TEST_F(ClaudeStream, EndWithoutAResultIsACrashThatKeepsWhatWasSpent) {
    Words lines = captured_lines("success-write.jsonl");
    lines.back().resize(100);
    const Replay seen = replay(lines, 128 + SIGKILL, "out of memory\n");
    EXPECT_EQ(seen.failure().kind, FailureKind::Crash);
    EXPECT_EQ(seen.failure().message,
              "Claude Code was killed by SIGKILL without a result: out of memory");
    // These captures have no partial messages, so each call shows 1 of its 100 output tokens.
    EXPECT_EQ(seen.spend.cost, 2 * (sonnet_call - 99 * 15));
}

TEST_F(ClaudeStream, EventsAreTheSameHoweverTheBytesAreSplit) {
    for (const std::string& file : names_in(captures_folder)) {
        SCOPED_TRACE(file);
        const std::string stream = read_file(fs::path(captures_folder) / file);
        const Replay whole = replay({stream});
        for_seeds(10, [&](Dice& dice) {
            const std::string_view bytes = dice.one_in(2) ? trim(stream) : std::string_view(stream);
            const Replay cut = replay(cut_at_random(dice, bytes, dice.one_in(2) ? 5 : 3000));
            EXPECT_EQ(cut.events, whole.events);
            EXPECT_EQ(cut.input, whole.input);
            EXPECT_EQ(cut.answer, whole.answer);
        });
    }
}

TEST_F(ClaudeStream, DamagedLinesNeverBreakTheBackend) {
    const Words files = names_in(captures_folder);
    for_seeds(300, [&](Dice& dice) {
        Words lines = captured_lines(one_of(dice, files));
        for (std::string& line : lines) {
            if (dice.one_in(6)) {
                line = damaged(dice, line, {"\"", "{", "]", "\n", "\xff", "\\", "-", "e99"});
            } else if (dice.one_in(2)) {
                Json event = parse_json(line);
                for (size_t count = dice.below(20); count > 0; --count) {
                    corrupt_a_value(dice, event);
                }
                line = to_text(event) + "\n";
            }
        }
        const size_t moved = dice.below(lines.size());
        std::swap(lines[moved], lines[dice.below(lines.size())]);
        const Replay seen = replay(lines);
        EXPECT_GE(seen.spend.cost, 0);
        EXPECT_LE(seen.all<Done>().size(), 1U);
        EXPECT_LE(seen.all<Failure>().size(), seen.answer.empty() ? 1U : 0U);
    });
}

}  // namespace squads::testing
