// A queue between two threads that poll() can wait for.
#pragma once

#include <sys/eventfd.h>

#include <mutex>
#include <squads/support/files.hpp>

namespace squads::panel {

template <class T>
class Mailbox {
public:
    Mailbox() {
        if (!flag_) {
            throw io_error("open", "an eventfd");
        }
    }

    void post(T item) {
        const std::lock_guard lock(mutex_);
        items_.push_back(std::move(item));
        ::eventfd_write(flag_.get(), 1);
    }

    std::vector<T> take() {
        const std::lock_guard lock(mutex_);
        eventfd_t count = 0;
        ::eventfd_read(flag_.get(), &count);
        return std::exchange(items_, {});
    }

    int descriptor() const { return flag_.get(); }

private:
    Descriptor flag_{::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)};
    std::mutex mutex_;
    std::vector<T> items_;
};

}  // namespace squads::panel
