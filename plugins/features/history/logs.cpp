#include "logs.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include <set>
#include <squads/report.hpp>
#include <squads/support/locked_file.hpp>

namespace squads::history {
namespace {

constexpr size_t plain_logs = 5;
constexpr size_t kept_logs = 20;

constexpr const char* own_ending = "/events.jsonl";
constexpr const char* kit_ending = ".events.jsonl";

using GzipFile = std::unique_ptr<gzFile_s, decltype(&gzclose)>;

struct Log {
    std::string id;
    std::string path;  // Without ".gz".
    bool packed = false;
    timespec changed{};

    auto age() const { return std::tie(changed.tv_sec, changed.tv_nsec, id); }
};

// Agents can write here, so a link is never followed.
bool is_real(const std::string& path, mode_t type, struct stat& status) {
    return ::lstat(path.c_str(), &status) == 0 && (status.st_mode & S_IFMT) == type;
}

std::optional<Log> log_at(const std::string& id, const std::string& path) {
    struct stat status{};
    const bool plain = is_real(path, S_IFREG, status);
    if (!plain && !is_real(path + ".gz", S_IFREG, status)) {
        return std::nullopt;
    }
    return Log{id, path, !plain, status.st_mtim};
}

std::optional<Log> own_log(const std::string& runs, const std::string& id) {
    const std::string folder = runs + "/" + id;
    std::optional<Log> log = log_at(id, folder + own_ending);
    struct stat status{};
    return log && is_real(folder, S_IFDIR, status) ? log : std::nullopt;
}

// Those of other runs, and those of planning runs, each newest first.
std::array<std::vector<Log>, 2> find_logs(const std::string& runs) {
    const Row names = names_in(runs);
    std::array<std::vector<Log>, 2> pools;
    for (const std::string& name : names) {
        const std::string id = name.substr(0, name.find('.'));
        const bool is_kits =
            name == id + kit_ending || (name == id + kit_ending + ".gz" &&
                                        !std::ranges::binary_search(names, id + kit_ending));
        std::optional<Log> log = name == id ? own_log(runs, id)
                                 : is_kits
                                     ? log_at(id, fmt::format("{}/{}{}", runs, id, kit_ending))
                                     : std::nullopt;
        if (log) {
            pools.at(is_kits || std::ranges::binary_search(names, id + ".json") ? 1 : 0)
                .push_back(std::move(*log));
        }
    }
    for (std::vector<Log>& pool : pools) {
        std::ranges::sort(pool, std::greater(), &Log::age);
    }
    return pools;
}

// The copy keeps the log's time, and so its place in the order.
void pack(const Log& log) {
    const std::string draft = log.path + ".gz.new";
    ::unlink(draft.c_str());
    const Descriptor from = open_file(log.path, O_RDONLY | O_NOFOLLOW);
    GzipFile to(gzopen(draft.c_str(), "wbxe3"), gzclose);
    std::array<char, 1 << 16> bytes{};
    ssize_t count = -1;
    for (bool good = to != nullptr; good;) {
        count = TEMP_FAILURE_RETRY(::read(from.get(), bytes.data(), bytes.size()));
        good = count > 0 && gzwrite(to.get(), bytes.data(), static_cast<unsigned>(count)) == count;
    }
    const std::array times{log.changed, log.changed};
    if (count != 0 || gzclose(to.release()) != Z_OK ||
        ::utimensat(AT_FDCWD, draft.c_str(), times.data(), AT_SYMLINK_NOFOLLOW) != 0 ||
        ::rename(draft.c_str(), (log.path + ".gz").c_str()) != 0) {
        const int cause = errno;
        ::unlink(draft.c_str());
        throw io_error("compress", log.path, cause);
    }
}

class Retention {
public:
    Retention(const Host& host, fs::path runs) : host_(host), runs_(std::move(runs)) {}

    void apply(const Log& log, size_t rank, bool is_planning) {
        const std::string packed = log.path + ".gz";
        if (rank < plain_logs && !log.packed) {
            ::unlink(packed.c_str());  // A resume has exported it all again.
        }
        if (rank < plain_logs || (rank < kept_logs && log.packed) || is_going_on(log.id)) {
            return;
        }
        if (rank < kept_logs) {
            pack(log);
        } else {
            ::unlink(packed.c_str());
        }
        ::unlink(log.path.c_str());
        if (is_planning) {
            link_log(runs_, log.id);
        }
    }

private:
    bool is_going_on(const std::string& id) {
        if (!running_) {
            running_ = host_.get<std::vector<RunReport>>("journal.runs",
                                                         {{"running", true}, {"all", true}});
        }
        return std::ranges::count(*running_, id, &RunReport::id) > 0;
    }

    const Host& host_;
    fs::path runs_;
    std::optional<std::vector<RunReport>> running_;
};

}  // namespace

void retain_logs(const Host& host, const fs::path& project) {
    const fs::path runs = runs_folder(project);
    if (!is_folder(runs)) {
        return;
    }
    const Descriptor lock = lock_folder(runs);
    Retention retention(host, runs);
    const std::array<std::vector<Log>, 2> pools = find_logs(runs);
    for (const std::vector<Log>& pool : pools) {
        for (size_t rank = 0; rank < pool.size(); ++rank) {
            retention.apply(pool[rank], rank, &pool == &pools[1]);
        }
    }
}

void link_log(const fs::path& runs, const std::string& id) {
    const std::optional<Log> log = own_log(runs, id);
    for (const std::string ending : {"", ".gz"}) {
        const fs::path link = runs / fmt::format("{}{}{}", id, kit_ending, ending);
        std::error_code ignored;
        if (fs::is_symlink(link, ignored)) {
            fs::remove(link, ignored);
        }
        if (log && log->packed != ending.empty()) {
            fs::create_symlink(fmt::format("{}{}{}", id, own_ending, ending), link, ignored);
        }
    }
}

std::optional<std::string> read_log(const fs::path& runs, const std::string& id) {
    constexpr size_t most_bytes = size_t{64} << 20;
    std::optional<Log> log = own_log(runs, id);
    log = log ? log : log_at(id, runs / (id + kit_ending));
    if (!log) {
        return std::nullopt;
    }
    const std::string path = log->path + (log->packed ? ".gz" : "");
    const GzipFile file(gzopen(path.c_str(), "rbe"), gzclose);
    if (!file) {
        throw io_error("read", path);
    }
    std::string text;
    std::array<char, 1 << 16> bytes{};
    // What comes before any damage is still worth showing.
    for (int count = 1; count > 0 && text.size() < most_bytes;) {
        count = gzread(file.get(), bytes.data(), bytes.size());
        text.append(bytes.data(), static_cast<size_t>(std::max(count, 0)));
    }
    return text;
}

}  // namespace squads::history
