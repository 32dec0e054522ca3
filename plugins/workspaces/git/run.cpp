#include "run.hpp"

#include <regex>

namespace squads::git {
namespace {

bool is_test(const std::string& path) {
    static const std::regex usual(R"((^|/)([Tt]ests?|specs?|__tests__|__snapshots__|testdata|e2e)/)"
                                  R"(|(^|[/._-])(tests?|spec|conftest)([._-][^/]*)?$)"
                                  R"(|[a-z0-9](Tests?|Spec)\.\w+$|(^|/)Test[A-Z]\w*\.\w+$)");
    return std::regex_search(path, usual) && !path.ends_with(".md");
}

// Only this run's runner writes these refs, so any lock on one was left by a git that was killed.
void remove_stale_locks(const fs::path& common, const RunRefs& refs) {
    std::error_code ignored;
    fs::remove(common / (refs.branch() + ".lock"), ignored);
    std::vector<fs::path> locks;
    for (const auto& entry : fs::recursive_directory_iterator(common / refs.folder(), ignored)) {
        if (entry.path().extension() == ".lock") {
            locks.push_back(entry.path());
        }
    }
    std::ranges::for_each(locks, [&](const fs::path& lock) { fs::remove(lock, ignored); });
}

}  // namespace

Run::Run(const OpenedRun& opened)
    : opened(opened),
      settings(opened.settings.get<Settings>()),
      refs{opened.id},
      checks(settings, opened.keep) {
    if (settings.layout) {
        remove_stale_locks(settings.layout->common, refs);
    }
}

std::string Run::commit_message(const Turn& turn) const {
    const std::string& account = turn.task.account;
    return fmt::format(
        "{}: {}\n\n{}Agent: {}\nRun: {}\n", turn.task.name,
        clip(printable_line(
                 first_line(trim(turn.task.title.empty() ? opened.headline : turn.task.title))),
             60),
        account.empty() ? "" : fmt::format("Squad: {}\n", account.substr(0, account.find('/'))),
        !turn.task.teammate.empty() ? turn.task.teammate
        : account.empty()           ? turn.task.name
                                    : account,
        opened.id);
}

void add_changes(Receipt& receipt, const std::vector<Change>& changes) {
    receipt.changed_files = changes.size();
    for (const Change& change : changes) {
        if (change.kind != 'A' && is_test(change.path)) {
            receipt.changed_tests.push_back(change.path);
        }
    }
}

}  // namespace squads::git
