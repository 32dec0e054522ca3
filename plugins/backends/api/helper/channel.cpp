#include "channel.hpp"

#include <poll.h>
#include <unistd.h>

#include <squads/support/files.hpp>

namespace squads::api {

void write_line(const std::string& line) {
    static const Descriptor output(STDOUT_FILENO);
    write_all(output, line + "\n", "stdout");
}

Job Orders::read_job() {
    while (!job_) {
        require_going_on();
        receive(-1);
    }
    return std::move(*job_);
}

void Orders::pass_gate() {
    receive(0);
    require_going_on();
    may_proceed_ = false;
    tell(Gate{});
    while (!may_proceed_) {
        receive(-1);
        require_going_on();
    }
}

void Orders::pause(std::chrono::milliseconds length) {
    using Clock = std::chrono::steady_clock;
    for (const auto end = Clock::now() + length; Clock::now() < end;) {
        const auto left = std::chrono::ceil<std::chrono::milliseconds>(end - Clock::now());
        receive(std::max(static_cast<int>(left.count()), 0));
        require_going_on();
    }
}

bool Orders::has_steers() {
    receive(0);
    return !steers_.empty() && !stopped_;
}

std::vector<Steer> Orders::take_steers() {
    return std::exchange(steers_, {});
}

void Orders::receive(int timeout_ms) {
    pollfd input{STDIN_FILENO, POLLIN};
    std::array<char, 64 << 10> buffer{};
    for (; !stopped_ && ::poll(&input, 1, timeout_ms) > 0; timeout_ms = 0) {
        const ssize_t count = TEMP_FAILURE_RETRY(::read(input.fd, buffer.data(), buffer.size()));
        stopped_ = count <= 0;
        lines_.feed({buffer.data(), stopped_ ? 0 : static_cast<size_t>(count)},
                    [&](std::string_view line) {
                        const Json order = parse_json(line);
                        const std::string type = order.value("type", "");
                        if (!job_) {
                            job_ = order.get<Job>();
                        } else if (type == Steer::type) {
                            steers_.push_back(order.get<Steer>());
                        }
                        may_proceed_ |= type == Proceed::type;
                        stopped_ |= type == Stop::type;
                    });
    }
}

void Orders::require_going_on() const {
    if (stopped_) {
        throw Halt{{.message = "stopped"}};
    }
}

}  // namespace squads::api
