#include "frames.hpp"

#include <squads/error.hpp>

namespace squads::remote {
namespace {

constexpr size_t header_bytes = 5;
constexpr size_t most_frame_bytes = size_t{2} << 30;
constexpr size_t most_noise_bytes = 1 << 20;

}  // namespace

std::string encode(Kind kind, std::string_view bytes) {
    if (bytes.size() > most_frame_bytes) {
        throw failed("limit", "more than 2 GiB cannot travel between machines at once");
    }
    std::string frame(1, static_cast<char>(kind));
    for (int shift = 24; shift >= 0; shift -= 8) {
        frame += static_cast<char>(bytes.size() >> shift);
    }
    return frame.append(bytes);
}

void Decoder::feed(std::string_view bytes) {
    unread_.erase(0, std::exchange(taken_, 0)).append(bytes);
    if (const size_t at = greeted_ ? unread_.npos : unread_.find(greeting); at != unread_.npos) {
        taken_ = at + greeting.size();
        greeted_ = true;
    }
}

std::optional<Frame> Decoder::next() {
    const std::string_view rest = std::string_view(unread_).substr(taken_);
    if (!greeted_ && rest.size() > most_noise_bytes) {
        throw failed("protocol", "what answers on the other machine is not squads");
    }
    if (!greeted_ || rest.size() < header_bytes) {
        return std::nullopt;
    }
    size_t size = 0;
    for (const char byte : rest.substr(1, header_bytes - 1)) {
        size = size << 8 | static_cast<unsigned char>(byte);
    }
    const auto kind = static_cast<Kind>(rest[0]);
    if (kind < Kind::Beat || kind > Kind::Ending || size > most_frame_bytes) {
        throw failed("protocol", "the stream from the other machine is garbled",
                     "See that nothing there prints in the background after a login.");
    }
    if (rest.size() < header_bytes + size) {
        return std::nullopt;
    }
    taken_ += header_bytes + size;
    return Frame{kind, std::string(rest.substr(header_bytes, size))};
}

}  // namespace squads::remote
