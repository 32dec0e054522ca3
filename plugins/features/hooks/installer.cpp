#include "installer.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <functional>
#include <squads/support/locked_file.hpp>

#include "stamp.hpp"
#include "toml_server.hpp"

namespace squads::hooks {
namespace {

// What a file should hold, given what it holds.
using Edit = std::function<Content(const Content&)>;

Content edit_own_file(const Job& job, const fs::path& path, const Content& now,
                      std::string_view text) {
    const bool installing = job.direction == Direction::Install;
    const Author author = now ? author_of(path, *now) : Author::Us;
    if (author != Author::Us && !job.force) {
        throw invalid(
            not_ours,
            fmt::format("{} {}", path.string(),
                        author == Author::Other ? "was not written by squads" : "has been edited"),
            installing ? "Add --force to replace it." : "Add --force to remove it.");
    }
    if (!installing) {
        return std::nullopt;
    }
    const std::string wanted = stamped(path, text);
    return now && replace_all(*now, "\r\n", "\n") == wanted ? now : wanted;
}

Content edit_hook(const Job& job, const Assistant& assistant, Part part, const fs::path& path,
                  const Content& now) {
    if (!assistant.entry) {
        return edit_own_file(job, path, now, script_text(assistant, job.programs));
    }
    EntryShape shape = *assistant.entry;
    shape.event = part == Part::Hook ? shape.event : assistant.prompt_event;
    const std::string arguments =
        (part == Part::Hook ? "session-start " : "prompt ") + assistant.name;
    return job.direction == Direction::Install
               ? with_entry(path, now, shape, {arguments, assistant.project_variable, job.programs})
               : without_entry(path, now, shape);
}

Content edit_server(const Job& job, const ServerShape& shape, const fs::path& path,
                    const Content& now) {
    const bool toml = path.extension() == ".toml";
    if (job.direction == Direction::Install) {
        return (toml ? with_toml_server : with_server)(path, now, shape, job.programs.front());
    }
    return toml ? without_toml_server(path, now) : without_server(path, now, shape);
}

std::string skill_name(Part part) {
    return part == Part::Skill ? "squad" : std::string(name_of(part).substr(1));
}

bool is_skill(Part part) {
    return part == Part::Skill || part == Part::Team || part == Part::Swarm;
}

Content edit_part(const Job& job, const Assistant& assistant, Part part, const fs::path& path,
                  const Content& now) {
    if (is_skill(part)) {
        return edit_own_file(job, path, now, skill_text(skill_name(part)));
    }
    Content after;
    if (part == Part::Server) {
        after = edit_server(job, *assistant.server, path, now);
    } else if (part != Part::StatusLine) {
        after = edit_hook(job, assistant, part, path, now);
    } else if (job.direction == Direction::Install) {
        after = with_status_line(path, now, {"status-line", "", job.programs});
    } else {
        after = without_status_line(path, now);
    }
    // The user has linked the settings to their dotfiles since, and the link is theirs.
    if (now && !after && path.extension() != ".js" && fs::is_symlink(path)) {
        return path.extension() == ".json" ? "{}\n" : "";
    }
    return after;
}

// In the order of installing. The first entry in a file notes what was added to hold the others
// too, so uninstalling goes backwards.
std::vector<Part> parts_of(const Job& job, const Assistant& assistant) {
    using enum Part;
    // A project's status line would take the place of each user's own.
    const std::vector<std::pair<Part, bool>> all{
        {Skill, true},
        {Team, !assistant.script_commands},
        {Swarm, !assistant.script_commands},
        {Hook, true},
        {PromptHook, !assistant.prompt_event.empty()},
        {StatusLine, assistant.status_line && !job.project},
        {Server, assistant.server.has_value()}};
    std::vector<Part> parts;
    for (const auto& [part, wanted] : all) {
        if (wanted) {
            parts.insert(job.direction == Direction::Install ? parts.end() : parts.begin(), part);
        }
    }
    return parts;
}

// From the folder's base.
fs::path file_of(const Job& job, const Assistant& assistant, const Folder& folder, Part part) {
    if (is_skill(part)) {
        return folder.below / "skills" / skill_name(part) / "SKILL.md";
    }
    if (part != Part::Server) {
        return folder.below / assistant.hook_file;
    }
    const ServerShape& shape = *assistant.server;
    const fs::path file = job.project ? shape.project_file : shape.user_file;
    return shape.from_base ? file : folder.below / file;
}

// Returns what the file held and what it holds now, or would.
std::pair<Content, Content> rewrite(const fs::path& path, const Edit& edit, bool dry_run) {
    if (fs::exists(path) && !is_file(path)) {
        throw failed("io", fmt::format("{} is not a regular file", path.string()));
    }
    Content before = read_file_if_present(path, max_input_bytes);
    Content after = edit(before);
    // Locking creates the folder, so it waits until there is something to write.
    if (dry_run || after == before) {
        return {before, after};
    }
    LockedFile file(path, max_input_bytes);
    before = file.exists() ? Content(file.text()) : std::nullopt;
    after = edit(before);
    if (after) {
        file.assign(*after);
        file.commit();
    } else if (before && ::unlink(path.c_str()) != 0) {
        throw io_error("remove", path);
    }
    return {before, after};
}

// rmdir() spares links, and folders that hold anything.
void remove_empty_folders(const fs::path& base, fs::path below) {
    while (!below.empty() && ::rmdir((base / below).c_str()) == 0) {
        below = below.parent_path();
    }
}

// The change comes with the outcome that it is to have if it does change the file.
void carry_out(const Job& job, const Assistant& assistant, const Folder& folder, Change& change) {
    const Edit edit = [&](const Content& now) {
        return edit_part(job, assistant, change.part, change.path, now);
    };
    try {
        const auto [before, after] = rewrite(change.path, edit, job.dry_run);
        if (before == after) {
            change.outcome = Outcome::Unchanged;
        } else if (!job.dry_run && !after) {
            remove_empty_folders(folder.base,
                                 file_of(job, assistant, folder, change.part).parent_path());
        } else if (!job.dry_run && !before && change.part == Part::Server && !job.project) {
            // Assistants go on to keep secrets in these files.
            fs::permissions(change.path, fs::perms::owner_read | fs::perms::owner_write);
        }
    } catch (...) {
        change.problem = current_error().problem();
        change.outcome = change.problem->code == not_ours ? Outcome::Kept : Outcome::Failed;
    }
}

}  // namespace

std::vector<Change> apply(const Job& job, const Assistant& assistant, const Folder& folder) {
    std::vector<Change> changes;
    for (const Part part : parts_of(job, assistant)) {
        const fs::path path = folder.base / file_of(job, assistant, folder, part);
        const Outcome installed = is_file(path) ? Outcome::Updated : Outcome::Created;
        changes.push_back({assistant.name, part, path,
                           job.direction == Direction::Install ? installed : Outcome::Removed});
    }
    for (Change& change : changes) {
        carry_out(job, assistant, folder, change);
    }
    return changes;
}

}  // namespace squads::hooks
