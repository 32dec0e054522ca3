#include "link.hpp"

#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <squads/support/spawn.hpp>

namespace squads::remote {
namespace {

constexpr std::int64_t usual_patience_ms = 30'000;
constexpr int beats_in_patience = 10;

void stop_blocking(const Descriptor& descriptor) {
    ::fcntl(descriptor.get(), F_SETFL, ::fcntl(descriptor.get(), F_GETFL) | O_NONBLOCK);
}

std::int64_t patience_ms() {
    const long given = std::strtol(environment("SQUADS_SILENCE_MS").c_str(), nullptr, 10);
    return given > 0 ? given : usual_patience_ms;
}

}  // namespace

std::int64_t monotonic_ms() {
    using namespace std::chrono;
    return duration_cast<milliseconds>(steady_clock::now().time_since_epoch()).count();
}

std::string read_some(Descriptor& source) {
    char buffer[64 << 10];
    const ssize_t count = TEMP_FAILURE_RETRY(::read(source.get(), buffer, sizeof buffer));
    if (count == 0 || (count < 0 && errno != EAGAIN)) {
        source.close();
    }
    return {buffer, static_cast<size_t>(std::max<ssize_t>(count, 0))};
}

void Poll::on(const Descriptor& descriptor, short events, std::function<void()> ready) {
    watched_.push_back({descriptor.get(), events, 0});
    callbacks_.push_back(std::move(ready));
}

void Poll::wait(int timeout_ms) {
    ::poll(watched_.data(), watched_.size(), timeout_ms);
    for (size_t each = 0; each < watched_.size(); ++each) {
        if (watched_[each].revents != 0) {
            callbacks_[each]();
        }
    }
}

void Outlet::flush() {
    const ssize_t count =
        unwritten.empty() ? 0 : ::write(descriptor.get(), unwritten.data(), unwritten.size());
    // If it has stopped reading, its end will say why.
    unwritten.erase(0, count >= 0        ? static_cast<size_t>(count)
                       : errno == EAGAIN ? 0
                                         : unwritten.npos);
    if (closing && unwritten.empty()) {
        descriptor.close();
    }
}

void Outlet::watch(Poll& poll) {
    flush();
    if (!unwritten.empty()) {
        poll.on(descriptor, POLLOUT, [] {});
    }
}

Link::Link(Descriptor in, Descriptor out)
    : in_(std::move(in)), out_(std::move(out)), patience_ms_(patience_ms()) {
    std::signal(SIGPIPE, SIG_IGN);
    stop_blocking(in_);
    stop_blocking(out_);
    writer_ = std::thread([this] { keep_writing(); });
}

Link::~Link() {
    hang_up();
}

void Link::hang_up() {
    if (writer_.joinable()) {
        {
            const std::scoped_lock lock(mutex_);
            closing_ = true;
        }
        changed_.notify_one();
        writer_.join();
        out_.close();
    }
}

void Link::send(Kind kind, std::string_view bytes) {
    std::string frame = encode(kind, bytes);
    const std::scoped_lock lock(mutex_);
    outbox_ = outbox_.empty() ? std::move(frame) : std::move(outbox_) + frame;
    changed_.notify_one();
}

void Link::send(Kind kind, std::string_view head, std::string_view body) {
    send(kind, (std::string(head) + '\0').append(body));
}

bool Link::is_congested() {
    const std::scoped_lock lock(mutex_);
    return outbox_.size() > 1 << 20;
}

// Once it is closing, it writes only for as long as the other end keeps up.
void Link::keep_writing() {
    const std::chrono::milliseconds pause(std::min(patience_ms_, usual_patience_ms) /
                                          beats_in_patience);
    std::unique_lock lock(mutex_);
    while (!closing_ || !outbox_.empty()) {
        const bool has_news =
            changed_.wait_for(lock, pause, [this] { return closing_ || !outbox_.empty(); });
        const std::string bytes = has_news ? std::exchange(outbox_, {}) : encode(Kind::Beat, {});
        for (std::string_view rest = bytes; !rest.empty();) {
            lock.unlock();
            pollfd room{out_.get(), POLLOUT, 0};
            ::poll(&room, 1, 200);
            const ssize_t count = ::write(out_.get(), rest.data(), rest.size());
            const bool is_broken = count < 0 && errno != EAGAIN && errno != EINTR;
            lock.lock();
            if (is_broken || (count < 0 && closing_)) {
                return;
            }
            rest.remove_prefix(static_cast<size_t>(std::max<ssize_t>(count, 0)));
        }
    }
}

void Link::wait(Poll& poll, int timeout_ms) {
    poll.on(in_, POLLIN, [this] {
        decoder_.feed(read_some(in_));
        has_read_ = true;
        heard_at_ = monotonic_ms();
    });
    // srun sends a kilobyte of a frame, and holds the rest for 40 ms unless something comes back.
    const bool is_cut = std::exchange(has_read_, false) && decoder_.has_unread();
    poll.wait(is_cut || is_congested() ? 2 : timeout_ms);
    if (is_cut && !has_read_) {
        send(Kind::Beat);
    }
    if (in_ && heard_at_ && monotonic_ms() - *heard_at_ > patience_ms_) {
        // It may be this process that was held up.
        const std::string bytes = read_some(in_);
        decoder_.feed(bytes);
        heard_at_ = monotonic_ms();
        if (bytes.empty()) {
            fell_silent_ = true;
            in_.close();
        }
    }
}

Child::Child(const Row& argv, const std::map<std::string, std::optional<std::string>>& changes,
             bool with_control) {
    const std::array ours{&input, &output, &errors, &control};
    const int count = with_control ? 4 : 3;
    std::vector<Descriptor> theirs;
    std::vector<int> numbers;
    for (int number = 0; number < count; ++number) {
        int ends[2];
        if ((number == 3 ? ::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends)
                         : ::pipe2(ends, O_CLOEXEC)) != 0) {
            throw io_error("start", argv[0]);
        }
        *ours[number] = Descriptor(ends[number == 0 ? 1 : 0]);
        stop_blocking(*ours[number]);
        numbers.push_back(theirs.emplace_back(ends[number == 0 ? 0 : 1]).get());
    }
    id = spawn(argv, changes, numbers);
}

}  // namespace squads::remote
