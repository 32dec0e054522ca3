#include "night.hpp"

#include <fmt/format.h>

#include <charconv>
#include <squads/support/calendar.hpp>
#include <squads/support/locked_file.hpp>

#include "setbacks.hpp"

namespace squads::tonight {

std::optional<TaskName> TaskName::parse(const std::string& name) {
    std::string_view rest = name;
    const auto take = [&](std::string_view word, int& number) {
        const size_t dot = rest.find('.');
        if (!rest.starts_with(word) || dot == std::string_view::npos) {
            return false;
        }
        std::from_chars(rest.begin() + word.size(), rest.begin() + dot, number);
        rest.remove_prefix(dot + 1);
        return number > 0;
    };
    TaskName parsed;
    if (!take("goal", parsed.goal) || !take("round", parsed.round)) {
        return std::nullopt;
    }
    parsed.agent = rest;
    return parsed;
}

std::string TaskName::text() const {
    return fmt::format("goal{}.round{}.{}", goal, round, agent);
}

bool has_ended(const TaskReport& task) {
    using enum TaskStatus;
    return task.status == Completed || task.status == Failed || task.status == Skipped ||
           task.status == Cancelled;
}

std::optional<FailureKind> failure_of(const TaskReport& task) {
    return enum_named<FailureKind>(task.error_code.value_or(""));
}

const TaskReport* Pursuit::next_task() const {
    const auto found = std::ranges::find_if(
        rounds.back(), [](const TaskReport& task) { return task.status != TaskStatus::Completed; });
    return found == rounds.back().end() ? nullptr : &*found;
}

// A pause by the user is on record as a failure.
bool Pursuit::is_queued() const {
    const TaskReport& first = rounds.front().front();
    return first.status == TaskStatus::Paused && !first.error_code;
}

bool Pursuit::is_under_way() const {
    return !is_queued() && !std::ranges::all_of(rounds.back(), has_ended);
}

bool Pursuit::has_completed_round() const {
    return next_task() == nullptr;
}

bool Pursuit::has_progressed() const {
    return std::ranges::any_of(
        rounds.back(), [](const TaskReport& task) { return task.receipt && task.receipt->commit; });
}

std::string Pursuit::last_answer() const {
    std::string path;
    for (const Round& round : rounds) {
        for (const TaskReport& task : round) {
            path = task.artifact_path.value_or(path);
        }
    }
    try {
        return path.empty() ? "" : read_plain_file(path, max_input_bytes);
    } catch (const Error&) {
        return {};  // An agent, or `git clean`, can remove it.
    }
}

bool Pursuit::is_said_reached() const {
    bool reached = false;
    for (const std::string answer = last_answer();
         const std::string_view line : split(answer, '\n')) {
        std::string words = fold_case(line);
        std::erase_if(words, [](char c) {
            return std::string_view(" \t\r*_`#->.").find(c) != std::string_view::npos;
        });
        reached = words.starts_with("goalstatus:") ? words == "goalstatus:reached" : reached;
    }
    return reached;
}

bool Pursuit::wants_round() const {
    return has_completed_round() && has_progressed() && std::ssize(rounds) < most_rounds &&
           !is_said_reached();
}

std::optional<Night> Night::load(const Host& host, const std::string& id) {
    Night night{host.get<RunReport>("journal.run", {{"id", id}})};
    if (night.run.target != night_target || night.run.results.empty()) {
        return std::nullopt;
    }
    auto terms =
        host.get<PlanTask>("journal.task", {{"id", id}, {"task", night.run.results[0].task}})
            .environment;
    const std::optional<std::int64_t> stop_at = parse_iso_time(terms[stop_variable]);
    if (!stop_at) {
        return std::nullopt;  // A recipe or a squad of that name.
    }
    night.stop_at = *stop_at;
    night.started_at = parse_iso_time(night.run.started_at).value_or(0);
    // A resume may have raised the budget.
    night.cost_cap =
        std::max(from_text<double>(terms[cap_variable]), night.run.budget_usd.value_or(0));
    for (const TaskReport& task : night.run.results) {
        if (const std::optional<TaskName> name = TaskName::parse(task.task)) {
            night.goals.resize(std::max<size_t>(night.goals.size(), name->goal));
            std::vector<Round>& rounds = night.goals[name->goal - 1].rounds;
            rounds.resize(name->round);
            rounds.back().push_back(task);
        }
    }
    schedule_retries(host, night);
    return night;
}

std::int64_t Night::wrap_up_at() const {
    return stop_at - std::min<std::int64_t>(10 * 60'000, (stop_at - started_at) / 5);
}

fs::path Night::log_path() const {
    return outputs_folder(run.project) / (run.id + ".log");
}

fs::path Night::report_path() const {
    return outputs_folder(run.project) / ("report-" + run.id + ".md");
}

std::optional<Night> latest_night(const Host& host, bool running, const std::string& except) {
    for (const RunReport& run :
         host.get<std::vector<RunReport>>("journal.runs", {{"limit", 0}, {"running", running}})) {
        if (auto night = run.target == night_target && run.id != except ? Night::load(host, run.id)
                                                                        : std::nullopt) {
            return night;
        }
    }
    return std::nullopt;
}

void refuse_second_night(const Host& host, const std::string& own) {
    if (const std::optional<Night> other = latest_night(host, true, own)) {
        throw invalid("already_running",
                      fmt::format("the night {} is still running", other->run.id),
                      "See `squads tonight status`, or end it with `squads tonight stop`.");
    }
}

std::vector<RunEvent> events_of(const Host& host, const Night& night, std::int64_t after) {
    return host.get<std::vector<RunEvent>>(
        "journal.events", EventFilter{night.run.id, after, std::numeric_limits<int>::max()});
}

fs::path outputs_folder(const fs::path& project) {
    return project / ".agents/outputs/tonight";
}

Descriptor lock_outputs(const fs::path& project) {
    const fs::path folder = outputs_folder(project);
    make_folders(folder);
    create_file(folder / ".gitignore", "*\n");
    return lock_folder(folder);
}

}  // namespace squads::tonight
