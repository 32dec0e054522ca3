#include "call.hpp"

#include <fmt/format.h>

#include <squads/support/assistant.hpp>
#include <squads/support/text.hpp>

namespace squads::api {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::int64_t bytes_a_token = 4;
constexpr std::chrono::seconds report_interval{5};

class ReplyStream {
public:
    ReplyStream(const Dialect& dialect, std::string model, size_t request_bytes, AnswerText& answer)
        : dialect_(dialect),
          model_(std::move(model)),
          request_bytes_(static_cast<std::int64_t>(request_bytes)),
          answer_(answer) {}

    Completion completion;

    bool has_begun() const { return reported_at_.has_value(); }

    void feed(std::string_view bytes) {
        lines_.feed(bytes, [this](std::string_view line) { on_line(line); });
        if (reported_at_ && Clock::now() - *reported_at_ > report_interval) {
            report(false);
        }
    }

    void finish() {
        lines_.finish([this](std::string_view line) { on_line(line); });
        on_line("");
        if (has_begun()) {
            report(completion.ending != Ending::Missing && completion.tokens.has_value());
        }
        if (const size_t characters = completion.message.thought_characters;
            completion.thought || characters > 0) {
            const auto length = spoke_at_.value_or(Clock::now()) - began_at_;
            tell(Thought{std::chrono::ceil<std::chrono::milliseconds>(length).count(),
                         static_cast<std::int64_t>(characters)});
        }
    }

private:
    // An event is its "data:" lines, up to a blank line. Each provider repeats its name inside.
    void on_line(std::string_view line) {
        if (line.starts_with("data:")) {
            data_.append(line.substr(5)).push_back('\n');
        } else if (trim(line).empty()) {
            if (const Json event = parse_json_if_any(std::exchange(data_, {})); event.is_object()) {
                on_event(Node(event));
            }
        }
    }

    void on_event(Node event) {
        if (event["error"].exists()) {
            completion.error = event["error"].json();
            return;
        }
        const Message& message = completion.message;
        const size_t known = message.text.size();
        dialect_.read(event, completion);
        answer_.add(std::string_view(message.text).substr(known));
        if (!spoke_at_ && (!message.text.empty() || !message.uses.empty())) {
            spoke_at_ = Clock::now();
        }
        if (!has_begun() && completion.error.is_null()) {
            report(false);
        }
    }

    // Until the provider has counted it all, sizes stand in: a call that is cut short is not free.
    void report(bool is_exact) {
        const Message& message = completion.message;
        Tokens tokens = completion.tokens.value_or(Tokens{.input = request_bytes_ / bytes_a_token});
        if (!is_exact) {
            const auto bytes =
                static_cast<std::int64_t>(message.text.size() + message.thought_characters);
            tokens.output = std::max(tokens.output, bytes / bytes_a_token);
        }
        tell(Usage{.call = id_,
                   .model = completion.model.empty() ? model_ : completion.model,
                   .tokens = tokens,
                   .finished = is_exact});
        reported_at_ = Clock::now();
    }

    const Dialect& dialect_;
    const std::string model_;
    const std::int64_t request_bytes_;
    AnswerText& answer_;
    const std::string id_ = new_uuid();
    const Clock::time_point began_at_ = Clock::now();
    std::optional<Clock::time_point> spoke_at_;
    std::optional<Clock::time_point> reported_at_;
    LineSplitter lines_;
    std::string data_;
};

Setback unfinished(const Settings& settings, const ReplyStream& stream,
                   const http::Response& response) {
    const bool is_stream = response.header("content-type").starts_with("text/event-stream");
    if (stream.has_begun() || is_stream) {
        return {.failure = {FailureKind::Outage, "the reply broke off",
                            "Try again later, or give --retry N."},
                .passes = true};
    }
    return {.failure = {.message = fmt::format("{} did not answer with a stream of events",
                                               http::parse_url(settings.url).origin),
                        .hint = fmt::format("Check {}, and any proxy that wants a sign-in.",
                                            settings.provider->url_variable)}};
}

}  // namespace

const Dialect& usual_dialect(const Settings& settings) {
    const Provider& provider = *settings.provider;
    if (provider.name == "openai") {
        const bool is_openai = settings.url == "https://" + provider.host + provider.path;
        return is_openai ? responses_dialect : chat_dialect;
    }
    return provider.name == "google" ? gemini_dialect : messages_dialect;
}

void try_key(const Settings& settings) {
    http::Request request = usual_dialect(settings).list_models(settings);
    request.timeout = std::chrono::seconds(10);
    request.retry.attempts = 1;
    const http::Response response = http::send(request);
    if (!response.ok()) {
        throw Halt{setback_of(settings, response).failure};
    }
    http::json_of(request, response);
    tell(Notice{fmt::format("{} accepts the key.", http::parse_url(settings.url).origin)});
}

std::variant<Completion, Setback> call_model(const Dialect& dialect, const Settings& settings,
                                             const Question& question, AnswerText& answer) {
    http::Request request = dialect.request(settings, question);
    ReplyStream stream(dialect, settings.model, request.body.size(), answer);
    request.method = "POST";
    request.headers.emplace_back("content-type", "application/json");
    request.timeout = {};
    request.idle_timeout = std::chrono::minutes(5);
    request.max_bytes = size_t{256} << 20;
    request.retry.attempts = 1;  // Each further try has to pass the gate.
    request.on_body = [&](std::string_view bytes) { stream.feed(bytes); };
    http::Response response;
    std::optional<Setback> setback;
    try {
        response = http::send(request);
        setback = response.ok() ? std::nullopt : std::optional(setback_of(settings, response));
    } catch (const Error& error) {
        setback = setback_of(settings, error);
    }
    stream.finish();
    if (!stream.completion.error.is_null()) {
        return setback_of(settings, Node(stream.completion.error));
    }
    if (stream.completion.ending != Ending::Missing) {
        return std::move(stream.completion);
    }
    return setback ? *setback : unfinished(settings, stream, response);
}

}  // namespace squads::api
