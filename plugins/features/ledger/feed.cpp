#include "feed.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>

#include <squads/support/format.hpp>
#include <squads/support/locked_file.hpp>
#include <thread>

#include "scan.hpp"

namespace squads::ledger {
namespace {

// Each is some 20 ms of work.
constexpr std::int64_t brief_bytes = 32 << 20;
constexpr std::int64_t brief_calls = 20'000;
constexpr size_t page_entries = 2000;

// For so long, an entry without a conversation is read again, in case its backend reports one.
constexpr std::int64_t unsettled_ms = 10 * 60'000;

std::int64_t key_of(const UsageEntry& entry) {
    return hash_of(fmt::format("{} {} {}", entry.run, entry.id, entry.at));
}

std::vector<UsageEntry> entries_after(const Host& host, std::int64_t id, size_t most) {
    return host.get<std::vector<UsageEntry>>("journal.usage", UsageFilter{id, most});
}

// The id after which the journal's entries are new, if there are any. A journal that no longer has
// the last one read has been begun again.
std::optional<std::int64_t> journal_unread_after(const Host& host, Store& store) {
    const std::int64_t last = store.fact("journal id");
    std::vector<UsageEntry> next = entries_after(host, last - 1, 2);
    if (!next.empty() && key_of(next.front()) == store.fact("journal key")) {
        return next.size() > 1 ? std::optional(last) : std::nullopt;
    }
    const bool has_any = !next.empty() || (last > 0 && !entries_after(host, 0, 1).empty());
    return has_any ? std::optional<std::int64_t>(0) : std::nullopt;
}

// Returns whether it reached the end.
bool import_journal(const Host& host, Store& store, Intake& intake, std::int64_t after,
                    Patience patience) {
    bool settled = true;
    while (true) {
        const std::vector<UsageEntry> page = entries_after(host, after, page_entries);
        const UsageEntry* last_settled = nullptr;
        for (const UsageEntry& entry : page) {
            intake.add(entry, key_of(entry));
            settled &= !entry.conversation.empty() || std::abs(now_ms() - entry.at) > unsettled_ms;
            last_settled = settled ? &entry : last_settled;
            after = entry.id;
        }
        if (last_settled != nullptr) {
            store.set_fact("journal id", last_settled->id);
            store.set_fact("journal key", key_of(*last_settled));
        }
        if (page.size() < page_entries || patience == Patience::Brief) {
            return page.size() < page_entries;
        }
    }
}

std::int64_t prices_version(const Places& places) {
    std::int64_t version = 0;
    for (const fs::path& folder : {places.data, places.user}) {
        version = hash_of(
            read_file_if_present(folder / "prices.json", max_input_bytes).value_or(""), version);
    }
    return version;
}

struct Backlog {
    Walk::Changes files;
    std::optional<std::int64_t> journal_after;
    std::optional<std::int64_t> new_prices;

    Backlog(const Host& host, Store& store, Walk& walk)
        : journal_after(journal_unread_after(host, store)) {
        if (const std::int64_t version = prices_version(host.places());
            version != store.fact("prices")) {
            new_prices = version;
        }
        files = walk.changes(store);
    }

    bool is_empty() const {
        return files.unread.empty() && files.gone.empty() && !journal_after && !new_prices;
    }

    // Keeps the newest files that can be read in a moment. Returns whether that is all of them.
    bool trim() {
        constexpr std::int64_t opening_bytes = 16 << 10;
        std::ranges::stable_sort(files.unread, std::greater(), &TranscriptFile::modified_at);
        std::vector<TranscriptFile> all = std::exchange(files.unread, {});
        const size_t count = all.size();
        std::vector<TranscriptFile> rest;
        std::int64_t left = brief_bytes;
        for (TranscriptFile& file : all) {
            if (file.unread_bytes + opening_bytes <= left) {
                left -= file.unread_bytes + opening_bytes;
                files.unread.push_back(std::move(file));
            } else {
                rest.push_back(std::move(file));
            }
        }
        // A detector reads a file to its end, so those that can never fit take turns at last.
        const auto least = std::ranges::min_element(rest, {}, &TranscriptFile::unread_bytes);
        if (least != rest.end() && least->unread_bytes + opening_bytes > brief_bytes) {
            files.unread.push_back(std::move(*least));
        }
        return files.unread.size() == count;
    }
};

bool is_quick_to_reprice(Store& store) {
    Query row = store.database.query("SELECT 1 FROM calls LIMIT 1 OFFSET ?", brief_calls);
    return !row.next();
}

// One process reads at a time, so that the others find the work done.
Descriptor take_turn(const fs::path& folder, Patience patience) {
    if (patience == Patience::Full) {
        return lock_folder(folder);
    }
    Descriptor lock = open_file(folder, O_RDONLY | O_DIRECTORY);
    for (int tries = 0; tries < 10; ++tries) {
        if (::flock(lock.get(), LOCK_EX | LOCK_NB) == 0) {
            return lock;
        }
        std::this_thread::sleep_for(std::chrono::milliseconds(5));
    }
    return {};
}

std::int64_t data_version(Store& store) {
    Query row = store.database.query("PRAGMA data_version");
    row.next();
    return row.integer(0);
}

}  // namespace

Ledger::Ledger(const Host& host, Patience patience) {
    const fs::path& state = host.places().state;
    std::optional<Walk> walk(host);
    if (!Store::exists(state) && walk->found().files.empty() && entries_after(host, 0, 1).empty()) {
        failures = walk->found().failures;
        store_.emplace("");
        return;
    }
    store_.emplace(state);
    const std::int64_t seen = data_version(store());
    Backlog backlog(host, store(), *walk);
    failures = walk->found().failures;
    if (backlog.is_empty()) {
        return;
    }
    const Descriptor turn = take_turn(Store::folder_in(state), patience);
    if (turn && data_version(store()) != seen) {
        walk.emplace(host);
        backlog = Backlog(host, store(), *walk);
    }
    const bool brief = patience == Patience::Brief;
    if (!turn || (brief && backlog.new_prices && !is_quick_to_reprice(store()))) {
        complete = false;
        return;
    }
    complete = !brief || backlog.trim();
    Intake intake(host, store());
    if (backlog.new_prices) {
        intake.reprice();
        store().set_fact("prices", *backlog.new_prices);
    }
    if (backlog.journal_after) {
        complete &= import_journal(host, store(), intake, *backlog.journal_after, patience);
    }
    for (const std::string& path : backlog.files.gone) {
        intake.forget(path);
    }
    std::ranges::move(scan(host, backlog.files.unread, intake), std::back_inserter(failures));
    intake.adopt_lost_worktrees();
    intake.commit();
}

Error with_remedy(const Error& error, const Places& places) {
    const std::string folder = Store::folder_in(places.state);
    Problem problem = error.problem();
    const size_t named = problem.message.find(folder);
    const auto says = [&](std::string_view words) {
        return named != std::string::npos &&
               problem.message.find(words, named + folder.size()) != std::string::npos;
    };
    if (says("malformed") || says("not a database")) {
        problem.hint = fmt::format(
            "It is damaged. Restore {} from a backup, or move it aside: a new ledger is made from "
            "the journal and the transcripts that are left, without those that were pruned.",
            folder);
    } else if (says("readonly") || says("unable to open") || says("Permission denied") ||
               says("Read-only")) {
        problem.hint = fmt::format("Make {} and its files writable for you.", folder);
    }
    return {error.status(), std::move(problem)};
}

}  // namespace squads::ledger
