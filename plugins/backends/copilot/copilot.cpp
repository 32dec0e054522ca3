#include "copilot.hpp"

#include <fmt/format.h>

#include <squads/support/text.hpp>
#include <squads/support/transcripts/copilot.hpp>

#include <squads/support/assistants/patches.hpp>
#include "launch.hpp"

namespace squads::copilot {
namespace {

constexpr const char* login_hint = "Log in with `copilot login`, or set COPILOT_GITHUB_TOKEN.";

// It tells of a retry only once the wait is over, and never how long the next will be.
constexpr std::int64_t throttle_ms = 5000;

Failure session_failure(Node error) {
    const std::map<std::string, std::string> meanings{{"authentication", "not logged in"},
                                                      {"quota", "usage limit"},
                                                      {"rate_limit", "rate limit"},
                                                      {"context_limit", "context window"}};
    const std::string& text = error["message"].text();
    const std::int64_t status = error["statusCode"].count();
    if (text.starts_with("No response was returned")) {
        return {FailureKind::EmptyAnswer, "the assistant ended without an answer"};
    }
    Failure failure = provider_failure(status, text, login_hint);
    const auto meaning = meanings.find(error["errorType"].text());
    if (meaning != meanings.end() &&
        (failure.kind == FailureKind::Error || meaning->first == "quota")) {
        return provider_failure(status, fmt::format("{}: {}", meaning->second, text), login_hint);
    }
    return failure;
}

bool is_writing_tool(const std::string& tool) {
    return tool == "create" || tool == "edit" || tool == patch_tool;
}

}  // namespace

BackendInfo Copilot::info() {
    return {.program = "copilot",
            .install = "npm install -g @github/copilot",
            .version_arguments = {"--no-auto-update", "--version"},
            .login = "copilot login",
            .permissions = {Permissions::Read, Permissions::Edit, Permissions::Full},
            .aliases = {"github-copilot", "copilot-cli"},
            .tested_version = "1.0.102",
            .rank = 70,
            .resumes = true,
            .meters = true,
            .mcp = true,
            .tiers = {{"haiku", small_model}, {"sonnet", ""}, {"opus", large_model}},
            .models = {"auto", "claude-sonnet-5.5", "gpt-6.1-sol", "gpt-5.4-mini"}};
}

Copilot::Copilot(const Start& start, Out& out)
    : spec_(start.spec), session_(spec_.conversation.empty() ? new_uuid() : spec_.conversation) {
    out.emit(Transcript{state_folder() + "/session-state/" + session_, "events.jsonl"});
    out.emit(launch_for(spec_, session_));
    // Fixed text comes first, so that a leading "/" or "!" is no command.
    out.input("Your assignment:\n\n");
    out.input(start.prompt);
}

void Copilot::feed(Stream from, std::string_view bytes, Out& out) {
    streams_.feed(from, bytes, [&](Stream source, Node event) {
        source == Stream::Transcript ? on_record(event, out) : on_event(event, out);
    });
}

void Copilot::finish(int exit_status, Out& out) {
    streams_.finish([&](Stream source, Node event) {
        source == Stream::Transcript ? on_record(event, out) : on_event(event, out);
    });
    if (succeeded_ && !aborted_ && exit_status == 0) {
        out.answer(answer_);
    } else {
        out.emit(failure_ ? *failure_ : early_exit(exit_status));
    }
}

void Copilot::on_record(Node record, Out& out) {
    if (const std::optional<Usage> usage = transcripts::copilot_usage(record)) {
        out.emit(*usage);
    } else if (record["type"] == "user.message") {
        out.emit(Conversation{session_});
    }
}

void Copilot::on_event(Node event, Out& out) {
    const Node type = event["type"];
    const Node data = event["data"];
    const bool of_subagent = event["agentId"].exists() || data["parentToolCallId"].exists();
    if (type == "assistant.message" && !of_subagent) {
        retries_ = 0;
        answer_ = data["content"].text();
        if (!trim(answer_).empty()) {
            out.emit(Said{answer_});
        }
    } else if (type == "tool.execution_start") {
        on_tool_start(data, out);
    } else if (type == "tool.execution_complete") {
        on_tool_result(data, out);
    } else if (type == "model.call_failure") {
        call_failure_ =
            provider_failure(data["statusCode"].count(), data["errorMessage"].text(), login_hint);
        if (call_failure_.kind == FailureKind::RateLimit) {
            out.emit(Throttled{throttle_ms});
        }
    } else if (type == "assistant.turn_retry") {
        on_retry(out);
    } else if (type == "session.error" && !of_subagent) {
        failure_ = session_failure(data);
    } else if (type == "abort" && !of_subagent) {
        aborted_ = true;
    } else if (type == "result") {
        succeeded_ = event["exitCode"].json() == 0;
    }
}

void Copilot::on_retry(Out& out) {
    // It retries whatever has the status 429, a used-up quota too.
    if (call_failure_.kind == FailureKind::Quota) {
        failure_ = call_failure_;
        out.emit(Done{});
    } else {
        const std::string& cause = call_failure_.message;
        out.emit(Notice{
            fmt::format("{}; retry {}", cause.empty() ? "the request failed" : cause, ++retries_)});
    }
}

void Copilot::on_tool_start(Node start, Out& out) {
    const std::string& id = start["toolCallId"].text();
    for (ToolCall& call : describe_calls(spec_, start["toolName"].text(), start["arguments"])) {
        // Looking in on a long command or a subagent again is no loop.
        if (call.tool == "read_bash" || call.tool == "read_agent") {
            call.fingerprint = id;
        }
        out.emit(open_calls_[id] = call);
    }
}

void Copilot::on_tool_result(Node result, Out& out) {
    const auto open = open_calls_.extract(result["toolCallId"].text());
    if (!open || result["success"].is_true()) {
        return;
    }
    const ToolCall& call = open.mapped();
    // At `read` the tool is taken away, and a try is not counted as a denial.
    const bool refused =
        result["error"]["code"] == "denied" ||
        (spec_.permissions == Permissions::Read &&
         result["error"]["message"].text().find("does not exist") != std::string::npos &&
         (is_writing_tool(call.tool) || call.tool == "bash"));
    if (refused && call.tool == "bash") {
        out.emit(shell_denial(spec_, call));
    } else if (refused && is_writing_tool(call.tool)) {
        out.emit(write_denial(spec_, call));
    } else if (refused) {
        out.emit(
            Denial{call.tool, call.detail, "To allow this, give the step `permissions: full`."});
    }
}

Failure Copilot::early_exit(int exit_status) const {
    const std::string errors = streams_.errors();
    const auto says = [&](std::string_view text) { return errors.find(text) != std::string::npos; };
    if (says("To resume by session or task ID") || says("copilot --session-id=")) {
        return {FailureKind::ConversationLost, "Copilot CLI no longer has the session"};
    }
    if (says("No authentication information") || says("gh auth login")) {
        return {FailureKind::Auth, "Copilot CLI is not logged in", login_hint};
    }
    if (says("from --model flag is not available")) {
        return {FailureKind::Model, "no such model: " + errors};
    }
    return streams_.crash("Copilot CLI", exit_status);
}

}  // namespace squads::copilot
