// The helper's stdin and stdout, which the plugin holds the other ends of.
#pragma once

#include <chrono>
#include <squads/support/lines.hpp>

#include "protocol.hpp"

namespace squads::api {

// Thrown to end the attempt with this failure.
struct Halt {
    Failure failure;
};

void write_line(const std::string& line);

template <Record Event>
void tell(const Event& event) {
    write_line(encode_tagged(event));
}

class Orders {
public:
    Job read_job();

    // These two throw a Halt if the host says to stop, or has gone.
    void pass_gate();
    void pause(std::chrono::milliseconds length);

    // The messages that have come and not yet been taken. Neither waits.
    bool has_steers();
    std::vector<Steer> take_steers();

private:
    void receive(int timeout_ms);
    void require_going_on() const;

    LineSplitter lines_;
    std::optional<Job> job_;
    std::vector<Steer> steers_;
    bool may_proceed_ = false;
    bool stopped_ = false;
};

}  // namespace squads::api
