#include "checks.hpp"

#include <fmt/format.h>

#include <squads/support/format.hpp>
#include <squads/support/locked_file.hpp>

#include "auth.hpp"

namespace squads::credentials {
namespace {

using doctor::Check;
using doctor::Checks;
using doctor::Health;

constexpr fs::perms others_access = fs::perms::group_all | fs::perms::others_all;

Check check_users_file(const Places& places, const SecretsFile& file, bool fix) {
    const fs::perms mode = fs::status(file.path).permissions();
    const bool is_open = (mode & others_access) != fs::perms::none;
    if (is_open && fix) {
        fs::permissions(file.path, others_access, fs::perm_options::remove);
    }
    const size_t count = credentials_in(places, file, read_file(file.path, max_input_bytes)).size();
    if (is_open && !fix) {
        return {"secrets", Health::Warning,
                fmt::format("{} is open to other users (mode {:o})", file.label,
                            static_cast<unsigned>(mode)),
                "`squads doctor --fix` makes it private.", true};
    }
    return {.name = "secrets",
            .detail = fmt::format("{} {}private, with {}", file.label, is_open ? "is now " : "is ",
                                  format_count(count, "secret")),
            .fixed = is_open};
}

// Byte for byte, with its comments and the keys that only other tools read. It keeps the ending
// of its path, by which assistants are told not to read it.
fs::path keep_copy(const Places& places, const std::string& bytes) {
    const fs::path moved = moved_folder(places);
    make_folders(moved);
    fs::permissions(moved, fs::perms::owner_all);
    for (int number = 1;; ++number) {
        const fs::path folder =
            moved / fmt::format("{}-{}", places.project.filename().string(), number);
        if (fs::create_directory(folder)) {
            fs::path path = folder / ".squad/secrets.yaml";
            make_folders(path.parent_path());
            write_file(path, bytes, 0600);
            for (const fs::path& written : {path, path.parent_path(), folder, moved, places.user}) {
                sync_path(written);
            }
            return path;
        }
    }
}

// Returns the services whose secret stays only in the copy.
Row adopt(const Places& places, const std::vector<StoredCredential>& found) {
    const SecretsFile users = users_secrets(places);
    Row left;
    for (const StoredCredential& credential : found) {
        const std::vector<StoredCredential> own = credentials_in(
            places, users, read_file_if_present(users.path, max_input_bytes).value_or(""));
        const auto same = std::ranges::find_if(own, [&](const Credential& each) {
            return each.service == credential.service && each.origin == credential.origin;
        });
        if (same == own.end() && !credential.origin.empty()) {
            store_credential(places, credential);
        } else if (same == own.end() || same->secret != credential.secret) {
            left.push_back(credential.service);
        }
    }
    return left;
}

Check check_projects_file(const Host& host, const SecretsFile& file, bool fix) {
    const Places& places = host.places();
    const bool tracked = is_tracked(file);
    const std::string revoke =
        "Its secrets are in the repository's history: revoke them, and store new ones with `squads "
        "secrets set`.";
    const Descriptor lock = fix ? lock_folder(file.path.parent_path()) : Descriptor();
    const std::string bytes = read_file(file.path, max_input_bytes);
    const std::vector<StoredCredential> found = credentials_in(places, file, bytes);
    if (!fix) {
        return {"secrets", tracked ? Health::Error : Health::Warning,
                fmt::format("{} is in the project, {}", file.label,
                            tracked ? "and git tracks it" : "where agents can read it"),
                "`squads doctor --fix` moves it to ~/.squad." + (tracked ? " " + revoke : ""),
                true};
    }
    // A tracked file may be a stranger's, whose keys must not become the user's in every project.
    const Row left = tracked ? Row() : adopt(places, found);
    const std::string copy =
        "~/.squad/" + keep_copy(places, bytes).lexically_relative(places.user).string();
    fs::remove(file.path);
    Check check{.name = "secrets",
                .detail = fmt::format("moved {} to {}", file.label, copy),
                .fixed = true};
    if (tracked) {
        check.status = Health::Warning;
        check.detail += "; git tracks it, so its secrets are no longer used";
        check.hint = revoke + " Then commit the file's removal.";
    } else if (!left.empty()) {
        check.status = Health::Warning;
        check.hint = fmt::format(
            "Only that copy has its secret for {}: you have another for the same server, or it "
            "names none.",
            fmt::join(left, ", "));
    } else {
        check.detail += "; ~/.squad/secrets.yaml has its secrets";
    }
    return check;
}

Checks check_auth(const Places& places) {
    const Resolution resolution = resolve(places);
    if (!resolution.configured) {
        return {};
    }
    if (!resolution.available) {
        return {{"auth", resolution.mode == Mode::None ? Health::Warning : Health::Error,
                 resolution.reason, resolution.credential_hint}};
    }
    return {{"auth", Health::Ok,
             fmt::format("{}, with {}", name_of(resolution.mode), resolution.credential_hint)}};
}

// Planning with Anthropic can do with a login; with the others it needs their key.
Checks check_planner(const Places& places) {
    const std::string provider = fold_case(configured_text(places, {"planner", "provider"}));
    if (service_named(provider).kind != ServiceKind::Planner || find_credential(places, provider) ||
        (provider == "anthropic" && resolve(places).available)) {
        return {};
    }
    const Problem missing = missing_credential(places, provider).problem();
    return {{"planner", Health::Warning, missing.message, missing.hint}};
}

}  // namespace

Reply check_credentials(const Host& host, const doctor::Request& request) {
    const Places& places = host.places();
    Checks checks;
    const auto add_failure = [&](const char* name) {
        const Problem problem = current_error().problem();
        checks.push_back({name, Health::Error, problem.message, problem.hint});
    };
    for (const SecretsFile& file : secrets_files(places)) {
        try {
            checks.push_back(file.is_users ? check_users_file(places, file, request.fix)
                                           : check_projects_file(host, file, request.fix));
        } catch (const std::exception&) {
            add_failure("secrets");
        }
    }
    try {
        std::ranges::move(check_auth(places), std::back_inserter(checks));
        std::ranges::move(check_planner(places), std::back_inserter(checks));
    } catch (const Error&) {
        add_failure("auth");
    }
    return {.data = checks};
}

}  // namespace squads::credentials
