// The line between the two sides of a sandbox: a Unix socket, over which the inside hands out the
// sockets that it listens on. The inside ends when the line closes.
#pragma once

#include <sys/socket.h>

#include <cstring>

namespace squads::sandbox {

// One byte, with a descriptor beside it.
class Parcel {
public:
    Parcel() = default;
    Parcel(const Parcel&) = delete;

    bool send(int line, int descriptor) {
        cmsghdr* header = CMSG_FIRSTHDR(&message_);
        *header = {CMSG_LEN(sizeof descriptor), SOL_SOCKET, SCM_RIGHTS};
        std::memcpy(CMSG_DATA(header), &descriptor, sizeof descriptor);
        return sendmsg(line, &message_, MSG_NOSIGNAL) == 1;
    }

    // -1 once the line has closed.
    int receive(int line) {
        int descriptor = -1;
        if (recvmsg(line, &message_, MSG_CMSG_CLOEXEC) == 1 &&
            CMSG_FIRSTHDR(&message_) != nullptr) {
            std::memcpy(&descriptor, CMSG_DATA(CMSG_FIRSTHDR(&message_)), sizeof descriptor);
        }
        return descriptor;
    }

private:
    char byte_ = 0;
    iovec data_{&byte_, 1};
    alignas(cmsghdr) char control_[CMSG_SPACE(sizeof(int))]{};
    msghdr message_{.msg_iov = &data_,
                    .msg_iovlen = 1,
                    .msg_control = control_,
                    .msg_controllen = sizeof control_};
};

}  // namespace squads::sandbox
