#include <squads/support/git.hpp>

#include "citations.hpp"

namespace squads::stories {
namespace {

Row walk_folder(const fs::path& workspace) {
    constexpr size_t most_files = 100'000;
    Row files;
    std::error_code error;
    for (fs::recursive_directory_iterator
             entry(workspace, fs::directory_options::skip_permission_denied, error),
         end;
         !error && entry != end && files.size() < most_files; entry.increment(error)) {
        const std::string name = entry->path().filename();
        if (std::error_code ignored; name.starts_with('.') || name == "node_modules") {
            entry.disable_recursion_pending();
        } else if (entry->is_regular_file(ignored)) {
            files.push_back(entry->path().lexically_relative(workspace));
        }
    }
    return files;
}

}  // namespace

Row project_files(const Host& host, const fs::path& workspace) {
    Row files;
    try {
        const std::string listed =
            Git(host, workspace).bytes({"ls-files", "-z", "-c", "-o", "--exclude-standard"});
        const std::vector<std::string_view> names = split(listed, '\0');
        files.assign(names.begin(), names.end());
    } catch (const Error&) {
        files = walk_folder(workspace);
    }
    std::erase_if(files, [](const std::string& file) {
        return ("/" + file).find("/.squad/") != std::string::npos;
    });
    std::ranges::sort(files);
    return files;
}

}  // namespace squads::stories
