#include "code.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>

#include <squads/support/wildcards.hpp>

namespace squads::remote {
namespace {

constexpr std::int64_t git_patience_ms = 3'600'000;
constexpr const char* branch = "refs/heads/squads";

bool is_object_id(std::string_view text) {
    return text.size() == 40 && text.find_first_not_of("0123456789abcdef") == text.npos;
}

// With its time, by which git tells the entries that it cannot trust.
void copy_index(const fs::path& from, const fs::path& to) {
    if (is_file(from)) {
        const auto time = fs::last_write_time(from);
        write_file(to, read_file(from));
        fs::last_write_time(to, time);
    }
}

// The user's own rules, which hold in every repository.
std::string global_excludes(const Git& git) {
    const std::string folder = environment("XDG_CONFIG_HOME");
    const std::string usual = (folder.empty() ? "~/.config" : folder) + "/git/ignore";
    const std::string path =
        git.run({"config", "--type=path", "--default", usual, "core.excludesFile"});
    return is_file(path) ? read_file(path) + "\n" : "";
}

// What the index has that `base` lacks. A repository among it is refused: its files would not
// travel.
std::set<std::string> added_files(const Git& git, const std::string& base) {
    const std::string listing =
        git.bytes({"diff-index", "--cached", "-z", "--no-renames", "--diff-filter=A", base});
    const auto fields = split(listing, '\0');
    std::set<std::string> added;
    for (size_t at = 0; at + 1 < fields.size(); at += 2) {
        if (fields[at].starts_with(":000000 160000")) {
            throw failed("git", fmt::format("{} is a repository of its own, which cannot travel. "
                                            "Have git ignore it, or move it",
                                            fields[at + 1]));
        }
        added.emplace(fields[at + 1]);
    }
    return added;
}

// An agent that rewrites .gitignore must not thereby be sent what the committed one hides.
void drop_unhidden(const Git& git, const std::set<std::string>& added, const fs::path& rules) {
    write_file(rules, git.outcome({"cat-file", "blob", "HEAD:.gitignore"}).output);
    const std::string hidden =
        git.bytes({"ls-files", "-z", "--cached", "--ignored", "--exclude-from", rules});
    fs::remove(rules);
    std::string dropped;
    for (const std::string_view path : split(hidden, '\0')) {
        dropped += added.contains(std::string(path)) ? std::string(path) + '\0' : "";
    }
    git.bytes({"update-index", "--force-remove", "-z", "--stdin"}, dropped);
}

}  // namespace

Source::Source(const Host& host, const fs::path& directory)
    : git_(Git(host, directory).within(git_patience_ms)), directory_(directory) {
    const ProcessResult said =
        git_.outcome({"rev-parse", "--path-format=absolute", "--show-toplevel", "--git-common-dir",
                      "--git-path", "index", "HEAD", "HEAD^{tree}"});
    const auto lines = split(trim(said.output), '\n');
    if (lines.size() < 3) {
        throw failed("git", fmt::format("{} is in no git repository", directory.string()));
    }
    top = lines[0];
    repository = lines[1];
    index_ = lines[2];
    if (said.exit_status == 0 && lines.size() == 5) {
        head_ = lines[3];
        head_tree_ = lines[4];
    }
}

Code Source::snapshot(const fs::path& scratch, const Row& copy) const {
    copy_index(index_, scratch / "index");
    const Git git = git_.in(top).with("GIT_INDEX_FILE", scratch / "index");
    const std::string no_secrets = ":(exclude,glob)**/.squad/secrets.yaml";
    git.run({"add", "--all", "--", ".", no_secrets});
    constexpr const char* empty_tree = "4b825dc642cb6eb9a060e54bf8d69288fbee4904";
    const std::set<std::string> added = added_files(git, head_.empty() ? empty_tree : head_);
    // A worktree has only the ignored files that it was given.
    if (!added.empty() && index_.parent_path() == repository) {
        drop_unhidden(git, added, scratch / "ignored");
    }
    Row copied;
    for (const std::string& pattern : copy) {
        for (const std::string& path : paths_matching(directory_, pattern)) {
            copied.push_back(":(literal)" + path);
        }
    }
    if (!copied.empty()) {
        copied.insert(copied.begin(), {"add", "--force", "--", no_secrets});
        git.run(copied);
    }
    Code code{git.run({"write-tree"}), head_};
    fs::remove(scratch / "index");
    code.is_dirty = code.tree != head_tree_;
    code.shallow = read_file_if_present(repository + "/shallow").value_or("");
    code.excludes =
        global_excludes(git_) + read_file_if_present(repository + "/info/exclude").value_or("");
    return code;
}

std::string Source::pack(const Code& code, std::string_view stock) const {
    std::string revisions;
    for (const std::string& wanted : {code.head, code.tree}) {
        revisions += stock.find(wanted) == stock.npos ? wanted + "\n" : "";
    }
    if (revisions.empty()) {
        return {};
    }
    std::string asked;
    for (const std::string_view id : split(stock, '\n')) {
        asked += is_object_id(id) ? fmt::format("{0}\n{0}^{{tree}}\n", id) : "";
    }
    const std::string known =
        asked.empty() ? "" : git_.bytes({"cat-file", "--batch-check=%(objectname)"}, asked);
    for (const std::string_view id : split(known, '\n')) {
        revisions += is_object_id(id) ? fmt::format("^{}\n", id) : "";
    }
    return git_.bytes({"pack-objects", "--revs", "--stdout", "--delta-base-offset", "--quiet"},
                      revisions);
}

void Source::apply(std::string_view patch) const {
    if (patch.find("\nnew file mode 160000\n") != patch.npos) {
        throw failed("git", "it has made a repository inside this one");
    }
    git_.in(top).bytes({"apply", "--whitespace=nowarn", "--no-ignore-whitespace"}, patch);
}

// It never reads the tree's own .git, which the program may have rewritten.
Replica::Replica(const Host& host, fs::path cache, fs::path tree, fs::path index)
    : cache_(std::move(cache)),
      tree_(std::move(tree)),
      index_(std::move(index)),
      git_(Git(host, tree_)
               .within(git_patience_ms)
               .with("GIT_CONFIG_GLOBAL", "/dev/null")
               .with("GIT_CONFIG_NOSYSTEM", "1")
               .with("GIT_DIR", cache_)
               .with("GIT_WORK_TREE", tree_)
               .with("GIT_INDEX_FILE", index_)
               .setting("core.excludesFile=" + index_.native() + ".excludes")) {
    make_folders(tree_);
    if (!is_file(cache_ / "HEAD")) {
        for (const char* folder : {"objects", "refs", "stock"}) {
            make_folders(cache_ / folder);
        }
        replace_file(cache_ / "HEAD", fmt::format("ref: {}\n", branch));
    }
}

std::string Replica::stock() {
    constexpr size_t most_ids = 64;
    const fs::path folder = cache_ / "stock";
    if (names_in(folder).empty()) {
        filling_ = open_file(cache_ / "filling", O_RDWR | O_CREAT);
        ::flock(filling_.get(), LOCK_EX);
    }
    std::multimap<fs::file_time_type, std::string, std::greater<>> by_age;
    std::error_code gone;
    for (const std::string& id : names_in(folder)) {
        by_age.emplace(fs::last_write_time(folder / id, gone), id);
        filling_.close();
    }
    std::string ids;
    for (size_t count = 0; const auto& [time, id] : by_age) {
        ++count > most_ids ? void(fs::remove(folder / id, gone)) : void(ids += id + "\n");
    }
    return ids;
}

void Replica::check_out(const Code& code, std::string_view pack) {
    constexpr size_t large_pack_bytes = 256 << 10;
    code_ = code;
    if (!pack.empty()) {
        git_.bytes(pack.size() > large_pack_bytes ? Row{"index-pack", "--stdin"}
                                                  : Row{"unpack-objects", "-q"},
                   pack);
    }
    // A shallow history is no proof that the rest of it is here.
    for (const std::string& id : {code.tree, code.shallow.empty() ? code.head : ""}) {
        if (is_object_id(id)) {
            write_file(cache_ / "stock" / id, "\n");
        }
    }
    filling_.close();
    write_file(index_.native() + ".excludes", code.excludes + "\n**/.squad/runs/\n");
    fs::remove(index_.native() + ".lock");
    fs::remove_all(tree_ / ".git");
    const bool is_used = !fs::is_empty(tree_);
    git_.run({"read-tree", "--reset", "-u", code.tree});
    if (is_used) {
        git_.run({"clean", "-ffdq"});
    }
    make_repository();
}

// For the program's own `git status`, `git diff` and `git log`.
void Replica::make_repository() const {
    const fs::path own = tree_ / ".git";
    for (const char* folder : {"objects/info", "refs/heads", "info"}) {
        make_folders(own / folder);
    }
    write_file(own / "HEAD", fmt::format("ref: {}\n", branch));
    write_file(own / "config", "[core]\n\trepositoryformatversion = 0\n");
    write_file(own / "objects/info/alternates", (cache_ / "objects\n").native());
    fs::copy_file(index_.native() + ".excludes", own / "info/exclude");
    if (!code_.shallow.empty()) {
        write_file(own / "shallow", code_.shallow);
    }
    if (!code_.head.empty()) {
        write_file(own / branch, code_.head + "\n");
        copy_index(index_, own / "index");
    }
    if (!code_.head.empty() && code_.is_dirty) {
        git_.with("GIT_INDEX_FILE", own / "index").run({"read-tree", "--reset", code_.head});
    }
}

std::string Replica::patch() const {
    // Git lists a repository inside this one as a folder, and would not take its files.
    for (bool found = true; std::exchange(found, false);) {
        const std::string others = git_.bytes({"ls-files", "-z", "--others", "--exclude-standard"});
        for (const std::string_view path : split(others, '\0')) {
            found |= path.ends_with('/') && fs::remove_all(tree_ / path / ".git") > 0;
        }
    }
    git_.run({"add", "--all"});
    return git_.bytes({"diff-index", "--cached", "--binary", "--no-renames", code_.tree});
}

bool Replica::has_new_commits() const {
    return trim(read_file_if_present(tree_ / ".git" / branch).value_or(code_.head)) != code_.head;
}

}  // namespace squads::remote
