#include "runner/run_folder.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <squads/support/text.hpp>

namespace squads::runner {

void prepare_run_folder(const journal::RunRecord& run, const Plan& plan) {
    const fs::path folder = run.folder();
    make_folders(run.artifact_folder());
    // It ignores itself too, so no file of the user's has to change.
    if (const fs::path ignore = folder.parent_path() / ".gitignore"; !is_file(ignore)) {
        create_file(ignore, "*\n");
    }
    write_file(folder / "task.txt", plan.task);
    ::unlink((folder / "summary.json").c_str());
}

fs::path spare_folder(const Places& places, const journal::RunRecord& run) {
    return places.state / "spares" / run.id;
}

void restore_run_folder(const Places& places, const journal::RunRecord& run, const Plan& plan) {
    bool planted = false;
    // Through a link that an agent left, we would write where it cannot.
    for (const std::string& folder : {run.folder(), run.artifact_folder(), run.folder() + "/logs",
                                      run.folder() + "/task.txt"}) {
        std::error_code ignored;
        planted |= fs::is_symlink(folder, ignored) && fs::remove(folder, ignored);
    }
    if (planted || !is_file(run.folder() + "/task.txt")) {
        prepare_run_folder(run, plan);
        const fs::path spares = spare_folder(places, run) / "artifacts";
        for (const std::string& name : names_in(spares)) {
            if (const fs::path artifact = run.artifact_folder() + "/" + name; !is_file(artifact)) {
                write_file(artifact, read_plain_file(spares / name));
            }
        }
    }
}

void write_artifact(const Places& places, const journal::RunRecord& run, const std::string& task,
                    std::string_view text) {
    make_folders(run.artifact_folder());
    Artifact artifact(run.artifact(task), "");
    artifact.remove();
    write_file(run.artifact(task), text);
    artifact.keep_spare(spare_folder(places, run) / "artifacts");
}

void LazyFile::append(std::string_view bytes) {
    if (bytes.empty()) {
        return;
    }
    if (!file_) {
        make_folders(fs::path(path_).parent_path());
        file_ = open_file(path_, O_WRONLY | O_CREAT | O_APPEND | O_NOFOLLOW);
    }
    write_all(file_, bytes, path_);
}

void Artifact::append(std::string_view bytes) {
    constexpr size_t most_held = 256 << 10;
    held_ += bytes;
    if (held_.size() > most_held) {
        set_answer_aside();
    }
}

bool Artifact::is_blank() const {
    return !draft_.exists() && trim(held_).empty();
}

bool Artifact::was_written() const {
    struct stat status{};
    return ::lstat(path_.c_str(), &status) == 0 && S_ISREG(status.st_mode) && status.st_size > 0 &&
           (!superseded_ || superseded_ != fs::last_write_time(path_));
}

void Artifact::remove() const {
    ::unlink(path_.c_str());
}

void Artifact::move_aside(const std::string& path) const {
    if (was_written()) {
        make_folders(fs::path(path).parent_path());
        fs::rename(path_, path);
    }
}

void Artifact::supersede(const std::string& path) {
    if (was_written()) {
        make_folders(fs::path(path).parent_path());
        write_file(path, read_plain_file(path_));
        // Set back, since the clock of files is too coarse to tell a quick rewrite from this.
        fs::last_write_time(path_, fs::last_write_time(path_) - std::chrono::seconds(2));
        superseded_ = fs::last_write_time(path_);
    }
}

// The artifact itself is safe, so a disk with no room for the spare is no reason to stop.
void Artifact::keep_spare(const fs::path& folder) const {
    std::error_code error;
    const fs::path spare = folder / fs::path(path_).filename();
    fs::create_directories(folder, error);
    fs::remove(spare, error);
    try {
        if (::link(path_.c_str(), spare.c_str()) != 0) {
            write_file(spare, read_plain_file(path_));
        }
    } catch (const Error&) {
        fs::remove(spare, error);
    }
}

void Artifact::keep_answer() {
    if (!draft_.exists()) {
        write_file(path_, held_);
        return;
    }
    set_answer_aside();
    if (::rename(draft_.path().c_str(), path_.c_str()) != 0) {
        throw io_error("write", path_);
    }
}

void Artifact::set_answer_aside() {
    draft_.append(held_);
    held_.clear();
}

void Artifact::sync() const {
    sync_path(path_);
    sync_path(fs::path(path_).parent_path());
}

}  // namespace squads::runner
