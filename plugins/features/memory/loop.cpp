#include "loop.hpp"

#include <fmt/format.h>

#include <squads/support/format.hpp>

#include "ranking.hpp"
#include "records.hpp"
#include "words.hpp"

namespace squads::memory {
namespace {

constexpr size_t max_note_bytes = 1500;

// Text under headings, which stops growing at its limit and says nothing twice.
class Reminder {
public:
    explicit Reminder(size_t max_bytes) : max_bytes_(max_bytes) {}

    const std::string& text() const { return text_; }

    // What is added next may take this share of the whole.
    void open(std::string heading, double share) {
        heading_ = (text_.empty() ? "" : "\n") + std::move(heading) + "\n";
        limit_ =
            std::min(max_bytes_,
                     text_.size() + static_cast<size_t>(share * static_cast<double>(max_bytes_)));
    }

    size_t room() const {
        return limit_ -
               std::min(limit_, text_.size() + heading_.size() + std::string_view("…\n").size());
    }

    void add_text(std::string_view text) {
        if (room() > 0 && !text.empty()) {
            // Or a note could end the part of the prompt that is only information.
            const std::string clipped =
                clip(replace_all(std::string(text), "</memory", "<\\/memory"), room());
            text_ += std::exchange(heading_, {}) + clipped + "\n";
        }
    }

    // The beginning of a file, as it stands.
    void add_top(const fs::path& path, std::string_view text) {
        add_text(trim(text));
        tops_[path] = text_;
    }

    void add(const Note& note) {
        const std::string text =
            indented(clip(note.type == "learnings" ? read_learning(note.text).insight : note.text,
                          max_note_bytes));
        const std::string line =
            fmt::format("- ({}{}) {}", note.agent.empty() ? note.squad : note.agent,
                        note.date ? ", " + *note.date : "", text);
        if (line.size() <= room() && !has_written(note) && said_.insert(text).second) {
            add_text(line);
        }
    }

private:
    bool has_written(const Note& note) const {
        const auto top = tops_.find(note.path);
        return top != tops_.end() && top->second.find(note.text + "\n") != std::string::npos;
    }

    std::set<std::string> said_;
    std::map<fs::path, std::string> tops_;
    size_t max_bytes_;
    size_t limit_ = 0;
    std::string heading_;
    std::string text_;
};

// The newest entries, then what a person wrote at the top of the file.
void add_state(Reminder& reminder, const Store& store, const MemoryFile& file) {
    const std::string top = read_span(store.root() / file.path, {0, reminder.room()});
    std::string_view written = top;
    for (const std::string_view added : {"---\n_", "---\r\n_", "## Session Update"}) {
        written = written.substr(0, written.find(added));
    }
    const std::vector<Note> notes = store.notes(file, 200);
    int wanted = 3;
    for (auto note = notes.rbegin(); note != notes.rend() && wanted > 0; ++note) {
        // The commits that `memory sync` notes end in "(1a2b3c4)", and would crowd out the rest.
        const bool is_commit =
            note->text.ends_with(')') && note->text.rfind(" (") + 10 == note->text.size();
        if (!is_commit && written.find(first_line(note->text)) == written.npos) {
            reminder.add(*note);
            --wanted;
        }
    }
    if (!cut_entries(written).empty()) {
        reminder.add_top(store.root() / file.path, written);
    }
}

// What a learning says, whatever its case, punctuation and words' endings. Their order matters:
// "npm, not pnpm" corrects "pnpm, not npm".
std::string gist_of(const Analyser& analyser, std::string_view text) {
    std::string gist;
    for (const Term& term : analyser.terms_of(text)) {
        gist +=
            std::ranges::count(split("a an the is are was were be that it", ' '), term.text) == 0
                ? term.text + " "
                : "";
    }
    return gist;
}

// "None." or "Nothing new was learned in this run", but not "None of the tests need Docker".
bool says_nothing(std::string_view text) {
    const std::vector<std::string_view> fillers = split(
        "none nothing no new n a learned learnt learnings learning was were is in this run time "
        "beyond the existing "
        "notes to add report record note worth adding further else here what already known",
        ' ');
    bool only_fillers = true;
    for (std::string_view rest = text, word = take_word(rest); !word.empty();
         word = take_word(rest)) {
        only_fillers &= std::ranges::count(fillers, fold_case(word)) > 0;
    }
    return only_fillers || starts_with_folded(label_of(text), "verdict");
}

struct Closing {
    std::string state;
    Row learnings;
};

// The last word of a short title, as in "## Key Learnings" or "**State:**" on a line of its own.
std::optional<std::string> title_in(const markdown::Line& line) {
    std::string_view title = markdown::unadorned(
        line.body.substr(0, line.body.size() - (line.body.ends_with(':') ? 1 : 0)));
    if (line.kind != markdown::Kind::Heading &&
        (line.kind != markdown::Kind::Text || !line.body.starts_with("**") ||
         title.starts_with("**"))) {
        return std::nullopt;
    }
    title.remove_suffix(title.ends_with(':') ? 1 : 0);
    const std::string word =
        std::ranges::count(title, ' ') <= 1 ? fold_case(title.substr(title.rfind(' ') + 1)) : "";
    return word == "learning" || word == "learned" ? "learnings" : word;
}

Closing read_closing(const std::string& answer, bool only_bullets = false) {
    constexpr int below_all_headings = 7;
    std::map<std::string, std::string_view> sections;
    std::string_view* open = nullptr;
    int open_level = 0;
    for (const markdown::Line& line : markdown::classify(markdown::split_lines(answer))) {
        const std::optional<std::string> title = title_in(line);
        const int level = line.kind == markdown::Kind::Heading ? line.level : below_all_headings;
        if (title == "state" || title == "learnings") {
            open = &(sections[*title] = line.text.substr(line.text.size()));
            open_level = level;
        } else if ((title && level <= open_level) || line.kind == markdown::Kind::Rule) {
            open = nullptr;
        } else if (open != nullptr) {
            *open = {open->begin(), line.text.end()};
        }
    }
    Closing closing{std::string(trim(sections["state"]))};
    for (const Entry& entry : closing.state.empty() ? cut_entries(answer) : std::vector<Entry>()) {
        if (closing.state.empty() || closing.state.ends_with(':')) {
            closing.state += (closing.state.empty() ? "" : " ") + text_of_entry(entry.text);
        }
    }
    // Beside bullets, a paragraph is a preamble or a farewell.
    const std::vector<markdown::Line> lines =
        markdown::classify(markdown::split_lines(sections["learnings"]));
    const bool has_bullets =
        only_bullets || std::ranges::count(lines, markdown::Kind::Item, &markdown::Line::kind) > 0;
    constexpr size_t most_learnings = 20;
    for (const Entry& entry : cut_entries(sections["learnings"])) {
        if ((!has_bullets || lines[entry.line - 1].kind == markdown::Kind::Item) &&
            !says_nothing(entry.text) && closing.learnings.size() < most_learnings) {
            closing.learnings.push_back(clip(text_of_entry(entry.text), max_note_bytes));
        }
    }
    closing.state = clip(closing.state, max_note_bytes);
    return closing;
}

void drop_known(const Host& host, const Store& store, const std::string& squad, Row& learnings) {
    const Analyser analyser;
    std::set<std::string> known;
    with_index(host, store, [&](Index& index) {
        known.clear();
        for (const std::string& learning : learnings) {
            const auto of_squad = [&](const Address& address) {
                return address.type == "learnings" &&
                       (address.squad == squad || address.squad == general);
            };
            for (const Note& note :
                 search(index, store, read_question(index, learning), of_squad, 10)) {
                known.insert(gist_of(analyser, read_learning(note.text).insight));
            }
        }
    });
    std::erase_if(learnings, [&](const std::string& learning) {
        return !known.insert(gist_of(analyser, learning)).second;
    });
}

struct Origin {
    std::string squad;
    std::string agent;
    std::string context;
};

size_t save_new(const Host& host, const Store& store, const Origin& origin, Row insights) {
    if (insights.empty()) {
        return 0;
    }
    drop_known(host, store, origin.squad, insights);
    Log learnings(store, origin.squad, origin.agent, "learnings");
    size_t added = 0;
    for (const std::string& insight : insights) {
        if (!learnings.has_learning(insight)) {
            Learning learning = guess_learning(insight);
            learning.context = origin.context;
            learnings.add_record(write_learning(learning, today()));
            ++added;
        }
    }
    learnings.commit();
    return added;
}

}  // namespace

Reply recall(const Host& host, const RecallRequest& request) {
    const Store store(host);
    const std::vector<MemoryFile> files = store.files(request.squad);
    Reminder reminder(request.max_bytes);

    reminder.open("State, newest first:", 0.25);
    // `memory update` writes to SQUAD-lead when it is given no agent.
    for (const std::string& agent : {request.agent, request.squad + "-lead"}) {
        const auto state = std::ranges::find(
            files, fmt::format("{}/{}/state.md", request.squad, agent), &MemoryFile::path);
        if (state != files.end() && reminder.room() > 0 &&
            (reminder.text().empty() || agent != request.agent)) {
            add_state(reminder, store, *state);
        }
    }
    for (const fs::path& path : request.files) {
        reminder.open(
            fmt::format("From {}:",
                        path.lexically_relative(fs::weakly_canonical(store.root())).string()),
            0.25 / static_cast<double>(request.files.size()));
        reminder.add_top(path, read_span(path, {0, request.max_bytes}));
    }
    reminder.open("The latest feedback:", 0.15);
    std::ranges::for_each(store.newest(files, {"feedback"}, 3),
                          [&](const Note& note) { reminder.add(note); });

    std::vector<Note> related;
    with_index(host, store, [&](Index& index) {
        Question question = read_question(index, request.topic);
        question.is_sentence = false;
        question.date.reset();
        related = search(
            index, store, question,
            [&](const Address& address) {
                const bool ours = address.squad == request.squad || address.squad == general ||
                                  std::ranges::count(request.also_squads, address.squad) > 0;
                return ours && address.type != "executions" && address.type != "goals";
            },
            20);
    });
    reminder.open("Notes that may bear on this work:", 1);
    for (const Note& note : related) {
        if (note.score > 0.2 * related.front().score) {
            reminder.add(note);
        }
    }
    reminder.open("The latest learnings:", 0.15);
    std::ranges::for_each(store.newest(files, {"learnings"}, 3),
                          [&](const Note& note) { reminder.add(note); });
    return {.data = reminder.text()};
}

Reply absorb(const Host& host, const AbsorbRequest& request) {
    const Store store(request.project);
    Closing closing = read_closing(read_plain_file(request.artifact));
    if (!closing.state.empty()) {
        Log state(store, request.squad, request.agent, "state");
        if (!one_line(std::string_view(state.text())
                          .substr(state.text().size() -
                                  std::min(state.text().size(), 4 * max_note_bytes)))
                 .ends_with("_ " + one_line(closing.state))) {
            state.add_record(write_note(closing.state, today()));
            state.commit();
        }
    }
    const size_t added =
        save_new(host, store, {request.squad, request.agent}, std::move(closing.learnings));
    return {.data = {{"learnings", added}},
            .view = {view::text(
                fmt::format("saved its state and {}", format_count(added, "new learning")))}};
}

Reply distil(const Host& host, const DistilRequest& request) {
    const Store store(request.project);
    Row insights = read_closing(request.answer).learnings;
    if (insights.empty()) {
        // Bullets without the heading.
        insights = read_closing("# Learnings\n" + request.answer, true).learnings;
    }
    const std::string squad =
        request.squad.empty() ? general : store.find_squad(request.squad).value_or(general);
    const size_t added =
        save_new(host, store, {squad, "shared", request.context}, std::move(insights));
    return {.data = {{"learnings", added}},
            .view = {view::text("saved " + format_count(added, "new learning"))}};
}

}  // namespace squads::memory
