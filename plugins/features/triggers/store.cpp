#include "store.hpp"

#include <fmt/format.h>

#include <charconv>
#include <squads/support/calendar.hpp>
#include <squads/support/service_settings.hpp>

namespace squads::triggers {
namespace {

using std::to_string;

constexpr std::int64_t firings_kept_ms = 30 * day_ms;
constexpr const char* embedded_file = "store.db";
constexpr const char* select_firings =
    "SELECT id, number, at, covers, token, journal, kind, detail, status, run, error "
    "FROM trigger_firings AS this WHERE project = $1 AND ";

template <class T = std::int64_t>
T number_in(const std::string& text) {
    T value = 0;
    std::from_chars(text.data(), text.data() + text.size(), value);
    return value;
}

Firing firing_in(const Row& row) {
    return {row[0],
            number_in(row[1]),
            number_in(row[2]),
            number_in(row[3]),
            row[4],
            row[5],
            enum_named<Kind>(row[6]).value_or(Kind::Manual),
            row[7],
            enum_named<FiringStatus>(row[8]).value_or(FiringStatus::Lost),
            row[9],
            row[10]};
}

bool uses_embedded(const Host& host, const Snapshot& snapshot) {
    return !snapshot.store.starts_with("PostgreSQL") && is_file(own_folder(host) / embedded_file);
}

// Empty for the embedded store.
std::string database_url(const Host& host, bool ask_stack) {
    for (const char* name : {"SQUADS_DATABASE_URL", "SQUADS_POSTGRES_URL"}) {
        if (std::string url(trim(environment(name))); !url.empty()) {
            return url;
        }
    }
    return ask_stack ? ServiceSettings(host)["SQUADS_DATABASE_URL"] : "";
}

std::unique_ptr<Connection> open_store(const Host& host, const std::string& url,
                                       Store::Purpose purpose) {
    if (!url.empty()) {
        return open_postgres(url, host.places().project);
    }
    const fs::path file = own_folder(host, purpose == Store::Purpose::Write) / embedded_file;
    return open_sqlite(purpose == Store::Purpose::Write || is_file(file) ? file : ":memory:");
}

}  // namespace

Store::Store(const Host& host, const std::string& url, Purpose purpose)
    : project_(host.places().project), connection_(open_store(host, url, purpose)) {
    if (connection_->query("SELECT version FROM trigger_format") !=
        std::vector(1, Row{to_string(store_format)})) {
        throw invalid(database_error,
                      connection_->describe() + " was written by a later release of squads",
                      "Update squads.");
    }
}

Store::Store(const Host& host, Purpose purpose) : Store(host, database_url(host, true), purpose) {}

Store::Store(const Host& host, const Snapshot& snapshot, Purpose purpose)
    : Store(host, database_url(host, !uses_embedded(host, snapshot)), purpose) {
    if (snapshot.triggers.empty() || snapshot.store == connection_->describe()) {
        return;
    }
    const std::string cause = fmt::format("the triggers were synced to {}, but the store is now {}",
                                          snapshot.store, connection_->describe());
    if (purpose == Purpose::Write) {
        throw invalid("other_store", cause,
                      "Set SQUADS_DATABASE_URL as it was, or move them: `squads trigger sync`.");
    }
    host.warn(cause);
}

bool Store::take_over(const Host& host, const Snapshot& snapshot) {
    if (!uses_embedded(host, snapshot)) {
        return false;
    }
    Store old(host, std::string(), Purpose::Read);
    if (old.connection_->describe() == connection_->describe()) {
        return false;
    }
    connection_->query("BEGIN");
    for (const char* table :
         {"trigger_states", "trigger_firings", "trigger_events", "metric_values"}) {
        for (const Row& row :
             old.query(fmt::format("SELECT * FROM {} WHERE project = $1", table))) {
            std::string places = "$1";
            for (size_t column = 2; column <= row.size(); ++column) {
                places += fmt::format(", ${}", column);
            }
            connection_->query(
                fmt::format("INSERT INTO {} VALUES ({}) ON CONFLICT DO NOTHING", table, places),
                row);
        }
    }
    connection_->query("COMMIT");
    return true;
}

std::vector<Row> Store::query(const std::string& sql, Row values) {
    values.insert(values.begin(), project_);
    return connection_->query(sql, values);
}

void Store::sync(const std::vector<Trigger>& triggers, std::int64_t now) {
    ByName<State> gone = states();
    connection_->query("BEGIN");
    for (const Trigger& trigger : triggers) {
        gone.erase(trigger.id());
        query(
            "INSERT INTO trigger_states AS was VALUES ($1, $2, $3, $4, $4, $5) "
            "ON CONFLICT (project, id) DO UPDATE SET since = excluded.since, "
            "condition = excluded.condition, declared = excluded.declared, enabled = CASE "
            "WHEN was.declared = excluded.declared THEN was.enabled ELSE excluded.enabled END "
            "WHERE was.condition <> excluded.condition OR was.declared <> excluded.declared",
            {trigger.id(), trigger.condition, trigger.paused ? "0" : "1", to_string(now)});
    }
    for (const auto& [id, state] : gone) {
        query("DELETE FROM trigger_states WHERE project = $1 AND id = $2", {id});
    }
    connection_->query("COMMIT");
}

void Store::enable(const std::string& id, bool enabled, std::int64_t now) {
    query(
        "UPDATE trigger_states SET enabled = $3, since = $4 "
        "WHERE project = $1 AND id = $2 AND enabled <> $3",
        {id, enabled ? "1" : "0", to_string(now)});
}

ByName<State> Store::states() {
    ByName<State> states;
    for (const Row& row :
         query("SELECT id, enabled, since FROM trigger_states WHERE project = $1")) {
        states[row[0]] = {row[1] == "1", number_in(row[2])};
    }
    return states;
}

bool Store::claim(const Firing& firing) {
    // The last one stays, however old: the next takes its number from it.
    query("DELETE FROM trigger_firings WHERE project = $1 AND id = $2 AND number < $3 AND at < $4",
          {firing.trigger, to_string(firing.number - 1), to_string(firing.at - firings_kept_ms)});
    return !query(
                "INSERT INTO trigger_firings "
                "VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, 'claimed', '', '') "
                "ON CONFLICT DO NOTHING RETURNING number",
                {firing.trigger, to_string(firing.number), to_string(firing.at),
                 to_string(firing.covers), firing.token, firing.journal,
                 std::string(name_of(firing.kind)), firing.detail})
                .empty();
}

void Store::update(const Firing& firing) {
    query(
        "UPDATE trigger_firings SET status = $4, run = $5, error = $6 "
        "WHERE project = $1 AND id = $2 AND number = $3",
        {firing.trigger, to_string(firing.number), std::string(name_of(firing.status)), firing.run,
         firing.error});
}

ByName<Firing> Store::last_firings() {
    ByName<Firing> firings;
    for (const Row& row : query(std::string(select_firings) +
                                "(id, number) IN (SELECT id, max(number) FROM trigger_firings "
                                "WHERE project = $1 GROUP BY id)")) {
        firings[row[0]] = firing_in(row);
    }
    return firings;
}

std::vector<Firing> Store::firings_since(std::int64_t time) {
    std::vector<Firing> firings;
    for (const Row& row :
         query(std::string(select_firings) + "at >= $2 ORDER BY at DESC, id", {to_string(time)})) {
        firings.push_back(firing_in(row));
    }
    return firings;
}

void Store::emit(const std::string& name, const Event& event) {
    query(
        "INSERT INTO trigger_events AS was VALUES ($1, $2, $3, $4) "
        "ON CONFLICT (project, name) DO UPDATE SET detail = excluded.detail, "
        "at = CASE WHEN excluded.at > was.at THEN excluded.at ELSE was.at + 1 END",
        {name, to_string(event.at), event.detail});
}

ByName<Event> Store::events() {
    ByName<Event> events;
    for (const Row& row : query("SELECT name, at, detail FROM trigger_events WHERE project = $1")) {
        events[row[0]] = {number_in(row[1]), row[2]};
    }
    return events;
}

void Store::record(const Metric& metric) {
    query(
        "INSERT INTO metric_values VALUES ($1, $2, $3, $4) ON CONFLICT (project, name) "
        "DO UPDATE SET value = excluded.value, updated_at = excluded.updated_at",
        {metric.name, fmt::to_string(metric.value), to_string(metric.updated_at)});
}

std::vector<Metric> Store::metrics() {
    std::vector<Metric> metrics;
    for (const Row& row : query("SELECT name, value, updated_at FROM metric_values "
                                "WHERE project = $1 ORDER BY name")) {
        metrics.push_back({row[0], number_in<double>(row[1]), number_in(row[2])});
    }
    return metrics;
}

}  // namespace squads::triggers
