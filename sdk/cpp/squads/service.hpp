// Write a service as a class of static functions:
//
//   static service::Info info();
//   static service::Verdict probe(const service::Probe&);
//
// and offer it with `offer_service<Class>(plugin)`.
#pragma once

#include <squads/service.h>

#include <squads/plugin.hpp>

namespace squads::service {

// Takes nothing. Its data is Variables: how to reach the services that are in use.
inline constexpr const char* settings_operation = "stack.settings";

using Variables = std::map<std::string, std::string>;

// In the texts of these three, ${NAME} stands for a port, a password or a variable.
struct Command {
    Row argv;
    std::string input;  // One of the `files`, for its stdin.
    SQUADS_SPARSE_FIELDS(argv, input)
};

// How it runs without Docker. ${FOLDER} holds its `files`, and ${DATA} is for what it keeps.
struct Native {
    Row folders;  // Where its programs may be, if not on PATH; with wildcards.
    std::string package;
    std::string account;  // A user for it to run as, in place of root.
    Variables files;
    std::vector<Command> setup;  // Fills ${DATA}, once.
    Command server;              // Stays in the foreground.
    Variables environment;
    bool inherits = false;     // It gets the user's whole environment.
    bool interrupted = false;  // SIGINT stops it, in place of SIGTERM.
    SQUADS_SPARSE_FIELDS(folders, package, account, files, setup, server, environment, inherits,
                         interrupted)
};

struct Info {
    std::string name;
    std::string title;
    bool core = false;  // It is set up by default, and its bad health is a failure.
    Row needs;
    std::map<std::string, int> ports;
    Row passwords;
    Variables variables;  // For its clients.
    std::string address;  // The variable that `probe` is given.
    Row address_aliases;
    Variables exports;       // For other programs: only `stack env` has them.
    bool container = false;  // The compose file has it.
    std::optional<Native> native;
    SQUADS_SPARSE_FIELDS(name, title, core, needs, ports, passwords, variables, address,
                         address_aliases, exports, container, native)
};

struct Probe {
    std::string address;
    std::int64_t timeout_ms = 2000;
    SQUADS_FIELDS(address, timeout_ms)
};

enum class State {
    Healthy,
    Unhealthy,  // It answers, but not as it should.
    Stopped,    // Nothing takes the connection.
    Silent
};
SQUADS_ENUM(State, "healthy", "unhealthy", "stopped", "not responding")

struct Verdict {
    State state = State::Unhealthy;
    std::string detail;
    SQUADS_FIELDS(state, detail)
};

}  // namespace squads::service

namespace squads {

template <class Service>
void offer_service(Plugin& plugin) {
    static constexpr squads_service_v1 table{
        [](const squads_sink* out) noexcept {
            return abi::answer(*out, [] { return Service::info(); });
        },
        [](squads_bytes request, const squads_sink* out) noexcept {
            return abi::answer(*out, [&] {
                return Service::probe(from_text<service::Probe>(abi::view(request)));
            });
        }};
    plugin.provide(SQUADS_SERVICE_V1, &table);
}

}  // namespace squads
