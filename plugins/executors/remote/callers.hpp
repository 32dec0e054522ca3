// Connections to a task's desk, carried over the link.
#pragma once

#include <fcntl.h>
#include <sys/socket.h>

#include "link.hpp"

namespace squads::remote {

// Each direction ends by itself, as a caller may say its last and then wait for the answer.
class Callers {
public:
    explicit Callers(Link& link) : link_(link) {}

    bool has(std::string_view number) const { return callers_.contains(std::string(number)); }

    void add(std::string_view number, Descriptor socket) {
        Descriptor copy(::fcntl(socket.get(), F_DUPFD_CLOEXEC, 0));
        if (!socket) {
            link_.send(Kind::Desk, number, {});
        }
        callers_[std::string(number)] = {std::move(socket), {std::move(copy)}};
    }

    void take(const Frame& frame) {
        if (const auto found = callers_.find(std::string(frame.head())); found != callers_.end()) {
            found->second.out.unwritten += frame.body();
            found->second.out.closing = frame.body().empty();
        }
    }

    void watch(Poll& poll) {
        std::erase_if(callers_, [](const auto& entry) {
            return !entry.second.in && !entry.second.out.descriptor;
        });
        for (auto& entry : callers_) {
            entry.second.out.watch(poll);
            if (!entry.second.out.descriptor) {
                ::shutdown(entry.second.in.get(), SHUT_WR);
            }
            poll.on(entry.second.in, POLLIN, [this, &entry] {
                const std::string bytes = read_some(entry.second.in);
                if (!bytes.empty() || !entry.second.in) {
                    link_.send(Kind::Desk, entry.first, bytes);
                }
            });
        }
    }

private:
    struct Caller {
        Descriptor in;
        Outlet out;
    };

    Link& link_;
    std::map<std::string, Caller> callers_;
};

}  // namespace squads::remote
