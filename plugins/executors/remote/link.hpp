// One end of the connection between two machines.
#pragma once

#include <poll.h>

#include <condition_variable>
#include <mutex>
#include <squads/support/files.hpp>
#include <thread>

#include "frames.hpp"

namespace squads::remote {

std::int64_t monotonic_ms();

// What there is to read, without waiting. At the end it closes the descriptor.
std::string read_some(Descriptor& source);

// Waits for any of several descriptors, once.
class Poll {
public:
    // A descriptor that is closed is passed over.
    void on(const Descriptor& descriptor, short events, std::function<void()> ready);
    void wait(int timeout_ms);

private:
    std::vector<pollfd> watched_;
    std::vector<std::function<void()>> callbacks_;
};

// A pipe or a socket that is written without waiting.
struct Outlet {
    Descriptor descriptor;
    std::string unwritten;
    bool closing = false;  // Once all is written.

    void flush();
    void watch(Poll& poll);
};

// A thread does the writing, so heartbeats go on while git works.
class Link {
public:
    Link(Descriptor in, Descriptor out);
    Link(const Link&) = delete;
    ~Link();

    void send(Kind kind, std::string_view bytes = {});
    void send(Kind kind, std::string_view head, std::string_view body);

    // Then its sources should not be read for a moment.
    bool is_congested();

    // Waits for the link too, and then for no longer than a heartbeat takes.
    void wait(Poll& poll, int timeout_ms = 1000);
    std::optional<Frame> next() { return decoder_.next(); }

    // The other end has closed, or has spoken before and has now been silent for too long.
    bool is_lost() const { return !in_; }
    bool fell_silent() const { return fell_silent_; }
    std::string_view noise() const { return decoder_.noise(); }

    void hang_up();

private:
    void keep_writing();

    Descriptor in_;
    Descriptor out_;
    Decoder decoder_;
    std::int64_t patience_ms_;
    std::optional<std::int64_t> heard_at_;
    bool fell_silent_ = false;
    bool has_read_ = false;  // In the last wait().

    std::mutex mutex_;
    std::condition_variable changed_;
    std::string outbox_{greeting};
    bool closing_ = false;
    std::thread writer_;
};

// A program with pipes to it. With `control`, its descriptor 3 is a socket.
struct Child {
    Child(const Row& argv, const std::map<std::string, std::optional<std::string>>& changes,
          bool with_control);

    pid_t id = 0;
    Descriptor input;
    Descriptor output;
    Descriptor errors;
    Descriptor control;
};

}  // namespace squads::remote
