// What runs have spent, across runs.
#include <squads/support/format.hpp>

#include "journal/journal.hpp"

namespace squads::journal {

void Journal::write_spending(const Snapshot& snapshot, const Changes& changes) {
    constexpr std::int64_t quarter_hour_ms = 900'000;
    const std::int64_t now = now_ms();
    for (const auto& [position, conversation, model, change] : changes.usage) {
        const AttemptRecord& attempt = snapshot.attempts[position];
        const Tokens& tokens = change.tokens;
        database_.execute("INSERT INTO usage VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                          now, snapshot.run.number, attempt.task, attempt.number, conversation,
                          model, change.calls, change.cost, tokens.input, tokens.output,
                          tokens.cache_write, tokens.cache_write_hour, tokens.cache_read);
        database_.execute(
            "INSERT INTO charges VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET cost = cost + "
            "excluded.cost",
            now / quarter_hour_ms * quarter_hour_ms, snapshot.run.project.native(),
            snapshot.tasks[attempt.task].account, change.cost);
    }
    for (const LimitMet& limit : changes.limits) {
        database_.execute("REPLACE INTO limits VALUES (?, ?, ?, ?)", limit.backend, limit.at,
                          limit.resets_at, limit.message);
    }
}

Micros Journal::spent(const fs::path& project, const std::string& account, std::int64_t since) {
    Query row = database_.query(
        "SELECT sum(cost) FROM charges WHERE at >= ?1 AND (?3 = '' OR project = ?2 "
        "AND substr(account || '/', 1, length(?3) + 1) = ?3 || '/')",
        since, project.native(), account);
    row.next();
    return row.integer(0);
}

std::vector<UsageEntry> Journal::usage(const UsageFilter& filter) {
    std::vector<UsageEntry> entries;
    Query row = database_.query(
        "SELECT usage.id, at, project, runs.id, account, agent, attempts.backend, "
        "coalesce(nullif(usage.conversation, ''), attempts.conversation), "
        "coalesce(nullif(usage.model, ''), attempts.model), calls, usage.input_tokens, "
        "usage.output_tokens, usage.cache_write_tokens, usage.cache_write_hour_tokens, "
        "usage.cache_read_tokens, usage.cost, teammate "
        "FROM usage CROSS JOIN runs ON runs.number = usage.run "
        "CROSS JOIN tasks ON tasks.run = usage.run AND tasks.position = usage.task "
        "CROSS JOIN attempts ON attempts.run = usage.run AND attempts.task = usage.task "
        "AND attempts.number = usage.attempt WHERE usage.id > ?1 AND (?3 = '' OR runs.id = ?3) "
        "ORDER BY usage.id LIMIT ?2",
        filter.after, filter.limit, filter.run);
    while (row.next()) {
        const std::string account = row.text(4);
        entries.push_back({row.integer(0), row.integer(1), row.text(2), row.text(3),
                           account.substr(0, account.find('/')),
                           row.text(account.empty() && !row.bytes(16).empty() ? 16 : 5),
                           row.text(6), row.text(7), row.text(8), row.integer(9),
                           Tokens{row.integer(10), row.integer(11), row.integer(12),
                                  row.integer(13), row.integer(14)},
                           row.integer(15)});
    }
    return entries;
}

std::vector<LimitMet> Journal::limits() {
    std::vector<LimitMet> limits;
    for (Query row = database_.query("SELECT * FROM limits"); row.next();) {
        limits.push_back({row.text(0), row.integer(1),
                          row.is_null(2) ? std::nullopt : std::optional(row.integer(2)),
                          row.text(3)});
    }
    return limits;
}

}  // namespace squads::journal
