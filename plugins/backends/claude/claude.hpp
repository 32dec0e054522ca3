// One attempt's conversation with Claude Code.
#pragma once

#include <squads/support/assistant.hpp>

#include "accounts.hpp"
#include "outcome.hpp"

namespace squads::claude {

class Claude {
public:
    static BackendInfo info();

    Claude(const Start& start, Out& out);
    void feed(Stream from, std::string_view bytes, Out& out);
    void steer(const Steer& steer, Out& out);
    void proceed(Out& out);
    void answer(const Answer& answer, Out& out);
    void stop(const Stop& stop, Out& out);
    void finish(int exit_status, Out& out);

private:
    struct WaitingHook {
        std::string request_id;
        std::string event;
        bool of_subagent;
        bool announced = false;  // The host has had its Gate, and the spend before it.
    };

    struct AskedCall {
        std::string call_id;
        ToolCall call;
        Json input;
    };

    void on_event(Node event, Out& out);
    void on_stream_event(Node event, Out& out);
    void on_system(Node event, Out& out);
    void on_retry(Node event, Out& out);
    void on_assistant(Node event, Out& out);
    void on_tool_results(Node event, Out& out);
    void on_lifecycle(Node event, Out& out);
    void on_request(Node event, Out& out);
    void on_permission(const std::string& request_id, Node request, Out& out);
    void on_shell_command(const std::string& request_id, std::string_view command, Out& out) const;
    void on_response(Node response, Out& out);
    void on_result(Node result, Out& out);

    void tend_gate(Out& out);
    void announce_gates(Out& out);
    void report_denial(const std::string& call_id, const ToolCall& call, Out& out);

    void interrupt(Out& out);
    void end_if_idle(Out& out);

    AttemptSpec spec_;
    EventStreams streams_;
    Accounts accounts_;
    Omens omens_;
    bool has_conversation_ = false;

    std::vector<WaitingHook> waiting_;
    bool awaiting_totals_ = false;
    std::map<std::string, std::int64_t> unread_steers_;  // By uuid.
    std::map<std::string, ToolCall> open_calls_;
    std::map<std::string, AskedCall> asked_;  // By request.
    std::set<std::string> denials_reported_;

    // Claude Code goes on by itself, past no gate, after a reply that is cut off or empty.
    bool may_call_ = false;
    bool will_call_unasked_ = false;
    bool reply_has_content_ = false;
    std::string reply_text_;
    std::string cut_off_text_;  // The result holds only what follows it.

    bool in_turn_ = true;
    bool has_result_ = false;
    std::string answer_;
    std::optional<Failure> failure_;  // Of the last result.
    std::optional<Failure> verdict_;  // Our own, which outranks it.
    bool stopping_ = false;
    bool ended_ = false;
};

}  // namespace squads::claude
