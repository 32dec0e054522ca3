#include "client.hpp"

#include <fmt/format.h>

#include <squads/support/estimate.hpp>
#include <squads/support/program_state.hpp>

#include "outcome.hpp"

namespace squads::acp {
namespace {

constexpr const char* go_on =
#include "go_on.md.inc"
    ;
constexpr int most_nudges = 5;

Launch launch_for(const AttemptSpec& spec) {
    if (spec.program.empty()) {
        throw invalid("bad_value", "this backend needs a program",
                      "Name one in config.yaml: backends: {NAME: {acp: [PROGRAM, ...]}}");
    }
    Launch launch{.argv = spec.program,
                  .environment = {{"PWD", spec.workspace}},
                  .keep_input_open = true,
                  .writable = state_of_program(spec.program),
                  .needs = needs_of_program(spec.program)};
    // Left to itself, OpenCode asks for nothing.
    if (short_name_of(spec.program) == "opencode" && spec.permissions != Permissions::Full) {
        launch.environment["OPENCODE_PERMISSION"] =
            R"({"edit":"ask","bash":"ask","webfetch":"ask"})";
    }
    return launch;
}

}  // namespace

BackendInfo Client::info() {
    return {.permissions = {Permissions::Read, Permissions::Edit, Permissions::Full},
            .resumes = true,
            .mcp = true,
            .takes_program = true,
            .tiers = {{"haiku", ""}, {"sonnet", ""}, {"opus", ""}}};
}

Client::Client(const Start& start, Out& out)
    : spec_(start.spec), prompt_(prompt_with_briefing(start)) {
    spec_.conversation = accounts_.take_up(spec_.conversation);
    out.emit(launch_for(spec_));
    ask(Phase::Greeting, protocol::initialize(), out);
}

void Client::feed(Stream from, std::string_view bytes, Out& out) {
    streams_.feed(from, bytes, [&](Stream, Node message) { on_message(message, out); });
}

// The protocol has no place for the user's reason.
void Client::answer(const Answer& answer, Out& out) {
    const auto asked = asked_.extract(answer.id);
    if (!asked || phase_ == Phase::Ended) {
        return;
    }
    if (!answer.allowed) {
        denied_last_ = true;
        out.emit(asked.mapped().denial);
    }
    out.input(protocol::answer_permission(Node(asked.mapped().request), answer.allowed));
}

void Client::stop(const Stop&, Out& out) {
    stopping_ = true;
    if (phase_ == Phase::Prompting) {
        out.input(protocol::cancel(session_));
        for (const auto& [id, call] : std::exchange(asked_, {})) {
            out.input(protocol::withdraw_permission(Node(call.request)));
        }
    } else if (phase_ != Phase::Ended) {
        end(failure_of_stop("cancelled"), out);
    }
}

void Client::finish(int exit_status, Out& out) {
    streams_.finish([&](Stream, Node message) { on_message(message, out); });
    flush_text(out);
    if (has_worked_ && accounts_.is_empty()) {
        out.emit(usage_by_size(accounts_.model, prompt_.size(), answer_.size()));
    }
    if (failure_) {
        out.emit(*failure_);
    } else if (phase_ != Phase::Ended) {
        out.emit(streams_.crash(spec_.program.front(), exit_status));
    } else {
        out.answer(answer_);
    }
}

void Client::ask(Phase phase, const protocol::Request& request, Out& out) {
    phase_ = phase;
    out.input(protocol::ask(++request_, request));
}

// The agent numbers its requests as we do ours, so only `method` tells them apart.
void Client::on_message(Node message, Out& out) {
    if (message["method"] == "session/update") {
        on_update(message["params"]["update"], out);
    } else if (phase_ == Phase::Ended || !message["id"].exists()) {
        return;
    } else if (message["method"] == "session/request_permission") {
        on_permission(message, out);
    } else if (message["method"].exists()) {
        out.input(protocol::refuse(message["id"]));
    } else if (message["id"].count() == request_) {
        on_response(message, out);
    }
}

void Client::on_response(Node message, Out& out) {
    if (message["error"].exists()) {
        on_error(message["error"], out);
    } else if (phase_ == Phase::Greeting) {
        on_greeting(message["result"], out);
    } else if (phase_ == Phase::Opening) {
        on_opened(message["result"], out);
    } else if (phase_ == Phase::Choosing) {
        choose_or_prompt(out);
    } else {
        on_prompt_ended(message["result"], out);
    }
}

void Client::on_error(Node error, Out& out) {
    Failure failure = failure_of_error(error, spec_.program.front());
    if (failure.kind != FailureKind::Auth && phase_ == Phase::Opening &&
        !spec_.conversation.empty()) {
        failure.kind = FailureKind::ConversationLost;
    } else if (failure.kind == FailureKind::Error && phase_ == Phase::Choosing) {
        failure.kind = FailureKind::Model;
    }
    end(failure, out);
}

void Client::on_greeting(Node result, Out& out) {
    const Node capabilities = result["agentCapabilities"];
    accounts_.habits = Habits::of(result["agentInfo"]["name"].text());
    if (result["protocolVersion"].count() != protocol::version) {
        end(Failure{FailureKind::Error,
                    fmt::format("the agent speaks version {} of the protocol, not {}",
                                result["protocolVersion"].count(), protocol::version)},
            out);
        return;
    }
    if (!spec_.conversation.empty() && !capabilities["loadSession"].is_true()) {
        end(Failure{FailureKind::ConversationLost, "the agent cannot load a session"}, out);
        return;
    }
    Row left_out;
    const protocol::Request open = protocol::open_session(spec_, capabilities, left_out);
    for (const auto& [position, server] : Node(open.params)["mcpServers"].entries()) {
        if (accounts_.habits.only_remote_servers && server["command"].exists()) {
            left_out.push_back(server["name"].text());
        }
    }
    for (const std::string& name : left_out) {
        out.emit(Notice{fmt::format("the agent lacks the transport of the MCP server '{}'", name)});
    }
    ask(Phase::Opening, open, out);
}

void Client::on_opened(Node result, Out& out) {
    session_ = spec_.conversation.empty() ? result["sessionId"].text() : spec_.conversation;
    accounts_.model = protocol::current_model(result);
    if (!spec_.model.empty() && spec_.model != accounts_.model) {
        if (const auto choice = protocol::choose_model(session_, result, spec_.model)) {
            choices_.push_back(*choice);
        } else {
            out.emit(Notice{"the agent offers no choice of model, so it uses its own"});
        }
        accounts_.model = spec_.model;
    }
    if (const auto choice = spec_.equipment && !spec_.equipment->effort.empty()
                                ? protocol::choose_effort(session_, result, spec_.equipment->effort)
                                : std::nullopt) {
        choices_.push_back(*choice);
    }
    choose_or_prompt(out);
}

void Client::choose_or_prompt(Out& out) {
    if (choices_.empty()) {
        ask(Phase::Prompting, protocol::prompt(session_, prompt_), out);
    } else {
        ask(Phase::Choosing, choices_.front(), out);
        choices_.pop_front();
    }
}

void Client::on_prompt_ended(Node result, Out& out) {
    flush_text(out);
    accounts_.on_result(result, std::exchange(used_tools_, false), out);
    const std::string& reason = result["stopReason"].text();
    // Some agents take a denial for the user's wish to speak, and end their turn.
    if (std::exchange(denied_last_, false) && answer_.empty() && !stopping_ && !failure_ &&
        (reason == "end_turn" || reason == "cancelled") && ++nudges_ <= most_nudges) {
        ask(Phase::Prompting, protocol::prompt(session_, go_on), out);
    } else if (stopping_) {
        end(failure_of_stop("cancelled"), out);
    } else {
        end(failure_ ? failure_ : failure_of_stop(reason), out);
    }
}

// Before the prompt, updates replay the history of a loaded session.
void Client::on_update(Node update, Out& out) {
    const Node kind = update["sessionUpdate"];
    if (kind == "usage_update" && phase_ < Phase::Prompting) {
        accounts_.on_baseline(update);
    } else if (phase_ != Phase::Prompting) {
        return;
    } else if (kind == "usage_update") {
        accounts_.on_update(update, out);
        if (has_worked_) {
            note_work(out);
        }
    } else if (kind == "agent_message_chunk") {
        on_text(update, out);
    } else if (kind == "tool_call" || kind == "tool_call_update") {
        on_tool(update, false, out);
    }
}

void Client::on_text(Node update, Out& out) {
    const std::string& text = update["content"]["text"].text();
    const bool is_own = accounts_.habits.notices_as_text && !update["messageId"].exists();
    if (is_own && (text.starts_with("Info: ") || text.starts_with("Warning: "))) {
        out.emit(Notice{std::string(trim(text))});
    } else if (is_own && text_.empty() && text.starts_with("Error: ")) {
        failure_ = failure_of_text(text.substr(7), spec_.program.front());
    } else {
        if (std::exchange(message_id_, update["messageId"].text()) != update["messageId"].text()) {
            flush_text(out);
        }
        note_work(out);
        failure_.reset();
        text_ += text;
    }
}

void Client::on_tool(Node fields, bool asks, Out& out) {
    Call& call = calls_[fields["toolCallId"].text()];
    call.update(fields);
    if (call.shown) {
        return;
    }
    note_work(out);
    flush_text(out);
    answer_.clear();
    used_tools_ = true;
    // A pending call may still be without its arguments.
    if (asks || (fields["status"].exists() && fields["status"] != "pending")) {
        call.shown = true;
        out.emit(call.describe(spec_));
    }
}

void Client::on_permission(Node request, Out& out) {
    if (stopping_) {
        out.input(protocol::withdraw_permission(request));
        return;
    }
    const Node fields = request["params"]["toolCall"];
    on_tool(fields, true, out);
    const Call& call = calls_[fields["toolCallId"].text()];
    const std::optional<Denial> denial = judge(spec_, call);
    const std::string id = to_text(request["id"].json());
    asked_[id] = {request.json(), denial.value_or(Denial{})};
    if (denial && is_worth_asking(spec_, call)) {
        out.emit(Ask{id, call.kind, call.in_full()});
    } else {
        answer({id, !denial}, out);
    }
}

// Said even of an agent that cannot load sessions: the host waits for it before it steers.
void Client::note_work(Out& out) {
    has_worked_ = true;
    if (std::string id = accounts_.conversation_of(session_); id != conversation_) {
        conversation_ = std::move(id);
        out.emit(Conversation{conversation_});
    }
}

void Client::flush_text(Out& out) {
    if (!trim(text_).empty()) {
        out.emit(Said{text_});
        answer_ = text_;
    }
    text_.clear();
}

void Client::end(std::optional<Failure> failure, Out& out) {
    failure_ = std::move(failure);
    phase_ = Phase::Ended;
    out.emit(CloseInput{});
    out.emit(Done{});
}

}  // namespace squads::acp
