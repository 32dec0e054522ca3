#include "plan_tasks.hpp"

#include <fmt/format.h>

#include <span>

namespace squads::stories {
namespace {

using markdown::Kind;
using markdown::Line;

bool is_ticked(std::string_view text) {
    return starts_with_folded(text, "[x]");
}

bool has_checkbox(std::string_view text) {
    return text.starts_with("[ ]") || is_ticked(text);
}

std::string_view without_checkbox(std::string_view text) {
    return markdown::unadorned(text.substr(has_checkbox(text) ? 3 : 0));
}

Numbered number_of(const Line& line) {
    return task_number(without_checkbox(line.body));
}

bool has_task_number(const Line& line) {
    return !number_of(line).label.empty();
}

std::string cited(const Line& line) {
    return "'" + clip(printable_line(line.body), 60) + "'";
}

// The words of a line such as "Depends on: tasks 1 and 2 (for the schema)". Nothing for any other
// line, or for prose such as "Depends on the weather".
std::optional<Row> dependency_words(const Line& line) {
    constexpr std::string_view label = "depends on";
    std::string plain = fold_case(line.body);
    std::erase_if(plain,
                  [](char letter) { return letter == '*' || letter == '_' || letter == '`'; });
    if ((line.kind != Kind::Text && line.kind != Kind::Item) || !plain.starts_with(label)) {
        return std::nullopt;
    }
    plain.erase(0, label.size());
    const bool has_colon = trim(plain).starts_with(':');
    for (size_t at = plain.find('('); at != std::string::npos; at = plain.find('(')) {
        plain.erase(at, std::min(plain.find(')', at), plain.size()) - at + 1);
    }
    std::ranges::replace_if(
        plain, [](char letter) { return letter == ':' || letter == ',' || letter == '#'; }, ' ');
    Row words;
    for (std::string_view word : split(plain, ' ')) {
        word.remove_suffix(word.ends_with('.') ? 1 : 0);
        if (!is_one_of(word, {"", "and", "task", "tasks", "step", "steps", "phase", "phases"})) {
            words.emplace_back(is_one_of(word, {"nothing", "n/a", "-", "—"}) ? "none" : word);
        }
    }
    const bool is_list = std::ranges::all_of(words, [](const std::string& word) {
        return word == "none" || std::isdigit(static_cast<unsigned char>(word[0])) != 0;
    });
    return has_colon || (is_list && !words.empty()) ? std::optional(words) : std::nullopt;
}

// A line at which something begins, and the one before which it ends.
struct Extent {
    size_t begin;
    size_t end;

    bool holds(const Extent& other) const { return begin <= other.begin && other.begin < end; }
};
using Extents = std::vector<Extent>;

class TaskReader {
public:
    explicit TaskReader(std::string_view text) : text_(text), lines_(classified_lines(text)) {}

    TaskList read() {
        const Extents found = find_tasks();
        look_for_strays(found);
        for (const Extent extent : found) {
            add_task(extent);
        }
        if (list_.doubt) {
            list_.tasks.clear();
        }
        return std::move(list_);
    }

private:
    void doubt(const Line& line, std::string cause, std::string remedy) {
        if (!list_.doubt) {
            list_.doubt = Doubt{line.number, std::move(cause), std::move(remedy)};
        }
    }

    Extent whole() const { return {0, lines_.size()}; }

    std::span<const Line> below_first(Extent extent) const {
        return std::span(lines_).subspan(extent.begin + 1, extent.end - extent.begin - 1);
    }

    size_t section_end(size_t heading) const {
        size_t end = heading + 1;
        while (end < lines_.size() &&
               (lines_[end].kind != Kind::Heading || lines_[end].level > lines_[heading].level)) {
            ++end;
        }
        return end;
    }

    // The document's title may be anything.
    bool is_aside(size_t at) const {
        return lines_[at].kind == Kind::Heading && heads_aside(lines_[at]) &&
               (lines_[at].level > 1 ||
                std::ranges::count(std::span(lines_).first(at), Kind::Heading, &Line::kind) > 0);
    }

    // The outermost sections whose headings pass the test, outside the asides.
    Extents sections(Extent within, const std::function<bool(const Line&)>& test) const {
        Extents found;
        for (size_t at = within.begin; at < within.end; ++at) {
            if (lines_[at].kind == Kind::Heading && test(lines_[at])) {
                found.push_back({at, section_end(at)});
                at = found.back().end - 1;
            } else if (is_aside(at)) {
                at = section_end(at) - 1;
            }
        }
        return found;
    }

    Extents items(Extent within) const {
        Extents found;
        for (size_t at = within.begin; at < within.end; ++at) {
            if (is_aside(at)) {
                at = section_end(at) - 1;
            } else if (lines_[at].kind == Kind::Item && lines_[at].level == 1) {
                found.push_back({at, at + 1});
            } else if (!found.empty() && found.back().end == at &&
                       lines_[at].kind != Kind::Heading) {
                ++found.back().end;
            }
        }
        return found;
    }

    Extents tasks_of(Extent section) {
        const Extent inside{section.begin + 1, section.end};
        if (Extents numbered = sections(inside, has_task_number); !numbered.empty()) {
            return numbered;
        }
        const Extents headed =
            sections(inside, [](const Line& line) { return !heads_aside(line); });
        const Extents listed = items({inside.begin, headed.empty() ? inside.end : headed[0].begin});
        if (!headed.empty() && !listed.empty()) {
            doubt(
                lines_[headed[0].begin],
                fmt::format("{} has both a list and the subheading {}, and either may be its tasks",
                            cited(lines_[section.begin]), cited(lines_[headed[0].begin])),
                "Write all tasks in one way, or move the rest out of that section.");
        }
        for (const Line& line : below_first(section)) {
            if (headed.empty() && line.kind == Kind::Text && line.text.starts_with("**") &&
                has_task_number(line)) {
                doubt(line, cited(line) + " looks like a task, but is no heading or list item",
                      "Write it as \"### 1. TITLE\".");
            }
        }
        return headed.empty() ? listed : headed;
    }

    // "## Task 1: …". A lone "# Phase 2: …" is the document's title.
    Extents named_tasks() const {
        const auto is_named = [](const Line& line) {
            return line.kind == Kind::Heading && number_of(line).named;
        };
        const auto tops = std::ranges::count_if(
            lines_, [&](const Line& line) { return line.level == 1 && is_named(line); });
        return sections(whole(), [&](const Line& line) {
            return is_named(line) && (line.level > 1 || tops > 1);
        });
    }

    // Of the first kind of heading that has any. One at the first level may hold a better one.
    Extents task_sections() const {
        for (const bool at_top : {false, true}) {
            for (const auto heads : {heads_tasks, heads_steps, heads_plan}) {
                Extents found = sections(whole(), [&](const Line& line) {
                    return (line.level == 1) == at_top && !number_of(line).named && heads(line);
                });
                std::erase_if(found, [&](Extent section) { return is_prose(section); });
                if (!found.empty()) {
                    return found;
                }
            }
        }
        return {};
    }

    bool is_prose(Extent section) const {
        return std::ranges::none_of(below_first(section), [](const Line& line) {
            return line.kind == Kind::Item || line.kind == Kind::Heading;
        });
    }

    Extents checkboxes() {
        Extents found = items(whole());
        std::erase_if(found, [&](Extent item) { return !has_checkbox(lines_[item.begin].body); });
        for (const Line& line : found.empty() ? std::span<const Line>()
                                              : below_first({found[0].begin, found.back().end})) {
            if (line.kind == Kind::Heading && !heads_aside(line)) {
                doubt(line,
                      "there are checkboxes under several headings, and none of those is \"Tasks\"",
                      "Put the ones to be done under \"## Tasks\".");
            }
        }
        return found;
    }

    Extents find_tasks() {
        const Extents holders = task_sections();
        Extents found;
        for (const Extent section : holders) {
            std::ranges::copy(tasks_of(section), std::back_inserter(found));
        }
        // "## Phase 1" may have a "### Tasks" of its own, and "## Tasks" may be only a summary.
        if (Extents named = named_tasks();
            !named.empty() && (found.empty() || lines_[found[0].begin].kind == Kind::Item)) {
            return named;
        }
        if (holders.size() > 1 && !heads_tasks(lines_[holders[0].begin])) {
            doubt(lines_[holders[1].begin], "more than one section may hold the steps",
                  "Name those that are to be done \"Tasks\".");
        }
        if (found.empty()) {
            found = sections(whole(), [](const Line& line) {
                return line.level > 1 && has_task_number(line) && !heads_aside(line);
            });
        }
        if (found.empty()) {
            found = checkboxes();
        }
        return found.empty()
                   ? sections(whole(), [](const Line& line) { return number_of(line).named; })
                   : found;
    }

    // A section such as "Optional tasks" is neither taken nor passed over on a guess.
    void look_for_strays(const Extents& found) {
        const auto is_stray = [](const Line& line) {
            return may_head_tasks(line) && !heads_tasks(line) && !heads_aside(line);
        };
        for (const Extent section : sections(whole(), is_stray)) {
            const bool is_taken = std::ranges::any_of(
                found, [&](Extent task) { return task.holds(section) || section.holds(task); });
            if (!is_taken && !is_prose(section)) {
                doubt(
                    lines_[section.begin],
                    fmt::format("it is unclear whether what is under {} is to be done",
                                cited(lines_[section.begin])),
                    R"(Name that section "Tasks" if it is, and else "Future tasks" or anything without "tasks".)");
            }
        }
    }

    // A heading that only gathers checkboxes is done when they all are.
    bool is_done(Extent extent) const {
        const Line& first = lines_[extent.begin];
        if (is_ticked(first.body) || is_ticked(number_of(first).title)) {
            return true;
        }
        const auto is_box = [](const Line& line) {
            return line.kind == Kind::Item && is_ticked(line.body);
        };
        return first.kind == Kind::Heading && std::ranges::any_of(below_first(extent), is_box) &&
               std::ranges::all_of(below_first(extent), [&](const Line& line) {
                   return line.kind == Kind::Blank || is_box(line);
               });
    }

    void add_task(Extent extent) {
        const Line& first = lines_[extent.begin];
        const Numbered numbered =
            first.kind == Kind::Heading ? number_of(first) : Numbered{{}, first.body};
        const std::string label = numbered.label.empty()
                                      ? std::to_string(list_.tasks.size() + done_.size() + 1)
                                      : std::string(numbered.label);
        const std::string_view title = without_checkbox(numbered.title);
        if (is_done(extent)) {
            done_.push_back(label);
            return;
        }
        if (title.starts_with("✅") || title.ends_with("✅")) {
            doubt(first, fmt::format("it is unclear whether {} is done", cited(first)),
                  "Put [x] before its title if it is, and else take the mark away.");
        }
        const Span span{span_in(text_, first.text).begin,
                        span_in(text_, lines_[extent.end - 1].text).end};
        std::vector<size_t> after = dependencies_of(extent);
        list_.tasks.push_back({label, clip(title, 200), std::string(trim(span.of(text_))),
                               std::move(after), first.number});
    }

    std::vector<size_t> positions_of(const Line& line, const Row& labels) {
        const std::vector<PlannedTask>& earlier = list_.tasks;
        const char* remedy =
            R"(Give the numbers of tasks above it, as in "Depends on: 1, 2", or "none".)";
        if (labels.empty()) {
            doubt(line, cited(line) + " names no task", remedy);
        }
        std::set<size_t> positions;
        for (const std::string& label : labels) {
            const auto count = std::ranges::count(earlier, label, &PlannedTask::label) +
                               std::ranges::count(done_, label);
            if (count != 1 && label != "none") {
                doubt(line,
                      fmt::format("a task depends on '{}', which is the number of {} task above it",
                                  clip(printable_line(label), 30),
                                  count == 0 ? "no" : "more than one"),
                      remedy);
            }
            if (const auto task = std::ranges::find(earlier, label, &PlannedTask::label);
                task != earlier.end()) {
                positions.insert(static_cast<size_t>(task - earlier.begin()));
            }
        }
        return {positions.begin(), positions.end()};
    }

    std::vector<size_t> dependencies_of(Extent extent) {
        for (const Line& line : below_first(extent)) {
            if (const std::optional<Row> labels = dependency_words(line)) {
                return positions_of(line, *labels);
            }
        }
        // After every loose end, so that it sees all the work before it.
        std::vector<size_t> ends;
        for (size_t position = 0; position < list_.tasks.size(); ++position) {
            std::erase_if(ends, [&](size_t end) {
                return std::ranges::count(list_.tasks[position].after, end) > 0;
            });
            ends.push_back(position);
        }
        return ends;
    }

    std::string_view text_;
    std::vector<Line> lines_;
    TaskList list_;
    Row done_;  // The labels of those that are ticked off.
};

}  // namespace

TaskList read_tasks(std::string_view text) {
    return TaskReader(text).read();
}

}  // namespace squads::stories
