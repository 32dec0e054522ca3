// Runs checks, and never the same one twice on the same files.
#pragma once

#include <mutex>

#include "arrange.hpp"

namespace squads::git {

struct Failed {
    std::string command;
    CommandResult result;
};

// Which earlier results for the same tree stand. An agent may have changed what is in no tree: an
// ignored file, or in the user's checkout a submodule.
enum class Reuse { All, Passes, None };

// What is to be checked.
struct Subject {
    fs::path directory;
    std::string tree;  // Empty if git keeps no track of the files.
    Reuse reuse = Reuse::None;
    std::string label;
    std::function<void()> before;        // Called ahead of the first command that has to run.
    std::function<std::string()> after;  // Gives the tree as a command that passed has left it.
};

class Checks {
public:
    Checks(const Settings& settings, const fs::path& keep);

    // The first that fails.
    std::optional<Failed> run(const Host& host, const Row& commands, Subject subject);

    // Once in a run, before any task: a project whose check fails can accept no work.
    std::optional<Failure> guard(const Host& host, Subject subject);

    // Says so if the task's checks fail before it has begun, and returns what to tell its agent.
    std::string try_before(const Host& host, const Turn& turn, Subject subject);

    // Those that a task which has changed nothing still has to pass. A command, or a teammate who
    // was only asked something, does not answer for a project that was broken already.
    Row owed_for_no_change(const Turn& turn);

    // The result of a task's checks, for a receipt and, if one has failed, for the agent.
    Judgement judge(const Turn& turn, const Row& commands, const std::optional<Failed>& failed);

    // "exited with status 1"
    std::string ending_of(const CommandResult& result) const;
    static std::string hint_for(const CommandResult& result);

private:
    struct Memo {
        std::mutex running;
        std::optional<CommandResult> result;
    };

    Memo& memo(const std::string& tree, const std::string& command);
    void remember_pass(const std::string& tree, const std::string& command);

    const Settings& settings_;
    fs::path passes_;
    std::mutex mutex_;
    std::map<std::pair<std::string, std::string>, Memo> memos_;
    std::set<std::string> failed_before_;
};

// The end of a command's output, to follow a message.
std::string last_lines(const CommandResult& result);

std::string briefing_on(const Row& checks);

}  // namespace squads::git
