#include "agent.hpp"

#include <fmt/format.h>

#include <random>
#include <squads/support/assistant.hpp>
#include <squads/support/format.hpp>

#include "call.hpp"
#include "history.hpp"
#include "tools.hpp"

namespace squads::api {
namespace {

constexpr const char* instructions =
#include "instructions.md.inc"
    ;
constexpr const char* go_on =
#include "go_on.md.inc"
    ;

constexpr int most_retries = 4;
constexpr int most_continuations = 3;
constexpr int most_calls_past_budget = 2;

// Tasks that met the same limit should not all come back at once.
std::chrono::milliseconds backoff(int retries) {
    const int most = 500 << retries;
    return std::chrono::milliseconds(most - std::random_device()() % (most / 4));
}

void require_usable(const Completion& completion) {
    if (completion.ending == Ending::Refused) {
        throw Halt{{FailureKind::Refusal,
                    fmt::format("the model declined to answer ({})", clip(completion.reason, 300)),
                    "Word the task differently, or choose another model."}};
    }
    if (completion.ending == Ending::ContextFull) {
        throw Halt{{FailureKind::ContextTooLong, "the conversation has filled the model's context",
                    "Lower SQUADS_API_MAX_CONTEXT_BYTES, or choose a larger model."}};
    }
}

class Agent {
public:
    Agent(const Job& job, Orders& orders)
        : orders_(orders),
          settings_(settings_for(job.spec)),
          dialect_(&usual_dialect(settings_)),
          tools_(job.spec, settings_),
          history_(job.spec, settings_) {
        question_.system = trim(fmt::format("{}\n\n{}", trim(job.spec.briefing), instructions));
        question_.messages = history_.load();
        question_.tools = Tools::definitions();
        say(trim(job.prompt).empty() ? "Go on." : job.prompt);
    }

    void run() {
        while (take_turn()) {
        }
    }

private:
    void say(std::string text) { question_.messages.push_back({.text = std::move(text)}); }

    // Returns whether the model has to be asked again.
    bool take_turn() {
        question_.may_use_tools = !tools_.is_spent();
        const size_t before = answer_.text().size();
        Completion completion = ask();
        require_usable(completion);
        for (const std::int64_t id : std::exchange(undelivered_, {})) {
            tell(Delivered{id});
        }
        Message& message = completion.message;
        if (!trim(message.text).empty()) {
            tell(Said{message.text});
        }
        if (completion.ending == Ending::Cut) {
            continue_after(message);
            return true;
        }
        if (!message.uses.empty()) {
            answer_.cut_to(before);
            use_tools(message);
        } else if (trim(message.text).empty()) {
            return false;
        }
        const bool is_answer = message.uses.empty();
        question_.messages.push_back(std::move(message));
        history_.save(question_.messages);
        if (is_answer && !orders_.has_steers()) {
            return false;
        }
        answer_.add(is_answer ? "\n\n" : "");
        return true;
    }

    void use_tools(Message& message) {
        if (tools_.is_spent() && ++calls_past_budget_ > most_calls_past_budget) {
            throw Halt{{.message = "the model kept calling tools after their budget was used up",
                        .hint = "Raise SQUADS_API_MAX_READS or SQUADS_API_MAX_CONTEXT_BYTES."}};
        }
        for (ToolUse& use : message.uses) {
            use.id = use.id.empty() ? "call_" + new_uuid().substr(0, 8) : use.id;
            tools_.run(use);
        }
    }

    // A tool call that was cut off cannot be run or sent back, so only the text is kept.
    void continue_after(const Message& message) {
        if (trim(message.text).empty() || ++continuations_ > most_continuations) {
            throw Halt{
                {.message = fmt::format("the answer was cut off at the output limit of {} tokens",
                                        settings_.max_output_tokens),
                 .hint = "Raise SQUADS_API_MAX_OUTPUT_TOKENS, or ask for less."}};
        }
        question_.messages.push_back({.from_model = true, .text = message.text});
        say(go_on);
    }

    Completion ask() {
        const size_t before = answer_.text().size();
        for (int retries = 0;;) {
            orders_.pass_gate();
            for (Steer& steer : orders_.take_steers()) {
                undelivered_.push_back(steer.id);
                say(std::move(steer.text));
            }
            std::variant<Completion, Setback> outcome =
                call_model(*dialect_, settings_, question_, answer_);
            auto* completion = std::get_if<Completion>(&outcome);
            if (completion != nullptr && completion->ending != Ending::Garbled) {
                return std::move(*completion);
            }
            const Setback setback =
                completion == nullptr
                    ? std::get<Setback>(outcome)
                    : Setback{.failure = {.message = "the model's reply was unusable: " +
                                                     completion->reason},
                              .passes = true};
            if (!adapt_to(setback)) {
                wait_out(setback, retries++);
            }
            answer_.cut_to(before);
        }
    }

    // Which models take which settings changes too often to keep a table of it.
    bool adapt_to(const Setback& setback) {
        const auto says = [&](std::string_view word) {
            return setback.status == 400 &&
                   find_folded(setback.failure.message, word) != std::string::npos;
        };
        if (dialect_ == &chat_dialect && says("/v1/responses")) {
            dialect_ = &responses_dialect;
            for (Message& message : question_.messages) {
                message.native = Json::array();
            }
            return true;
        }
        if ((!settings_.effort.empty() || settings_.reasoning != Reasoning::Usual) &&
            (says("effort") || says("thinking") || says("reasoning"))) {
            tell(Notice{"going on with the model's usual thinking, as " + setback.failure.message});
            settings_.effort.clear();
            settings_.reasoning = Reasoning::Usual;
            return true;
        }
        return false;
    }

    void wait_out(const Setback& setback, int retries) {
        if (!setback.passes || retries == most_retries) {
            throw Halt{setback.failure};
        }
        const std::chrono::milliseconds wait = setback.wait.value_or(backoff(retries));
        if (setback.failure.kind == FailureKind::RateLimit) {
            tell(Throttled{wait.count()});
        }
        tell(Notice{fmt::format("{}; retry {} of {} in {}", setback.failure.message, retries + 1,
                                most_retries, format_duration(wait.count()))});
        orders_.pause(wait);
    }

    Orders& orders_;
    Settings settings_;
    const Dialect* dialect_;
    Tools tools_;
    History history_;
    Question question_;
    AnswerText answer_;
    std::vector<std::int64_t> undelivered_;
    int continuations_ = 0;
    int calls_past_budget_ = 0;
};

}  // namespace

void run_agent(const Job& job, Orders& orders) {
    Agent(job, orders).run();
}

}  // namespace squads::api
