#include "codex.hpp"

#include <squads/support/text.hpp>
#include <squads/support/transcripts/codex.hpp>

#include <squads/support/assistants/patches.hpp>
#include "launch.hpp"
#include "outcome.hpp"

namespace squads::codex {
namespace {

// Codex does not say how long it waits.
constexpr std::int64_t usual_retry_ms = 2000;

// What the agent typed, from "/bin/bash -lc 'make check'".
ToolCall shell_call(const AttemptSpec& spec, Node item) {
    const std::string& command = item["command"].text();
    const Row words = split_words(command);
    const bool wrapped = words.size() == 3 && (words[1] == "-lc" || words[1] == "-c");
    return {"shell", clip(wrapped ? words[2] : command, 1000), false,
            describe_call(spec, "shell", item["command"]).fingerprint};
}

// The line in which a failed command complains of the sandbox, if there is one. A script's output
// holds each command's as JSON, so its line feeds may be escaped.
std::string sandbox_complaint(const std::string& output) {
    const std::string text = replace_all(output, "\\n", "\n");
    const size_t end = text.find(": Read-only file system");
    if (end == std::string::npos || text.find("exited with code 0") < end ||
        text.find("\"exit_code\":0") < end) {
        return "";
    }
    const std::string line = text.substr(0, end).substr(text.rfind('\n', end) + 1);
    const std::string_view field = R"("output":")";
    const size_t start = line.find(field);
    return line.substr(start == std::string::npos ? 0 : start + field.size());
}

}  // namespace

BackendInfo Codex::info() {
    return {
        .program = "codex",
        .install = "npm install -g @openai/codex",
        .version_arguments = {"--version"},
        .login_arguments = {"login", "status"},
        .login = "codex login",
        .permissions = {Permissions::Read, Permissions::Edit, Permissions::Full},
        .aliases = {"openai"},
        .confinement = Confinement::Own,
        .tested_version = "0.177.4",
        .rank = 90,
        .resumes = true,
        .meters = true,
        .mcp = true,
        .tiers = {{"haiku", "gpt-6-luna"}, {"sonnet", "gpt-6.2-sol"}, {"opus", "gpt-6.3-astra"}},
        .models = {"gpt-6-luna", "gpt-6.1-terra", "gpt-6.2-sol", "gpt-6.3-astra"},
        .model_prefixes = {"gpt-"}};
}

Codex::Codex(const Start& start, Out& out) : spec_(start.spec), thread_(spec_.conversation) {
    follow(thread_, out);
    out.emit(launch_for(spec_, out));
    out.input(prompt_with_briefing(start));
    // The project is untrusted at this level, so Codex does not load its instructions.
    if (spec_.permissions == Permissions::Read && spec_.conversation.empty()) {
        out.input(
#include "untrusted.md.inc"
        );
    }
}

void Codex::feed(Stream from, std::string_view bytes, Out& out) {
    streams_.feed(from, bytes, [&](Stream source, Node event) { on_event(source, event, out); });
    if (from == Stream::Stderr) {
        log_.feed(bytes, [&](std::string_view line) { on_log(line, out); });
    }
}

void Codex::finish(int exit_status, Out& out) {
    streams_.finish([&](Stream source, Node event) { on_event(source, event, out); });
    // Without a transcript there is only the thread's total, which is ours if the thread is new.
    if (!metered_ && thread_total_ && spec_.conversation.empty()) {
        out.emit(Usage{.model = spec_.model, .tokens = *thread_total_});
    }
    if (error_) {
        out.emit(failure_of(*error_, error_name_));
    } else if (thread_total_) {
        out.answer(answer_);
    } else if (streams_.errors().find("no rollout found") != std::string::npos) {
        out.emit(Failure{FailureKind::ConversationLost, streams_.errors()});
    } else {
        out.emit(streams_.crash("Codex", exit_status));
    }
}

void Codex::on_event(Stream from, Node event, Out& out) {
    const Node type = event["type"];
    if (from == Stream::Transcript) {
        on_transcript(event, out);
    } else if (type == "thread.started") {
        thread_ = event["thread_id"].text();
        follow(thread_, out);
    } else if (type == "item.started") {
        on_item_started(event["item"], out);
    } else if (type == "item.completed") {
        on_item_completed(event["item"], out);
    } else if (type == "error" && event["message"].text().starts_with("Reconnecting")) {
        on_retry(event["message"].text(), out);
    } else if (type == "turn.failed") {
        error_ = event["error"]["message"].text();
        out.emit(Done{});
    } else if (type == "turn.completed") {
        thread_total_ = transcripts::codex_tokens(event["usage"]);
        error_.reset();
        out.emit(Done{});
    }
}

void Codex::on_transcript(Node line, Out& out) {
    const Node payload = line["payload"];
    if (payload["type"] == "task_started" && first_turn_.empty()) {
        first_turn_ = payload["turn_id"].text();
    }
    if (payload["type"] == "task_complete" && payload["turn_id"] == first_turn_) {
        error_name_ = payload["error"]["codex_error_info"].text();
    }
    if (payload["type"].text().ends_with("_call_output")) {
        on_tool_output(payload["output"], out);
    }
    // Each subagent has a transcript of its own.
    follow(payload["item"]["agent_thread_id"].text(), out);
    for (const auto& [position, thread] : payload["item"]["receiver_thread_ids"].entries()) {
        follow(thread.text(), out);
    }
    // That may hold calls of earlier attempts. The ids of turns sort by time.
    const std::string& turn = payload["root_turn_id"].text();
    const std::optional<Usage> usage = transcripts::codex_usage(line);
    if (usage && (turn.empty() || turn >= first_turn_)) {
        out.emit(*usage);
        if (!std::exchange(metered_, true)) {
            out.emit(Conversation{thread_});
        }
    }
}

// A command that the sandbox refuses at once makes no event on stdout.
void Codex::on_tool_output(Node output, Out& out) const {
    Row texts{output.text()};
    for (const auto& [position, part] : output.entries()) {
        texts.push_back(part["text"].text());
    }
    for (const std::string& text : texts) {
        const std::string complaint = sandbox_complaint(text);
        if (!complaint.empty() && spec_.permissions != Permissions::Full) {
            out.emit(write_denial(spec_, {"shell", complaint}));
        }
    }
}

void Codex::on_item_started(Node item, Out& out) const {
    const Node type = item["type"];
    if (type == "command_execution") {
        out.emit(shell_call(spec_, item));
    } else if (type == "file_change") {
        // Codex does not show the patch, so none is taken for a repeat of another.
        for (const auto& [position, change] : item["changes"].entries()) {
            out.emit(patch_of(spec_, change["path"].text(), item["id"].text()));
        }
    } else if (type == "mcp_tool_call") {
        out.emit(describe_call(spec_, item["server"].text() + "." + item["tool"].text(),
                               item["arguments"]));
    } else if (type == "web_search") {
        const Json search{{"query", item["query"].json()}, {"action", item["action"].json()}};
        ToolCall call = describe_call(spec_, type.text(), Node(search));
        // A search may begin before its query is known.
        call.fingerprint = call.detail.empty() ? item["id"].text() : call.fingerprint;
        out.emit(call);
    } else if (type == "collab_tool_call") {
        // Waiting for a subagent again is no loop.
        out.emit(ToolCall{item["tool"].text(), "", false, item["id"].text()});
    }
}

void Codex::on_item_completed(Node item, Out& out) {
    refused_logins_ = 0;
    if (item["type"] == "agent_message") {
        answer_ = item["text"].text();
        out.emit(Said{answer_});
    } else if (item["type"] == "error") {
        out.emit(Notice{item["message"].text()});
    }
}

void Codex::on_retry(const std::string& message, Out& out) {
    const Failure cause = failure_of(message, "");
    // Codex would retry a bad login as often as its config says. One retry lets it renew a token.
    if (cause.kind == FailureKind::Auth && ++refused_logins_ > 1) {
        error_ = message;
        out.emit(Done{});
        return;
    }
    if (cause.kind == FailureKind::RateLimit) {
        out.emit(Throttled{usual_retry_ms});
    }
    out.emit(Notice{message});
}

// A patch that the sandbox refuses makes no event.
void Codex::on_log(std::string_view line, Out& out) const {
    if (line.find("patch rejected: writing ") != std::string_view::npos) {
        out.emit(write_denial(spec_, {patch_tool, ""}));
    }
}

void Codex::follow(const std::string& thread, Out& out) {
    if (is_plain_name(thread) && followed_.insert(thread).second) {
        out.emit(Transcript{own_folder("CODEX_HOME", ".codex") + "/sessions",
                            "*/*/*/rollout-*-" + thread + ".jsonl"});
    }
}

}  // namespace squads::codex
