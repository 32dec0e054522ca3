#include "citations.hpp"

#include <fmt/format.h>

#include <charconv>
#include <set>
#include <span>
#include <squads/support/format.hpp>

#include "plan_text.hpp"

namespace squads::stories {
namespace {

constexpr size_t nowhere = std::string_view::npos;

// Text in backticks, with the prose on either side as far as the next such.
struct Quote {
    std::string_view before;
    std::string_view text;
    std::string_view after;
};

struct Citation {
    size_t line = 0;
    std::string path;
    bool is_new = false;
    bool is_sure = false;  // Else it may be no path at all, such as `config.port`.
    size_t last_line = 0;
    Row symbols;
};

std::vector<Quote> quotes_in(std::string_view line) {
    std::vector<std::string_view> pieces = split(line, '`');
    pieces.resize(pieces.size() + (line.ends_with('`') ? 1 : 0));
    std::vector<Quote> quotes;
    for (size_t at = 1; at + 1 < pieces.size(); at += 2) {
        quotes.push_back({pieces[at - 1], pieces[at], pieces[at + 1]});
    }
    return quotes;
}

bool is_word_byte(char byte) {
    return std::isalnum(static_cast<unsigned char>(byte)) != 0 || byte == '_';
}

Row words_in(std::string_view prose) {
    std::string plain = fold_case(prose);
    std::ranges::replace_if(
        plain, [](char byte) { return !is_word_byte(byte) || byte == '_'; }, ' ');
    return split_words(plain);
}

bool has_one_of(const Row& words, std::initializer_list<std::string_view> wanted) {
    return std::ranges::any_of(words, [&](const auto& word) { return is_one_of(word, wanted); });
}

bool speaks_of_making(const Row& words) {
    return has_one_of(words, {"create", "creates", "created", "creating", "new", "add", "adds",
                              "generate", "generates", "write", "introduce", "scaffold"});
}

// The words of its sentence so far, without what is in backticks.
Row sentence_before(std::string_view line, const Quote& quote) {
    std::string prose;
    const std::vector<std::string_view> pieces =
        split(line.substr(0, span_in(line, quote.text).begin), '`');
    for (size_t at = 0; at < pieces.size(); at += 2) {
        prose.append(pieces[at]) += ' ';
    }
    const size_t stop = prose.rfind(". ");
    return words_in(std::string_view(prose).substr(stop == nowhere ? 0 : stop));
}

// "Create `a`", "`a` (new)" and "move `a` to `b`", but not "add a route to `a`".
bool is_said_to_be_new(std::string_view line, const Quote& quote) {
    const Row after = words_in(quote.after.substr(0, 40));
    const Row before = sentence_before(line, quote);
    const Row near = words_in(quote.before);
    if ((!after.empty() && is_one_of(after[0], {"new", "create", "created"})) ||
        find_folded(quote.after, "not exist") != nowhere) {
        return true;
    }
    if (!near.empty() && is_one_of(near.back(), {"to", "as", "into", "at", "under"}) &&
        has_one_of(before, {"rename", "move", "copy", "extract", "save", "create"})) {
        return true;
    }
    const auto turn = std::find_if(before.rbegin(), before.rend(), [](const std::string& word) {
        return is_one_of(word, {"to", "in", "from", "of", "inside", "like", "see", "with", "for",
                                "after", "beside", "read", "edit", "update", "modify"});
    });
    return speaks_of_making(Row(turn.base(), before.end()));
}

size_t take_number(std::string_view& text) {
    size_t number = 0;
    text = {std::from_chars(text.begin(), text.end(), number).ptr, text.end()};
    return number;
}

// Of "12", "12-30" or "L12–L30". A range that is only roughly meant has to begin in the file.
size_t last_line_of(std::string_view range, bool rough) {
    const auto skip = [&](std::initializer_list<std::string_view> marks) {
        bool skipped = false;
        for (const std::string_view mark : marks) {
            skipped |= range.starts_with(mark);
            range.remove_prefix(range.starts_with(mark) ? mark.size() : 0);
        }
        return skipped;
    };
    rough |= skip({"~"});
    skip({"L"});
    const size_t first = take_number(range);
    if (rough || !skip({"-", "–", "—", " to "})) {
        return first;
    }
    skip({"L"});
    return std::max(first, take_number(range));
}

size_t last_line_in_prose(std::string_view prose) {
    size_t last = 0;
    for (const std::string_view word : {"line ", "lines "}) {
        const size_t at = find_folded(prose, word);
        if (at != nowhere && (at == 0 || !is_word_byte(prose[at - 1]))) {
            const std::string_view lead = prose.substr(0, at);
            const bool rough =
                lead.ends_with('~') || lead.ends_with("about ") || lead.ends_with("around ");
            last = std::max(last, last_line_of(prose.substr(at + word.size()), rough));
        }
    }
    return last;
}

// " (12-30)" or " (lines 12-30)"
bool gives_lines(std::string_view after) {
    return after.starts_with(" (line") ||
           (after.starts_with(" (") && last_line_of(after.substr(2), true) > 0);
}

std::optional<Citation> as_citation(std::string_view text) {
    const size_t mark = std::min(text.find(':'), text.find("#L"));
    std::string_view path = text.substr(0, mark);
    path.remove_prefix(path.starts_with("./") ? 2 : 0);
    const size_t last_line = mark == nowhere ? 0 : last_line_of(text.substr(mark + 1), false);
    const std::string_view name = path.substr(path.rfind('/') + 1);
    const std::string_view first = path.substr(0, path.find('/'));
    const bool is_host = first != path && (first.ends_with(".com") || first.ends_with(".org") ||
                                           first.ends_with(".io") || first.ends_with(".net"));
    if (path.empty() || path.find_first_of("/~@-") == 0 || (mark != nowhere && last_line == 0) ||
        path.find_first_of(" *?<>{}$|=,;\"'\\") != nowhere || path.find("..") != nowhere ||
        path.find("…") != nowhere || path.ends_with(')') || is_host ||
        (!name.empty() && name.find('.') == nowhere && last_line == 0)) {
        return std::nullopt;
    }
    return Citation{.path = std::string(path), .is_sure = first != path, .last_line = last_line};
}

// The last name of `a`, `a()`, `A::b` or `a.b()`; empty for anything else.
std::string_view as_symbol(std::string_view text) {
    text.remove_suffix(text.ends_with("()") ? 2 : 0);
    const std::string_view name = text.substr(text.find_last_of(".:#") + 1);
    const bool plain = std::ranges::all_of(text, [](char byte) {
        return is_word_byte(byte) || byte == '.' || byte == ':' || byte == '#';
    });
    return plain && name.size() > 2 && std::isdigit(static_cast<unsigned char>(name[0])) == 0 &&
                   !is_one_of(name, {"true", "false", "null", "nil", "None", "undefined"})
               ? name
               : "";
}

// Goes through a plan's lines, and collects what they cite.
class CitationReader {
public:
    explicit CitationReader(std::function<bool(const std::string&)> exists)
        : exists_(std::move(exists)) {}

    void read(const markdown::Line& line) {
        using markdown::Kind;
        if (line.kind == Kind::Heading && line.level <= 2) {
            is_context_ = find_folded(line.body, "context") != nowhere;
            is_verifying_ = line.level == 2 && is_about_verifying(line.body);
        }
        if (line.kind == Kind::Blank || line.kind == Kind::Code || line.kind == Kind::Hidden) {
            return;
        }
        const std::vector<Quote> quotes = quotes_in(line.body);
        if (line.kind != Kind::Item || quotes.empty()) {
            const Row words = words_in(line.body);
            lists_new_files_ = quotes.empty() && words.size() <= 6 && speaks_of_making(words) &&
                               has_one_of(words, {"files", "file"});
        }
        read_quotes(line, quotes);
    }

    std::vector<Citation> citations;

private:
    void read_quotes(const markdown::Line& line, const std::vector<Quote>& quotes) {
        const size_t first = citations.size();
        std::string_view awaiting;  // "`symbol` in", before its path.
        bool same_sentence = false;
        for (const Quote& quote : quotes) {
            if (std::optional<Citation> cited = cite(line, quote, &quote == quotes.data())) {
                cited->symbols.assign(awaiting.empty() ? 0 : 1, std::string(awaiting));
                citations.push_back(std::move(*cited));
                awaiting = {};
                same_sentence = true;
            } else {
                awaiting = take_symbol(
                    line.body, quote,
                    citations.size() > first && (same_sentence || gives_lines(quote.after)));
            }
            same_sentence &=
                quote.after.find(". ") == nowhere && quote.after.find(".** ") == nowhere;
            if (citations.size() > first) {
                citations.back().last_line =
                    std::max(citations.back().last_line, last_line_in_prose(quote.after));
            }
        }
    }

    // Returns it if its path is still to come.
    std::string_view take_symbol(std::string_view line, const Quote& quote, bool follows_path) {
        const std::string_view symbol = existing_symbol(line, quote);
        if (trim(quote.after) == "in") {
            return symbol;
        }
        if (!symbol.empty() && is_context_ && follows_path) {
            citations.back().symbols.emplace_back(symbol);
        }
        return {};
    }

    std::optional<Citation> cite(const markdown::Line& line, const Quote& quote, bool leads) const {
        std::optional<Citation> cited = as_citation(quote.text);
        if (!cited) {
            return cited;
        }
        const Row before = words_in(quote.before);
        const bool is_subject = leads && line.kind == markdown::Kind::Item && before.empty();
        cited->line = line.number;
        cited->is_new = (is_subject && lists_new_files_) || is_said_to_be_new(line.body, quote);
        cited->is_sure |=
            (is_subject && is_context_) || (!before.empty() && before.back() == "file");
        if (!cited->is_sure && !cited->is_new && !exists_(cited->path)) {
            return std::nullopt;
        }
        // What a build or a test leaves is not there yet.
        cited->is_sure &= !is_verifying_;
        return cited;
    }

    static std::string_view existing_symbol(std::string_view line, const Quote& quote) {
        const Row before = sentence_before(line, quote);
        const bool is_to_come =
            speaks_of_making(before) ||
            has_one_of(before, {"no", "not", "will", "define", "implement", "rename", "replace",
                                "export", "declare", "set", "use", "call", "import", "put",
                                "becomes", "gains", "gets", "must", "should"});
        return is_to_come ? "" : as_symbol(quote.text);
    }

    std::function<bool(const std::string&)> exists_;
    bool is_context_ = false;
    bool is_verifying_ = false;
    bool lists_new_files_ = false;
};

bool ends_with_path(std::string_view whole, std::string_view ending) {
    return whole.ends_with(ending) &&
           (whole.size() == ending.size() || whole[whole.size() - ending.size() - 1] == '/');
}

bool holds_word(std::string_view text, std::string_view word) {
    for (size_t at = text.find(word); at != nowhere; at = text.find(word, at + 1)) {
        const size_t end = at + word.size();
        if ((at == 0 || !is_word_byte(text[at - 1])) &&
            (end == text.size() || !is_word_byte(text[end]))) {
            return true;
        }
    }
    return false;
}

// Whether `cited` is that file, or a folder above it, in whole or by its ending.
bool leads_to(const std::string& cited, const std::string& file) {
    return cited.ends_with('/') ? ("/" + file).find("/" + cited) != nowhere
                                : ends_with_path(file, cited);
}

class CitedProject {
public:
    CitedProject(const fs::path& workspace, const Row& files)
        : workspace_(fs::weakly_canonical(workspace)), files_(files) {}

    const Row& resolve(const std::string& cited) {
        const auto [entry, fresh] = resolved_.try_emplace(cited);
        if (std::error_code ignored; fresh && fs::exists(workspace_ / cited, ignored)) {
            entry->second = {cited};
        } else if (fresh) {
            std::ranges::copy_if(files_, std::back_inserter(entry->second),
                                 [&](const std::string& file) { return leads_to(cited, file); });
        }
        return entry->second;
    }

    void check_content(const Citation& cited, Findings& findings) {
        const Row& paths = resolve(cited.path);
        std::error_code error;
        const fs::path path = fs::canonical(workspace_ / paths.at(0), error);
        // A finding goes back to the model, so it must not tell what is in a file that git ignores.
        if (paths.size() > 1 || (cited.last_line == 0 && cited.symbols.empty()) || !is_file(path) ||
            std::ranges::count(files_, path.lexically_relative(workspace_).native()) == 0 ||
            fs::file_size(path, error) > max_input_bytes) {
            return;
        }
        const std::string text = read_file(path);
        const size_t count = split(text, '\n').size();
        if (cited.last_line > count + 1) {
            findings.push_back({FindingKind::LineRangeTooLarge, cited.line, cited.path,
                                fmt::format("{} has {}, so there is no line {}", paths[0],
                                            format_count(count, "line"), cited.last_line)});
        }
        for (const std::string& symbol : cited.symbols) {
            if (!holds_word(text, symbol)) {
                findings.push_back({FindingKind::SymbolNotFound, cited.line, cited.path,
                                    fmt::format("`{}` is not in {}", symbol, paths[0])});
            }
        }
    }

private:
    fs::path workspace_;
    const Row& files_;
    std::map<std::string, Row> resolved_;
};

}  // namespace

Findings check_citations(std::string_view plan, const fs::path& workspace, const Row& files) {
    CitedProject project(workspace, files);
    CitationReader reader([&](const std::string& path) { return !project.resolve(path).empty(); });
    for (const markdown::Line& line : classified_lines(plan)) {
        reader.read(line);
    }
    const auto is_to_be_made = [&](const std::string& path) {
        return std::ranges::any_of(reader.citations, [&](const Citation& other) {
            return other.is_new && (leads_to(path, other.path) || leads_to(other.path, path));
        });
    };
    Findings findings;
    std::set<std::string> reported;
    for (const Citation& cited : reader.citations) {
        if (!project.resolve(cited.path).empty()) {
            project.check_content(cited, findings);
        } else if (cited.is_sure && !is_to_be_made(cited.path) &&
                   reported.insert(cited.path).second) {
            findings.push_back({FindingKind::MissingPath, cited.line, cited.path,
                                cited.path + " does not exist, and no task creates it"});
        }
    }
    return findings;
}

}  // namespace squads::stories
