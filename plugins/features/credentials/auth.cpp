#include "auth.hpp"

#include <fmt/format.h>

#include <squads/support/lines.hpp>

#include "secrets.hpp"

namespace squads::credentials {
namespace {

constexpr const char* key_variable = "ANTHROPIC_API_KEY";
constexpr const char* gateway_variable = "ANTHROPIC_AUTH_TOKEN";
constexpr const char* token_variable = "CLAUDE_CODE_OAUTH_TOKEN";
constexpr const char* how_to_log_in = "Run `squads auth login`.";
constexpr const char* how_to_add_key =
    "Run `squads secrets set anthropic`, or set ANTHROPIC_API_KEY.";

std::optional<Choice> configured_choice(const Places& places) {
    const std::string name = configured_mode(places);
    const std::optional<Choice> choice = enum_named<Choice>(name);
    if (!choice && !name.empty()) {
        constexpr auto names = enum_names(Choice{});
        throw invalid("bad_value",
                      fmt::format("planner.auth.anthropic cannot be '{}'", clip(name, 60)),
                      suggest(name, {names.begin(), names.end()}));
    }
    return choice;
}

// That file may hold only the tokens of MCP servers.
bool has_own_login(const Places& places) {
    const std::string folder = environment("CLAUDE_CONFIG_DIR");
    const fs::path path =
        (folder.empty() ? places.user.parent_path() / ".claude" : fs::path(folder)) /
        ".credentials.json";
    return is_file(path) && parse_json_if_any(read_file(path)).contains("claudeAiOauth");
}

Resolution by_subscription(const Places& places, bool may_use_stored) {
    Resolution found{.mode = Mode::Subscription,
                     .changes = {{key_variable, std::nullopt}, {gateway_variable, std::nullopt}}};
    const std::optional<Credential> token =
        may_use_stored ? find_credential(places, "claude")
                       : credential_in_environment(places, service_named("claude"));
    if (token) {
        found.changes[token_variable] = token->secret;
    }
    found.available = token || has_own_login(places);
    found.credential_hint = token             ? "the token in " + token->source
                            : found.available ? "Claude Code's own login"
                                              : how_to_log_in;
    return found;
}

Resolution by_key(const Places& places) {
    Resolution found{
        .mode = Mode::ApiKey, .available = true, .changes = {{token_variable, std::nullopt}}};
    if (const std::optional<Credential> key = find_credential(places, "anthropic")) {
        found.changes[key_variable] = key->secret;
        found.changes[gateway_variable] = std::nullopt;
        found.credential_hint = "the key in " + key->source;
    } else {
        found.available = !environment(gateway_variable).empty();
        found.credential_hint =
            found.available ? fmt::format("the token in {}", gateway_variable) : how_to_add_key;
    }
    return found;
}

Resolution because(Resolution resolution, std::string reason) {
    resolution.reason = std::move(reason);
    return resolution;
}

// With no choice it tells what Claude Code does by itself, to which a key in the environment
// comes first.
Resolution resolve_for(const Places& places, std::optional<Choice> choice) {
    const Resolution login = by_subscription(places, choice.has_value());
    const Resolution key = by_key(places);
    if (choice == Choice::Subscription) {
        return because(login, login.available
                                  ? "the mode is subscription"
                                  : "the mode is subscription, and no Claude login was found");
    }
    if (choice == Choice::ApiKey) {
        return because(key, key.available ? "the mode is api-key"
                                          : "the mode is api-key, and no Anthropic key was found");
    }
    const std::string mode = choice ? "the mode is auto" : "no mode is set";
    if (!choice && !(environment(key_variable) + environment(gateway_variable)).empty()) {
        return because(key, mode + ", and the environment has a key");
    }
    if (login.available) {
        return because(login, mode + ", and there is a Claude login");
    }
    if (key.available) {
        return because(key, mode + ", and there is a key but no Claude login");
    }
    return {.reason = "neither a Claude login nor an Anthropic key was found",
            .credential_hint = "Run `squads auth login`, or `squads secrets set anthropic`."};
}

enum class Login { SignedIn, SignedOut, Unverified, NotAsked };
SQUADS_ENUM(Login, "signed-in", "signed-out", "unverified", "not-asked")

// As `claude auth status` prints it. It is shown, and never written.
struct Account {
    std::optional<bool> logged_in;
    std::string auth_method;
    std::string api_key_source;
    std::string email;
    std::string org_name;
    std::string subscription_type;
    SQUADS_SPARSE_FIELDS(logged_in, auth_method, api_key_source, email, org_name, subscription_type)
};

// Away from the project, whose settings could make it run the project's code.
ProcessResult ask_claude(const Host& host, const char* command, const Resolution& resolution) {
    if (!find_program("claude")) {
        throw invalid("missing_assistant", "Claude Code is not installed",
                      "Install it with `npm install -g @anthropic-ai/claude-code`.");
    }
    return host.get<ProcessResult>(
        "process.run",
        ProcessRequest{{"claude", "auth", command}, "/", 30'000, resolution.changes});
}

Account probe_account(const Host& host, const Resolution& resolution) {
    const ProcessResult result = ask_claude(host, "status", resolution);
    const Json answer = parse_json_if_any(result.output);
    if (!answer.contains("loggedIn") || !answer["loggedIn"].is_boolean()) {
        throw failed("probe", "`claude auth status` " + (result.timed_out ? "timed out"
                                                         : result.exit_status == 0
                                                             ? "gave no answer"
                                                             : describe_exit(result.exit_status)));
    }
    return answer.get<Account>();
}

std::string describe(const Account& account) {
    Row parts{account.email, account.org_name, account.subscription_type, account.auth_method,
              account.api_key_source};
    std::erase(parts, "");
    return fmt::to_string(fmt::join(parts, " · "));
}

}  // namespace

std::string configured_mode(const Places& places) {
    const KeyPath keys{"planner", "auth", "anthropic"};
    const std::string own = users_text(places, keys);
    return fold_case(own.empty() ? configured_text(places, keys) : own);
}

Resolution resolve(const Places& places) {
    const std::optional<Choice> choice = configured_choice(places);
    Resolution resolution = resolve_for(places, choice);
    resolution.configured = choice;
    resolution.has_login = by_subscription(places, true).available;
    if (!choice) {
        resolution.changes.clear();
    }
    return resolution;
}

Reply resolve_auth(const Host& host, const Nothing&) {
    return {.data = resolve(host.places())};
}

Reply auth_status(const Host& host, const StatusRequest& request) {
    const Resolution resolution = resolve(host.places());
    warn_if_passed_over(host, host.places());
    Login login = Login::NotAsked;
    std::string detail = "not asked";
    Account account;
    // Without its key, Claude Code would answer for a login that no run is going to use.
    if (!request.offline && (resolution.available || resolution.mode != Mode::ApiKey)) {
        try {
            account = probe_account(host, resolution);
            login = account.logged_in == true ? Login::SignedIn : Login::SignedOut;
            detail = login == Login::SignedIn ? "signed in: " + describe(account) : "not signed in";
        } catch (const std::exception& error) {
            login = Login::Unverified;
            detail = fmt::format("could not verify: {}", error.what());
        }
    }
    Reply reply{
        .data = resolution,
        .view = {view::table(
            {}, {{"mode", fmt::format("{} ({})", name_of(resolution.mode), resolution.reason)},
                 {"credential", resolution.available ? resolution.credential_hint : "none"},
                 {"Claude Code", detail}})},
        .failed = !resolution.available && (login == Login::SignedOut || login == Login::NotAsked)};
    reply.data.update({{"login", login}, {"detail", detail}, {"account", account}});
    if (reply.failed) {
        reply.view.push_back(view::text(resolution.credential_hint));
    }
    const auto is_stored = [&](const char* service) {
        const std::optional<Credential> found = find_credential(host.places(), service);
        return found && !found->is_from_environment();
    };
    if (!resolution.configured && (is_stored("claude") || is_stored("anthropic"))) {
        reply.view.push_back(
            view::note("Claude Code is given a stored secret once a mode is set: "
                       "`squads config set planner.auth.anthropic auto --user`."));
    }
    return reply;
}

Reply log_out(const Host& host, const LogoutRequest& request) {
    Reply reply = remove_secrets(host, {.service = "claude"});
    if (request.all) {
        const ProcessResult result = ask_claude(host, "logout", {});
        if (result.exit_status != 0) {
            throw failed("logout",
                         fmt::format("`claude auth logout` {}: {}",
                                     describe_exit(result.exit_status), first_line(result.errors)));
        }
        reply.view.push_back(
            view::text("Claude Code: " + one_line(result.output + " " + result.errors)));
    }
    const bool stays = has_own_login(host.places());
    reply.data["claudeCodeLogin"] = stays;
    if (stays && !request.all) {
        reply.view.push_back(view::note("Claude Code keeps its own login. --all ends that too."));
    }
    return reply;
}

}  // namespace squads::credentials
