#include "caps.hpp"

#include <dirent.h>
#include <sched.h>
#include <seccomp.h>
#include <sys/resource.h>
#include <sys/statfs.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <initializer_list>
#include <vector>

namespace squads::sandbox {
namespace {

// Each sandbox begins at another processor, so that several do not crowd onto the first.
bool keep_to_processors(std::int64_t count) {
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) {
        return false;
    }
    std::vector<int> all;
    for (int processor = 0; processor < CPU_SETSIZE; ++processor) {
        if (CPU_ISSET(processor, &allowed)) {
            all.push_back(processor);
        }
    }
    timespec now{};
    clock_gettime(CLOCK_MONOTONIC, &now);
    CPU_ZERO(&allowed);
    for (size_t index = 0; index < all.size() && index < static_cast<size_t>(count); ++index) {
        CPU_SET(all[(now.tv_nsec / 1000 + index) % all.size()], &allowed);
    }
    // A later request for others is answered with success, as some programs cannot bear a refusal.
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
    for (const std::uint32_t architecture :
         std::initializer_list<std::uint32_t>{SCMP_ARCH_X86, SCMP_ARCH_ARM}) {
        seccomp_arch_add(filter, architecture);
    }
    return sched_setaffinity(0, sizeof allowed, &allowed) == 0 &&
           seccomp_rule_add(filter, SCMP_ACT_ERRNO(0), SCMP_SYS(sched_setaffinity), 0) == 0 &&
           seccomp_load(filter) == 0;
}

// The sum of some lines of a process's file; -1 if that cannot be read.
std::int64_t sum_of(const char* process, const char* name,
                    std::initializer_list<const char*> keys) {
    char line[300];
    std::snprintf(line, sizeof line, "/proc/%s/%s", process, name);
    FILE* file = std::fopen(line, "re");
    if (file == nullptr) {
        return -1;
    }
    std::int64_t sum = 0;
    while (std::fgets(line, sizeof line, file) != nullptr) {
        for (const char* key : keys) {
            sum += std::strncmp(line, key, std::strlen(key)) == 0
                       ? std::strtoll(line + std::strlen(key), nullptr, 10)
                       : 0;
        }
    }
    std::fclose(file);
    return sum;
}

template <class Measure>
std::int64_t over_all_processes(Measure measure) {
    std::int64_t sum = 0;
    if (DIR* processes = opendir("/proc")) {
        while (const dirent* entry = readdir(processes)) {
            const std::int64_t part =
                std::strtol(entry->d_name, nullptr, 10) > 1 ? measure(entry->d_name) : 0;
            sum += part > 0 ? part : 0;
        }
        closedir(processes);
    }
    return sum;
}

std::int64_t resident_kib(const char* process) {
    return sum_of(process, "status", {"RssAnon:", "RssShmem:", "VmSwap:"});
}

// Slower, but a page that several share after a fork counts once.
std::int64_t proportional_kib(const char* process) {
    const std::int64_t share =
        sum_of(process, "smaps_rollup", {"Pss_Anon:", "Pss_Shmem:", "SwapPss:"});
    return share < 0 ? resident_kib(process) : share;
}

std::int64_t bytes_in_memory_files() {
    struct statfs folder{};
    statfs("/dev/shm", &folder);
    return static_cast<std::int64_t>(folder.f_blocks - folder.f_bfree) * folder.f_bsize;
}

}  // namespace

bool Caps::impose() const {
    // The warden counts too.
    const rlimit most{static_cast<rlim_t>(processes + 1), static_cast<rlim_t>(processes + 1)};
    return (cpus == 0 || keep_to_processors(cpus)) &&
           (processes == 0 || setrlimit(RLIMIT_NPROC, &most) == 0);
}

bool Caps::are_passed() const {
    if (memory_bytes > 0) {
        const std::int64_t left_kib = (memory_bytes - bytes_in_memory_files()) / 1024;
        if (over_all_processes(resident_kib) > left_kib &&
            over_all_processes(proportional_kib) > left_kib) {
            std::fprintf(stderr,
                         "The sandbox was ended, as it passed its cap of %lld MiB of memory.\n",
                         static_cast<long long>(memory_bytes >> 20));
            return true;
        }
    }
    const auto threads = [](const char* process) {
        return sum_of(process, "status", {"Threads:"});
    };
    if (processes > 0 && over_all_processes(threads) > processes) {
        std::fprintf(stderr,
                     "The sandbox was ended, as it passed its cap of %lld processes and threads.\n",
                     static_cast<long long>(processes));
        return true;
    }
    return false;
}

int Caps::pause_ms() const {
    return memory_bytes > 0 || processes > 0 ? 20 : -1;
}

}  // namespace squads::sandbox
