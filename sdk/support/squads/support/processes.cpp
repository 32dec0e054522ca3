#include <fmt/format.h>
#include <sys/wait.h>
#include <unistd.h>
#include <thread>

#include <map>
#include <squads/support/files.hpp>
#include <squads/support/processes.hpp>

namespace squads {
namespace {

// Empty if it has ended, or is another user's.
std::string proc_file(pid_t process, const char* name) {
    try {
        return read_file(fmt::format("/proc/{}/{}", process, name));
    } catch (const Error&) {
        return {};
    }
}

struct ProcessStatus {
    pid_t parent = 0;
    long ticks = 0;  // With those of the children that it has waited for.
};

ProcessStatus status_of(pid_t process) {
    const std::string text = proc_file(process, "stat");
    const std::vector<std::string_view> fields =
        split(std::string_view(text).substr(text.rfind(')') + 1), ' ');
    const auto number = [&](size_t field) {
        return field < fields.size() ? std::strtol(std::string(fields[field]).c_str(), nullptr, 10)
                                     : 0;
    };
    return {static_cast<pid_t>(number(2)), number(12) + number(13) + number(14) + number(15)};
}

}  // namespace

std::vector<pid_t> lineage_of(pid_t process) {
    std::vector<pid_t> lineage;
    for (; process > 0; process = status_of(process).parent) {
        lineage.push_back(process);
    }
    return lineage;
}

// A keeper's first argument is the mark, and no descendant can leave it or change that.
std::string enclosing_attempt(pid_t process) {
    for (const pid_t ancestor : lineage_of(process)) {
        const std::string line = proc_file(ancestor, "cmdline");
        if (const auto words = split(line, '\0');
            words.size() > 1 && words[0].ends_with("/squads/keeper")) {
            return std::string(words[1]);
        }
    }
    return {};
}

long tree_cpu_ms(pid_t root) {
    std::multimap<pid_t, std::pair<pid_t, long>> children;
    for (const std::string& name : names_in("/proc")) {
        if (const auto process = static_cast<pid_t>(std::strtol(name.c_str(), nullptr, 10))) {
            const ProcessStatus status = status_of(process);
            children.emplace(status.parent, std::pair(process, status.ticks));
        }
    }
    long ticks = status_of(root).ticks;
    for (std::vector<pid_t> parents{root}; !parents.empty();) {
        const auto [first, last] = children.equal_range(parents.back());
        parents.pop_back();
        for (auto child = first; child != last; ++child) {
            parents.push_back(child->second.first);
            ticks += child->second.second;
        }
        children.erase(first, last);
    }
    return ticks * 1000 / ::sysconf(_SC_CLK_TCK);
}

void reap_later(pid_t child) {
    std::thread([child] { TEMP_FAILURE_RETRY(::waitpid(child, nullptr, 0)); }).detach();
}

}  // namespace squads
