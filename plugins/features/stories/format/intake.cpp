#include "intake.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <squads/support/markdown.hpp>
#include <utility>

namespace squads::stories {
namespace {

constexpr std::string_view ticket_label = "work item id";
constexpr std::string_view import_mark = "> **Fetched from ";

// Goes through trimmed lines, and knows which are inside a code fence.
class IntakeLines {
public:
    explicit IntakeLines(std::string_view text) : rest_(text) {
        rest_.remove_prefix(rest_.starts_with("\uFEFF") ? 3 : 0);
        if (rest_.starts_with(import_mark)) {
            source_ = rest_.substr(0, rest_.find('\n'));
            // squad-kit puts the ticket's text here without a fence, so it may hold any heading.
            const size_t own = rest_.find("\n# Story intake");
            rest_.remove_prefix(own == std::string_view::npos ? 0 : own);
        }
    }

    // Passes over blank lines and the fences themselves.
    bool next() {
        while (!rest_.empty()) {
            const auto* end =
                std::ranges::find_if(rest_, [](char byte) { return byte == '\n' || byte == '\r'; });
            line = trim(std::string_view(rest_.begin(), end));
            rest_ = std::string_view(end == rest_.end() ? end : end + 1, rest_.end());
            if (!line.empty() && !take_fence()) {
                return true;
            }
        }
        return false;
    }

    bool is_fenced() const { return !fence_.empty(); }
    std::string_view source() const { return source_; }

    std::string_view line;

private:
    bool take_fence() {
        if (!line.starts_with("```") && !line.starts_with("~~~")) {
            return false;
        }
        const std::string_view marks = line.substr(0, line.find_first_not_of(line[0]));
        if (is_fenced() && (marks != line || !marks.starts_with(fence_))) {
            return false;
        }
        fence_ = is_fenced() ? "" : marks;
        return true;
    }

    std::string_view rest_;
    std::string_view fence_;
    std::string_view source_;
};

// What follows the label in "- **Label:** value", however that is emphasised.
std::optional<std::string_view> after_label(std::string_view line, std::string_view label) {
    line.remove_prefix(std::min(line.find_first_not_of("-+*_ \t"), line.size()));
    const size_t colon = starts_with_folded(line, label) ? line.find(':') : std::string_view::npos;
    if (colon > label.size() + 2) {
        return std::nullopt;
    }
    return line.substr(std::min(line.find_first_not_of("*_", colon + 1), line.size()));
}

// Without the remark in brackets that a template has in its place, or after it.
std::string labelled_word(std::string_view rest) {
    rest = trim(rest);
    std::string_view word = markdown::unadorned(rest.substr(0, rest.find_first_of(" \t")));
    word.remove_prefix(word.starts_with('#') ? 1 : 0);
    const bool is_word = !word.empty() && std::isalnum(static_cast<unsigned char>(word[0])) != 0;
    return std::string(is_word && fold_case(word) != "none" && fold_case(word) != "n/a" ? word
                                                                                        : "");
}

bool is_guidance(std::string_view line) {
    return line.starts_with("*(") || line.starts_with("<!--") || line == "---";
}

std::string_view heading_text(std::string_view line) {
    return markdown::unadorned(line.substr(std::min(line.find_first_not_of('#'), line.size())));
}

std::string_view between(std::string_view text, std::string_view open, char close) {
    const size_t at = text.find(open);
    text.remove_prefix(at == std::string_view::npos ? text.size() : at + open.size());
    return text.substr(0, text.find(close));
}

}  // namespace

Intake read_intake(std::string_view text) {
    Intake intake;
    IntakeLines lines(text);
    bool under_title = false;
    while ((intake.title.empty() || !intake.has_ticket_line) && lines.next()) {
        const std::string_view prose = lines.is_fenced() ? "" : lines.line;
        if (prose.starts_with('#')) {
            const std::string_view heading = heading_text(prose);
            under_title = starts_with_folded(heading, "title") && heading.size() <= 6;
        } else if (const auto tracker = after_label(prose, "tracker type")) {
            intake.tracker = fold_case(labelled_word(*tracker));
        } else if (const auto ticket = after_label(prose, ticket_label)) {
            intake.ticket = std::exchange(intake.has_ticket_line, true) ? intake.ticket
                                                                        : labelled_word(*ticket);
        } else if (under_title && intake.title.empty() && !is_guidance(prose)) {
            intake.title = clip(lines.line, 300);
        }
    }
    if (intake.ticket.empty()) {
        intake.ticket = between(lines.source(), "[", ']');
    }
    if (intake.title.empty() && !lines.source().empty()) {
        intake.title = clip(trim(between(text, "\n**Title:**", '\n')), 300);
    }
    return intake;
}

std::string with_ticket(std::string text, const std::string& ticket) {
    IntakeLines lines(text);
    while (lines.next()) {
        if (const auto rest = after_label(lines.line, ticket_label); rest && !lines.is_fenced()) {
            return text.replace(span_in(text, *rest).begin, rest->size(), " `" + ticket + "`");
        }
    }
    const std::string_view end = markdown::line_end_of(text);
    const std::string section =
        fmt::format("## Tracker (metadata only){0}{0}- **Work item id:** `{1}`{0}", end, ticket);
    for (IntakeLines again(text); again.next();) {
        if (!again.is_fenced() && again.line.starts_with("## ")) {
            return text.insert(span_in(text, again.line).begin, section + std::string(end));
        }
    }
    return fmt::format("{0}{1}{2}{3}", text, text.ends_with(end) ? "" : end, end, section);
}

bool is_number(std::string_view id) {
    return !id.empty() && id.find_first_not_of("0123456789") == std::string_view::npos;
}

bool is_issue_key(std::string_view id) {
    const size_t dash = id.find('-');
    return dash != std::string_view::npos && dash >= 2 && is_number(id.substr(dash + 1)) &&
           std::isupper(static_cast<unsigned char>(id[0])) != 0 &&
           std::ranges::all_of(id.substr(0, dash), [](unsigned char letter) {
               return std::isupper(letter) != 0 || std::isdigit(letter) != 0 || letter == '_';
           });
}

}  // namespace squads::stories
