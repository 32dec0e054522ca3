// Files and descriptors. Every failure is an Error that names the path and the cause.
#pragma once

#include <cerrno>
#include <filesystem>
#include <limits>
#include <optional>
#include <squads/error.hpp>
#include <squads/support/text.hpp>
#include <string>
#include <utility>
#include <vector>

namespace squads {

namespace fs = std::filesystem;

// The most that a file written by a user may hold.
inline constexpr size_t max_input_bytes = size_t{16} << 20;

class Descriptor {
public:
    Descriptor() = default;
    explicit Descriptor(int number) : number_(number) {}
    Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
    Descriptor& operator=(Descriptor&& other) noexcept {
        std::swap(number_, other.number_);
        return *this;
    }
    ~Descriptor() { close(); }

    int get() const { return number_; }
    explicit operator bool() const { return number_ >= 0; }
    void close();

private:
    int number_ = -1;
};

// "cannot <action> <path>: <cause>"
Error io_error(std::string_view action, const fs::path& path, int number = errno);

Descriptor open_file(const fs::path& path, int flags, unsigned mode = 0666);
void write_all(const Descriptor& file, std::string_view bytes, const fs::path& path);

// Nothing if the file does not exist. A file above `limit` is refused as invalid.
std::optional<std::string> read_file_if_present(const fs::path& path,
                                                size_t limit = std::numeric_limits<size_t>::max());
std::string read_file(const fs::path& path, size_t limit = std::numeric_limits<size_t>::max());

// For a folder that agents write: it refuses a link, through which they could have us read what
// they cannot, and anything else that is no ordinary file.
std::string read_plain_file(const fs::path& path,
                            size_t limit = std::numeric_limits<size_t>::max());

// As much of that part as the file has.
std::string read_span(const fs::path& path, Span span);

// Refuses a file that is not text, naming the line.
void require_utf8(std::string_view bytes, const fs::path& path);

// For files that nobody reads until the writer says so.
void write_file(const fs::path& path, std::string_view bytes, unsigned mode = 0666);

// Readers see the old content or the new, never a part.
void replace_file(const fs::path& path, std::string_view bytes);

// Returns false, and changes nothing, if the file exists.
bool create_file(const fs::path& path, std::string_view bytes);

// Puts a file or folder on the disk.
void sync_path(const fs::path& path);

void make_folders(const fs::path& path);
bool is_file(const fs::path& path);
bool is_folder(const fs::path& path);

// The names in a folder, sorted; none if it does not exist or cannot be read.
std::vector<std::string> names_in(const fs::path& folder);

// The file in the cache for one kind of data about one folder. Its own folder is private.
fs::path cache_file(const fs::path& cache, std::string_view kind, const fs::path& about);

// Where PATH finds a program.
std::optional<fs::path> find_program(const std::string& name);

// The value of an environment variable; empty if it is not set.
std::string environment(const char* name);

// A path as the user would type it in `current`.
std::string display_path(const fs::path& path, const fs::path& current);

}  // namespace squads
