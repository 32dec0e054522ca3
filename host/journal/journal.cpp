#include "journal/journal.hpp"

#include <fmt/format.h>
#include <sys/stat.h>

#include <squads/support/format.hpp>
#include <squads/support/locked_file.hpp>

namespace squads::journal {
namespace {

constexpr std::int64_t current_format = 1;
constexpr const char* file_name = "journal.db";

constexpr const char* schema =
#include "schema.sql.inc"
    ;

// Prompts and answers can be confidential.
fs::path in_private_folder(const fs::path& folder) {
    if (!is_folder(folder)) {
        make_folders(folder);
        ::chmod(folder.c_str(), 0700);
    }
    return folder / file_name;
}

template <class T>
std::optional<std::string> json_unless_blank(const T& value) {
    return squads::detail::is_blank(value) ? std::nullopt : std::optional(to_text(value));
}

template <class T>
std::optional<T> json_if_any(const Query& row, int column) {
    return row.is_null(column) ? std::nullopt : std::optional(from_text<T>(row.text(column)));
}

std::vector<EventRecord> read_events(Query row) {
    std::vector<EventRecord> events;
    while (row.next()) {
        events.push_back(
            {row.integer(0), row.integer(1), row.text(2), row.text(3), parse_json(row.text(4))});
    }
    return events;
}

std::vector<TaskRecord> read_tasks(Query row) {
    std::vector<TaskRecord> tasks;
    while (row.next()) {
        tasks.push_back({row.text(2), row.text(5), row.text(6), row.named<TaskStatus>(7),
                         json_if_any<Failure>(row, 8), row.text(3), row.text(4), row.text(9),
                         static_cast<int>(row.integer(10)), json_if_any<Receipt>(row, 11),
                         row.text(12), json_if_any<Row>(row, 13).value_or(Row()),
                         row.named<Part>(14), row.text(15), row.text(16), row.integer(17) != 0,
                         row.integer(18) != 0});
    }
    return tasks;
}

Spend read_spend(const Query& row, int first) {
    return {row.integer(first),
            row.integer(first + 1) != 0,
            {row.integer(first + 2), row.integer(first + 3), row.integer(first + 4),
             row.integer(first + 5), row.integer(first + 6)}};
}

}  // namespace

Journal::Journal(const fs::path& state_folder)
    : file_(in_private_folder(state_folder)), database_(file_), claims_(state_folder) {
    if (format() == 0) {
        create_schema(state_folder);
    }
    if (format() != current_format) {
        throw invalid("journal_too_new",
                      fmt::format("{} was written by a later release of squads",
                                  (state_folder / file_name).string()),
                      "Update squads.");
    }
    database_.execute_script("PRAGMA synchronous = NORMAL");
}

bool Journal::exists(const fs::path& state_folder) {
    return is_file(state_folder / file_name);
}

std::int64_t Journal::format() {
    Query row = database_.query("PRAGMA user_version");
    row.next();
    return row.integer(0);
}

// SQLite does not wait its turn when two processes switch to WAL at once, so they queue here.
void Journal::create_schema(const fs::path& state_folder) {
    const Descriptor lock = lock_folder(state_folder);
    if (format() == 0) {
        database_.execute_script("PRAGMA journal_mode = WAL");
        Transaction transaction(database_, Transaction::Mode::Write);
        database_.execute_script(
            fmt::format("{} PRAGMA user_version = {}", schema, current_format));
        transaction.commit();
    }
}

Claim Journal::create(Snapshot& snapshot, std::string_view plan) {
    RunRecord& run = snapshot.run;
    Transaction transaction(database_, Transaction::Mode::Write);
    database_.execute(
        "INSERT INTO runs (id, project, target, headline, status, started_at, budget, settings, "
        "workspace, team) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        run.id, run.project.native(), run.target, run.headline, run.status, run.started_at,
        run.budget, to_text(run.settings), run.workspace.native(), run.team);
    run.number = database_.last_row();
    database_.execute("INSERT INTO plans VALUES (?, ?)", run.number, plan);
    for (size_t position = 0; position < snapshot.tasks.size(); ++position) {
        write_task(snapshot, position);
    }
    std::optional<Claim> claim = claims_.take(run.number);
    if (!claim) {
        throw failed("journal", "the journal was replaced while other runs were using it",
                     "Wait for them to end.");
    }
    transaction.commit();
    return std::move(*claim);
}

void Journal::commit(const Snapshot& snapshot, const Changes& changes) {
    const RunRecord& run = snapshot.run;
    Transaction transaction(database_, Transaction::Mode::Write);
    database_.execute(
        "UPDATE runs SET status = ?, duration_ms = ?, budget = ?, settings = ? WHERE number = ?",
        run.status, run.duration_ms, run.budget, to_text(run.settings), run.number);
    for (const size_t position : changes.tasks) {
        write_task(snapshot, position);
    }
    for (const size_t position : changes.attempts) {
        write_attempt(run.number, snapshot.attempts[position]);
    }
    for (const EventRecord& event : changes.events) {
        database_.execute("INSERT INTO events VALUES (?, ?, ?, ?, ?, ?)", run.number,
                          event.sequence, event.at, event.task, event.type, to_text(event.data));
    }
    write_spending(snapshot, changes);
    for (const auto& [message, status, reason] : changes.messages) {
        database_.execute("UPDATE messages SET status = ?, reason = ? WHERE id = ?", status, reason,
                          message);
    }
    for (const auto& [position, task] : changes.amendments) {
        database_.execute("REPLACE INTO amendments VALUES (?, ?, ?)", run.number, position, task);
    }
    transaction.commit();
    if (changes.durable) {
        sync();
    }
}

// As `synchronous = FULL` would, but without holding the lock that every other writer needs.
void Journal::sync() const {
    sync_path(file_.native() + "-wal");
}

void Journal::write_task(const Snapshot& snapshot, size_t position) {
    const TaskRecord& task = snapshot.tasks[position];
    database_.execute(
        "REPLACE INTO tasks VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        snapshot.run.number, position, task.name, task.agent, task.account, task.backend,
        task.model, task.status, json_unless_blank(task.failure), task.evidence, task.reworks,
        json_unless_blank(task.receipt), task.title, json_unless_blank(task.depends_on), task.part,
        task.owner, task.question, task.cleared, task.leaving);
}

void Journal::write_attempt(RunNumber run, const AttemptRecord& attempt) {
    const Tokens& tokens = attempt.spend.tokens;
    database_.execute(
        "REPLACE INTO attempts VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        run, attempt.task, attempt.number, attempt.backend, attempt.model, attempt.started_at,
        attempt.duration_ms, attempt.spend.cost, attempt.spend.estimated, tokens.input,
        tokens.output, tokens.cache_write, tokens.cache_write_hour, tokens.cache_read,
        attempt.conversation, json_unless_blank(attempt.denials), attempt.directory,
        attempt.unjudged, attempt.teammate);
}

RunRecord Journal::read_run(RunNumber number) {
    Query row = database_.query(
        "SELECT id, project, target, headline, status, started_at, duration_ms, budget, settings, "
        "workspace, team FROM runs WHERE number = ?",
        number);
    row.next();
    return {number,
            row.text(0),
            row.text(1),
            row.text(2),
            row.text(3),
            row.named<RunStatus>(4),
            row.integer(5),
            row.integer(6),
            row.is_null(7) ? std::nullopt : std::optional(row.integer(7)),
            from_text<RunSettings>(row.text(8)),
            row.text(9),
            row.integer(10) != 0};
}

// The lock is looked at both before and after the row: a run that ends or is resumed in between
// must not pass for interrupted.
RunRecord Journal::read_checked_run(RunNumber number) {
    const bool was_taken = claims_.is_taken(number);
    RunRecord run = read_run(number);
    if (run.status == RunStatus::Running && !was_taken && !claims_.is_taken(number)) {
        run.status = RunStatus::Interrupted;
    }
    return run;
}

std::optional<RunRecord> Journal::find(const std::string& id) {
    RunNumber number = 0;
    if (Query row = database_.query("SELECT number FROM runs WHERE id = ?", id); row.next()) {
        number = row.integer(0);
    }
    return number == 0 ? std::nullopt : std::optional(read_checked_run(number));
}

std::vector<RunRecord> Journal::list(const fs::path& project, const RunFilter& filter) {
    std::vector<RunNumber> numbers;
    for (Query row = database_.query(
             filter.all ? "SELECT number FROM runs WHERE substr(id, 1, length(?2)) = ?2 AND team "
                          ">= ?4 AND (status = 'running') >= ?5 ORDER BY number DESC LIMIT ?3"
                        : "SELECT number FROM runs WHERE project = ?1 AND substr(id, 1, "
                          "length(?2)) = ?2 AND team >= ?4 AND (status = 'running') >= ?5 "
                          "ORDER BY number DESC LIMIT ?3",
             project.native(), filter.prefix,
             filter.limit == 0 || filter.running ? -1 : static_cast<std::int64_t>(filter.limit),
             filter.teams, filter.running);
         row.next();) {
        numbers.push_back(row.integer(0));
    }
    std::vector<RunRecord> runs;
    for (const RunNumber number : numbers) {
        RunRecord run = read_checked_run(number);
        if ((!filter.running || run.status == RunStatus::Running) &&
            (filter.limit == 0 || runs.size() < filter.limit)) {
            runs.push_back(std::move(run));
        }
    }
    return runs;
}

Snapshot Journal::snapshot(RunNumber run) {
    const Transaction transaction(database_, Transaction::Mode::Read);
    Snapshot snapshot{read_checked_run(run)};
    snapshot.tasks =
        read_tasks(database_.query("SELECT * FROM tasks WHERE run = ? ORDER BY position", run));
    for (Query row = database_.query(
             "SELECT task, number, backend, model, started_at, duration_ms, conversation, denials, "
             "cost, estimated, input_tokens, output_tokens, cache_write_tokens, "
             "cache_write_hour_tokens, cache_read_tokens, directory, unjudged, teammate "
             "FROM attempts WHERE run = ? ORDER BY task, number",
             run);
         row.next();) {
        snapshot.attempts.push_back(
            {static_cast<engine::TaskId>(row.integer(0)), static_cast<int>(row.integer(1)),
             row.text(2), row.text(3), row.integer(4), row.integer(5), read_spend(row, 8),
             row.text(6), json_if_any<std::vector<Denial>>(row, 7).value_or(std::vector<Denial>()),
             row.text(15), row.integer(16) != 0, row.text(17)});
    }
    Query last = database_.query("SELECT max(sequence) FROM events WHERE run = ?", run);
    last.next();
    snapshot.last_sequence = last.integer(0);
    return snapshot;
}

Snapshot Journal::roster(RunNumber run, const std::string& task) {
    return {read_checked_run(run),
            read_tasks(database_.query("SELECT * FROM tasks WHERE run = ? AND (part = 'teammate' "
                                       "OR name = ?) ORDER BY position",
                                       run, task))};
}

Plan Journal::plan(RunNumber run) {
    Query row = database_.query("SELECT plan FROM plans WHERE run = ?", run);
    row.next();
    auto plan = from_text<Plan>(row.text(0));
    for (Query each = database_.query("SELECT position, task FROM amendments WHERE run = ?", run);
         each.next();) {
        const auto position = static_cast<size_t>(each.integer(0));
        plan.tasks.resize(std::max(plan.tasks.size(), position + 1));
        plan.tasks[position] = from_text<PlanTask>(each.text(1));
    }
    return plan;
}

Spend Journal::spend(RunNumber run) {
    Query row = database_.query(
        "SELECT sum(cost), max(estimated), sum(input_tokens), sum(output_tokens), "
        "sum(cache_write_tokens), sum(cache_write_hour_tokens), sum(cache_read_tokens) "
        "FROM attempts WHERE run = ?",
        run);
    row.next();
    return read_spend(row, 0);
}

std::vector<EventRecord> Journal::events(RunNumber run, std::int64_t after, size_t limit) {
    return read_events(
        database_.query("SELECT sequence, at, task, type, data FROM events "
                        "WHERE run = ? AND sequence > ? ORDER BY sequence LIMIT ?",
                        run, after, limit));
}

std::vector<EventRecord> Journal::last_events(RunNumber run, const std::string& task,
                                              size_t limit) {
    std::vector<EventRecord> events =
        read_events(database_.query("SELECT sequence, at, task, type, data FROM events "
                                    "WHERE run = ? AND task = ? ORDER BY sequence DESC LIMIT ?",
                                    run, task, limit));
    std::ranges::reverse(events);
    return events;
}

}  // namespace squads::journal
