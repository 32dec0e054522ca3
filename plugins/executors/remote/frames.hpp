// How messages lie in the byte stream between two machines.
//
// Each direction begins with a greeting, before which a login script may print what it likes. Then
// come frames: a byte for the kind, four for the size, and that many bytes.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace squads::remote {

inline constexpr std::string_view greeting = "\x02squads-link\x03";

// In the order of a launch. The courier is on the runner's machine, and the station on the other.
enum class Kind : char {
    Beat = 'a',  // Either way, when there is nothing else to say.
    Hello,       // The station's Hello. Every version has to understand it.
    Job,         // The courier's Job.
    Stock,       // The ids of the git objects that the station has, one to a line.
    File,        // Either way: a path, a NUL and the content.
    Code,        // The courier's Code, a NUL and a git pack.
    Started,
    Input,
    InputEnd,
    Output,
    Errors,
    Summons,  // From the host, passed on.
    Tidings,  // For the host.
    Desk,   // Either way: a caller's number, a NUL and bytes. With no bytes, that side has no more
            // to say.
    Patch,  // What the program has changed.
    Ending  // The station's Ending, which is its last word.
};

struct Frame {
    Kind kind = Kind::Beat;
    std::string bytes;

    // What is before and after the first NUL.
    std::string_view head() const { return std::string_view(bytes).substr(0, bytes.find('\0')); }
    std::string_view body() const {
        return std::string_view(bytes).substr(std::min(head().size() + 1, bytes.size()));
    }
    bool operator==(const Frame&) const = default;
};

std::string encode(Kind kind, std::string_view bytes);

class Decoder {
public:
    // The bytes may be cut anywhere.
    void feed(std::string_view bytes);

    // Throws if the stream is not made of frames.
    std::optional<Frame> next();

    bool has_unread() const { return greeted_ && taken_ < unread_.size(); }

    // What came instead of a greeting.
    std::string_view noise() const { return greeted_ ? std::string_view() : unread_; }

private:
    std::string unread_;
    size_t taken_ = 0;
    bool greeted_ = false;
};

}  // namespace squads::remote
