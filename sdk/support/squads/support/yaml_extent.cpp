#include <algorithm>
#include <squads/support/yaml_extent.hpp>
#include <utility>

namespace squads {
namespace {

class ValueScanner {
public:
    ValueScanner(std::string_view text, size_t colon, std::optional<size_t> key_column)
        : text_(text), at_(colon + 1), key_column_(key_column), extent_{at_, {}} {}

    Extent scan() {
        while (at_ < text_.size() && !is_past_value()) {
            if (is_space(at_)) {
                on_new_line_ |= text_[at_++] == '\n';
            } else if (text_[at_] == '#' && is_space(at_ - 1)) {
                extent_.comments.push_back({at_, end_of_line(text_, at_)});
                at_ = extent_.comments.back().end;
            } else {
                take_content();
                extent_.end = at_;
            }
        }
        std::erase_if(extent_.comments, [&](Span span) { return span.begin >= extent_.end; });
        return extent_;
    }

private:
    bool is_one_of(size_t at, std::string_view letters) const {
        return at < text_.size() && letters.find(text_[at]) != letters.npos;
    }
    bool is_space(size_t at) const { return at >= text_.size() || is_one_of(at, " \t\r\n"); }
    bool is_item() const { return text_[at_] == '-' && is_space(at_ + 1); }
    size_t column(size_t at) const { return at - start_of_line(text_, at); }

    bool is_past_value() const {
        if (depth_ > 0 || is_space(at_) || text_[at_] == '#') {
            return false;
        }
        if (!key_column_) {
            return is_one_of(at_, ",}");
        }
        return on_new_line_ && column(at_) + (is_item() ? 1 : 0) <= *key_column_;
    }

    void take_content() {
        const bool in_flow = depth_ > 0 || !key_column_;
        const bool begins = std::exchange(on_new_line_, false) || begins_value_;
        begins_value_ = false;
        if (begins && is_one_of(at_, "\"'")) {
            at_ = end_of_quoted(text_, at_);
        } else if (begins && is_one_of(at_, "&!")) {
            at_ = std::min(text_.find_first_of(" \t\r\n", at_), text_.size());
            begins_value_ = true;
        } else if (begins && !in_flow && is_one_of(at_, "|>")) {
            take_block_text();
        } else if ((begins || in_flow) && is_one_of(at_, "[{")) {
            ++depth_;
            ++at_;
            begins_value_ = true;
        } else {
            depth_ -= depth_ > 0 && is_one_of(at_, "]}") ? 1 : 0;
            begins_value_ = (begins && is_item()) || (in_flow && is_one_of(at_, ",:")) ||
                            (text_[at_] == ':' && is_space(at_ + 1));
            ++at_;
        }
    }

    void take_block_text() {
        const size_t indent = column(text_.find_first_not_of(' ', start_of_line(text_, at_)));
        const size_t comment = text_.find('#', at_);
        at_ = end_of_line(text_, at_);
        if (comment < at_) {
            extent_.comments.push_back({comment, at_});
        }
        size_t least = 0;  // The first line's indent.
        for (size_t next = text_.find_first_not_of(" \r\n", at_);
             next != text_.npos && column(next) >= std::max(least, indent + 1);
             next = text_.find_first_not_of(" \r\n", at_)) {
            least = least == 0 ? column(next) : least;
            at_ = end_of_line(text_, next);
        }
    }

    std::string_view text_;
    size_t at_;
    std::optional<size_t> key_column_;
    Extent extent_;
    int depth_ = 0;
    bool on_new_line_ = false;
    bool begins_value_ = true;
};

}  // namespace

Extent extent_of_value(std::string_view text, size_t colon, std::optional<size_t> key_column) {
    return ValueScanner(text, colon, key_column).scan();
}

size_t end_of_quoted(std::string_view text, size_t quote) {
    const char mark = text[quote];
    for (size_t at = quote + 1; at < text.size(); ++at) {
        if (mark == '"' ? text[at] == '\\' : text.substr(at).starts_with("''")) {
            ++at;
        } else if (text[at] == mark) {
            return at + 1;
        }
    }
    return text.size();
}

size_t start_of_line(std::string_view text, size_t at) {
    return text.substr(0, at).rfind('\n') + 1;
}

size_t end_of_line(std::string_view text, size_t at) {
    return std::min(text.find_first_of("\r\n", at), text.size());
}

}  // namespace squads
