// A team of the stand-ins in worker/worker.cpp.
#pragma once

#include <squads/support/text.hpp>

#include "support/scratch.hpp"

namespace squads::testing {

struct WorkerNote {
    std::int64_t at_ns;
    std::string agent;
    std::string what;
    Words words;
};

inline void install_workers(Scratch& scratch, int work_ms) {
    make_folders(scratch.home / ".cache");
    fs::create_symlink(BUILD_DIR "/tests/worker", scratch.root / "bin/claude");
    scratch.variables["WORKER_LOG"] = scratch.home / ".cache/workers";
    scratch.variables["WORKER_MS"] = std::to_string(work_ms);
}

inline std::vector<WorkerNote> worker_notes(const Scratch& scratch) {
    std::vector<WorkerNote> notes;
    for (const std::string log = scratch.read(scratch.home / ".cache/workers");
         const std::string_view line : split(log, '\n')) {
        if (const std::vector<std::string_view> words = split(line, ' '); words.size() > 3) {
            notes.push_back({std::stoll(std::string(words[0])),
                             std::string(words[1]),
                             std::string(words[2]),
                             {words.begin() + 3, words.end()}});
        }
    }
    return notes;
}

// Empty if it has ended.
inline std::string proc_text(pid_t process, const std::string& name) {
    try {
        return read_file("/proc/" + std::to_string(process) + "/" + name);
    } catch (const Error&) {
        return {};
    }
}

inline std::vector<pid_t> processes_named(const Scratch& scratch, std::string_view beginning) {
    std::vector<pid_t> found = scratch.processes();
    std::erase_if(found, [&](pid_t process) {
        return !replace_all(proc_text(process, "cmdline"), {"\0", 1}, " ").starts_with(beginning);
    });
    return found;
}

}  // namespace squads::testing
