// A program and all its descendants, under a keeper.
#pragma once

#include <squads/backend.h>
#include <sys/types.h>

#include <map>
#include <squads/dispatch.hpp>
#include <squads/support/files.hpp>
#include <squads/support/spawn.hpp>

#include "runner/loop.hpp"

namespace squads::runner {

// Ends every process whose mark begins with this. It is for when a keeper has died too.
void end_strays(std::string_view mark_prefix);

// How often a task or a command is started again because its machine was lost.
inline constexpr int most_losses = 5;

class Process {
public:
    struct Command {
        std::vector<std::string> argv;
        Environment environment;
        fs::path directory;
        std::string mark;
        std::string scratch;                // A folder to remove afterwards.
        std::vector<std::string> writable;  // If there are any, it can write nowhere else.
        bool tethered = false;              // It stands for a program on another machine.
        std::function<void(const Tidings&)> on_tidings;
    };

    struct Exit {
        int status = 0;     // The exit code, or 128 plus the signal.
        std::string fault;  // Why it did not run, or why it was lost.
        bool started = true;
        bool lost = false;  // With the machine that it ran on.
    };

    // `on_exit` comes last, when no descendant is left. Neither callback may destroy the Process.
    Process(Loop& loop, const Command& command,
            std::function<void(squads_stream, std::string_view)> on_output,
            std::function<void(const Exit&)> on_exit);
    Process(const Process&) = delete;
    Process& operator=(const Process&) = delete;

    // Ends them all, and waits for that.
    ~Process();

    pid_t keeper() const { return keeper_; }  // 0 once it has ended.

    void write(std::string_view bytes);
    void close_input();  // Once all has been written.
    void terminate();    // SIGTERM to all, then SIGKILL.

    // These are for one that is tethered. Its time in a queue is no time of running.
    void summon(const Summons& summons) const;
    bool is_queued() const { return !running_since_; }
    std::int64_t running_ms() const { return is_queued() ? 0 : steady_ms() - *running_since_; }

private:
    struct Channel {
        Descriptor descriptor;
        Loop::Watch watch;

        void close() {
            watch.reset();
            descriptor.close();
        }
    };

    bool read_from(Channel& channel, squads_stream stream);
    void flush_input();
    bool read_tether();
    void end_now();
    void collect();

    Loop& loop_;
    std::string program_;
    std::string mark_;
    std::function<void(squads_stream, std::string_view)> on_output_;
    std::function<void(const Exit&)> on_exit_;
    pid_t keeper_ = 0;
    Channel input_;
    Channel output_;
    Channel errors_;
    Channel control_;
    Channel tether_;
    std::string unheard_;
    std::function<void(const Tidings&)> on_tidings_;
    std::optional<std::int64_t> running_since_;
    std::optional<Tidings> outcome_;  // Set from the start if it is tethered.
    Loop::Watch recall_;
    std::string unwritten_;
    size_t written_ = 0;
    bool closing_input_ = false;
};

}  // namespace squads::runner
