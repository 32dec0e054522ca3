#include "servers.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <squads/support/format.hpp>

namespace squads::sessions {
namespace {

// By what a descriptor of the socket leads to.
std::map<std::string, int> listening_ports() {
    constexpr size_t address = 1;
    constexpr size_t state = 3;
    constexpr size_t inode = 9;
    std::map<std::string, int> ports;
    for (const char* table : {"/proc/net/tcp", "/proc/net/tcp6"}) {
        const std::string text = read_file_if_present(table).value_or("");
        for (const std::string_view line : split(text, '\n')) {
            const Row fields = split_words(std::string(line));
            if (fields.size() > inode && fields[state] == "0A") {
                ports[fmt::format("socket:[{}]", fields[inode])] =
                    std::stoi(fields[address].substr(fields[address].find(':') + 1), nullptr, 16);
            }
        }
    }
    return ports;
}

std::optional<Server> as_server(pid_t pid, const std::map<std::string, int>& ports,
                                Locator& locator) {
    const std::optional<Process> process = is_users_own(pid) ? read_process(pid) : std::nullopt;
    const std::optional<fs::path> folder = folder_of(pid);
    if (!process || !folder || !locator.is_here(*folder)) {
        return std::nullopt;
    }
    Server server{pid, process->name, {}, *folder, format_iso_time(process->started_at())};
    server.members.push_back(*process);
    for (const std::string& file : open_files_of(pid)) {
        if (const auto port = ports.find(file); port != ports.end()) {
            server.ports.insert(port->second);
        }
    }
    return server.ports.empty() || !keeper_marks(*process).empty() ? std::nullopt
                                                                   : std::optional(server);
}

}  // namespace

std::vector<Server> find_servers(const Host& host, const std::vector<Session>& sessions) {
    // Outside a project, every program that was started in the folder would count.
    if (!project_has(host, {".agents", ".squad", ".git"})) {
        return {};
    }
    std::set<pid_t> passed_over{::getpid()};
    for (const Session& session : sessions) {
        for (const Process& member : session.assistant.value_or(Assistant()).members) {
            passed_over.insert(member.pid);
        }
    }
    const std::map<std::string, int> ports = listening_ports();
    Locator locator(host);
    std::vector<Server> listeners;
    for (const pid_t pid : ports.empty() ? std::vector<pid_t>() : all_pids()) {
        if (auto one = passed_over.contains(pid) ? std::nullopt : as_server(pid, ports, locator)) {
            listeners.push_back(std::move(*one));
        }
    }
    std::ranges::stable_sort(listeners, {}, [](const Server& one) { return one.members[0].start; });
    std::vector<Server> servers;
    for (Server& listener : listeners) {
        const Process& process = listener.members[0];
        const auto parent = std::ranges::find_if(servers, [&](const Server& server) {
            return std::ranges::count(server.members, process.parent, &Process::pid) > 0;
        });
        if (parent == servers.end()) {
            servers.push_back(std::move(listener));
        } else {
            parent->members.push_back(process);
            parent->ports.merge(listener.ports);
        }
    }
    return servers;
}

}  // namespace squads::sessions
