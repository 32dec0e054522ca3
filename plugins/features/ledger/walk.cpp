#include "walk.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <sys/stat.h>

#include <squads/detector.hpp>
#include <squads/tables.hpp>

namespace squads::ledger {
namespace {

// The kernel takes most of a report's time to walk, so each place is shared among threads.
constexpr size_t shares = 2;

struct Tool {
    std::string tool;
    SQUADS_FIELDS(tool)
};

std::int64_t nanoseconds(const timespec& time) {
    return static_cast<std::int64_t>(static_cast<std::uint64_t>(time.tv_sec) * 1'000'000'000U +
                                     static_cast<std::uint64_t>(time.tv_nsec));
}

// std::filesystem's iterators, and readdir() too, make more system calls, and every report pays for
// them.
struct Descent {
    const Reader& reader;
    TranscriptPlace place;
    size_t share;  // Which of the place's own entries it takes.
    Found found;
    std::set<std::pair<dev_t, ino_t>> linked_folders;

    void fail(const std::string& path) {
        if (errno != ENOENT && errno != ENOTDIR && errno != ELOOP) {
            found.failures.emplace_back(io_error("read", path).what());
        }
    }

    void add(const std::string& path, const struct stat& file, bool linked) {
        struct stat beside{};
        if (place.companion.empty() || ::stat((path + place.companion).c_str(), &beside) != 0 ||
            beside.st_size == 0) {
            beside = {};
        }
        // A file that is rewritten may be given its old time again. SQLite, though, changes the
        // status of a file that it only reads.
        const std::int64_t facts[]{file.st_size, nanoseconds(file.st_mtim),
                                   place.companion.empty() ? nanoseconds(file.st_ctim) : 0,
                                   beside.st_size, nanoseconds(beside.st_mtim)};
        found.files.push_back({&reader, path, static_cast<std::int64_t>(file.st_ino), file.st_size,
                               hash_of({reinterpret_cast<const char*>(facts), sizeof facts}),
                               std::max(file.st_mtime, beside.st_mtime), "", file.st_size,
                               file.st_dev, linked});
    }

    void visit(int folder, const dirent64& entry, const std::string& path, int depth, bool linked) {
        linked |= entry.d_type == DT_LNK;
        const auto matches = [&] {
            return ::fnmatch(place.pattern.c_str(), &path[place.folder.size() + 1], 0) == 0;
        };
        bool is_folder = entry.d_type == DT_DIR;
        if (!is_folder && (entry.d_type != DT_REG || matches())) {
            struct stat status{};
            if (::fstatat(folder, entry.d_name, &status, 0) != 0) {
                fail(path);
            } else if (S_ISDIR(status.st_mode)) {
                is_folder = linked_folders.emplace(status.st_dev, status.st_ino).second;
            } else if (S_ISREG(status.st_mode) && (entry.d_type == DT_REG || matches())) {
                add(path, status, linked);
            }
        }
        if (is_folder && depth < place.depth) {
            enter(folder, entry.d_name, path, depth + 1, linked);
        }
    }

    void enter(int parent, const char* name, const std::string& path, int depth, bool linked) {
        const Descriptor folder(::openat(parent, name, O_RDONLY | O_DIRECTORY | O_CLOEXEC));
        alignas(dirent64) char entries[16 << 10];
        ssize_t size = folder ? ::getdents64(folder.get(), entries, sizeof entries) : -1;
        for (; size > 0; size = ::getdents64(folder.get(), entries, sizeof entries)) {
            for (const char* next = entries; next < entries + size;) {
                const auto& entry = *reinterpret_cast<const dirent64*>(next);
                next += entry.d_reclen;
                if (const std::string_view own = entry.d_name;
                    own != "." && own != ".." &&
                    (depth > 1 || std::hash<std::string_view>()(own) % shares == share)) {
                    visit(folder.get(), entry, (path + '/').append(own), depth, linked);
                }
            }
        }
        if (size < 0 && (depth > 1 || share == 0)) {
            fail(path);
        }
    }
};

Found descend(const Reader* reader, const TranscriptPlace& place, size_t share) {
    Descent descent{*reader, place, share};
    descent.enter(AT_FDCWD, place.folder.c_str(), place.folder, 1, false);
    return std::move(descent.found);
}

// Leaves one path to each file, without a link if there is one, and returns the others.
std::set<std::string> drop_aliases(std::vector<TranscriptFile>& files) {
    const auto identity = [](const TranscriptFile* file) {
        return std::tuple(file->inode, file->device, file->reader);
    };
    std::vector<const TranscriptFile*> order(files.size());
    std::ranges::transform(files, order.begin(), [](const TranscriptFile& file) { return &file; });
    std::ranges::sort(order, {}, [&](const TranscriptFile* file) {
        return std::tuple(identity(file), file->linked, file);
    });
    std::set<std::string> aliases;
    for (size_t at = 1; at < order.size(); ++at) {
        if (identity(order[at]) == identity(order[at - 1])) {
            aliases.insert(order[at]->path);
        }
    }
    std::erase_if(files, [&](const TranscriptFile& file) { return aliases.contains(file.path); });
    return aliases;
}

}  // namespace

Walk::Walk(const Host& host) {
    for (const auto& [plugin, info] : offers_of<Tool>(host, SQUADS_DETECTOR_V1)) {
        try {
            const auto& table = table_from<squads_detector_v1>(host, plugin, SQUADS_DETECTOR_V1);
            if (table.locate == nullptr || table.read == nullptr) {
                continue;
            }
            const Reader& reader = readers_.emplace_back(Reader{info.tool, &table});
            for (auto& place :
                 from_text<std::vector<TranscriptPlace>>(abi::receive(table.locate))) {
                // One that cannot be looked for is walked too, so that the failure is named.
                if (std::error_code error; fs::is_directory(place.folder, error) ||
                                           error == std::errc::permission_denied) {
                    place.folder = fs::absolute(place.folder).lexically_normal();
                    for (size_t share = 0; share < shares; ++share) {
                        descents_.push_back(
                            std::async(std::launch::async, descend, &reader, place, share));
                    }
                }
            }
        } catch (const std::exception& error) {
            found_.failures.push_back("cannot read " + info.tool +
                                      "'s transcripts: " + error.what());
        }
    }
}

const Found& Walk::found() {
    if (descents_.empty()) {
        return found_;
    }
    std::vector<TranscriptFile>& files = found_.files;
    for (std::future<Found>& descent : std::exchange(descents_, {})) {
        Found more = descent.get();
        if (more.files.size() > files.size()) {
            files.swap(more.files);
        }
        std::ranges::move(more.files, std::back_inserter(files));
        std::ranges::move(more.failures, std::back_inserter(found_.failures));
    }
    std::ranges::sort(files, {}, &TranscriptFile::path);
    files.erase(std::ranges::unique(files, {}, &TranscriptFile::path).begin(), files.end());
    aliases_ = drop_aliases(files);
    return found_;
}

Walk::Changes Walk::changes(Store& store) {
    found();
    Changes changes{std::move(found_.files)};
    std::vector<TranscriptFile>& files = changes.unread;
    auto next = files.begin();
    Query row =
        store.database.query("SELECT path, inode, size, stamp, bookmark FROM files ORDER BY path");
    while (row.next()) {
        const std::string_view path = row.bytes(0);
        next = std::find_if(next, files.end(),
                            [&](const TranscriptFile& file) { return file.path >= path; });
        if (next == files.end() || next->path != path) {
            // It may only be in a folder that this command's variables do not lead to.
            if (!is_file(path) || aliases_.contains(std::string(path))) {
                changes.gone.emplace_back(path);
            }
        } else if (next->inode == row.integer(1) && next->stamp == row.integer(3)) {
            next->unread_bytes = -1;
        } else if (next->inode == row.integer(1)) {
            next->bookmark = row.bytes(4);
            next->unread_bytes -= row.integer(2) <= next->size ? row.integer(2) : 0;
        }
    }
    std::erase_if(files, [](const TranscriptFile& file) { return file.unread_bytes < 0; });
    return changes;
}

}  // namespace squads::ledger
