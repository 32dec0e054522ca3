// The banner of `status`. It is a plugin of its own, so that `status` loads no libcurl.
#include <fcntl.h>
#include <spawn.h>
#include <unistd.h>

#include <squads/plugin.hpp>
#include <squads/support/calendar.hpp>
#include <squads/support/format.hpp>
#include <squads/support/processes.hpp>

#include "feed.hpp"

namespace squads::update {
namespace {

// It shares no descriptor with us, so nobody who reads our output waits for it.
void check_in_background() {
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
        posix_spawn_file_actions_addopen(&files, stream, "/dev/null", O_RDWR, 0);
    }
    posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1);
    posix_spawn_file_actions_addchdir_np(&files, "/");
    std::array<const char*, 4> argv{"squads", "update", "--check", nullptr};
    if (pid_t pid = 0; ::posix_spawn(&pid, "/proc/self/exe", &files, nullptr,
                                     const_cast<char**>(argv.data()), environ) == 0) {
        reap_later(pid);
    }
    posix_spawn_file_actions_destroy(&files);
}

std::string latest_known(const Places& places) {
    const std::string feed = feed_address(places);
    if (feed.empty()) {
        return {};
    }
    const LastCheck last = last_check(places, feed);
    if (const std::int64_t now = now_ms();
        last.checked_at < now - day_ms || last.checked_at > now) {
        // Noted first, so that a feed which is down is asked only once a day too.
        remember(places, feed, last.latest_version);
        check_in_background();
    }
    return last.latest_version;
}

Reply notice(const Host& host, const Nothing&) {
    Reply reply;
    try {
        if (const std::string latest = latest_known(host.places());
            is_newer(latest, SQUADS_VERSION)) {
            reply.data = {{"current", SQUADS_VERSION}, {"latest", latest}};
            reply.view = {view::note(fmt::format(
                "⬆ Update available: {} → {} (run `squads update`)", SQUADS_VERSION, latest))};
        }
    } catch (const std::exception& error) {
        host.debug(error.what());
    }
    return reply;
}

}  // namespace
}  // namespace squads::update

SQUADS_PLUGIN(plugin, "update-notice", "feature", SQUADS_VERSION,
              "Tells of a newer release, from the last check") {
    plugin.operation({"update.notice"}, squads::update::notice);
}
