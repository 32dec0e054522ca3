// The answer so far, of which the plugin keeps a copy so that a kill loses nothing.
#pragma once

#include "channel.hpp"

namespace squads::api {

class AnswerText {
public:
    const std::string& text() const { return text_; }

    void add(std::string_view piece) {
        if (!piece.empty()) {
            text_ += piece;
            tell(Piece{std::string(piece)});
        }
    }

    void cut_to(size_t bytes) {
        if (bytes < text_.size()) {
            text_.resize(bytes);
            tell(Retraction{bytes});
        }
    }

private:
    std::string text_;
};

}  // namespace squads::api
