// One attempt on GitHub Copilot CLI. Its output has no token counts, so they are read from its
// transcript, which can be followed from the start because we choose the session's id.
#pragma once

#include <squads/support/assistant.hpp>

namespace squads::copilot {

class Copilot {
public:
    static BackendInfo info();

    Copilot(const Start& start, Out& out);
    void feed(Stream from, std::string_view bytes, Out& out);
    void finish(int exit_status, Out& out);

private:
    void on_record(Node record, Out& out);
    void on_event(Node event, Out& out);
    void on_tool_start(Node start, Out& out);
    void on_tool_result(Node result, Out& out);
    void on_retry(Out& out);
    Failure early_exit(int exit_status) const;

    AttemptSpec spec_;
    std::string session_;
    EventStreams streams_;
    std::map<std::string, ToolCall> open_calls_;
    std::string answer_;
    Failure call_failure_;  // Of the last model call that failed; it may be retried.
    int retries_ = 0;
    std::optional<Failure> failure_;
    bool succeeded_ = false;
    bool aborted_ = false;  // After a signal, its result may still claim success.
};

}  // namespace squads::copilot
