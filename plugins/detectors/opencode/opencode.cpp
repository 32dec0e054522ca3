// OpenCode keeps its sessions in SQLite, which is opened here only to read.
#include <fmt/format.h>
#include <sqlite3.h>

#include <iterator>
#include <set>
#include <squads/support/assistant.hpp>
#include <squads/support/format.hpp>
#include <squads/support/transcripts/opencode.hpp>
#include <squads/support/transcripts/records.hpp>
#include <sstream>

namespace squads::transcripts {
namespace {

constexpr const char* messages =
#include "messages.sql.inc"
    ;

// Several processes write, so a row may be committed after one with a later time.
constexpr std::int64_t overlap_ms = 60'000;

std::string_view text_at(sqlite3_stmt* row, int column) {
    const void* bytes = sqlite3_column_blob(row, column);
    return {static_cast<const char*>(bytes),
            static_cast<size_t>(sqlite3_column_bytes(row, column))};
}

// Returns false if its counts cannot be understood.
bool take(Value message, bool is_copy, Reading& reading) {
    if (message["role"] != "assistant") {
        return true;
    }
    const Value times = message["time"];
    Usage usage = opencode_usage(message, message["modelID"].text());
    // A fork gives its copies new ids, and keeps their times.
    usage.call =
        fmt::format("{} {} {} {} {}", times["created"].time(), message["agent"].view(), usage.model,
                    message["path"]["cwd"].view(),
                    usage.tokens.input + usage.tokens.cache_write + usage.tokens.cache_read);
    reading.earlier.folder = message["path"]["cwd"].view();
    // A call goes to the session that had it first.
    reading.earlier.at = times["created"].time() + (is_copy ? 1 : 0);
    reading.report(usage, Value());
    return are_counts(message["tokens"], {"input", "output"});
}

struct Detector {
    static constexpr const char* rules =
#include "detector.json.inc"
        ;

    static std::vector<TranscriptPlace> locate() {
        return {
            {own_folder("XDG_DATA_HOME", ".local/share") + "/opencode", "opencode*.db", 1, "-wal"}};
    }

    static void read(const char* path, std::string_view bookmark, const Findings& findings) {
        sqlite3* database = nullptr;
        const int opened = sqlite3_open_v2(path, &database, SQLITE_OPEN_READONLY, nullptr);
        const std::unique_ptr<sqlite3, int (*)(sqlite3*)> closer(database, sqlite3_close);
        const auto require = [&](bool succeeded) {
            if (!succeeded) {
                throw failed("transcript",
                             fmt::format("cannot read {}: {}", path, sqlite3_errmsg(database)));
            }
        };
        require(opened == SQLITE_OK);
        sqlite3_busy_timeout(database, 2000);
        sqlite3_stmt* row = nullptr;
        require(sqlite3_prepare_v2(database, messages, -1, &row, nullptr) == SQLITE_OK);
        const std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> finalizer(row,
                                                                              sqlite3_finalize);

        std::istringstream earlier{std::string(bookmark)};
        std::int64_t last_row = 0;
        std::int64_t last_change = 0;
        std::set<std::int64_t> unreadable;
        earlier >> last_row >> last_change;
        unreadable.insert(std::istream_iterator<std::int64_t>(earlier), {});
        sqlite3_bind_int64(row, 1, last_row);
        sqlite3_bind_int64(row, 2, last_change - overlap_ms);

        Reading reading{path, findings, {}, now_ms()};
        std::string padded;
        int stepped = sqlite3_step(row);
        for (; stepped == SQLITE_ROW; stepped = sqlite3_step(row)) {
            const std::int64_t number = sqlite3_column_int64(row, 0);
            last_row = std::max(last_row, number);
            last_change = std::max<std::int64_t>(last_change, sqlite3_column_int64(row, 1));
            reading.earlier.session = text_at(row, 2);
            padded.assign(text_at(row, 3)).append(Value::padding, ' ');
            const auto message = Value::parse({padded.data(), padded.size() - Value::padding});
            if (message && take(*message, sqlite3_column_int(row, 4) != 0, reading)) {
                unreadable.erase(number);
            } else {
                unreadable.insert(number);
            }
        }
        require(stepped == SQLITE_DONE);
        findings.unreadable(std::ssize(unreadable), unreadable.empty() ? 0 : *unreadable.begin());
        findings.bookmark(fmt::format("{} {} {}", last_row, std::min(last_change, now_ms()),
                                      fmt::join(unreadable, " ")));
    }
};

}  // namespace
}  // namespace squads::transcripts

SQUADS_DETECTOR(squads::transcripts::Detector, "opencode-detector", SQUADS_VERSION,
                "Finds OpenCode's sessions, and reads their usage")
