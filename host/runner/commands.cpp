#include "runner/commands.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <squads/support/format.hpp>
#include <squads/support/lines.hpp>

namespace squads::runner {
namespace {

constexpr const char* lost_code = "lost";

struct Ending {
    Process::Exit exit;
    bool timed_out = false;
    bool stopped = false;
};

Ending run_to_end(const Process::Command& command, std::int64_t timeout_ms, std::string_view input,
                  const Descriptor& stop,
                  std::function<void(squads_stream, std::string_view)> on_output) {
    Loop loop;
    Ending ending;
    Process process(loop, command, std::move(on_output), [&](const Process::Exit& exit) {
        ending.exit = exit;
        loop.stop();
    });
    process.write(input);
    process.close_input();
    Loop::Watch timeout;
    Loop::Watch stopping;
    const Loop::Callback on_time = [&] {
        if (const std::int64_t left = timeout_ms - process.running_ms(); left > 0) {
            timeout = loop.after(left, on_time);
        } else {
            ending.timed_out = true;
            process.terminate();
        }
    };
    if (timeout_ms > 0) {
        timeout = loop.after(timeout_ms, on_time);
    }
    if (stop) {
        stopping = loop.when_readable(stop.get(), [&] {
            ending.stopped = true;
            process.terminate();
            stopping.reset();
        });
    }
    loop.run();
    return ending;
}

// A compiler says what is wrong first, and a test runner says it last.
class Excerpt {
public:
    void add(std::string_view bytes) {
        const std::string_view first = bytes.substr(0, head_bytes - head_.size());
        head_ += first;
        tail_ += bytes.substr(first.size());
        if (tail_.size() > tail_bytes) {
            left_out_ += tail_.size() - tail_bytes;
            tail_.erase(0, tail_.size() - tail_bytes);
        }
    }

    std::string text() const {
        return head_ +
               (left_out_ == 0 ? "" : fmt::format("\n[{} left out]\n", format_bytes(left_out_))) +
               tail_;
    }

private:
    static constexpr size_t head_bytes = 4 << 10;
    static constexpr size_t tail_bytes = 12 << 10;
    std::string head_;
    std::string tail_;
    size_t left_out_ = 0;
};

}  // namespace

ProcessResult run_process(const ProcessRequest& request, const std::string& mark) {
    if (request.argv.empty()) {
        throw invalid("usage", "process.run needs an argv");
    }
    ProcessResult result;
    const std::string input = request.input_file.empty() ? "" : read_file(request.input_file);
    const Descriptor output = request.output_file.empty()
                                  ? Descriptor()
                                  : open_file(request.output_file, O_WRONLY | O_CREAT | O_TRUNC);
    const Ending ending =
        run_to_end({request.argv, request.environment, request.directory,
                    mark.empty() ? fmt::format("command-{}/", ::gettid()) : mark},
                   request.timeout_ms, input, {}, [&](squads_stream from, std::string_view bytes) {
                       if (from == SQUADS_STDOUT && output) {
                           write_all(output, bytes, request.output_file);
                           return;
                       }
                       std::string& kept = from == SQUADS_STDOUT ? result.output : result.errors;
                       kept += bytes.substr(0, max_line_bytes - kept.size());
                   });
    result.exit_status = ending.exit.status;
    result.timed_out = ending.timed_out;
    result.errors += ending.exit.fault;
    return result;
}

CommandResult run_insistently(const std::function<CommandResult()>& run,
                              const std::function<void(std::string_view)>& tell) {
    for (int losses = 0;; ++losses) {
        try {
            return run();
        } catch (const Error& error) {
            if (error.problem().code != lost_code || losses == most_losses) {
                throw;
            }
            tell(fmt::format("{}; trying again", error.what()));
        }
    }
}

CommandResult run_logged(const Process::Command& command, std::int64_t timeout_ms,
                         const std::string& log, const Descriptor& stop) {
    make_folders(fs::path(log).parent_path());
    const Descriptor file = open_file(log, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW);
    Excerpt excerpt;
    size_t logged = 0;
    const Ending ending =
        run_to_end(command, timeout_ms, {}, stop, [&](squads_stream, std::string_view bytes) {
            excerpt.add(bytes);
            // One that prints without end must not fill the disk before it times out.
            logged += bytes.size();
            if (logged <= max_line_bytes) {
                write_all(file, bytes, log);
            }
        });
    if (ending.stopped || !ending.exit.fault.empty()) {
        throw failed(ending.exit.lost && !ending.stopped ? lost_code : "stopped",
                     ending.stopped ? "it was stopped" : ending.exit.fault);
    }
    return {ending.exit.status, ending.timed_out, excerpt.text(), log};
}

}  // namespace squads::runner
