#include <fcntl.h>
#include <fmt/format.h>

#include <squads/plugin.hpp>
#include <squads/support/processes.hpp>
#include <squads/support/random.hpp>
#include <squads/support/spawn.hpp>
#include <squads/threads.hpp>

#include "projects.hpp"
#include "site.hpp"

namespace squads::console {
namespace {

struct OpenRequest {
    int port = 4571;
    bool no_open = false;
    std::optional<std::string> token;
    SQUADS_FIELDS(port, no_open, token)
};

// Between the reply that prints its address and the call that serves it.
struct Opened {
    web::Server server;
    std::string token;
    bool with_browser = false;

    std::string address() const { return fmt::format("http://127.0.0.1:{}/", server.port()); }
};
std::optional<Opened> opened;

std::string token_for(const OpenRequest& request) {
    const std::string token = request.token.value_or(random_token());
    const auto is_plain = [](unsigned char letter) {
        return std::isalnum(letter) != 0 || letter == '-' || letter == '_';
    };
    if (token.size() < 16 || !std::ranges::all_of(token, is_plain)) {
        throw invalid("usage", "a token is at least 16 letters, digits, '-' and '_'");
    }
    return token;
}

// Not under a keeper, since the browser is to outlive the console.
void open_browser(const Host& host, const std::string& url) {
    std::string program = environment("BROWSER");
    program = find_program(program) && !program.empty() ? program : "xdg-open";
    try {
        const Descriptor nowhere = open_file("/dev/null", O_RDWR);
        reap_later(spawn({program, url}, {}, {nowhere.get(), nowhere.get(), nowhere.get()}));
    } catch (const Error& error) {
        host.warn(fmt::format("{}; open the address yourself", error.what()));
    }
}

Reply open_console(const Host&, const OpenRequest& request) {
    constexpr int ports_to_try = 20;
    std::string token = token_for(request);
    opened.emplace(web::Server(request.port, ports_to_try), std::move(token), !request.no_open);
    const std::string url = opened->address() + "?t=" + opened->token;
    return {
        .data = {{"url", url}, {"port", opened->server.port()}, {"token", opened->token}},
        .view = {view::text(url), view::note("Ctrl-C closes the console. Runs go on without it.")},
        .then = Call{"console.serve"}};
}

Reply serve_console(const Host& host, const Nothing&) {
    if (!opened) {
        throw invalid("usage", "no console has been opened");
    }
    // Anyone on the machine can read a browser's arguments, so the token is not among them.
    const std::string pass = opened->with_browser ? random_token() : "";
    Site site(host.places(), opened->token, pass);
    note_project(host);
    if (opened->with_browser) {
        open_browser(host, opened->address() + "?pass=" + pass);
    }
    opened->server.serve(security_headers, [&](web::Connection& connection) {
        with_own_host(
            host, [&](const Host& own, Row& warnings) { site.attend(connection, own, warnings); });
    });
    return {};
}

Reply describe_project(const Host& host, const Nothing&) {
    const fs::path& root = host.places().project;
    return {.data = {{"version", SQUADS_VERSION}, {"root", root}, {"name", root.filename()}}};
}

}  // namespace
}  // namespace squads::console

SQUADS_PLUGIN(plugin, "console", "surface", SQUADS_VERSION,
              "Serves a web page over the same operations as the command line") {
    using namespace squads::console;
    using enum squads::ArgumentType;
    plugin.operation(
        {"console.open",
         "",
         "console",
         "Runs",
         "Start, watch and steer everything from a web page on this machine",
         "squads console --no-open",
         {{"port", "--port", Count, "N", "The first of 20 to try (usually 4571; 0 is any)"},
          {"noOpen", "--no-open", Flag, "", "Only print the address"},
          {"token", "--token", Text, "", "Use this one in place of a random one"}}},
        open_console);
    plugin.operation({"console.serve"}, serve_console);
    plugin.operation({"console.meta"}, describe_project);
    plugin.operation({"console.projects"}, recent_projects);
}
