// A run's readable folder in the project: task.txt, artifacts/, logs/, events.jsonl, summary.json.
#pragma once

#include <squads/host.hpp>

#include "journal/records.hpp"

namespace squads::runner {

// Safe to repeat.
void prepare_run_folder(const journal::RunRecord& run, const Plan& plan);

// `git clean -x` deletes the run's folder, so artifacts have spare copies until the run completes.
fs::path spare_folder(const Places& places, const journal::RunRecord& run);
void restore_run_folder(const Places& places, const journal::RunRecord& run, const Plan& plan);

// For a task that has no attempt to write it.
void write_artifact(const Places& places, const journal::RunRecord& run, const std::string& task,
                    std::string_view text);

// Where an attempt, such as "coder.2", puts the artifact that the one before it wrote.
inline std::string earlier_draft(const journal::RunRecord& run, const std::string& attempt) {
    return run.folder() + "/logs/" + attempt + ".earlier.md";
}

// A file that is created by its first bytes.
class LazyFile {
public:
    explicit LazyFile(std::string path) : path_(std::move(path)) {}

    void append(std::string_view bytes);
    bool exists() const { return static_cast<bool>(file_); }
    const std::string& path() const { return path_; }

private:
    std::string path_;
    Descriptor file_;
};

// Collects an attempt's answer, in little memory however long it is.
class Artifact {
public:
    // `draft` is where the answer of an attempt that fails is kept.
    Artifact(std::string path, std::string draft)
        : path_(std::move(path)), draft_(std::move(draft)) {}

    void append(std::string_view bytes);
    bool is_blank() const;

    // Whether the agent has put a file there itself.
    bool was_written() const;
    void remove() const;
    void move_aside(const std::string& path) const;
    // Copies it there. It stays in place for other tasks to read, but no longer counts as written.
    void supersede(const std::string& path);

    void keep_answer();
    void set_answer_aside();
    void sync() const;
    void keep_spare(const fs::path& folder) const;
    const LazyFile& draft() const { return draft_; }

private:
    std::string path_;
    std::string held_;
    LazyFile draft_;
    std::optional<fs::file_time_type> superseded_;
};

}  // namespace squads::runner
