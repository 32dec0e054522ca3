// The git program, run by the host, so that nothing of it is left running.
#pragma once

#include <squads/host.hpp>
#include <squads/inventory.hpp>

namespace squads {

class Git {
public:
    Git(const Host& host, std::filesystem::path directory);

    // The same in another folder, with one more variable or setting, or with another time limit.
    Git in(std::filesystem::path directory) const;
    Git with(const std::string& name, std::string value) const;
    Git setting(const std::string& assignment) const;
    Git within(std::int64_t milliseconds) const;

    // These give its output, trimmed. One throws with git's own message, and one gives nothing.
    std::string run(const Row& arguments) const;
    std::optional<std::string> ask(const Row& arguments) const;

    // For input or output that is large or is not text. It throws as run() does.
    std::string bytes(const Row& arguments, std::string_view input = {}) const;

    // The same, for a command whose exit status says more than that it failed.
    ProcessResult outcome(const Row& arguments, std::string_view input = {}) const;
    static void require_success(const Row& arguments, const ProcessResult& result);

private:
    ProcessResult start(const Row& arguments, ProcessRequest request) const;

    const Host& host_;
    ProcessRequest request_;
};

}  // namespace squads
