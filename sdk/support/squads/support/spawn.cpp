#include <fcntl.h>
#include <spawn.h>
#include <unistd.h>

#include <csignal>
#include <squads/support/files.hpp>
#include <squads/support/spawn.hpp>

namespace squads {
namespace {

std::vector<std::string> changed_environment(const Environment& changes) {
    std::vector<std::string> entries;
    for (char** entry = environ; *entry != nullptr; ++entry) {
        const std::string_view text = *entry;
        if (!changes.contains(std::string(text.substr(0, text.find('='))))) {
            entries.emplace_back(text);
        }
    }
    for (const auto& [name, value] : changes) {
        if (value) {
            entries.push_back(name + "=" + *value);
        }
    }
    return entries;
}

std::vector<char*> pointers_to(const std::vector<std::string>& texts) {
    std::vector<char*> pointers;
    pointers.reserve(texts.size() + 1);
    for (const std::string& text : texts) {
        pointers.push_back(const_cast<char*>(text.c_str()));
    }
    pointers.push_back(nullptr);
    return pointers;
}

}  // namespace

pid_t spawn(const std::vector<std::string>& argv, const Environment& changes,
            const std::vector<int>& descriptors) {
    const auto count = static_cast<int>(descriptors.size());
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    // Copies above the targets, so that no dup2 overwrites a later one's source.
    std::vector<Descriptor> sources;
    for (const int descriptor : descriptors) {
        sources.emplace_back(::fcntl(descriptor, F_DUPFD_CLOEXEC, count));
        if (!sources.back()) {
            posix_spawn_file_actions_destroy(&actions);
            throw io_error("start", argv[0]);
        }
        posix_spawn_file_actions_adddup2(&actions, sources.back().get(),
                                         static_cast<int>(sources.size()) - 1);
    }
    posix_spawn_file_actions_addclosefrom_np(&actions, count);

    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    sigset_t all;
    sigfillset(&all);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGDEF);

    pid_t process = 0;
    const std::vector<std::string> entries = changed_environment(changes);
    const int error = ::posix_spawnp(&process, argv[0].c_str(), &actions, &attributes,
                                     pointers_to(argv).data(), pointers_to(entries).data());
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    if (error != 0) {
        throw io_error("start", argv[0], error);
    }
    return process;
}

}  // namespace squads
