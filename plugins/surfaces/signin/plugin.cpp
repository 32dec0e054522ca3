// The two commands that need the user at the terminal. The rest is in `credentials`.
#include <fmt/format.h>
#include <unistd.h>

#include <squads/plugin.hpp>
#include <squads/support/files.hpp>
#include <squads/support/lines.hpp>

#include "keyboard.hpp"

namespace squads::signin {
namespace {

struct SetRequest {
    std::string service;
    std::string host;
    std::string user;
    SQUADS_FIELDS(service, host, user)
};

Reply set_secret(const Host& host, const SetRequest& request) {
    Json store = request;
    const Json target = host.call("secrets.store", store).data;
    store["secret"] =
        read_secret(fmt::format("The {} secret for {} (not shown): ", target.value("service", ""),
                                target.value("origin", "")));
    return host.call("secrets.store", store);
}

struct LoginRequest {
    bool token = false;
    bool print_only = false;
    SQUADS_FIELDS(token, print_only)
};

void run_claude(const Row& arguments) {
    const std::optional<fs::path> claude = find_program("claude");
    if (!claude) {
        throw invalid("missing_assistant", "Claude Code, which does the login, is not installed",
                      "Install it with `npm install -g @anthropic-ai/claude-code`.");
    }
    if (::isatty(STDIN_FILENO) == 0) {
        throw invalid("usage", "a login needs a terminal",
                      "Make a token elsewhere with `claude setup-token`, and pipe it to `squads "
                      "auth login --token`.");
    }
    Row argv = arguments;
    argv.insert(argv.begin(), fs::absolute(*claude));
    if (const int status = hand_over(argv); status != 0) {
        throw failed("login", fmt::format("`claude {}` {}", fmt::join(arguments, " "),
                                          describe_exit(status)));
    }
}

Reply log_in(const Host& host, const LoginRequest& request) {
    if (request.token && request.print_only) {
        throw invalid("usage", "--token stores a token and --print-only makes one; choose either");
    }
    if (request.print_only) {
        run_claude({"setup-token"});
        return {.data = {{"stored", false}},
                .view = {
                    view::note("Nothing was stored. `squads auth login --token` stores a token.")}};
    }
    View stored;
    if (request.token) {
        stored = set_secret(host, {.service = "claude"}).view;
    } else {
        run_claude({"auth", "login"});
    }
    Reply reply = host.call("auth.status");
    reply.view.insert(reply.view.begin(), stored.begin(), stored.end());
    reply.failed = false;
    return reply;
}

}  // namespace
}  // namespace squads::signin

SQUADS_PLUGIN(plugin, "signin", "surface", SQUADS_VERSION,
              "Asks for secrets and logins at the terminal") {
    using enum squads::ArgumentType;
    plugin.operation(
        {"signin.secret",
         "",
         "secrets set",
         "Set-up",
         "Store a key or token, from a hidden prompt or from stdin",
         "squads secrets set jira --host acme.atlassian.net --email me@acme.com",
         {{.name = "service",
           .help = "Whose secret it is",
           .required = true,
           .completion = "secrets.services"},
          {"host", "--host", Text, "URL", "The only server that it is sent to"},
          {"user", "--email", Text, "ADDRESS", "The account that it belongs to, for Jira Cloud"}}},
        squads::signin::set_secret);
    plugin.operation(
        {"signin.claude",
         "",
         "auth login",
         "Set-up",
         "Sign in to your Claude subscription, through Claude Code",
         "squads auth login",
         {{"token", "--token", Flag, "", "Store a token, from a hidden prompt or from stdin"},
          {"printOnly", "--print-only", Flag, "",
           "Have Claude Code make and print a token; store nothing"}}},
        squads::signin::log_in);
}
