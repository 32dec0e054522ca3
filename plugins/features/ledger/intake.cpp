#include "intake.hpp"

#include <fstream>

namespace squads::ledger {
namespace {

// The id that the assistant's transcript has for a conversation. The ACP backend adds what has been
// spent, and pi's conversation is a file, TIME_ID.jsonl.
std::string_view session_of(const UsageEntry& entry) {
    std::string_view id = entry.conversation;
    id = id.substr(0, id.rfind("#spent="));
    if (constexpr std::string_view ending = ".jsonl"; id.ends_with(ending)) {
        id.remove_suffix(ending.size());
        id.remove_prefix(id.find_last_of("_/") + 1);
    }
    return id.empty() ? entry.run : id;
}

// Git lists a worktree whose folder was deleted until it is told to prune.
Row listed_worktrees(const fs::path& project) {
    Row worktrees;
    const fs::path list = project / ".git/worktrees";
    for (const std::string& name : names_in(list)) {
        std::string link;
        if (std::getline(std::ifstream(list / name / "gitdir"), link)) {
            worktrees.push_back((list / name / link).lexically_normal().parent_path());
        }
    }
    return worktrees;
}

}  // namespace

Intake::Intake(const Host& host, Store& store)
    : host_(host), store_(store), totals_(store, Prices::load(host.places())) {
    transaction_.emplace(store.database, Transaction::Mode::Write);
}

Name Intake::project_of(const std::string& folder) {
    if (const auto known = projects_.find(folder); known != projects_.end()) {
        return known->second;
    }
    if (Query row = store_.database.query("SELECT project FROM projects WHERE folder = ?", folder);
        row.next()) {
        return projects_[folder] = row.integer(0);
    }
    std::string project = folder;
    try {
        if (folder.starts_with('/')) {
            project = host_.get<Places>("host.places", {{"folder", folder}}).project;
        }
    } catch (const Error& error) {
        host_.debug(error.what());
    }
    // A home that is a repository is not the project of every checkout that has left it.
    if ((project == folder || project == host_.places().user.parent_path()) &&
        folder.starts_with('/') && !is_folder(folder)) {
        project = lost_.emplace_back(folder);
    }
    const Name name = store_.name(project);
    store_.database.execute("INSERT INTO projects VALUES (?, ?)", folder, name);
    return projects_[folder] = name;
}

void Intake::adopt_lost_worktrees() {
    if (lost_.empty()) {
        return;
    }
    std::set<std::string> projects{host_.places().project};
    for (Query row = store_.database.query("SELECT DISTINCT project FROM projects"); row.next();) {
        projects.insert(store_.text(row.integer(0)));
    }
    for (const std::string& project : projects) {
        for (const std::string& worktree : project.empty() ? Row() : listed_worktrees(project)) {
            for (const std::string& folder : lost_) {
                if ((folder + '/').starts_with(worktree + '/')) {
                    move_calls(store_.name(folder), store_.name(project));
                }
            }
        }
    }
}

void Intake::move_calls(Name from, Name to) {
    store_.database.execute("UPDATE projects SET project = ? WHERE project = ?", to, from);
    for (const char* update :
         {"UPDATE calls SET project = ? WHERE project = ? RETURNING session",
          "UPDATE reports SET project = ? WHERE project = ? RETURNING session"}) {
        for (Query row = store_.database.query(update, to, from); row.next();) {
            changed_[row.integer(0)] = batches_;
        }
    }
}

void Intake::add(const Batch& batch) {
    ++batches_;
    std::vector<std::pair<Name, Account>> sources;
    for (const Batch::Source& source : batch.sources) {
        const Name session = store_.name(source.session);
        sources.emplace_back(session, Account{.project = project_of(source.folder),
                                              .backend = store_.name(source.reader->tool),
                                              .model = store_.name(source.model)});
        changed_[session] = batches_;
    }
    for (const auto& [source, key, at, cost, tokens] : batch.calls) {
        const auto& [session, account] = sources[source];
        store_.database.execute(
            "INSERT INTO calls VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12) "
            "ON CONFLICT DO UPDATE SET at = min(at, ?3), model = iif(model = 0, ?6, model), "
            "project = iif(project = 0 OR (?3 < at AND ?4 <> 0), ?4, project), "
            "cost = max(cost, ?7), input = max(input, ?8), output = max(output, ?9), "
            "cache_write = max(cache_write, ?10), cache_write_hour = max(cache_write_hour, ?11), "
            "cache_read = max(cache_read, ?12)",
            session, key, at, account.project, account.backend, account.model, cost, tokens.input,
            tokens.output, tokens.cache_write, tokens.cache_write_hour, tokens.cache_read);
    }
    for (const auto& [name, limit] : batch.limits) {
        store_.database.execute(
            "INSERT INTO limits VALUES (?1, ?2, ?3, ?4, ?5) ON CONFLICT DO UPDATE "
            "SET at = ?3, resets_at = ?4, used_percent = ?5 WHERE ?3 >= at",
            name.first, name.second, limit.at, limit.resets_at, limit.used_percent);
    }
    for (const auto& [file, bookmark, unreadable, first_unreadable] : batch.files) {
        store_.database.execute("REPLACE INTO files VALUES (?, ?, ?, ?, ?, ?, ?)", file->path,
                                file->inode, file->size, file->stamp, bookmark, unreadable,
                                first_unreadable);
    }
    // Now, while other threads read, for the sessions that seem to be done with.
    rebuild_unchanged_since(batches_ - 1);
}

void Intake::add(const UsageEntry& entry, std::int64_t key) {
    const Name session = store_.name(session_of(entry));
    if (Query row = store_.database.query("SELECT session FROM entries WHERE key = ?", key);
        row.next()) {
        if (row.integer(0) == session) {
            return;
        }
        changed_[row.integer(0)] = batches_;
    }
    changed_[session] = batches_;
    const Tokens& tokens = entry.tokens;
    store_.database.execute(
        "REPLACE INTO entries VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", key, session,
        entry.at, store_.name(entry.project.native()), store_.name(entry.squad),
        store_.name(entry.agent), store_.name(entry.backend), store_.name(entry.model), entry.calls,
        entry.cost_micros, tokens.input, tokens.output, tokens.cache_write, tokens.cache_write_hour,
        tokens.cache_read);
}

void Intake::add(const ReportedCall& call) {
    const Name session = store_.name(call.session);
    const Name project = project_of(call.folder);
    changed_[session] = batches_;
    const Tokens& tokens = call.tokens;
    store_.database.execute(
        "INSERT OR IGNORE INTO reports VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", session,
        hash_of(call.id), call.at, project, store_.name(call.squad), store_.name(call.agent),
        store_.name(call.backend), store_.name(call.model), tokens.input, tokens.output,
        tokens.cache_write, tokens.cache_write_hour, tokens.cache_read);
}

void Intake::forget(const std::string& path) {
    store_.database.execute("DELETE FROM files WHERE path = ?", path);
}

void Intake::reprice() {
    for (Query row = store_.database.query("SELECT DISTINCT session FROM totals"); row.next();) {
        sharing_.insert(row.integer(0));
    }
}

void Intake::rebuild_unchanged_since(std::int64_t batch) {
    std::erase_if(changed_, [&](const auto& change) {
        const auto& [session, changed_by] = change;
        if (changed_by < batch) {
            sharing_.merge(totals_.rebuild(session));
            sharing_.erase(session);
        }
        return changed_by < batch;
    });
}

void Intake::commit() {
    rebuild_unchanged_since(batches_ + 1);
    for (const Name session : std::exchange(sharing_, {})) {
        totals_.rebuild(session);
    }
    transaction_->commit();
    transaction_.emplace(store_.database, Transaction::Mode::Write);
}

}  // namespace squads::ledger
