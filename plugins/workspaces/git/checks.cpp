#include "checks.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <squads/support/format.hpp>
#include <squads/support/lines.hpp>

namespace squads::git {
namespace {

constexpr const char* failed_before_text =
#include "failed_before.md.inc"
    ;
constexpr const char* check_failed_text =
#include "check_failed.md.inc"
    ;
constexpr const char* judged_by_text =
#include "judged_by.md.inc"
    ;

constexpr const char* guard_key = "start";

}  // namespace

std::string Checks::hint_for(const CommandResult& result) {
    return fmt::format("{}Its whole output is in {}",
                       result.timed_out
                           ? "If it needs longer, raise `checkTimeoutSec` in config.yaml. "
                       : result.output.find("ermission denied") != std::string::npos
                           ? "It may write only where an agent may; see `writable` in config.yaml. "
                           : "",
                       result.log);
}

std::string last_lines(const CommandResult& result) {
    Tail tail;
    tail.feed(result.output);
    return tail.text().empty() ? "" : ":\n" + tail.text();
}

std::string briefing_on(const Row& checks) {
    return checks.empty()
               ? ""
               : "\n" + fmt::format(judged_by_text, fmt::arg("checks", fmt::join(checks, " && ")));
}

Checks::Checks(const Settings& settings, const fs::path& keep)
    : settings_(settings), passes_(keep / "passed") {
    const std::string lines = read_file_if_present(passes_).value_or("");
    for (const std::string_view line : split(lines, '\n')) {
        if (const Json pass = parse_json_if_any(line); pass.is_array()) {
            memo(pass.at(0), pass.at(1)).result.emplace();
        }
    }
}

Checks::Memo& Checks::memo(const std::string& tree, const std::string& command) {
    const std::scoped_lock lock(mutex_);
    return memos_[{tree, command}];
}

void Checks::remember_pass(const std::string& tree, const std::string& command) {
    make_folders(passes_.parent_path());
    write_all(open_file(passes_, O_WRONLY | O_CREAT | O_APPEND), "\n" + to_text(Row{tree, command}),
              passes_);
}

std::optional<Failed> Checks::run(const Host& host, const Row& commands, Subject subject) {
    for (const std::string& command : commands) {
        Memo unshared;
        Memo& known = subject.tree.empty() ? unshared : memo(subject.tree, command);
        const std::scoped_lock lock(known.running);
        std::optional<CommandResult> result = known.result;
        if (!result || subject.reuse == Reuse::None ||
            (subject.reuse == Reuse::Passes && !result->passed())) {
            if (subject.before) {
                std::exchange(subject.before, {})();
            }
            host.call("attempt.notice", Notice{"checking: " + command});
            result = host.get<CommandResult>(
                "attempt.run",
                CommandRequest{subject.label, command, subject.directory, settings_.timeout_ms});
            const std::string checked = subject.tree;
            subject.tree = result->passed() && subject.after ? subject.after() : checked;
            known.result = subject.tree == checked ? result : std::nullopt;
            if (result->passed() && !subject.tree.empty()) {
                remember_pass(subject.tree, command);
            }
        }
        if (!result->passed()) {
            return Failed{command, *result};
        }
    }
    return std::nullopt;
}

std::optional<Failure> Checks::guard(const Host& host, Subject subject) {
    if (!settings_.guarded) {
        return std::nullopt;
    }
    const bool isolated = subject.reuse == Reuse::All;
    Memo& known = memo(guard_key, "");
    const std::scoped_lock lock(known.running);
    if (!known.result) {
        const std::optional<Failed> failed =
            run(host, {settings_.project_check}, std::move(subject));
        known.result = failed ? failed->result : CommandResult{};
        if (!failed) {
            remember_pass(guard_key, "");
        }
    }
    if (known.result->passed()) {
        return std::nullopt;
    }
    return Failure{
        FailureKind::Check,
        fmt::format("the project's check already failed before the run, so no agent was started: "
                    "`{}` {}{}",
                    settings_.project_check, ending_of(*known.result), last_lines(*known.result)),
        fmt::format("If the run is to mend that, start it with --fix-check; else give --check "
                    "COMMAND or --no-check. {}{}",
                    isolated ? "A worktree has no ignored files: `setup` and `copy` in "
                               "config.yaml bring them. "
                             : "",
                    hint_for(*known.result))};
}

std::string Checks::try_before(const Host& host, const Turn& turn, Subject subject) {
    // Nothing is spent on a command, and a check of one that reads is the whole point of it.
    const std::optional<Failed> failed = turn.task.edits && !turn.task.scripted
                                             ? run(host, turn.placement.checks, std::move(subject))
                                             : std::nullopt;
    if (!failed) {
        return {};
    }
    host.warn(fmt::format("the check of '{}' already fails before it begins: `{}` {}",
                          turn.task.name, failed->command, ending_of(failed->result)));
    const std::scoped_lock lock(mutex_);
    failed_before_.insert(turn.task.name);
    return fmt::format(failed_before_text, fmt::arg("check", failed->command),
                       fmt::arg("output", trim(failed->result.output)));
}

Row Checks::owed_for_no_change(const Turn& turn) {
    Row commands = turn.placement.checks;
    const std::scoped_lock lock(mutex_);
    const bool has_asked =
        turn.task.check == project_check || turn.task.check == settings_.project_check;
    if (turn.task.name == turn.task.teammate ||
        (!has_asked && (turn.task.scripted || (!turn.task.teammate.empty() &&
                                               failed_before_.contains(turn.task.name))))) {
        std::erase(commands, settings_.project_check);
    }
    return commands;
}

Judgement Checks::judge(const Turn& turn, const Row& commands,
                        const std::optional<Failed>& failed) {
    const std::scoped_lock lock(mutex_);
    Receipt receipt{.failed_before = failed_before_.contains(turn.task.name)};
    if (!commands.empty()) {
        receipt.result = failed ? CheckResult::Failed : CheckResult::Passed;
        receipt.check = failed ? failed->command : fmt::to_string(fmt::join(commands, " && "));
        receipt.exit_status = failed ? failed->result.exit_status : 0;
    }
    if (!failed) {
        return {.receipt = receipt};
    }
    const std::string ending = ending_of(failed->result);
    return {.failure =
                Failure{.kind = FailureKind::Check,
                        .message = fmt::format(
                            "the check `{}` {}{}{}", failed->command, ending,
                            receipt.failed_before ? ", and had failed before the task" : "",
                            last_lines(failed->result)),
                        .hint = hint_for(failed->result),
                        .evidence =
                            turn.task.scripted || !turn.task.edits
                                ? ""
                                : fmt::format(check_failed_text, fmt::arg("check", failed->command),
                                              fmt::arg("ending", ending),
                                              fmt::arg("output", trim(failed->result.output)))},
            .receipt = receipt};
}

std::string Checks::ending_of(const CommandResult& result) const {
    return result.timed_out ? "did not end within " + format_duration(settings_.timeout_ms)
                            : describe_exit(result.exit_status);
}

}  // namespace squads::git
