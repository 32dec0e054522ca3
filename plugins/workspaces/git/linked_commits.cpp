#include "linked_commits.hpp"

#include <squads/support/assistant.hpp>

namespace squads::git {
namespace {

constexpr const char* no_commits =
#include "no_commits.md.inc"
    ;
constexpr const char* ask_for_commit =
#include "ask_for_commit.md.inc"
    ;

struct Wish {
    std::string message;
    Row files;
    SQUADS_FIELDS(message, files)
};

bool cannot_commit(const Run& run, const WorkTask& task) {
    const std::optional<Layout>& layout = run.settings.layout;
    return layout && layout->own != layout->top / ".git" && task.edits && !task.full;
}

bool may_commit(const WorkTask& task) {
    return ShellGrants(AttemptSpec{.allowed_tools = task.allowed_tools})
        .allow("git commit -m message");
}

fs::path request_path(const Run& run, const WorkTask& task) {
    return run.opened.artifact_dir / (task.name + ".commit.json");
}

std::string make_commit(const Repository& repository, const fs::path& workspace,
                        const fs::path& request) {
    const auto [message, files] = from_text<Wish>(read_file(request));
    if (files.empty() || std::ranges::any_of(files, [&](const std::string& file) {
            return is_folder(workspace / file);
        })) {
        throw invalid("bad_value", request.string() + " must list files, and no folder");
    }
    const Git git = repository.git.in(workspace).with("GIT_LITERAL_PATHSPECS", "1");
    for (Row arguments : {Row{"add", "--"}, Row{"commit", "--only", "-m", message, "--"}}) {
        arguments.insert(arguments.end(), files.begin(), files.end());
        git.run(arguments);
    }
    return git.run({"log", "-1", "--format=%h %s"});
}

}  // namespace

std::string briefing_on_commits(const Run& run, const Turn& turn) {
    if (!cannot_commit(run, turn.task)) {
        return {};
    }
    return "\n" + (may_commit(turn.task)
                       ? fmt::format(ask_for_commit,
                                     fmt::arg("file", request_path(run, turn.task).string()))
                       : no_commits);
}

void commit_on_request(const Repository& repository, const Run& run, const Turn& turn) {
    const fs::path request = request_path(run, turn.task);
    if (!cannot_commit(run, turn.task) || !may_commit(turn.task) || !is_file(request)) {
        return;
    }
    try {
        repository.host.call(
            "attempt.notice",
            Notice{"committed " + make_commit(repository, run.opened.workspace, request)});
    } catch (const std::exception& error) {
        repository.host.warn(
            fmt::format("the work of '{}' is left uncommitted: {}", turn.task.name, error.what()));
    }
}

}  // namespace squads::git
