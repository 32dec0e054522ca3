#include "layout.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <utf8proc.h>

#include <set>
#include <squads/support/locked_file.hpp>
#include <squads/support/markdown.hpp>

namespace squads::stories {
namespace {

constexpr std::string_view ignore_patterns =
#include "gitignore.txt.inc"
    ;

void refuse_link(const fs::path& path) {
    if (std::error_code ignored; fs::is_symlink(path, ignored)) {
        throw invalid("link", path.string() + " is a symbolic link",
                      "Put the file or folder itself there.");
    }
}

// Those of its .gitignore, without a leading slash. Git follows no link to one.
std::set<std::string> patterns_in(const fs::path& folder) {
    const fs::path path = folder / ".gitignore";
    std::error_code ignored;
    const std::string text = fs::is_symlink(path, ignored)
                                 ? ""
                                 : read_file_if_present(path, max_input_bytes).value_or("");
    std::set<std::string> patterns;
    for (const markdown::Line& line : markdown::split_lines(text)) {
        patterns.emplace(line.body.substr(line.body.starts_with('/') ? 1 : 0));
    }
    return patterns;
}

bool is_letter_or_digit(utf8proc_int32_t code) {
    const utf8proc_category_t category = utf8proc_category(code);
    return (category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_LO) ||
           (category >= UTF8PROC_CATEGORY_ND && category <= UTF8PROC_CATEGORY_NO);
}

}  // namespace

Descriptor Layout::lock() const {
    make_folders(root());
    return lock_folder(root());
}

void Layout::make(const fs::path& folder) const {
    fs::path reached = root();
    for (const fs::path& step : folder.lexically_relative(root())) {
        reached /= step;
        refuse_link(reached);
    }
    make_folders(folder);
}

std::string slug_of(std::string_view text) {
    constexpr size_t most_characters = 80;
    constexpr size_t most_bytes = 160;  // A file's name has 255.
    const std::string folded = fold_case(text);
    std::string slug;
    size_t characters = 0;
    for (std::string_view rest = folded;
         !rest.empty() && characters < most_characters && slug.size() < most_bytes;) {
        utf8proc_int32_t code = 0;
        const utf8proc_ssize_t size =
            utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(rest.data()),
                             static_cast<utf8proc_ssize_t>(rest.size()), &code);
        const std::string_view bytes = rest.substr(0, size > 0 ? static_cast<size_t>(size) : 1);
        rest.remove_prefix(bytes.size());
        const bool kept = size > 0 && is_letter_or_digit(code);
        if (kept || (!slug.empty() && !slug.ends_with('-'))) {
            slug += kept ? bytes : "-";
            ++characters;
        }
    }
    return slug.substr(0, slug.find_last_not_of('-') + 1);
}

std::string format_number(int number) {
    return fmt::format("{:02}", number);
}

std::string read_own_file(const fs::path& path) {
    refuse_link(path);
    std::string bytes = read_file(path, max_input_bytes);
    require_utf8(bytes, path);
    return bytes;
}

std::string revision_of(std::string_view bytes) {
    return fmt::format("{:016x}", std::hash<std::string_view>()(bytes));
}

Row missing_ignore_patterns(const Layout& layout) {
    const std::set<std::string> outer = patterns_in(layout.project);
    const std::set<std::string> own = patterns_in(layout.root());
    if (outer.contains(".squad/") || outer.contains(".squad")) {
        return {};
    }
    Row missing;
    for (const std::string_view pattern : split(trim(ignore_patterns), '\n')) {
        const std::string path(pattern.substr(1));
        if (!own.contains(path) && !outer.contains(".squad/" + path)) {
            missing.emplace_back(pattern);
        }
    }
    return missing;
}

void keep_ignore_patterns(const Layout& layout) {
    const fs::path path = layout.root() / ".gitignore";
    const Row missing = missing_ignore_patterns(layout);
    if (std::error_code ignored; missing.empty() || fs::is_symlink(path, ignored)) {
        return;
    }
    // No LockedFile, since the caller may hold this folder's lock.
    const std::string text = read_file_if_present(path, max_input_bytes).value_or("");
    const std::string_view end = markdown::line_end_of(text);
    write_all(open_file(path, O_WRONLY | O_CREAT | O_APPEND),
              fmt::format("{}{}{}", text.empty() || text.ends_with('\n') ? "" : end,
                          fmt::join(missing, end), end),
              path);
}

}  // namespace squads::stories
