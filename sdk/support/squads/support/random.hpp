#pragma once

#include <sys/random.h>

#include <squads/support/files.hpp>

namespace squads {

// Letters that nobody can guess. The alphabet's size must divide 256.
inline std::string random_text(size_t size, std::string_view alphabet) {
    std::string text(size, '\0');
    if (::getrandom(text.data(), size, 0) != static_cast<ssize_t>(size)) {
        throw io_error("read", "random numbers");
    }
    for (char& letter : text) {
        letter = alphabet[static_cast<unsigned char>(letter) % alphabet.size()];
    }
    return text;
}

// 256 bits, in hex.
inline std::string random_token() {
    return random_text(64, "0123456789abcdef");
}

// It takes as long wherever they differ.
inline bool is_same_secret(std::string_view given, std::string_view secret) {
    unsigned difference = given.size() == secret.size() && !secret.empty() ? 0 : 1;
    for (size_t at = 0; at < std::min(given.size(), secret.size()); ++at) {
        difference |= static_cast<unsigned char>(given[at] ^ secret[at]);
    }
    return difference == 0;
}

}  // namespace squads
