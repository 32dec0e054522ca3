#include "transport.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <climits>
#include <squads/support/sockets.hpp>

namespace squads::mcp {
namespace {

// Takes stdin and stdout for itself, so that nothing else in this process, or started by it, can
// read a frame or print between two. What is printed from now on goes to stderr.
struct Client {
    Descriptor input{::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)};
    Descriptor output{::fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0)};

    Client() {
        ::dup2(open_file("/dev/null", O_RDONLY).get(), STDIN_FILENO);
        ::dup2(STDERR_FILENO, STDOUT_FILENO);
    }
};

// One direction of a stream. Either end may be one that does not block.
class Flow {
public:
    Flow(const Descriptor& from, const Descriptor& to) : from_(from.get()), to_(to.get()) {}

    bool is_open() const { return open_; }

    pollfd awaited() const {
        return pending_.empty() ? pollfd{open_ ? from_ : -1, POLLIN} : pollfd{to_, POLLOUT};
    }

    // For when awaited() is ready.
    void advance() {
        if (pending_.empty()) {
            pending_ = read_some();
        } else {
            pending_.erase(0, write_some(pending_));
        }
        pending_.resize(open_ ? pending_.size() : 0);
    }

    // These two wait.
    std::string receive() {
        wait_for({from_, POLLIN});
        return read_some();
    }

    void send(std::string_view bytes) {
        while (open_ && !bytes.empty()) {
            wait_for({to_, POLLOUT});
            bytes.remove_prefix(write_some(bytes));
        }
    }

private:
    static void wait_for(pollfd wanted) { ::poll(&wanted, 1, -1); }

    size_t count_of(ssize_t result) {
        open_ = result > 0 || (result < 0 && (errno == EAGAIN || errno == EINTR));
        return std::max<ssize_t>(result, 0);
    }

    std::string read_some() {
        std::string bytes(size_t{64} << 10, '\0');
        bytes.resize(count_of(::read(from_, bytes.data(), bytes.size())));
        return bytes;
    }

    // A pipe that is ready takes this much without blocking, which would stall the other direction.
    size_t write_some(std::string_view bytes) {
        return count_of(::write(to_, bytes.data(), std::min<size_t>(bytes.size(), PIPE_BUF)));
    }

    int from_;
    int to_;
    std::string pending_;
    bool open_ = true;
};

}  // namespace

void serve_stdio(const Server& server) {
    const Client client;
    Flow requests(client.input, client.output);
    Flow responses(client.input, client.output);
    std::string line;
    const auto end_line = [&] {
        const std::string response = answer(server, std::exchange(line, {}));
        responses.send(response.empty() ? "" : response + "\n");
    };
    while (requests.is_open() && responses.is_open()) {
        const std::string bytes = requests.receive();
        for (size_t begin = 0; begin < bytes.size();) {
            const size_t end = std::min(bytes.find('\n', begin), bytes.size());
            // One byte past the limit is enough for the line to be refused.
            line.append(bytes, begin, std::min(end - begin, max_frame_bytes + 1 - line.size()));
            if (end < bytes.size()) {
                end_line();
            }
            begin = end + 1;
        }
    }
    end_line();
}

void pipe_stdio_to(const fs::path& socket) {
    const Descriptor runner = connect_to(fs::absolute(socket));
    if (!runner) {
        throw failed("not_running", "no runner is listening at " + socket.string(),
                     "An agent's socket lasts as long as its attempt. For your own assistant, run "
                     "`squads mcp` without --socket and SQUADS_SOCKET.");
    }
    const Client client;
    Flow requests(client.input, runner);
    Flow responses(runner, client.output);
    while (responses.is_open()) {
        std::array ready{requests.awaited(), responses.awaited()};
        ::poll(ready.data(), ready.size(), -1);
        if (ready[0].revents != 0) {
            requests.advance();
        }
        if (ready[0].revents != 0 && !requests.is_open()) {
            ::shutdown(runner.get(), SHUT_WR);
        }
        if (ready[1].revents != 0) {
            responses.advance();
        }
    }
}

}  // namespace squads::mcp
