#include <fmt/format.h>

#include <squads/plugin.hpp>

#include "monitor.hpp"

namespace squads::watch {
namespace {

using std::chrono::milliseconds;

constexpr milliseconds shortest_pause(100);
constexpr milliseconds longest_pause(86'400'000);

struct WatchRequest {
    Row command;
    double interval = 2;
    SQUADS_FIELDS(command, interval)
};

struct LiveRequest {
    double refresh = 1000;
    SQUADS_FIELDS(refresh)
};

milliseconds pause_of(double amount) {
    return milliseconds(
        std::llround(std::clamp<double>(amount, shortest_pause.count(), longest_pause.count())));
}

// The command is to see the project that -C chose.
Row in_this_project(const Host& host, Row words) {
    const Places& places = host.places();
    if (host.get<Places>("host.places", {{"folder", places.current}}).workspace !=
        places.workspace) {
        words.insert(words.begin(), {"-C", places.workspace});
    }
    return words;
}

bool prints_once(const Host& host) {
    return !can_monitor() || host.get<bool>("host.json");
}

Reply keep_showing(const Host& host, const Row& words, milliseconds pause) {
    const Subject subject{fmt::to_string(fmt::join(words, " ")), in_this_project(host, words),
                          pause};
    return {.failed = !monitor(subject)};
}

Reply run_once(const Host& host, Row words) {
    const bool json = host.get<bool>("host.json");
    if (json) {
        words.insert(words.begin(), "--json");
    }
    Command command(in_this_project(host, std::move(words)));
    const int exit_status = command.wait();
    if (exit_status == SQUADS_INVALID) {
        throw command.refusal();
    }
    const std::string errors = command.errors();
    Json data = json ? parse_json_if_any(command.output()) : Json();
    for (const std::string_view line : split(errors, '\n')) {
        host.warn(replace_all(std::string(line), "warning: ", ""));
    }
    return {.data = data.is_discarded() ? Json() : std::move(data),
            .view = {view::document(command.output())},
            .failed = exit_status != 0};
}

Reply watch_command(const Host& host, const WatchRequest& request) {
    return prints_once(host)
               ? run_once(host, request.command)
               : keep_showing(host, request.command, pause_of(1000 * request.interval));
}

Reply top(const Host& host, const Nothing&) {
    return prints_once(host) ? host.call("workers.load")
                             : keep_showing(host, {"top"}, milliseconds(1000));
}

Reply overview(const Host& host) {
    Reply reply = host.call("activity.status");
    const auto add = [&](const char* key, const char* operation, const Json& request) {
        const Reply part = host.call(operation, request);
        reply.data[key] = part.data;
        reply.view.insert(reply.view.end(), part.view.begin(), part.view.end());
    };
    reply.view.push_back(view::heading("Spend"));
    add("cost", "cost.brief", Json::object());
    add("workers", "workers.list", {{"verbose", true}});
    return reply;
}

Reply live(const Host& host, const LiveRequest& request) {
    return prints_once(host) ? overview(host)
                             : keep_showing(host, {"live"}, pause_of(request.refresh));
}

}  // namespace
}  // namespace squads::watch

SQUADS_PLUGIN(plugin, "watch", "surface", SQUADS_VERSION, "Keeps views fresh on a full screen") {
    using namespace squads::watch;
    using enum squads::ArgumentType;
    plugin.operation({"watch.top", "", "top", "Sessions",
                      "Watch what assistants and servers take of the machine", "squads top"},
                     top);
    plugin.operation({"watch.live",
                      "",
                      "live",
                      "Sessions",
                      "Watch squads, spend, sessions and runs",
                      "squads live -r 500",
                      {{"refresh", "-r,--refresh", Amount, "MS", "How often (usually 1000)"}}},
                     live);
    plugin.operation(
        {"watch.command",
         "",
         "watch",
         "Sessions",
         "Repeat a squads command on a full screen",
         "squads watch -n 5 status -v",
         {{.name = "command", .type = List, .help = "With its arguments", .required = true},
          {"interval", "-n,--interval", Amount, "SECONDS", "How often (usually 2)"}}},
        watch_command);
}
