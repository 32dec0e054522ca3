#include "pi.hpp"

#include <fmt/format.h>

#include <squads/support/format.hpp>
#include <squads/support/text.hpp>
#include <squads/support/transcripts/pi.hpp>

#include <squads/support/assistants/answers.hpp>
#include "launch.hpp"
#include "outcome.hpp"

namespace squads::pi {
namespace {

void send(const Json& command, Out& out) {
    out.input(to_text(command) + "\n");
}

void ask_for_state(const char* id, Out& out) {
    send({{"type", "get_state"}, {"id", id}}, out);
}

// Answers a question of our extension's.
void reply(const std::string& id, const std::string& refusal, Out& out) {
    send({{"type", "extension_ui_response"}, {"id", id}, {"value", refusal}}, out);
}

// pi takes a message for a command only if "/" is its very first character.
std::string as_text(std::string_view message) {
    return fmt::format("{}{}", message.starts_with('/') ? "\n" : "", message);
}

std::string text_in(Node message) {
    std::string text;
    for (const auto& [position, block] : message["content"].entries()) {
        text += block["text"].text();
    }
    return text;
}

}  // namespace

BackendInfo Pi::info() {
    return {.program = "pi",
            .install = "npm install -g @mariozechner/pi-coding-agent",
            .version_arguments = {"--version"},
            .login = "pi, then /login",
            .permissions = {Permissions::Read, Permissions::Edit, Permissions::Full},
            .steers = true,
            .gates = true,
            .aliases = {"pi-coding-agent"},
            .tested_version = "0.73.1",
            .rank = 50,
            .resumes = true,
            .meters = true,
            .tiers = {{"haiku", ""}, {"sonnet", ""}, {"opus", ""}}};
}

Pi::Pi(const Start& start, Out& out) : spec_(start.spec), prompt_(as_text(start.prompt)) {
    out.emit(launch_for(spec_));
    ask_for_state("start", out);
}

void Pi::feed(Stream from, std::string_view bytes, Out& out) {
    streams_.feed(from, bytes, [&](Stream, Node event) { on_event(event, out); });
}

void Pi::steer(const Steer& steer, Out& out) {
    queued_steers_.push_back({steer.id, as_text(steer.text)});
    send({{"type", "steer"}, {"message", queued_steers_.back().text}}, out);
}

void Pi::proceed(Out& out) {
    for (const std::string& id : std::exchange(gates_, {})) {
        reply(id, "", out);
    }
}

void Pi::answer(const Answer& answer, Out& out) {
    const auto command = asked_commands_.extract(answer.id);
    if (!command || ended_) {
        return;
    }
    if (answer.allowed) {
        reply(answer.id, "", out);
        return;
    }
    out.emit(shell_denial(spec_, {"bash", command.mapped()}));
    const ShellGrants grants(spec_);
    reply(answer.id,
          fmt::format("{}\nAllowed as they stand: {}. Allowed with arguments, as one plain command "
                      "with no pipe or redirection: {}.",
                      refusal_in(answer), to_text(grants.exact), to_text(grants.prefixes)),
          out);
}

void Pi::stop(const Stop& stop, Out& out) {
    stopping_ = true;
    if (!gates_.empty() || !asked_commands_.empty()) {
        end(out);
    } else if (!stop.at_gate && !ended_) {
        send({{"type", "abort"}, {"id", "abort"}}, out);
    }
}

void Pi::finish(int exit_status, Out& out) {
    streams_.finish([&](Stream, Node event) { on_event(event, out); });
    if (failure_) {
        out.emit(*failure_);
    } else if (answered_) {
        out.answer(answer_);
    } else {
        out.emit(stopping_ ? Failure{.message = "stopped"} : early_exit(streams_, exit_status));
    }
}

void Pi::on_event(Node event, Out& out) {
    const Node type = event["type"];
    if (type == "response") {
        on_response(event, out);
    } else if (type == "extension_ui_request") {
        on_question(event, out);
    } else if (type == "message_end") {
        on_message(event, out);
    } else if (type == "tool_execution_start") {
        out.emit(open_calls_[event["toolCallId"].text()] =
                     describe_call(spec_, event["toolName"].text(), event["args"]));
    } else if (type == "tool_execution_end") {
        on_tool_result(event, out);
    } else if (type == "auto_retry_start") {
        on_retry(event, out);
    } else if (type == "compaction_start") {
        compacting_ = true;
    } else if (type == "compaction_end") {
        on_compacted(event, out);
    } else if (type == "agent_end") {
        busy_ = false;
        ask_for_state("idle", out);
    }
}

void Pi::on_response(Node response, Out& out) {
    const Node id = response["id"];
    if (id == "abort" || (id == "start" && stopping_)) {
        end(out);
    } else if (id == "idle") {
        on_idle(out);
    } else if (id == "prompt" && !response["success"].is_true()) {
        failure_ = failure_from(response["error"].text());
        end(out);
    } else if (id == "start" && !spec_.conversation.empty() &&
               response["data"]["messageCount"].count() == 0) {
        // pi begins a new session where the file is missing.
        failure_ = Failure{FailureKind::ConversationLost, spec_.conversation + " is gone"};
        end(out);
    } else if (id == "start") {
        session_file_ = response["data"]["sessionFile"].text();
        send({{"type", "prompt"}, {"id", "prompt"}, {"message", std::exchange(prompt_, {})}}, out);
    }
}

void Pi::on_question(Node request, Out& out) {
    const std::string& id = request["id"].text();
    const Node question = request["title"];
    constexpr std::string_view ours = "squads:";
    if (const std::string& notice = request["message"].text(); notice.starts_with(ours)) {
        out.emit(Notice{notice.substr(ours.size())});
    } else if (!question.text().starts_with(ours)) {
        // Another extension's dialog would wait for ever. An answer to a mere notice is ignored.
        send({{"type", "extension_ui_response"}, {"id", id}, {"cancelled", true}}, out);
    } else if (stopping_) {
        end(out);
    } else if (question == "squads:shell") {
        on_shell_command(id, request["placeholder"].text(), out);
    } else if (question == "squads:compact" && !failure_) {
        reply(id, "A summary after the answer would be paid for and never read.", out);
    } else {
        gates_.push_back(id);
        out.emit(Gate{});
    }
}

void Pi::on_shell_command(const std::string& id, const std::string& command, Out& out) {
    asked_commands_[id] = command;
    const bool granted = ShellGrants(spec_).allow(command);
    if (granted || spec_.permissions == Permissions::Read) {
        answer({id, granted}, out);
    } else {
        out.emit(Ask{id, "bash", command});
    }
}

void Pi::on_message(Node event, Out& out) {
    const Node message = event["message"];
    if (message["role"] == "assistant") {
        if (const std::optional<Usage> usage = transcripts::pi_usage(event)) {
            out.emit(*usage);
        }
        on_reply(message, out);
    } else if (message["role"] == "user" && !queued_steers_.empty() &&
               text_in(message) == queued_steers_.front().text) {
        sent_steers_.push_back(queued_steers_.front().id);
        queued_steers_.pop_front();
    }
}

void Pi::on_reply(Node message, Out& out) {
    if (!session_file_.empty()) {
        out.emit(Conversation{std::exchange(session_file_, {})});
    }
    model_ = message["model"].text();
    failure_ = failure_of(message);
    answered_ = message["stopReason"] == "stop";
    if (failure_) {
        return;
    }
    for (const std::int64_t id : std::exchange(sent_steers_, {})) {
        out.emit(Delivered{id});
    }
    if (const std::string text = text_in(message); !trim(text).empty()) {
        out.emit(Said{text});
        if (answered_) {
            answer_ += (answer_.empty() ? "" : "\n\n") + text;
        }
    }
}

// A write is refused by Landlock, or at `read` by there being no such tool.
void Pi::on_tool_result(Node event, Out& out) {
    const auto open = open_calls_.extract(event["toolCallId"].text());
    if (!open || !event["isError"].is_true() || spec_.permissions == Permissions::Full) {
        return;
    }
    const ToolCall& call = open.mapped();
    const std::string error = text_in(event["result"]);
    const bool missing = error == fmt::format("Tool {} not found", call.tool);
    if (call.tool == "bash" && missing) {
        out.emit(shell_denial(spec_, call));
    } else if ((call.tool == "write" || call.tool == "edit") &&
               (missing || error.find("EACCES") != std::string::npos)) {
        out.emit(write_denial(spec_, call));
    }
}

void Pi::on_retry(Node event, Out& out) {
    busy_ = true;
    const Failure cause = failure_from(event["errorMessage"].text());
    // pi retries whatever has the status 429, a used-up quota too.
    if (stopping_ || cause.kind == FailureKind::Quota || cause.kind == FailureKind::Auth) {
        end(out);
        return;
    }
    if (cause.kind == FailureKind::RateLimit) {
        out.emit(Throttled{event["delayMs"].count()});
    }
    out.emit(Notice{fmt::format("{}; retry {} of {} in {}", cause.message, event["attempt"].count(),
                                event["maxAttempts"].count(),
                                format_duration(event["delayMs"].count()))});
}

void Pi::on_compacted(Node event, Out& out) {
    compacting_ = false;
    busy_ |= event["willRetry"].is_true();
    if (const Node result = event["result"]; result.exists()) {
        // pi does not say what the summary took. An unfinished call is shown as an estimate.
        out.emit(Usage{.model = model_,
                       .tokens = {.input = result["tokensBefore"].count(),
                                  .output = std::ssize(result["summary"].text()) / 4},
                       .finished = false});
    }
    ask_for_state("idle", out);
}

void Pi::on_idle(Out& out) {
    if (busy_ || compacting_) {
        return;
    }
    if (queued_steers_.empty() || stopping_ || failure_) {
        end(out);
    } else {
        // The message came after the turn's last look at the queue. A new turn begins with one.
        busy_ = true;
        send({{"type", "prompt"}, {"id", "prompt"}, {"message", "There is a message for you."}},
             out);
    }
}

void Pi::end(Out& out) {
    if (!std::exchange(ended_, true)) {
        out.emit(CloseInput{});
        out.emit(Done{});
    }
}

}  // namespace squads::pi
