#include "journal/claim.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/socket.h>
#include <unistd.h>

#include <squads/support/sockets.hpp>

namespace squads::journal {
namespace {

constexpr const char* lock_name = "runs.lock";

flock byte_of(RunNumber run) {
    return {.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = run, .l_len = 1};
}

std::string socket_name(RunNumber run) {
    return fmt::format("run-{}.socket", run);
}

}  // namespace

std::optional<Claim> Claims::take(RunNumber run) const {
    Claim claim{.lock = open_file(folder_ / lock_name, O_RDWR | O_CREAT, 0600)};
    const flock byte = byte_of(run);
    if (::fcntl(claim.lock.get(), F_OFD_SETLK, &byte) != 0) {
        if (errno != EAGAIN && errno != EACCES) {
            throw io_error("lock", folder_ / lock_name);
        }
        return std::nullopt;
    }
    claim.listener = listen_at(folder_ / socket_name(run));
    return claim;
}

void Claims::release(RunNumber run, Claim claim) const {
    ::unlink((folder_ / socket_name(run)).c_str());
    claim.lock.close();
}

bool Claims::is_taken(RunNumber run) const {
    const Descriptor lock(::open((folder_ / lock_name).c_str(), O_RDONLY | O_CLOEXEC));
    flock byte = byte_of(run);
    return ::fcntl(lock.get(), F_OFD_GETLK, &byte) == 0 && byte.l_type != F_UNLCK;
}

Descriptor Claims::connect(RunNumber run, bool attends) const {
    Descriptor line = connect_to(folder_ / socket_name(run));
    if (attends) {
        ::send(line.get(), "A", 1, MSG_NOSIGNAL);
    }
    return line;
}

}  // namespace squads::journal
