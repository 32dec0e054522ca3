// While this lives, what the host writes to stderr is kept off the screen, to be shown properly.
#pragma once

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <squads/support/files.hpp>

namespace squads::panel {

class Warnings {
public:
    Warnings() {
        if (::isatty(STDERR_FILENO) != 0) {
            kept_ = Descriptor(::memfd_create("warnings", MFD_CLOEXEC));
            original_ = Descriptor(::fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 3));
        }
        if (kept_ && original_) {
            ::dup2(kept_.get(), STDERR_FILENO);
        }
    }
    Warnings(const Warnings&) = delete;
    ~Warnings() {
        if (original_) {
            ::dup2(original_.get(), STDERR_FILENO);
        }
    }

    // Those since the last call.
    std::string take() {
        std::string text(4096, '\0');
        text.resize(std::max<ssize_t>(::pread(kept_.get(), text.data(), text.size(), 0), 0));
        if (!text.empty() && ::ftruncate(kept_.get(), 0) == 0) {
            ::lseek(kept_.get(), 0, SEEK_SET);
        }
        return std::string(trim(text));
    }

private:
    Descriptor kept_;
    Descriptor original_;
};

}  // namespace squads::panel
