#include "project_files.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <set>
#include <squads/support/format.hpp>

#include "listing.hpp"
#include "secrecy.hpp"

namespace squads::api {
namespace {

Error withheld_error(const std::string& path, std::string_view why) {
    return failed(withheld_code, fmt::format("{} is withheld: {}", path, why));
}

bool lies_in(const fs::path& folder, const fs::path& path) {
    return !folder.empty() && (path / "").native().starts_with((folder / "").native());
}

// A link that appears after the path was resolved makes this fail, and a FIFO cannot block it.
Descriptor open_without_links(const fs::path& path) {
    Descriptor at = open_file("/", O_PATH);
    for (const fs::path& name : path.parent_path().relative_path()) {
        at = Descriptor(
            ::openat(at.get(), name.c_str(), O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
    }
    return Descriptor(::openat(at.get(), path.filename().c_str(),
                               O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC));
}

// Where links with a secret's name lead. Git may ignore the links, so the folders are read.
std::vector<fs::path> linked_secrets(const fs::path& root, const Row& files) {
    std::set<fs::path> folders{"", ".squad"};
    for (const fs::path file : files) {
        fs::path folder = file.parent_path();
        while (folders.insert(folder).second) {
            folder = folder.parent_path();
        }
    }
    std::vector<fs::path> targets;
    std::error_code unreadable;
    for (const fs::path& folder : folders) {
        for (const auto& entry : fs::directory_iterator(root / folder, unreadable)) {
            if (entry.is_symlink(unreadable) &&
                is_secret_path((folder / entry.path().filename()).native())) {
                targets.push_back(fs::canonical(entry.path(), unreadable));
            }
        }
    }
    std::erase_if(targets, [&](const fs::path& target) { return lies_in(target, root); });
    return targets;
}

}  // namespace

ProjectFiles::ProjectFiles(const AttemptSpec& spec)
    : root_(fs::canonical(spec.workspace)), scratch_(spec.scratch) {
    // A project could hold a link in the place of the folder itself.
    if (const fs::path folder = spec.artifact_dir; is_folder(folder)) {
        artifacts_ = fs::canonical(folder.parent_path()) / folder.filename();
    }
}

const Row& ProjectFiles::visible() {
    if (!visible_) {
        visible_ = unignored_files(root_, scratch_);
        for (const fs::path& target : linked_secrets(root_, *visible_)) {
            std::erase_if(*visible_,
                          [&](const std::string& name) { return lies_in(target, root_ / name); });
        }
        std::erase_if(*visible_, is_secret_path);
        for (const std::string& name : artifacts_.empty() ? Row() : names_in(artifacts_)) {
            if (!is_secret_path(name)) {
                visible_->push_back(artifacts_ / name);
            }
        }
        std::ranges::sort(*visible_);
    }
    return *visible_;
}

std::string ProjectFiles::locate(const std::string& path) const {
    std::error_code unresolved;
    fs::path real = fs::weakly_canonical(root_ / path, unresolved);
    real = real.has_filename() ? real : real.parent_path();
    if (unresolved || path.find('\0') != std::string::npos) {
        throw failed("path", fmt::format("{} leads nowhere", printable_line(path)));
    }
    if (lies_in(artifacts_, real)) {
        return real;
    }
    if (!lies_in(root_, real)) {
        throw withheld_error(path, "it is outside the project");
    }
    std::string name = real == root_ ? "" : real.lexically_relative(root_).native();
    const fs::path asked = (root_ / path).lexically_normal().lexically_relative(root_);
    if (is_secret_path(name) || is_secret_path(asked.native())) {
        throw withheld_error(path, "it may hold secrets");
    }
    return name;
}

Row ProjectFiles::below(const std::string& path) {
    const std::string name = locate(path);
    const Row& all = visible();
    if (std::ranges::binary_search(all, name)) {
        return {name};
    }
    const std::string folder = name.empty() ? "" : name + "/";
    Row found;
    for (auto file = std::ranges::lower_bound(all, folder);
         file != all.end() && file->starts_with(folder); ++file) {
        if (!name.empty() || !file->starts_with('/')) {
            found.push_back(*file);
        }
    }
    if (std::error_code missing; found.empty() && !name.empty()) {
        if (!fs::exists(root_ / name, missing)) {
            throw failed("path", fmt::format("there is no {}", path));
        }
        if (!fs::is_empty(root_ / name, missing) || !is_folder(root_ / name)) {
            throw withheld_error(path, "git ignores it, or it may hold secrets");
        }
    }
    return found;
}

std::string ProjectFiles::read(const std::string& path) {
    const std::string name = locate(path);
    if (!std::ranges::binary_search(visible(), name)) {
        below(path);  // It knows the other reasons.
        throw failed("path", fmt::format("{} is a folder", path));
    }
    const Descriptor file = open_without_links(root_ / name);
    struct stat status{};
    if (!file || ::fstat(file.get(), &status) != 0 || !S_ISREG(status.st_mode)) {
        throw failed("path", fmt::format("{} is no file that can be read", path));
    }
    // The host keeps a second link to each artifact.
    if (status.st_nlink > 1 && !name.starts_with('/')) {
        throw withheld_error(path, "it is a hard link, and its other name may be a secret's");
    }
    if (static_cast<size_t>(status.st_size) > max_input_bytes) {
        throw failed("limit",
                     fmt::format("{} is larger than {}", path, format_bytes(max_input_bytes)));
    }
    std::string text(static_cast<size_t>(status.st_size), '\0');
    const ssize_t count = ::read(file.get(), text.data(), text.size());
    if (count < 0) {
        throw io_error("read", path);
    }
    text.resize(static_cast<size_t>(count));
    if (text.find('\0') != std::string::npos) {
        throw failed("encoding", fmt::format("{} is not text", path));
    }
    return without_secrets(std::move(text));
}

}  // namespace squads::api
