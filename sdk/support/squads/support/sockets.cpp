#include <fcntl.h>
#include <fmt/format.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <squads/support/sockets.hpp>

namespace squads {
namespace {

template <class Attach>
Descriptor open_socket(const fs::path& path, Attach attach) {
    const Descriptor folder(::open(path.parent_path().c_str(), O_PATH | O_CLOEXEC));
    sockaddr_un address{.sun_family = AF_UNIX};
    fmt::format_to_n(std::begin(address.sun_path), sizeof address.sun_path - 1,
                     "/proc/self/fd/{}/{}", folder.get(), path.filename().native());
    Descriptor socket(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
    if (attach(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) {
        return {};
    }
    return socket;
}

}  // namespace

Descriptor listen_at(const fs::path& path) {
    ::unlink(path.c_str());
    Descriptor listener = open_socket(path, ::bind);
    if (!listener || ::listen(listener.get(), SOMAXCONN) != 0) {
        throw io_error("listen on", path);
    }
    return listener;
}

Descriptor connect_to(const fs::path& path) {
    return open_socket(path, ::connect);
}

Descriptor accept_from(const Descriptor& listener) {
    return Descriptor(::accept4(listener.get(), nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK));
}

}  // namespace squads
