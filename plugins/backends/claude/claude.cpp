#include "claude.hpp"

#include <fmt/format.h>

#include <squads/support/format.hpp>
#include <squads/support/text.hpp>

#include <squads/support/assistants/answers.hpp>
#include "control.hpp"
#include "launch.hpp"
#include "permissions.hpp"

namespace squads::claude {

BackendInfo Claude::info() {
    return {.program = "claude",
            .install = "npm install -g @anthropic-ai/claude-code",
            .version_arguments = {"--version"},
            .login_arguments = {"auth", "status"},
            .login = "claude auth login",
            .permissions = {Permissions::Read, Permissions::Edit, Permissions::Full},
            .steers = true,
            .gates = true,
            .aliases = {"anthropic", "claude-code"},
            .confinement = Confinement::Extra,
            .tested_version = "2.1.358",
            .rank = 100,
            .resumes = true,
            .meters = true,
            .mcp = true,
            .models = {"fable", "opusplan", "default", "best"},
            .model_prefixes = {"claude"}};
}

Claude::Claude(const Start& start, Out& out) : spec_(start.spec), accounts_(start.host) {
    out.emit(launch_for(spec_));
    out.input(control::initialize(spec_));
    if (!spec_.conversation.empty()) {
        out.input(control::ask_for_totals("baseline"));
        awaiting_totals_ = true;
    }
    out.input(control::user_message(start.prompt, ""));
}

void Claude::feed(Stream from, std::string_view bytes, Out& out) {
    streams_.feed(from, bytes, [&](Stream, Node event) { on_event(event, out); });
}

void Claude::steer(const Steer& steer, Out& out) {
    const std::string uuid = new_uuid();
    unread_steers_[uuid] = steer.id;
    out.input(control::user_message(steer.text, uuid));
}

void Claude::proceed(Out& out) {
    std::erase_if(waiting_, [&](const WaitingHook& hook) {
        if (hook.announced) {
            may_call_ |= !hook.of_subagent;
            out.input(control::pass_hook(hook.request_id));
        }
        return hook.announced;
    });
}

void Claude::answer(const Answer& answer, Out& out) {
    const auto asked = asked_.extract(answer.id);
    if (asked && answer.allowed) {
        out.input(control::allow_call(answer.id, asked.mapped().input));
    } else if (asked) {
        report_denial(asked.mapped().call_id, asked.mapped().call, out);
        out.input(control::deny_call(answer.id, refusal_in(answer)));
    }
}

void Claude::stop(const Stop& stop, Out& out) {
    stopping_ = true;
    for (const auto& [request_id, call] : std::exchange(asked_, {})) {
        out.input(control::deny_call(request_id, control::stop_reason));
    }
    tend_gate(out);
    if (!stop.at_gate || will_call_unasked_) {
        interrupt(out);
    }
    end_if_idle(out);
}

void Claude::finish(int exit_status, Out& out) {
    streams_.finish([&](Stream, Node event) { on_event(event, out); });
    if (verdict_ || failure_) {
        out.emit(verdict_ ? *verdict_ : *failure_);
    } else if (!has_result_ && streams_.errors().find("root/sudo") != std::string::npos) {
        out.emit(Failure{FailureKind::Refusal, "Claude Code refuses `permissions: full` to root",
                         "Run it as another user, or use `permissions: edit` with allowedTools."});
    } else if (!has_result_ || in_turn_) {
        out.emit(streams_.crash("Claude Code", exit_status));
    } else {
        out.answer(answer_);
    }
}

void Claude::on_event(Node event, Out& out) {
    const Node type = event["type"];
    if (type == "stream_event") {
        on_stream_event(event["event"], out);
    } else if (type == "assistant") {
        on_assistant(event, out);
    } else if (type == "user") {
        on_tool_results(event, out);
    } else if (type == "system") {
        on_system(event, out);
    } else if (type == "control_request") {
        on_request(event, out);
    } else if (type == "control_cancel_request") {
        asked_.erase(event["request_id"].text());
    } else if (type == "control_response") {
        on_response(event["response"], out);
    } else if (type == "command_lifecycle") {
        on_lifecycle(event, out);
    } else if (type == "rate_limit_event") {
        const Node limit = event["rate_limit_info"];
        omens_.limit_resets_at =
            limit["status"] == "rejected" ? std::optional(limit["resetsAt"].count()) : std::nullopt;
    } else if (type == "result") {
        on_result(event, out);
    }
}

void Claude::on_stream_event(Node event, Out& out) {
    accounts_.on_stream_event(event, out);
    if (event["type"] == "message_start") {
        reply_text_.clear();
        reply_has_content_ = will_call_unasked_ = false;
        if (!std::exchange(may_call_, false) && stopping_) {
            interrupt(out);
        }
    } else if (event["type"] == "message_delta") {
        const Node reason = event["delta"]["stop_reason"];
        if (reason == "max_tokens") {
            cut_off_text_ += reply_text_;
        } else if (reason == "tool_use") {
            cut_off_text_.clear();
        }
        will_call_unasked_ = reason == "max_tokens" || !reply_has_content_ ||
                             (reason == "tool_use" && open_calls_.empty());
        if (will_call_unasked_ && stopping_) {
            interrupt(out);
        }
    }
}

void Claude::on_system(Node event, Out& out) {
    const Node subtype = event["subtype"];
    if (subtype == "init") {
        in_turn_ = !ended_;
    } else if (subtype == "api_retry") {
        on_retry(event, out);
    } else if (subtype == "compact_boundary") {
        accounts_.note_unseen_spend();
    } else if (subtype == "permission_denied") {
        const auto call = open_calls_.find(event["tool_use_id"].text());
        if (call != open_calls_.end()) {
            report_denial(call->first, call->second, out);
        }
    }
}

void Claude::on_retry(Node event, Out& out) {
    const Failure cause = api_failure(event["error_status"].count(), event["error"].text(), "");
    // Claude Code would retry a bad login for three minutes. One retry lets it renew a token.
    if (cause.kind == FailureKind::Auth && event["attempt"].count() > 1) {
        verdict_ = cause;
    }
    if (verdict_ || stopping_) {
        interrupt(out);
    } else {
        if (cause.kind == FailureKind::RateLimit) {
            out.emit(Throttled{event["retry_delay_ms"].count()});
        }
        out.emit(Notice{fmt::format("{}; retry {} of {} in {}", cause.message,
                                    event["attempt"].count(), event["max_retries"].count(),
                                    format_duration(event["retry_delay_ms"].count()))});
    }
}

void Claude::on_assistant(Node event, Out& out) {
    if (event["message"]["model"] == "<synthetic>") {
        omens_.error = event["error"].text();
        return;
    }
    accounts_.on_assistant(event, out);
    if (!std::exchange(has_conversation_, true)) {
        out.emit(Conversation{event["session_id"].text()});
    }
    for (const auto& [position, block] : event["message"]["content"].entries()) {
        if (block["type"] == "text" && !event["parent_tool_use_id"].exists()) {
            // No model's reply is this long, so a stream that never ends one cannot fill memory.
            constexpr size_t most_reply_bytes = 2 << 20;
            if (reply_text_.size() < most_reply_bytes) {
                reply_text_ += block["text"].text();
            }
            reply_has_content_ |= !trim(reply_text_).empty();
            out.emit(Said{block["text"].text()});
        } else if (block["type"] == "tool_use") {
            reply_has_content_ = true;
            out.emit(open_calls_[block["id"].text()] =
                         describe_call(spec_, block["name"].text(), block["input"]));
        }
    }
}

// A read agent's other tools are taken away, and Claude Code does not count a try as a denial.
void Claude::on_tool_results(Node event, Out& out) {
    for (const auto& [position, block] : event["message"]["content"].entries()) {
        const auto call = open_calls_.extract(block["tool_use_id"].text());
        if (call && spec_.permissions == Permissions::Read && block["is_error"].is_true() &&
            block["content"].text().find("No such tool available") != std::string::npos) {
            report_denial(call.key(), call.mapped(), out);
        }
    }
}

void Claude::on_lifecycle(Node event, Out& out) {
    const auto steer = unread_steers_.find(event["command_uuid"].text());
    if (steer == unread_steers_.end() || event["state"] == "queued") {
        return;
    }
    if (event["state"] == "started" && !stopping_) {
        out.emit(Delivered{steer->second});
        in_turn_ = true;
    }
    unread_steers_.erase(steer);
    end_if_idle(out);
}

void Claude::on_request(Node event, Out& out) {
    const std::string& id = event["request_id"].text();
    const Node hook = event["request"]["callback_id"];
    const Node input = event["request"]["input"];
    if (hook == control::gate_hook) {
        waiting_.push_back({id, input["hook_event_name"].text(), input["agent_id"].exists()});
        const bool after_paid_tool =
            std::ranges::any_of(input["tool_calls"].entries(), [](const auto& call) {
                return control::calls_a_model(call.second["tool_name"].text());
            });
        if (after_paid_tool || waiting_.back().of_subagent ||
            waiting_.back().event == "PostCompact") {
            accounts_.note_unseen_spend();
        }
        tend_gate(out);
    } else if (hook == control::shell_hook) {
        on_shell_command(id, input["tool_input"]["command"].text(), out);
    } else if (event["request"]["subtype"] == "can_use_tool") {
        on_permission(id, event["request"], out);
    } else {
        out.input(control::refuse_request(id));
    }
}

void Claude::on_permission(const std::string& request_id, Node request, Out& out) {
    const Node input = request["input"];
    const ToolCall call = describe_call(spec_, request["tool_name"].text(), input);
    asked_[request_id] = {request["tool_use_id"].text(), call, input.json()};
    const bool lacks_no_rule = call.tool == "Bash" && request["decision_reason_type"] == "other" &&
                               request["permission_suggestions"].json().empty();
    if (stopping_ || !is_worth_asking(spec_, call)) {
        answer({.id = request_id, .reason = stopping_ ? control::stop_reason : ""}, out);
    } else if (lacks_no_rule && is_granted_after_cd(spec_, input["command"].text())) {
        answer({request_id, true}, out);
    } else {
        out.emit(Ask{request_id, call.tool,
                     call.tool == "Bash" ? input["command"].text() : to_text(input.json())});
    }
}

void Claude::on_shell_command(const std::string& request_id, std::string_view command,
                              Out& out) const {
    const bool reads_only = spec_.permissions == Permissions::Read;
    // No rule of Claude Code's can name a check command of several parts, such as "a && b".
    if (!reads_only && !spec_.check_command.empty() && trim(command) == spec_.check_command) {
        out.input(control::allow_at_hook(request_id));
    } else if (!reads_only || may_inspect_with(spec_, command)) {
        out.input(control::pass_hook(request_id));
    } else {
        out.input(control::deny_at_hook(
            request_id,
            fmt::format(
                "You are read-only. The shell takes one plain command at a time, of these: {}",
                fmt::join(spec_.allowed_tools, ", "))));
    }
}

// An error in place of the totals lets the run go on with what the stream has shown.
void Claude::on_response(Node response, Out& out) {
    const Node models = response["response"]["session"]["model_usage"];
    const Node request = response["request_id"];
    if (request != "baseline" && request != "totals") {
        return;
    }
    if (request == "baseline") {
        accounts_.on_baseline(models);
    } else if (models.exists()) {
        accounts_.on_totals(models, out);
    }
    awaiting_totals_ = false;
    announce_gates(out);
}

void Claude::tend_gate(Out& out) {
    if (stopping_) {
        for (const WaitingHook& hook : std::exchange(waiting_, {})) {
            if (hook.event.ends_with("Compact")) {
                interrupt(out);  // These hooks cannot end the turn.
            }
            out.input(control::stop_at_hook(hook.request_id, hook.event == "PreToolUse"));
        }
    } else if (accounts_.is_exact() && !awaiting_totals_) {
        announce_gates(out);
    } else if (!std::exchange(awaiting_totals_, true)) {
        out.input(control::ask_for_totals("totals"));
    }
}

void Claude::announce_gates(Out& out) {
    for (WaitingHook& hook : waiting_) {
        if (!std::exchange(hook.announced, true)) {
            out.emit(Gate{});
        }
    }
}

void Claude::on_result(Node result, Out& out) {
    accounts_.on_result(result, out);
    for (const auto& [position, denial] : result["permission_denials"].entries()) {
        report_denial(denial["tool_use_id"].text(),
                      describe_call(spec_, denial["tool_name"].text(), denial["tool_input"]), out);
    }
    std::optional<Failure> failure = failure_of(result, omens_);
    std::string text = result["result"].text();
    if (stopping_ && result["terminal_reason"] == "stop_hook_prevented") {
        failure.reset();  // It had given its answer, and we only kept it from going on.
        text = reply_text_;
    }
    text.insert(0, std::exchange(cut_off_text_, {}));
    // A turn that a stop cut short does not undo the answer before it.
    const bool has_answer = has_result_ && !failure_;
    const bool is_empty = failure || trim(text).empty();
    if (!(stopping_ && is_empty && has_answer)) {
        failure_ =
            stopping_ && is_empty && !failure ? Failure{.message = "stopped"} : std::move(failure);
        answer_ += (answer_.empty() ? "" : "\n\n") + text;
    }
    has_result_ = true;
    in_turn_ = false;
    end_if_idle(out);
}

void Claude::report_denial(const std::string& call_id, const ToolCall& call, Out& out) {
    if (denials_reported_.insert(call_id).second && !stopping_) {
        out.emit(denial_of(spec_, call));
    }
}

void Claude::interrupt(Out& out) {
    stopping_ = true;
    if (!ended_) {
        out.input(control::interrupt());
    }
}

// A result is not the end while a message of ours is still queued: that starts another turn.
void Claude::end_if_idle(Out& out) {
    if (ended_ || in_turn_ || !(unread_steers_.empty() || stopping_ || failure_)) {
        return;
    }
    if (!unread_steers_.empty()) {
        interrupt(out);
    }
    ended_ = true;
    out.emit(CloseInput{});
    out.emit(Done{});
}

}  // namespace squads::claude
