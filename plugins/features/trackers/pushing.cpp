#include "pushing.hpp"

#include <fmt/format.h>

#include <squads/support/secrets.hpp>

namespace squads::trackers {
namespace {

// Git calls it for the one origin, and it reads the token from its environment. The list is
// emptied first, or a helper of the user's would be told to store the token.
Git with_token(const Git& git, const Site& site) {
    return git.setting("credential.helper=")
        .setting(fmt::format(
            R"sh(credential.{}.helper=!f() {{ printf 'username=x-access-token\npassword=%s\n' "$SQUADS_PUSH_TOKEN"; }}; f)sh",
            origin_of_address(site.address)))
        .with("SQUADS_PUSH_TOKEN", site.secret);
}

bool wants_credentials(const ProcessResult& result) {
    const Row signs{"could not read Username", "could not read Password", "Authentication failed",
                    "error: 403"};
    return std::ranges::any_of(signs, [&](const std::string& sign) {
        return result.errors.find(sign) != std::string::npos;
    });
}

}  // namespace

Remote::Remote(const Project& project, const fs::path& checkout)
    : git_(Git(project.host, checkout).with("LC_ALL", "C")), name_(project.settings.remote) {
    if (!git_.ask({"config", "--get", "remote." + name_ + ".url"})) {
        throw invalid("no_remote", fmt::format("there is no git remote '{}' to push to", name_),
                      "Add it with `git remote add`, or name another: squads config set "
                      "pullRequests.remote NAME");
    }
}

bool Remote::has_branch(const std::string& branch) const {
    return !branch.empty() &&
           git_.ask({"show-ref", "--verify", fmt::format("refs/remotes/{}/{}", name_, branch)});
}

size_t Remote::commits_not_there(const std::string& commit) const {
    if (git_.run({"for-each-ref", "--count=1", "refs/remotes/" + name_}).empty()) {
        return 0;
    }
    return std::stoul(
        git_.ask({"rev-list", "--count", commit, "--not", "--remotes=" + name_}).value_or("0"));
}

ProcessResult Remote::try_push(Row options, const std::string& commit, const std::string& branch,
                               const Connection& forge) const {
    constexpr std::int64_t longest_ms = 30 * 60'000;
    const Git git = git_.within(longest_ms);
    Row command = std::move(options);
    command.insert(command.begin(), {"push", "--no-follow-tags"});
    command.insert(command.end(), {"--", name_, commit + ":refs/heads/" + branch});
    ProcessResult result = git.outcome(command);
    if (result.exit_status != 0 && wants_credentials(result)) {
        result = with_token(git, forge.site).outcome(command);
    }
    return result;
}

// A dry run asks the very server that a push goes to. Its failures are left for the push to report.
void Remote::require_own_branch(const Publication& work, const Connection& forge) const {
    const ProcessResult result =
        try_push({"--dry-run", "--porcelain", "--no-verify"}, work.commit, work.branch, forge);
    for (const std::string_view line : split(result.output, '\n')) {
        // A fast-forward is " <TAB>FROM:TO<TAB>OLD..NEW".
        const std::string_view range = line.substr(line.rfind('\t') + 1);
        const std::string old(range.substr(0, range.find("..")));
        if (line.starts_with(" \t") &&
            git_.ask({"merge-base", "--is-ancestor", old, work.begun_at})) {
            throw invalid(
                "branch_taken",
                fmt::format("'{}' already has a branch {}, which this run did not create", name_,
                            work.branch),
                fmt::format(
                    "Name a new one with --branch. For a pull request into it, give --base {}.",
                    shell_quote(work.branch)));
        }
    }
}

void Remote::push(const std::string& commit, const std::string& branch,
                  const Connection& forge) const {
    const ProcessResult result = try_push({}, commit, branch, forge);
    if (result.exit_status == 0) {
        return;
    }
    const bool is_taken = result.errors.find("[rejected]") != std::string::npos;
    throw failed(
        "push",
        fmt::format("cannot push {} to '{}': {}", branch, name_,
                    result.timed_out ? "git did not end in time"
                    : is_taken
                        ? "that branch has other commits there"
                        : clip(trim(replace_all(result.errors, forge.site.secret, "••••")), 1000)),
        is_taken ? "Give this work another with `squads land RUN --pr --branch NAME`."
                 : "Nothing is lost. Once `git push` works here, run `squads land RUN --pr`.");
}

}  // namespace squads::trackers
