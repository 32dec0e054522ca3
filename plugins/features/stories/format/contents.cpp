#include "contents.hpp"

#include <fmt/format.h>

#include <charconv>
#include <squads/support/locked_file.hpp>

namespace squads::stories {
namespace {

constexpr const char* overview_template =
#include "overview.md.inc"
    ;
constexpr const char* index_template =
#include "index.md.inc"
    ;

constexpr std::string_view partial_remark = " (partial)";

using Cells = std::map<std::string, std::string>;  // By column, in lower case.

// The first table that has the key column. Any change to the text ends its use.
class Table {
public:
    using Line = markdown::Line;

    Table(std::string& text, std::string_view key) : text_(text) {
        bool inside = false;
        for (const Line& line : classified_lines(text)) {
            if (columns_.empty() && line.kind == markdown::Kind::Header) {
                inside = read_header(line, key);
            } else if (inside && line.kind == markdown::Kind::Row) {
                rows.push_back(line);
            } else if (inside && line.kind == markdown::Kind::Hidden && rows.empty()) {
                top_ = line;
            } else {
                inside = false;
            }
        }
    }

    bool exists() const { return !columns_.empty(); }

    std::optional<std::string_view> cell(const Line& row, std::string_view column) const {
        const std::vector<std::string_view> cells = markdown::cells(row);
        const auto at = static_cast<size_t>(std::ranges::find(columns_, column) - columns_.begin());
        return at < std::min(cells.size(), columns_.size()) ? std::optional(cells[at])
                                                            : std::nullopt;
    }

    void replace(std::string_view part, std::string_view with) {
        text_.replace(span_in(text_, part).begin, part.size(), with);
    }

    std::string compose(const Cells& cells) const {
        std::string row = "|";
        for (const std::string& column : columns_) {
            row += " " + (cells.contains(column) ? cells.at(column) : "") + " |";
        }
        return row;
    }

    // After that many rows, or in place of a template's "_add rows here_".
    void insert(size_t position, const std::string& row) {
        if (rows.size() == 1 && markdown::cells(rows[0]).size() == 1) {
            replace(rows[0].text, row);
            return;
        }
        text_.insert(span_in(text_, (position == 0 ? top_ : rows[position - 1]).text).end,
                     std::string(markdown::line_end_of(text_)) + row);
    }

    std::string take(const Line& row) {
        std::string taken(row.text);
        const Span span = span_in(text_, row.text);
        const size_t line_end = text_.compare(span.begin - 2, 2, "\r\n") == 0 ? 2 : 1;
        text_.erase(span.begin - line_end, taken.size() + line_end);
        return taken;
    }

    std::vector<Line> rows;

private:
    bool read_header(const Line& line, std::string_view key) {
        for (const std::string_view name : markdown::cells(line)) {
            columns_.push_back(fold_case(markdown::unadorned(name)));
        }
        columns_.resize(std::ranges::count(columns_, key) > 0 ? columns_.size() : 0);
        top_ = line;
        return exists();
    }

    std::string& text_;
    Row columns_;
    Line top_;
};

// Appends the table that ends the template, if the text has none.
void require_table(std::string& text, std::string_view key, std::string_view from) {
    if (!Table(text, key).exists()) {
        const std::string end(markdown::line_end_of(text));
        text += (text.ends_with(end) ? end : end + end) +
                replace_all(std::string(from.substr(from.find('|'))), "\n", end);
    }
}

const markdown::Line* row_of_plan(const Table& table, const std::string& file) {
    const auto found = std::ranges::find_if(table.rows, [&](const markdown::Line& row) {
        const std::string_view cell = table.cell(row, "file").value_or("");
        const size_t at = file.empty() ? std::string_view::npos : cell.find(file);
        return at != std::string_view::npos &&
               (at == 0 || std::isdigit(static_cast<unsigned char>(cell[at - 1])) == 0);
    });
    return found == table.rows.end() ? nullptr : &*found;
}

const markdown::Line* row_of_feature(const Table& table, const std::string& feature) {
    const auto found = std::ranges::find_if(table.rows, [&](const markdown::Line& row) {
        const std::string_view cell = table.cell(row, "feature").value_or("");
        return markdown::unadorned(cell) == feature ||
               cell.find("](" + feature + "/") != std::string_view::npos ||
               table.cell(row, "overview").value_or("").find("](" + feature + "/00-overview.md") !=
                   std::string_view::npos;
    });
    return found == table.rows.end() ? nullptr : &*found;
}

// "01–03, 07"
std::string format_ranges(const std::vector<int>& sorted) {
    Row ranges;
    for (size_t first = 0, last = 0; first < sorted.size(); first = ++last) {
        while (last + 1 < sorted.size() && sorted[last + 1] <= sorted[last] + 1) {
            ++last;
        }
        ranges.push_back(format_number(sorted[first]) +
                         (sorted[last] == sorted[first] ? "" : "–" + format_number(sorted[last])));
    }
    return ranges.empty() ? "—" : fmt::to_string(fmt::join(ranges, ", "));
}

// A file that is a link, or is not text, is not ours to change.
template <class Change>
void edit_listing(const fs::path& path, const std::string& fresh, Change change) {
    if (std::error_code ignored;
        fs::is_symlink(path, ignored) || (fresh.empty() && !is_file(path))) {
        return;
    }
    LockedFile file(path, max_input_bytes);
    std::string text = file.exists() ? file.text() : fresh;
    if (text.find('\0') == std::string::npos) {
        change(text);
        file.assign(text);
        file.commit();
    }
}

}  // namespace

std::string as_cell(std::string_view text) {
    return replace_all(replace_all(printable_line(one_line(text)), "\\", "\\\\"), "|", "\\|");
}

std::string with_plan_row(std::string overview, const PlanFile& plan, const std::string& replaced,
                          const std::string& saved_row) {
    require_table(overview, "file", overview_template);
    Table table(overview, "file");
    if (row_of_plan(table, plan.file) != nullptr) {
        return overview;
    }
    if (const markdown::Line* row = row_of_plan(table, replaced)) {
        const std::string renamed = replace_all(std::string(row->text), replaced, plan.file);
        table.replace(row->text, plan.partial ? renamed : replace_all(renamed, partial_remark, ""));
        return overview;
    }
    size_t position = 0;
    for (size_t at = 0; at < table.rows.size(); ++at) {
        const std::string_view cell =
            markdown::unadorned(table.cell(table.rows[at], "nn").value_or(""));
        int number = 0;
        std::from_chars(cell.data(), cell.data() + cell.size(), number);
        position = number <= plan.number ? at + 1 : position;
    }
    const Cells cells{
        {"nn", format_number(plan.number)},
        {"file", "`" + plan.file + "`"},
        {"title", as_cell(plan.head.title) + std::string(plan.partial ? partial_remark : "")},
        {"tracker id", plan.ticket.empty() ? "—" : as_cell(plan.ticket)},
        {"depends on", "—"}};
    table.insert(position, saved_row.empty() ? table.compose(cells) : saved_row);
    return overview;
}

std::string take_plan_row(std::string& overview, const std::string& file) {
    Table table(overview, "file");
    const markdown::Line* row = row_of_plan(table, file);
    return row == nullptr ? "" : table.take(*row);
}

std::string with_feature_row(std::string index, const std::string& feature,
                             const std::vector<int>& numbers, const std::string& saved_row) {
    require_table(index, "feature", index_template);
    Table table(index, "feature");
    const std::string range = format_ranges(numbers);
    if (const markdown::Line* row = row_of_feature(table, feature)) {
        // With any word in it, the cell is someone's own.
        const std::optional<std::string_view> cell = table.cell(*row, "nn range");
        if (cell && cell->find_first_not_of("0123456789,- –—") == std::string_view::npos &&
            !(cell->empty() && numbers.empty())) {
            table.replace(*cell, range);
        }
        return index;
    }
    const Cells cells{{"feature", as_cell(feature)},
                      {"overview", fmt::format("[00-overview.md]({}/00-overview.md)",
                                               replace_all(as_cell(feature), " ", "%20"))},
                      {"nn range", range}};
    table.insert(table.rows.size(), saved_row.empty() ? table.compose(cells) : saved_row);
    return index;
}

std::string take_feature_row(std::string& index, const std::string& feature) {
    Table table(index, "feature");
    const markdown::Line* row = row_of_feature(table, feature);
    return row == nullptr ? "" : table.take(*row);
}

void list_feature(const Layout& layout, const std::string& feature, const std::string& saved_row) {
    layout.make(layout.plans() / feature);
    create_file(layout.overview(feature),
                fmt::format(overview_template, fmt::arg("feature", feature)));
    std::vector<int> numbers;
    std::ranges::transform(plan_names(layout, feature), std::back_inserter(numbers),
                           &PlanFile::number);
    edit_listing(layout.index(), index_template, [&](std::string& text) {
        text = with_feature_row(std::move(text), feature, numbers, saved_row);
    });
}

void list_plan(const Layout& layout, const PlanFile& plan, const std::string& replaced,
               const std::string& saved_row) {
    list_feature(layout, plan.feature);
    edit_listing(layout.overview(plan.feature), "", [&](std::string& text) {
        text = with_plan_row(std::move(text), plan, replaced, saved_row);
    });
}

void list_ticket(const Layout& layout, const PlanFile& plan, const std::string& ticket) {
    edit_listing(layout.overview(plan.feature), "", [&](std::string& text) {
        Table table(text, "file");
        const markdown::Line* row = row_of_plan(table, plan.file);
        if (const auto cell = row == nullptr ? std::nullopt : table.cell(*row, "tracker id")) {
            table.replace(*cell, as_cell(ticket));
        }
    });
}

std::string unlist_plan(const Layout& layout, const PlanFile& plan) {
    std::string row;
    edit_listing(layout.overview(plan.feature), "",
                 [&](std::string& text) { row = take_plan_row(text, plan.file); });
    list_feature(layout, plan.feature);
    return row;
}

std::string unlist_feature(const Layout& layout, const std::string& feature) {
    std::string row;
    edit_listing(layout.index(), "",
                 [&](std::string& text) { row = take_feature_row(text, feature); });
    return row;
}

}  // namespace squads::stories
