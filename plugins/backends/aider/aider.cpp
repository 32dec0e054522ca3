// Aider exits 0 whatever has happened, and its stdout is wrapped for a terminal, with nothing to
// mark where a reply begins. So the outcome is read from its chat history.
#include <fmt/format.h>

#include <squads/plugin.hpp>
#include <squads/support/assistant.hpp>
#include <squads/support/transcripts/aider.hpp>

#include "launch.hpp"

namespace squads::aider {
namespace {

constexpr const char* login_hint = "Set the API key of the model's provider, as Aider expects it.";

std::optional<Failure> failure_in(std::string_view note) {
    const auto says = [&](std::string_view words) {
        return note.find(words) != std::string_view::npos;
    };
    if (note.starts_with("litellm.")) {
        const bool is_down = says(".InternalServerError") || says(".ServiceUnavailableError") ||
                             says(".APIConnectionError") || says(".Timeout");
        const bool no_model = says(".NotFoundError") || says("LLM Provider NOT provided");
        return provider_failure(is_down ? 503 : no_model ? 404 : 0, note, login_hint);
    }
    if (note.starts_with("No LLM model was specified and no API keys")) {
        return Failure{FailureKind::Auth, std::string(note), login_hint};
    }
    if (note.starts_with("Model ") && says("has hit a token limit")) {
        return provider_failure(0, fmt::format("context window: {}", note), "");
    }
    if (note.starts_with("The LLM did not conform to the edit format")) {
        return Failure{FailureKind::Error, "Aider could not apply the model's edits",
                       "Try a stronger model."};
    }
    if (note.starts_with("Unable to write file") || note.starts_with("Unable to create ")) {
        return Failure{FailureKind::Error, std::string(note)};
    }
    return std::nullopt;
}

}  // namespace

class Aider {
public:
    static BackendInfo info() {
        return {.program = "aider",
                .install = "python -m pip install aider-install && aider-install",
                .version_arguments = {"--version"},
                .login = "export the API key of the model's provider",
                .permissions = {Permissions::Read, Permissions::Edit, Permissions::Full},

                .rank = 30,
                .meters = true,
                .tiers = {{"haiku", ""}, {"sonnet", ""}, {"opus", ""}}};
    }

    Aider(const Start& start, Out& out) : model_(start.spec.model) {
        out.emit(Transcript{start.spec.keep, history_file});
        out.emit(Transcript{start.spec.keep, analytics_file});
        out.emit(launch_for(start));
    }

    void feed(Stream from, std::string_view bytes, Out& out) {
        if (from == Stream::Transcript) {
            lines_.feed(bytes, [&](std::string_view line) { on_line(line, out); });
        } else {
            (from == Stream::Stdout ? output_ : errors_).feed(bytes);
        }
    }

    void finish(int exit_status, Out& out) {
        lines_.finish([&](std::string_view line) { on_line(line, out); });
        if (failure_) {
            out.emit(*failure_);
        } else if (exit_status != 0 || summaries_ == 0) {
            const std::string cause = errors_.text().empty() ? output_.text() : errors_.text();
            out.emit(
                Failure{exit_status == 127 ? FailureKind::Missing : FailureKind::Crash,
                        fmt::format("Aider {} without a result{}{}", describe_exit(exit_status),
                                    cause.empty() ? "" : ": ", cause)});
        } else {
            out.answer(answer_);
        }
    }

private:
    // The two files tell of the same calls in the same order, but either may be read first.
    struct Call {
        Usage rounded;
        std::optional<Usage> exact;
    };

    void on_line(std::string_view line, Out& out) {
        const Json record = line.starts_with('{') ? parse_json_if_any(line) : Json();
        if (transcripts::is_aider_record(Node(record))) {
            if (const std::optional<Usage> usage = transcripts::read_aider_record(Node(record))) {
                calls_[++records_].exact = usage;
                report(records_, out);
            }
        } else if (const auto entry = history_.read(line)) {
            if (entry->note.starts_with("Tokens: ")) {
                on_reply(*entry, out);
            } else {
                on_note(entry->note, out);
            }
        }
    }

    void on_reply(const transcripts::AiderHistory::Entry& entry, Out& out) {
        calls_[++summaries_].rounded = transcripts::read_aider_summary(entry.note);
        report(summaries_, out);
        failure_.reset();
        answer_ = entry.reply;
        if (!answer_.empty()) {
            out.emit(Said{answer_});
        }
    }

    void on_note(std::string_view note, Out& out) {
        constexpr std::string_view edited = "Applied edit to ";
        constexpr std::string_view retrying = "Retrying in ";
        if (note.starts_with("Main model: ") || note.starts_with("Model: ")) {
            const std::string_view rest = note.substr(note.find(": ") + 2);
            model_ = rest.substr(0, rest.find(' '));
        } else if (note.starts_with(edited)) {
            // The note does not show the edit, so none is taken for a repeat of another.
            out.emit(ToolCall{"edit", std::string(note.substr(edited.size())), true,
                              std::to_string(++edits_)});
        } else if (note.starts_with("Only ") && note.ends_with("allowed, stopping.")) {
            out.emit(Notice{std::string(note)});
        } else if (note.starts_with(retrying) && failure_) {
            on_retry(note.substr(retrying.size()), out);
        } else if (std::optional<Failure> failure = failure_in(note)) {
            failure_ = std::move(failure);
            // It would retry an empty account for a minute, and without a key wait for a browser.
            if (failure_->kind == FailureKind::Auth || failure_->kind == FailureKind::Quota) {
                out.emit(Done{});
            }
        }
    }

    void on_retry(std::string_view delay, Out& out) const {
        int seconds = 0;
        std::from_chars(delay.data(), delay.data() + delay.size(), seconds);
        if (failure_->kind == FailureKind::RateLimit) {
            out.emit(Throttled{std::clamp(seconds, 1, 60) * 1000});
        }
        out.emit(Notice{fmt::format("{}; retry in {}", failure_->message, delay)});
    }

    void report(int number, Out& out) {
        const Call& call = calls_[number];
        Usage usage = call.exact.value_or(call.rounded);
        Tokens& tokens = usage.tokens;
        tokens.cache_read = std::min(call.rounded.tokens.cache_read, tokens.input);
        tokens.input -= tokens.cache_read;
        tokens.cache_write = std::min(call.rounded.tokens.cache_write, tokens.input);
        tokens.input -= tokens.cache_write;
        usage.call = std::to_string(number);
        usage.model = model_.empty() ? usage.model : model_;
        usage.finished = call.exact.has_value();
        out.emit(usage);
    }

    std::string model_;
    LineSplitter lines_;
    transcripts::AiderHistory history_;
    Tail output_;
    Tail errors_;
    std::map<int, Call> calls_;
    int summaries_ = 0;
    int records_ = 0;
    int edits_ = 0;
    std::string answer_;
    std::optional<Failure> failure_;
};

}  // namespace squads::aider

SQUADS_PLUGIN(plugin, "aider", "backend", SQUADS_VERSION, "Aider") {
    plugin.backend<squads::aider::Aider>();
}
