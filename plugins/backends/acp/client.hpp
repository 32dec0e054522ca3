// One attempt with an agent: initialize, open a session, choose its model, prompt.
//
// Steering is left to the host, which stops the agent and loads the session again. A second prompt
// in mid-turn would be no gentler: agents queue it to the end, or cancel the first and forget it.
#pragma once

#include <deque>

#include "accounts.hpp"
#include "protocol.hpp"
#include "tools.hpp"

namespace squads::acp {

class Client {
public:
    static BackendInfo info();

    Client(const Start& start, Out& out);
    void feed(Stream from, std::string_view bytes, Out& out);
    void answer(const Answer& answer, Out& out);
    void stop(const Stop& stop, Out& out);
    void finish(int exit_status, Out& out);

private:
    enum class Phase { Greeting, Opening, Choosing, Prompting, Ended };

    struct AskedCall {
        Json request;
        Denial denial;  // If the answer is no.
    };

    void ask(Phase phase, const protocol::Request& request, Out& out);
    void on_message(Node message, Out& out);
    void on_response(Node message, Out& out);
    void on_error(Node error, Out& out);
    void on_greeting(Node result, Out& out);
    void on_opened(Node result, Out& out);
    void choose_or_prompt(Out& out);
    void on_prompt_ended(Node result, Out& out);
    void on_update(Node update, Out& out);
    void on_text(Node update, Out& out);
    void on_tool(Node fields, bool asks, Out& out);
    void on_permission(Node request, Out& out);
    void note_work(Out& out);
    void flush_text(Out& out);
    void end(std::optional<Failure> failure, Out& out);

    AttemptSpec spec_;
    std::string prompt_;
    EventStreams streams_;
    Accounts accounts_;
    Phase phase_ = Phase::Greeting;
    std::int64_t request_ = 0;  // Only one is open at a time.
    std::string session_;
    std::string conversation_;  // As the host last heard it.
    std::deque<protocol::Request> choices_;
    std::map<std::string, Call> calls_;
    std::map<std::string, AskedCall> asked_;  // By request.
    std::string message_id_;
    std::string text_;    // Of the message that is arriving.
    std::string answer_;  // The last message, if no tool call has followed it.
    std::optional<Failure> failure_;
    int nudges_ = 0;
    bool denied_last_ = false;
    bool has_worked_ = false;
    bool used_tools_ = false;
    bool stopping_ = false;
};

}  // namespace squads::acp
