// One attempt on pi, in rpc mode. Closing its input ends it at once, and `agent_end` may be
// followed by a retry or a compaction; so after each we ask for its state, and end it if neither
// came first.
#pragma once

#include <deque>
#include <squads/support/assistant.hpp>

namespace squads::pi {

class Pi {
public:
    static BackendInfo info();

    Pi(const Start& start, Out& out);
    void feed(Stream from, std::string_view bytes, Out& out);
    void steer(const Steer& steer, Out& out);
    void proceed(Out& out);
    void answer(const Answer& answer, Out& out);
    void stop(const Stop& stop, Out& out);
    void finish(int exit_status, Out& out);

private:
    void on_event(Node event, Out& out);
    void on_response(Node response, Out& out);
    void on_question(Node request, Out& out);
    void on_shell_command(const std::string& id, const std::string& command, Out& out);
    void on_message(Node event, Out& out);
    void on_reply(Node message, Out& out);
    void on_tool_result(Node event, Out& out);
    void on_retry(Node event, Out& out);
    void on_compacted(Node event, Out& out);
    void on_idle(Out& out);
    void end(Out& out);

    AttemptSpec spec_;
    std::string prompt_;
    EventStreams streams_;
    std::string session_file_;  // Until it is reported; pi writes it with the first reply.
    std::string model_;
    Row gates_;                                          // The questions that wait for a Proceed.
    std::deque<Steer> queued_steers_;                    // In pi's queue.
    std::vector<std::int64_t> sent_steers_;              // In the call that is about to be made.
    std::map<std::string, std::string> asked_commands_;  // By their questions.
    std::map<std::string, ToolCall> open_calls_;
    std::string answer_;
    std::optional<Failure> failure_;  // Of the last reply.
    bool answered_ = false;           // The last reply was an answer.
    bool busy_ = true;                // A turn is running, or pi will start one by itself.
    bool compacting_ = false;
    bool stopping_ = false;
    bool ended_ = false;
};

}  // namespace squads::pi
