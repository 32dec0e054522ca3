// Cursor's CLI in print mode, which writes JSON events and reports errors on stderr.
#include <fmt/format.h>

#include <squads/plugin.hpp>
#include <squads/support/assistant.hpp>
#include <squads/support/estimate.hpp>
#include <squads/support/text.hpp>

namespace squads::cursor {
namespace {

Launch launch_for(const AttemptSpec& spec) {
    Launch launch{
        .argv = {"cursor-agent", "-p", "--trust", "--output-format", "stream-json"},
        .environment = {{"PWD", spec.workspace}},
        .writable = {own_folder(nullptr, ".cursor/"),
                     own_folder("CURSOR_CONFIG_DIR", ".cursor") + "/",
                     own_folder("XDG_CONFIG_HOME", ".config") + "/cursor/",
                     own_folder("XDG_CACHE_HOME", ".cache") + "/cursor-compile-cache/"},
        .needs = {.logins = {own_folder("XDG_CONFIG_HOME", ".config") + "/cursor/auth.json"},
                  .settings = {own_folder("CURSOR_CONFIG_DIR", ".cursor") + "/cli-config.json",
                               own_folder(nullptr, ".local/share/cursor-agent")},
                  .variables = {"CURSOR_*"},
                  .hosts = {"*.cursor.sh"}}};
    // It takes no rules for one run: a command is allowed by its own settings, or all are.
    if (spec.permissions == Permissions::Read) {
        launch.argv.emplace_back("--mode=ask");
    } else if (ShellGrants(spec).any) {
        launch.argv.emplace_back("--force");
    }
    if (!spec.model.empty()) {
        launch.argv.push_back("--model=" + spec.model);
    }
    if (!spec.conversation.empty()) {
        launch.argv.push_back("--resume=" + spec.conversation);
    }
    return launch;
}

Failure failure_in(std::string_view text) {
    const auto says = [&](std::string_view words) {
        return find_folded(text, words) != std::string_view::npos;
    };
    const bool no_login = says("authentication required") || says("api key is invalid");
    Failure failure = provider_failure(0, text, "");
    if (no_login || failure.kind == FailureKind::Auth) {
        return {FailureKind::Auth, fmt::format("authentication failed: {}", text),
                "Log in with `cursor-agent login`, or set a valid CURSOR_API_KEY."};
    }
    if (says("cannot use this model")) {
        return {FailureKind::Model, std::string(text)};
    }
    return failure;
}

}  // namespace

class Cursor {
public:
    static BackendInfo info() {
        return {.program = "cursor-agent",
                .install = "curl https://cursor.com/install -fsS | bash",
                .version_arguments = {"--version"},
                .login = "cursor-agent login",
                .permissions = {Permissions::Read, Permissions::Edit, Permissions::Full},
                .aliases = {"cursor-agent"},
                .rank = 40,
                .resumes = true,
                .tiers = {{"haiku", ""}, {"sonnet", ""}, {"opus", ""}}};
    }

    Cursor(const Start& start, Out& out) : spec_(start.spec), model_(spec_.model) {
        const std::string prompt = prompt_with_briefing(start);
        prompt_bytes_ = prompt.size();
        out.emit(launch_for(spec_));
        out.input(prompt);
    }

    void feed(Stream from, std::string_view bytes, Out& out) {
        streams_.feed(from, bytes, [&](Stream, Node event) { on_event(event, out); });
    }

    void finish(int exit_status, Out& out) {
        streams_.finish([&](Stream, Node event) { on_event(event, out); });
        if (has_worked_ && !has_usage_) {
            out.emit(usage_by_size(model_, prompt_bytes_, said_bytes_));
        }
        if (failure_) {
            out.emit(*failure_);
        } else if (has_result_) {
            out.answer(answer_);
        } else {
            const Failure failure = failure_in(streams_.errors());
            out.emit(failure.kind == FailureKind::Error ? streams_.crash("Cursor", exit_status)
                                                        : failure);
        }
    }

private:
    void on_event(Node event, Out& out) {
        const Node type = event["type"];
        if (type == "system" && model_.empty()) {
            model_ = event["model"].text();
        } else if (type == "assistant") {
            note_work(event, out);
            on_message(event["message"], out);
        } else if (type == "tool_call") {
            note_work(event, out);
            on_tool(event, out);
        } else if (type == "result") {
            on_result(event, out);
        }
    }

    void note_work(Node event, Out& out) {
        if (!std::exchange(has_worked_, true)) {
            out.emit(Conversation{event["session_id"].text()});
        }
    }

    void on_message(Node message, Out& out) {
        for (const auto& [position, block] : message["content"].entries()) {
            const std::string& text = block["text"].text();
            answer_ += text;
            said_bytes_ += text.size();
            if (!trim(text).empty()) {
                out.emit(Said{text});
            }
        }
    }

    // The tool is named by a key, as in {"shellToolCall": {"args": …, "result": …}}.
    void on_tool(Node event, Out& out) {
        constexpr std::string_view ending = "ToolCall";
        for (const auto& [key, body] : event["tool_call"].entries()) {
            if (!key.ends_with(ending)) {
                continue;
            }
            ToolCall& call = calls_[event["call_id"].text()];
            if (call.tool.empty()) {
                call =
                    describe_call(spec_, key.substr(0, key.size() - ending.size()), body["args"]);
                answer_.clear();
                out.emit(call);
            }
            if (body["result"]["rejected"].exists() ||
                body["result"]["permissionDenied"].exists()) {
                out.emit(denial_of(call));
            }
        }
    }

    Denial denial_of(const ToolCall& call) const {
        if (spec_.permissions == Permissions::Read) {
            return write_denial(spec_, call);
        }
        const std::string rule =
            call.tool == "shell"
                ? to_text(fmt::format("Shell({})", call.detail.substr(0, call.detail.find(' '))))
                : "it";
        return {call.tool, call.detail,
                fmt::format("To allow this, add {} to permissions.allow in .cursor/cli.json, or "
                            "\"Bash\" to the step's allowedTools.",
                            rule)};
    }

    // Its `result` is every message run together, so the last message is the better answer.
    void on_result(Node result, Out& out) {
        has_result_ = true;
        if (const Node usage = result["usage"]; usage.exists()) {
            has_usage_ = true;
            out.emit(Statement{{{.model = model_,
                                 .tokens = {.input = usage["inputTokens"].count(),
                                            .output = usage["outputTokens"].count(),
                                            .cache_write = usage["cacheWriteTokens"].count(),
                                            .cache_read = usage["cacheReadTokens"].count()}}}});
        }
        if (result["is_error"].is_true()) {
            failure_ = failure_in(result["result"].text());
        } else if (trim(answer_).empty()) {
            answer_ = result["result"].text();
        }
        out.emit(Done{});  // It does not always exit.
    }

    AttemptSpec spec_;
    std::string model_;
    EventStreams streams_;
    std::map<std::string, ToolCall> calls_;
    std::string answer_;
    std::optional<Failure> failure_;
    size_t prompt_bytes_ = 0;
    size_t said_bytes_ = 0;
    bool has_worked_ = false;
    bool has_usage_ = false;
    bool has_result_ = false;
};

}  // namespace squads::cursor

SQUADS_PLUGIN(plugin, "cursor", "backend", SQUADS_VERSION, "Cursor CLI") {
    plugin.backend<squads::cursor::Cursor>();
}
