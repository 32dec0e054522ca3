#include "runner/process.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <squads/support/keeper_protocol.hpp>

#include "loader/places.hpp"

namespace squads::runner {
namespace {

// Sets `ours`, which does not block, and returns the child's end, which does.
Descriptor open_pipe(Descriptor& ours, bool we_write) {
    int ends[2];
    if (::pipe2(ends, O_CLOEXEC) != 0) {
        throw io_error("open", "a pipe");
    }
    ours = Descriptor(ends[we_write ? 1 : 0]);
    ::fcntl(ours.get(), F_SETFL, O_NONBLOCK);
    return Descriptor(ends[we_write ? 0 : 1]);
}

Descriptor open_socket_pair(Descriptor& ours) {
    int ends[2];
    if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
        throw io_error("open", "a socket");
    }
    ours = Descriptor(ends[0]);
    return Descriptor(ends[1]);
}

bool carries(const std::string& process, const std::string& entry) {
    try {
        return ('\0' + read_file(fs::path("/proc") / process / "environ")).find(entry) !=
               std::string::npos;
    } catch (const Error&) {
        return false;  // It has ended, or is another user's.
    }
}

}  // namespace

void end_strays(std::string_view mark_prefix) {
    const std::string entry = fmt::format("{}{}={}", '\0', keeper::mark_variable, mark_prefix);
    for (bool found = true; found;) {
        found = false;
        for (const std::string& name : names_in("/proc")) {
            const auto process = static_cast<pid_t>(std::strtol(name.c_str(), nullptr, 10));
            if (process > 0 && process != ::getpid() && carries(name, entry)) {
                found |= ::kill(process, SIGKILL) == 0;
            }
        }
    }
}

Process::Process(Loop& loop, const Command& command,
                 std::function<void(squads_stream, std::string_view)> on_output,
                 std::function<void(const Exit&)> on_exit)
    : loop_(loop),
      program_(command.argv.at(0)),
      mark_(command.mark),
      on_output_(std::move(on_output)),
      on_exit_(std::move(on_exit)),
      on_tidings_(command.on_tidings) {
    const Descriptor input = open_pipe(input_.descriptor, true);
    const Descriptor output = open_pipe(output_.descriptor, false);
    const Descriptor errors = open_pipe(errors_.descriptor, false);
    const Descriptor control = open_socket_pair(control_.descriptor);
    std::vector<std::string> argv{loader::library_folder() / "keeper", mark_, command.directory,
                                  command.scratch};
    argv.insert(argv.end(), command.writable.begin(), command.writable.end());
    argv.emplace_back("--");
    argv.insert(argv.end(), command.argv.begin(), command.argv.end());
    std::vector descriptors{input.get(), output.get(), errors.get(), control.get()};
    const Descriptor tether =
        command.tethered ? open_socket_pair(tether_.descriptor) : Descriptor();
    if (tether) {
        descriptors.push_back(tether.get());
        outcome_ = Tidings{Passage::Failed, "its work did not come back from the other machine"};
        tether_.watch = loop.when_readable(tether_.descriptor.get(), [this] { read_tether(); });
    } else {
        running_since_ = steady_ms();
    }
    keeper_ = spawn(argv, command.environment, descriptors);

    output_.watch =
        loop.when_readable(output_.descriptor.get(), [this] { read_from(output_, SQUADS_STDOUT); });
    errors_.watch =
        loop.when_readable(errors_.descriptor.get(), [this] { read_from(errors_, SQUADS_STDERR); });
    control_.watch = loop.when_readable(control_.descriptor.get(), [this] { collect(); });
}

Process::~Process() {
    tether_.close();
    control_.close();
    if (keeper_ != 0) {
        TEMP_FAILURE_RETRY(::waitpid(keeper_, nullptr, 0));
    }
}

void Process::write(std::string_view bytes) {
    if (input_.descriptor && !bytes.empty()) {
        unwritten_ += bytes;
        flush_input();
    }
}

void Process::close_input() {
    closing_input_ = true;
    flush_input();
}

// A signal would cut the connection, over which its work has yet to come back.
void Process::terminate() {
    constexpr std::int64_t time_to_return_ms = 120'000;
    if (!tether_.descriptor) {
        end_now();
    } else if (!recall_) {
        summon({.stop = true});
        recall_ = loop_.after(time_to_return_ms, [this] { end_now(); });
    }
}

void Process::summon(const Summons& summons) const {
    const std::string line = to_text(summons) + "\n";
    ::send(tether_.descriptor.get(), line.data(), line.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
}

// Returns whether there may be more.
bool Process::read_tether() {
    char buffer[64 << 10];
    const ssize_t count = ::recv(tether_.descriptor.get(), buffer, sizeof buffer, MSG_DONTWAIT);
    if (count <= 0) {
        if (count == 0 || errno != EAGAIN) {
            tether_.close();
        }
        return false;
    }
    const size_t heard = unheard_.size();
    unheard_.append(buffer, static_cast<size_t>(count));
    for (size_t end = unheard_.find('\n', heard); end != unheard_.npos; end = unheard_.find('\n')) {
        const auto tidings = from_text<Tidings>(std::string_view(unheard_).substr(0, end));
        unheard_.erase(0, end + 1);
        if (tidings.passage == Passage::Running) {
            running_since_ = steady_ms();
        } else if (tidings.passage) {
            outcome_ = tidings;
            continue;
        }
        if (on_tidings_) {
            on_tidings_(tidings);
        }
    }
    return true;
}

void Process::end_now() {
    ::send(control_.descriptor.get(), "T", 1, MSG_NOSIGNAL | MSG_DONTWAIT);
}

void Process::flush_input() {
    while (input_.descriptor && written_ < unwritten_.size()) {
        const ssize_t count = TEMP_FAILURE_RETRY(
            ::write(input_.descriptor.get(), &unwritten_[written_], unwritten_.size() - written_));
        if (count >= 0) {
            written_ += static_cast<size_t>(count);
        } else if (errno != EAGAIN) {
            input_.close();  // It has stopped reading; its exit will say why.
        } else {
            if (!input_.watch) {
                input_.watch =
                    loop_.when_writable(input_.descriptor.get(), [this] { flush_input(); });
            }
            return;
        }
    }
    unwritten_ = std::string();
    written_ = 0;
    input_.watch.reset();
    if (closing_input_) {
        input_.close();
    }
}

// Returns whether there may be more.
bool Process::read_from(Channel& channel, squads_stream stream) {
    char buffer[64 << 10];
    const ssize_t count =
        TEMP_FAILURE_RETRY(::read(channel.descriptor.get(), buffer, sizeof buffer));
    if (count > 0) {
        on_output_(stream, {buffer, static_cast<size_t>(count)});
    } else if (count == 0 || errno != EAGAIN) {
        channel.close();
    }
    return count > 0;
}

void Process::collect() {
    keeper::Report report;
    const ssize_t count = ::recv(control_.descriptor.get(), &report, sizeof report, MSG_DONTWAIT);
    if (count < 0 && errno == EAGAIN) {
        return;
    }
    control_.close();
    input_.close();
    TEMP_FAILURE_RETRY(::waitpid(std::exchange(keeper_, 0), nullptr, 0));

    Exit exit{report.exit_status};
    if (count != sizeof report) {
        end_strays(mark_);
        exit = {128 + SIGKILL, "the keeper of " + program_ + " was killed"};
    } else if (report.start_error != 0) {
        exit = {127, io_error("start", program_, report.start_error).what(), false};
    }
    // Not until the end of file, since a daemon elsewhere may have been handed the pipe.
    while (output_.descriptor && read_from(output_, SQUADS_STDOUT)) {
    }
    while (errors_.descriptor && read_from(errors_, SQUADS_STDERR)) {
    }
    while (tether_.descriptor && read_tether()) {
    }
    output_.close();
    errors_.close();
    tether_.close();
    recall_.reset();
    if (outcome_ && outcome_->passage != Passage::Returned && exit.fault.empty()) {
        exit = {std::max(exit.status, 1), outcome_->text, outcome_->passage != Passage::Missing,
                outcome_->passage == Passage::Lost};
    }
    on_exit_(exit);
}

}  // namespace squads::runner
