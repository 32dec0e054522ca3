// A throwaway home and project, and commands run in them with a clean environment.
#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <squads/support/files.hpp>

namespace squads::testing {

using Words = std::vector<std::string>;

struct Result {
    int exit = 0;  // The exit code, or 128 plus the signal.
    std::string out;
    std::string err;
    std::chrono::steady_clock::time_point ended;

    Json json() const { return parse_json(out); }
};

class Child {
public:
    Child(pid_t pid, std::string files) : pid_(pid), files_(std::move(files)) {}
    Child(Child&& other) noexcept
        : pid_(std::exchange(other.pid_, 0)), files_(std::move(other.files_)) {}
    ~Child();

    pid_t pid() const { return pid_; }
    void signal(int number) const;
    std::string output_so_far() const;
    Result wait();

private:
    pid_t pid_;
    std::string files_;
};

class Scratch {
public:
    Scratch();
    Scratch(const Scratch&) = delete;
    ~Scratch();

    fs::path root;
    fs::path home;
    fs::path project;
    fs::path directory;  // Where commands start.
    std::string program = BUILD_DIR "/bin/squads";
    std::map<std::string, std::string> variables;

    // Paths are from the project.
    void write(const fs::path& path, std::string_view content) const;
    void write_program(const fs::path& path, std::string_view content) const;
    std::string read(const fs::path& path) const;  // Empty if it is not there.
    bool has(const fs::path& path) const { return fs::exists(project / path); }

    // Writes r.json with these steps.
    void recipe(const Json& steps) const;

    Child spawn(const Words& argv);
    Result shell(const std::string& command) { return spawn({"sh", "-c", command}).wait(); }
    Child start(Words arguments);
    Result squads(Words arguments) { return start(std::move(arguments)).wait(); }
    Json json(Words arguments);

    // Live processes that have this scratch's HOME.
    std::vector<pid_t> processes() const;

private:
    int children_ = 0;
};

// Returns false if it is still not so after 20 seconds.
bool eventually(const std::function<bool()>& condition);

// One task of a run's JSON.
Json task_of(const Json& run, std::string_view name);

}  // namespace squads::testing
