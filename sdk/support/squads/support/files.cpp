#include <dirent.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <squads/support/files.hpp>
#include <squads/support/format.hpp>
#include <squads/support/text.hpp>

namespace squads {
namespace {

// A complete file beside `path`, which is removed unless it has been moved into place.
class Draft {
public:
    Draft(const fs::path& path, std::string_view bytes)
        : path_(path.parent_path() / fmt::format(".{}.{}", path.filename().string(), ::gettid())) {
        try {
            write_file(path_, bytes);
        } catch (const Error&) {
            const int cause = errno;
            ::unlink(path_.c_str());
            throw io_error("write", path, cause);
        }
    }
    Draft(const Draft&) = delete;
    Draft& operator=(const Draft&) = delete;
    ~Draft() { ::unlink(path_.c_str()); }

    const char* name() const { return path_.c_str(); }

private:
    fs::path path_;
};

bool has_type(const fs::path& path, mode_t type) {
    struct stat status{};
    return ::stat(path.c_str(), &status) == 0 && (status.st_mode & S_IFMT) == type;
}

}  // namespace

void Descriptor::close() {
    if (number_ >= 0) {
        ::close(std::exchange(number_, -1));
    }
}

Error io_error(std::string_view action, const fs::path& path, int number) {
    const bool full = number == ENOSPC || number == EDQUOT;
    return failed(full ? "disk_full" : "io",
                  fmt::format("cannot {} {}: {}", action, path.string(),
                              std::generic_category().message(number)),
                  full ? "Free some disk space." : "");
}

Descriptor open_file(const fs::path& path, int flags, unsigned mode) {
    Descriptor file(::open(path.c_str(), flags | O_CLOEXEC, mode));
    if (!file) {
        throw io_error((flags & O_ACCMODE) == O_RDONLY ? "read" : "write", path);
    }
    return file;
}

void write_all(const Descriptor& file, std::string_view bytes, const fs::path& path) {
    while (!bytes.empty()) {
        const ssize_t written = TEMP_FAILURE_RETRY(::write(file.get(), bytes.data(), bytes.size()));
        if (written < 0) {
            throw io_error("write", path);
        }
        bytes.remove_prefix(static_cast<size_t>(written));
    }
}

static std::string read_whole(const Descriptor& file, const fs::path& path, size_t limit) {
    struct stat status{};
    if (!file || ::fstat(file.get(), &status) != 0) {
        throw io_error("read", path);
    }
    // The size is only a first guess: pipes and /proc report none.
    std::string content;
    size_t size = 0;
    auto expected = static_cast<size_t>(status.st_size);
    while (expected <= limit) {
        if (size == content.size()) {
            content.resize(size == 0 && expected > 0 ? expected + 1 : 2 * size + 4096);
        }
        const ssize_t count =
            TEMP_FAILURE_RETRY(::read(file.get(), &content[size], content.size() - size));
        if (count < 0) {
            throw io_error("read", path);
        }
        if (count == 0) {
            content.resize(size);
            return content;
        }
        size += static_cast<size_t>(count);
        expected = size;
    }
    throw invalid("limit", fmt::format("{} is larger than the limit of {}", path.string(),
                                       format_bytes(limit)));
}

std::optional<std::string> read_file_if_present(const fs::path& path, size_t limit) {
    const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
    if (!file && (errno == ENOENT || errno == ENOTDIR)) {
        return std::nullopt;
    }
    return read_whole(file, path, limit);
}

std::string read_file(const fs::path& path, size_t limit) {
    std::optional<std::string> content = read_file_if_present(path, limit);
    if (!content) {
        throw io_error("read", path, ENOENT);
    }
    return std::move(*content);
}

std::string read_plain_file(const fs::path& path, size_t limit) {
    const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK));
    struct stat status{};
    if (!file && errno != ELOOP) {
        throw io_error("read", path);
    }
    if (::fstat(file.get(), &status) != 0 || !S_ISREG(status.st_mode)) {
        throw failed("io", fmt::format("cannot read {}: it is no ordinary file", path.string()));
    }
    return read_whole(file, path, limit);
}

std::string read_span(const fs::path& path, Span span) {
    std::string bytes(span.end - span.begin, '\0');
    const ssize_t count = ::pread(open_file(path, O_RDONLY).get(), bytes.data(), bytes.size(),
                                  static_cast<off_t>(span.begin));
    if (count < 0) {
        throw io_error("read", path);
    }
    bytes.resize(static_cast<size_t>(count));
    return bytes;
}

void require_utf8(std::string_view bytes, const fs::path& path) {
    const size_t fault = std::min(find_invalid_utf8(bytes), bytes.find('\0'));
    if (fault != std::string::npos) {
        throw invalid("encoding",
                      fmt::format("{}:{}: this is not UTF-8 text", path.string(),
                                  1 + std::ranges::count(bytes.substr(0, fault), '\n')),
                      "Save the file as UTF-8.");
    }
}

void write_file(const fs::path& path, std::string_view bytes, unsigned mode) {
    write_all(open_file(path, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW, mode), bytes, path);
}

void replace_file(const fs::path& path, std::string_view bytes) {
    const Draft draft(path, bytes);
    if (::rename(draft.name(), path.c_str()) != 0) {
        throw io_error("write", path);
    }
}

bool create_file(const fs::path& path, std::string_view bytes) {
    const Draft draft(path, bytes);
    if (::renameat2(AT_FDCWD, draft.name(), AT_FDCWD, path.c_str(), RENAME_NOREPLACE) == 0) {
        return true;
    }
    // Network file systems refuse the flag, and have hard links instead.
    if (errno == EINVAL && ::link(draft.name(), path.c_str()) == 0) {
        return true;
    }
    if (errno != EEXIST) {
        throw io_error("write", path);
    }
    return false;
}

void sync_path(const fs::path& path) {
    if (::fsync(open_file(path, O_RDONLY).get()) != 0 && errno != EINVAL) {
        throw io_error("write", path);
    }
}

void make_folders(const fs::path& path) {
    std::error_code error;
    fs::create_directories(path, error);
    if (error) {
        throw io_error("create", path, error.value());
    }
}

bool is_file(const fs::path& path) {
    return has_type(path, S_IFREG);
}

bool is_folder(const fs::path& path) {
    return has_type(path, S_IFDIR);
}

std::vector<std::string> names_in(const fs::path& folder) {
    std::vector<std::string> names;
    // A directory_iterator would take twice as long, to make a path of each.
    const std::unique_ptr<DIR, int (*)(DIR*)> entries(::opendir(folder.c_str()), ::closedir);
    while (const dirent* entry = entries ? ::readdir(entries.get()) : nullptr) {
        if (const std::string_view name = entry->d_name; name != "." && name != "..") {
            names.emplace_back(name);
        }
    }
    std::ranges::sort(names);
    return names;
}

fs::path cache_file(const fs::path& cache, std::string_view kind, const fs::path& about) {
    const fs::path folder = cache / kind;
    if (std::error_code ignored; fs::create_directories(folder, ignored)) {
        ::chmod(folder.c_str(), 0700);
    }
    return folder / fmt::format("{:016x}", std::hash<std::string>()(about.native()));
}

std::optional<fs::path> find_program(const std::string& name) {
    const std::string search_path = environment("PATH");
    for (const std::string_view folder : split(search_path, ':')) {
        const fs::path path = fs::path(folder) / name;
        if (is_file(path) && ::access(path.c_str(), X_OK) == 0) {
            return fs::absolute(path);
        }
    }
    return std::nullopt;
}

std::string environment(const char* name) {
    const char* value = std::getenv(name);
    return value == nullptr ? "" : value;
}

std::string display_path(const fs::path& path, const fs::path& current) {
    const std::string prefix = (current / "").string();
    const std::string& whole = path.native();
    return whole.starts_with(prefix) && prefix.size() > 1 ? whole.substr(prefix.size()) : whole;
}

}  // namespace squads
