// Confines a process's writes with Landlock. Reading, running programs and the network stay open.
#pragma once

#include <fcntl.h>
#include <linux/landlock.h>
#include <linux/openat2.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstdint>
#include <span>

namespace squads::keeper {

inline long landlock_version() {
    static const long version =
        syscall(SYS_landlock_create_ruleset, nullptr, 0, LANDLOCK_CREATE_RULESET_VERSION);
    return version;
}

// Under the first version, no file could be moved from one folder to another.
inline bool can_confine() {
    return landlock_version() >= 2;
}

// For this process and all that it starts. A path that does not exist or holds a symbolic link is
// passed over. Returns false, with errno set, if it fails.
inline bool confine_writes(std::span<char*> writable) {
    constexpr std::uint64_t truncate = 1U << 14;  // Older headers have no name for it.
    const std::uint64_t on_files =
        LANDLOCK_ACCESS_FS_WRITE_FILE | (landlock_version() >= 3 ? truncate : 0);
    const std::uint64_t on_folders =
        on_files | LANDLOCK_ACCESS_FS_REMOVE_DIR | LANDLOCK_ACCESS_FS_REMOVE_FILE |
        LANDLOCK_ACCESS_FS_MAKE_DIR | LANDLOCK_ACCESS_FS_MAKE_REG | LANDLOCK_ACCESS_FS_MAKE_SOCK |
        LANDLOCK_ACCESS_FS_MAKE_FIFO | LANDLOCK_ACCESS_FS_MAKE_SYM | LANDLOCK_ACCESS_FS_REFER;
    const landlock_ruleset_attr handled{.handled_access_fs = on_folders |
                                                             LANDLOCK_ACCESS_FS_MAKE_CHAR |
                                                             LANDLOCK_ACCESS_FS_MAKE_BLOCK};
    const long rules =
        syscall(SYS_landlock_create_ruleset, &handled, sizeof handled.handled_access_fs, 0);
    if (rules < 0) {
        return false;
    }
    for (const char* path : writable) {
        struct stat status{};
        const open_how how{.flags = O_PATH | O_CLOEXEC, .resolve = RESOLVE_NO_SYMLINKS};
        landlock_path_beneath_attr rule{
            .parent_fd = static_cast<int>(syscall(SYS_openat2, AT_FDCWD, path, &how, sizeof how))};
        if (fstat(rule.parent_fd, &status) == 0) {
            rule.allowed_access = S_ISDIR(status.st_mode) ? on_folders : on_files;
            if (syscall(SYS_landlock_add_rule, rules, LANDLOCK_RULE_PATH_BENEATH, &rule, 0) != 0) {
                return false;
            }
        }
    }
    return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
           syscall(SYS_landlock_restrict_self, rules, 0) == 0;
}

}  // namespace squads::keeper
