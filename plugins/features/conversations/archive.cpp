#include "archive.hpp"

#include <fmt/format.h>
#include <sys/stat.h>
#include <xxhash.h>

#include <squads/support/format.hpp>
#include <squads/support/locked_file.hpp>

#include "marks.hpp"

namespace squads::conversations {
namespace {

constexpr std::int64_t current_format = 1;
constexpr size_t max_message_bytes = 64 << 10;
constexpr size_t most_ranked = 2000;
constexpr size_t most_query_words = 64;

constexpr const char* schema =
#include "schema.sql.inc"
    ;
constexpr const char* search_sql =
#include "search.sql.inc"
    ;
constexpr const char* recent_sql =
#include "recent.sql.inc"
    ;

fs::path private_folder(const fs::path& state) {
    make_folders(state.parent_path());
    fs::path folder = state / "conversations";
    ::mkdir(state.c_str(), 0700);
    ::mkdir(folder.c_str(), 0700);
    return folder;
}

Importance guess_importance(std::string_view content) {
    constexpr size_t least_telling_bytes = 25;
    const bool stands_out = std::ranges::any_of(
        std::array{"remember", "important", "decided", "decision", "root cause", "from now on"},
        [&](const char* sign) { return find_folded(content, sign) != std::string_view::npos; });
    if (stands_out) {
        return Importance::High;
    }
    return content.size() < least_telling_bytes ? Importance::Low : Importance::Normal;
}

std::string facet(std::string_view value) {
    return std::to_string(static_cast<std::uint32_t>(digest_of(value)));
}

std::string facets_of(const std::string& role, Importance importance, std::string_view project) {
    return fmt::format("{} {} {}", facet(role), facet(name_of(importance)), facet(project));
}

// Each word is quoted, so that none is read as the index's own syntax.
std::string expression_for(const Filter& filter) {
    std::string text = filter.text;
    std::ranges::replace(text, '\0', ' ');
    text = one_line(text);
    std::vector<std::string_view> words = split(text, ' ');
    if (words.size() > most_query_words) {
        throw invalid("usage", fmt::format("a query has at most {} words", most_query_words));
    }
    std::string expression;
    for (const std::string_view word : words) {
        expression += fmt::format("\"{}\"{} ", replace_all(with_marks(word), "\"", "\"\""),
                                  word.ends_with('*') ? "*" : "");
    }
    expression = fmt::format("content : ({})", expression);
    if (!filter.role.empty()) {
        expression += " AND facets : " + facet(filter.role);
    }
    if (filter.importance) {
        expression += " AND facets : " + facet(name_of(*filter.importance));
    }
    if (!filter.project.empty()) {
        expression += fmt::format(" AND facets : ({} OR {})", facet(filter.project), facet(""));
    }
    return expression;
}

template <class First>
Query filtered(Database& database, const char* sql, const First& first, const Filter& filter,
               size_t limit) {
    return database.query(sql, first, filter.project, filter.session, filter.role, filter.type,
                          filter.importance, filter.since,
                          limit == 0 ? -1 : static_cast<std::int64_t>(limit));
}

}  // namespace

std::int64_t digest_of(std::string_view bytes, std::int64_t seed) {
    return static_cast<std::int64_t>(
        XXH3_64bits_withSeed(bytes.data(), bytes.size(), static_cast<XXH64_hash_t>(seed)));
}

Archive::Archive(const Host& host)
    : host(host),
      settings(host),
      folder(private_folder(host.places().state)),
      database(folder / "conversations.db") {
    if (format() == 0) {
        // SQLite does not wait its turn when two processes switch to WAL at once.
        const Descriptor turn = lock_folder(folder);
        if (format() == 0) {
            database.execute_script(fmt::format(
                "PRAGMA journal_mode = WAL; BEGIN IMMEDIATE; {} PRAGMA user_version = {}; COMMIT",
                schema, current_format));
        }
    }
    if (format() != current_format) {
        throw invalid("conversations_too_new",
                      fmt::format("{} was written by a later release of squads", folder.string()),
                      "Update squads.");
    }
    database.execute_script("PRAGMA synchronous = NORMAL");
}

std::int64_t Archive::format() {
    try {
        Query row = database.query("PRAGMA user_version");
        row.next();
        return row.integer(0);
    } catch (const Error& error) {
        throw failed(error.problem().code, error.what(),
                     "If it is damaged, move its folder aside: the transcripts are read again.");
    }
}

std::string Archive::mask(std::string text) {
    if (!masker_) {
        masker_.emplace(host, settings);
    }
    return masker_->mask(std::move(text));
}

const std::string& Archive::project_of(const std::string& place) {
    const auto [known, is_new] = projects_.try_emplace(place, place);
    if (is_new && place.starts_with('/')) {
        try {
            const std::string plain = place.substr(0, place.find_last_not_of('/') + 1);
            known->second =
                host.get<Places>("host.places", {{"folder", plain.empty() ? place : plain}})
                    .project;
        } catch (const Error& error) {
            host.debug(error.what());
        }
    }
    return known->second;
}

// A hook may not say where it ran, but its session's transcript does.
std::string Archive::project_of(const Message& message) {
    if (!message.folder.empty() || message.session.empty()) {
        return project_of(message.folder);
    }
    Query row = database.query("SELECT max(project) FROM files WHERE session = ?", message.session);
    return row.next() && !row.is_null(0) ? row.text(0) : "";
}

void Archive::place_session(const std::string& session, const std::string& project) {
    if (!session.empty() && !project.empty()) {
        database.execute(
            "UPDATE OR IGNORE messages SET project = ? WHERE project = '' AND session = ?", project,
            session);
    }
}

std::int64_t Archive::free_id(std::int64_t at) {
    for (std::int64_t first = at * 1000;; first += 1000) {
        Query row = database.query("SELECT max(id) FROM messages WHERE id < ?", first + 1000);
        row.next();
        if (const std::int64_t id = std::max(first, row.integer(0) + 1); id < first + 1000) {
            return id;
        }
    }
}

bool Archive::add(const Message& message) {
    std::string content = without_marks(clip(message.content, 2 * max_message_bytes));
    std::erase(content, '\0');
    // It is cut again after masking, so that no secret is cut in two before it is recognised.
    content = clip(trim(mask(std::move(content))), max_message_bytes);
    if (content.empty()) {
        return false;
    }
    constexpr std::int64_t year_2200_ms = 7'258'118'400'000;
    const std::int64_t at = std::clamp<std::int64_t>(message.at, 0, year_2200_ms);
    const std::int64_t id = free_id(at);
    const std::string project = project_of(message);
    const Importance importance = message.importance.value_or(guess_importance(content));
    // Not with RETURNING, whose savepoint would have the index written out for each message.
    database.execute("INSERT OR IGNORE INTO messages VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 0, '')",
                     id, project, message.session, message.squad, message.agent, message.role,
                     message.type, importance, at, digest_of(content, digest_of(message.role)));
    const bool is_new = database.query("SELECT 1 WHERE changes() > 0").next();
    if (is_new) {
        database.execute("INSERT INTO words (rowid, content, facets) VALUES (?, ?, ?)", id,
                         with_marks(content), facets_of(message.role, importance, project));
    }
    return is_new;
}

size_t Archive::add_all(const std::vector<Message>& messages) {
    Transaction transaction(database, Transaction::Mode::Write);
    size_t added = 0;
    for (const Message& message : messages) {
        added += add(message) ? 1 : 0;
    }
    transaction.commit();
    return added;
}

Message Archive::read(std::int64_t id) {
    Query row = database.query(
        "SELECT session, project, squad, agent, role, type, importance, at, content "
        "FROM messages CROSS JOIN words ON words.rowid = id WHERE id = ?",
        id);
    row.next();
    return {id,
            row.text(0),
            row.text(1),
            row.text(2),
            row.text(3),
            row.text(4),
            row.text(5),
            row.named<Importance>(6),
            row.integer(7),
            without_marks(row.text(8))};
}

std::vector<Message> Archive::search(const Filter& filter) {
    const std::string expression = expression_for(filter);
    std::vector<std::pair<std::int64_t, std::int64_t>> ranked;  // Millionths of a score, and ids.
    const size_t most = filter.limit == 0 ? 0 : std::max(filter.limit, most_ranked);
    for (Query row = filtered(database, search_sql, expression, filter, most); row.next();) {
        ranked.emplace_back(row.integer(1), row.integer(0));
    }
    std::ranges::sort(ranked, std::greater());
    ranked.resize(filter.limit == 0 ? ranked.size() : std::min(ranked.size(), filter.limit));
    std::vector<Message> found;
    for (const auto& [score, id] : ranked) {
        Message& message = found.emplace_back(read(id));
        message.rank = static_cast<double>(score) / 1e6;
        Query row = database.query(
            "SELECT snippet(words, 0, '', '', '…', 32) FROM words WHERE words MATCH ? AND rowid = "
            "?",
            expression, id);
        message.snippet = row.next() ? one_line(without_marks(row.text(0))) : "";
    }
    return found;
}

std::vector<Message> Archive::find(const Filter& filter) {
    const Transaction transaction(database, Transaction::Mode::Read);
    if (!trim(filter.text).empty()) {
        return search(filter);
    }
    std::vector<Message> found;
    for (Query row = filtered(database, recent_sql, 0, filter, filter.limit); row.next();) {
        found.push_back(read(row.integer(0)));
    }
    return found;
}

std::vector<std::int64_t> Archive::unextracted(const Filter& filter,
                                               const std::set<std::string>& runs) {
    std::vector<std::int64_t> ids;
    for (Query row = filtered(database, recent_sql, 1, filter, 0); row.next();) {
        if (!runs.contains(row.text(1))) {
            ids.push_back(row.integer(0));
        }
    }
    return ids;
}

void Archive::give_to_run(const std::vector<std::int64_t>& ids, const std::string& run) {
    database.execute("UPDATE messages SET run = ? WHERE id IN (SELECT value FROM json_each(?))",
                     run, to_text(Json(ids)));
}

void Archive::mark_extracted(const std::vector<std::int64_t>& ids) {
    database.execute(
        "UPDATE messages SET extracted = 1 WHERE id IN (SELECT value FROM json_each(?))",
        to_text(Json(ids)));
}

}  // namespace squads::conversations
