#include "opencode.hpp"

#include <fmt/format.h>

#include <squads/support/format.hpp>
#include <squads/support/text.hpp>
#include <squads/support/transcripts/opencode.hpp>

#include <squads/support/assistants/patches.hpp>
#include "launch.hpp"

namespace squads::opencode {
namespace {

constexpr const char* login_hint = "Log in with `opencode auth login`, or set the provider's key.";

// OpenCode waits for as long as a provider tells it to. Beyond this the host does, or falls back.
constexpr std::int64_t longest_wait_ms = 300'000;

Failure failure_of(Node error) {
    const std::string& name = error["name"].text();
    const std::string& text = error["data"]["message"].text();
    if (name == "ProviderAuthError") {
        return {FailureKind::Auth, "authentication failed: " + text, login_hint};
    }
    return provider_failure(error["data"]["statusCode"].count(),
                            name == "ContextOverflowError" ? "over the context window: " + text
                            : text.empty()                 ? name
                                                           : text,
                            login_hint);
}

bool is_refusal(const std::string& error) {
    return error.starts_with("The user rejected permission") ||
           error.starts_with("The user has specified a rule") ||
           error.find("PermissionDenied") != std::string::npos;
}

Denial denial_of(const AttemptSpec& spec, const ToolCall& call) {
    if (call.tool == "bash") {
        return shell_denial(spec, call);
    }
    if (call.tool == "write" || call.tool == "edit" || call.tool == patch_tool) {
        return write_denial(spec, call);
    }
    return {call.tool, call.detail, "To allow this, give the step `permissions: full`."};
}

}  // namespace

BackendInfo OpenCode::info() {
    return {.program = "opencode",
            .install = "npm install -g opencode-ai",
            .version_arguments = {"--version"},
            .login = "opencode auth login",
            .permissions = {Permissions::Read, Permissions::Edit, Permissions::Full},
            .aliases = {"opencode-ai"},
            .tested_version = "1.19.5",
            .rank = 60,
            .resumes = true,
            .meters = true,
            .mcp = true,
            .tiers = {{"haiku", ""}, {"sonnet", ""}, {"opus", ""}}};
}

OpenCode::OpenCode(const Start& start, Out& out) : spec_(start.spec) {
    out.emit(launch_for(spec_));
    out.input(start.prompt);
}

void OpenCode::feed(Stream from, std::string_view bytes, Out& out) {
    streams_.feed(from, bytes, [&](Stream, Node event) { on_event(event, out); });
}

void OpenCode::finish(int exit_status, Out& out) {
    streams_.finish([&](Stream, Node event) { on_event(event, out); });
    if (failure_) {
        // Where the server fails, `run` says only "Unexpected server error".
        out.emit(failure_->kind == FailureKind::Error ? cause_.value_or(*failure_) : *failure_);
    } else if (!has_conversation_ && streams_.errors().ends_with("Session not found")) {
        out.emit(Failure{FailureKind::ConversationLost, "OpenCode no longer has the session"});
    } else if (exit_status != 0 || ending_.empty()) {
        out.emit(streams_.crash("OpenCode", exit_status));
    } else if (ending_ != "stop") {
        out.emit(Failure{ending_ == "content-filter" ? FailureKind::Refusal : FailureKind::Error,
                         fmt::format("OpenCode ended early ({})", ending_)});
    } else {
        out.answer(text_);
    }
}

void OpenCode::on_event(Node event, Out& out) {
    const Node type = event["type"];
    const Node part = event["part"];
    if (type == "step_start") {
        text_.clear();
        ending_.clear();
        // It gets over a full context by compacting it.
        if (failure_ && failure_->kind == FailureKind::ContextTooLong) {
            failure_.reset();
        }
        if (!std::exchange(has_conversation_, true)) {
            out.emit(Conversation{event["sessionID"].text()});
        }
    } else if (type == "text" && !trim(part["text"].text()).empty()) {
        text_ += (text_.empty() ? "" : "\n\n") + part["text"].text();
        out.emit(Said{part["text"].text()});
    } else if (type == "tool_start" || type == "tool_use") {
        on_tool(part, out);
    } else if (type == "step_usage") {
        count(part, out);
    } else if (type == "step_finish") {
        count(part, out);
        ending_ = part["reason"].text();
    } else if (type == "model") {
        models_[event["messageID"].text()] = event["model"].text();
    } else if (type == "retry") {
        on_retry(event, out);
    } else if (type == "cause") {
        cause_ = failure_of(event["error"]);
    } else if (type == "error" && !failure_) {
        failure_ = failure_of(event["error"]);
    }
}

// The relay and `run` both report a step, under one id.
void OpenCode::count(Node part, Out& out) {
    const auto model = models_.find(part["messageID"].text());
    out.emit(
        transcripts::opencode_usage(part, model == models_.end() ? spec_.model : model->second));
}

void OpenCode::on_tool(Node part, Out& out) {
    const std::vector<ToolCall> calls =
        describe_calls(spec_, part["tool"].text(), part["state"]["input"]);
    if (tools_seen_.insert(part["id"].text()).second) {
        for (const ToolCall& call : calls) {
            out.emit(call);
        }
    }
    if (spec_.permissions != Permissions::Full && is_refusal(part["state"]["error"].text())) {
        out.emit(denial_of(spec_, calls.front()));
    }
}

void OpenCode::on_retry(Node retry, Out& out) {
    const auto instant = [](Node time) {
        return static_cast<std::int64_t>(std::clamp(time.number(), 0.0, 1e14));
    };
    const std::int64_t next = instant(retry["next"]);
    const std::int64_t wait = std::max<std::int64_t>(next - instant(retry["timestamp"]), 0);
    const std::string& text = retry["message"].text();
    const Failure cause = provider_failure(0, text, login_hint);
    const bool is_long = wait > longest_wait_ms;
    if (is_long || cause.kind == FailureKind::Quota ||
        retry["action"]["reason"] == "free_tier_limit") {
        failure_ =
            Failure{FailureKind::Quota, "the provider's limit is reached: " + text,
                    "Add credit, wait for the reset, or name another backend after this one.",
                    is_long ? std::optional(next) : std::nullopt};
        out.emit(Done{});
        return;
    }
    if (cause.kind == FailureKind::RateLimit) {
        out.emit(Throttled{wait});
    }
    out.emit(Notice{fmt::format("{}; retry {} in {}", cause.message, retry["attempt"].count(),
                                format_duration(wait))});
}

}  // namespace squads::opencode
