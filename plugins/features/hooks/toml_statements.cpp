#include "toml_statements.hpp"

#include <fmt/format.h>

namespace squads::hooks {
namespace {

class StatementReader {
public:
    StatementReader(const fs::path& path, std::string_view text)
        : path_(path), text_(text), at_(text.starts_with("\uFEFF") ? 3 : 0) {}

    std::vector<Statement> read_all() {
        std::vector<Statement> statements;
        while (at_ < text_.size()) {
            begin_ = at_;
            skip_any(" \t\r");
            if (at_ == text_.size() || is_one_of("#\n")) {
                end_line();
            } else {
                statements.push_back(is_one_of("[") ? read_header() : read_assignment());
                end_line();
                statements.back().lines = {begin_, at_};
            }
        }
        return statements;
    }

private:
    bool is_one_of(std::string_view letters) const {
        return at_ < text_.size() && letters.find(text_[at_]) != std::string_view::npos;
    }

    void skip_any(std::string_view letters) {
        at_ = std::min(text_.find_first_not_of(letters, at_), text_.size());
    }

    void skip_to(std::string_view letters) {
        at_ = std::min(text_.find_first_of(letters, at_), text_.size());
    }

    void end_line() {
        skip_to("\n");
        at_ = std::min(at_ + 1, text_.size());
    }

    Error fault(std::string_view cause) const {
        return invalid("settings", fmt::format("{}: {}", place_of(path_, text_, begin_), cause));
    }

    void skip_string() {
        const std::string quote(1, text_[at_]);
        const bool tripled = text_.substr(at_, 3) == quote + quote + quote;
        const std::string ending = tripled ? quote + quote + quote : quote;
        for (at_ += ending.size(); at_ < text_.size() && (tripled || !is_one_of("\n"));) {
            if (text_.substr(at_).starts_with(ending)) {
                skip_any(quote);
                return;
            }
            at_ += quote == "\"" && is_one_of("\\") ? 2 : 1;
        }
        throw fault("a string is not closed");
    }

    void read_key(std::vector<std::string>& key, std::string_view ending) {
        for (;; ++at_) {
            skip_any(" \t");
            const size_t begin = at_;
            if (is_one_of("\"'")) {
                skip_string();
                key.emplace_back(text_.substr(begin + 1, at_ - begin - 2));
            } else {
                skip_to(".=] \t\r\n#");
                key.emplace_back(text_.substr(begin, at_ - begin));
            }
            const bool named = at_ > begin;
            skip_any(" \t");
            if (!named || (!is_one_of(".") && !is_one_of(ending))) {
                throw fault("this is neither a [table] nor a key = value");
            }
            if (is_one_of(ending)) {
                ++at_;
                return;
            }
        }
    }

    Statement read_header() {
        skip_any("[");
        table_.clear();
        read_key(table_, "]");
        return {.header = true, .key = table_};
    }

    Statement read_assignment() {
        Statement statement{.key = table_};
        read_key(statement.key, "=");
        const size_t begin = at_;
        int depth = 0;
        while (at_ < text_.size() && (depth > 0 || !is_one_of("#\r\n"))) {
            if (is_one_of("\"'")) {
                skip_string();
            } else if (is_one_of("#")) {
                end_line();
            } else {
                depth += static_cast<int>(is_one_of("[{")) - static_cast<int>(is_one_of("]}"));
                ++at_;
            }
        }
        if (depth != 0) {
            throw fault("the brackets do not match");
        }
        statement.value = span_in(text_, trim(Span{begin, at_}.of(text_)));
        return statement;
    }

    const fs::path& path_;
    std::string_view text_;
    size_t at_;
    size_t begin_ = 0;  // Of the statement.
    std::vector<std::string> table_;
};

}  // namespace

std::vector<Statement> read_statements(const fs::path& path, std::string_view text) {
    require_utf8(text, path);
    return StatementReader(path, text).read_all();
}

std::string place_of(const fs::path& path, std::string_view text, size_t offset) {
    return fmt::format("{}:{}", path.string(),
                       1 + std::ranges::count(text.substr(0, offset), '\n'));
}

}  // namespace squads::hooks
