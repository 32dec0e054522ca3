#include "staffing.hpp"

#include <fmt/format.h>

#include <squads/support/format.hpp>
#include <squads/turn.hpp>

#include "names.hpp"

namespace squads::teams {
namespace {

constexpr size_t most_of_one_kind = 32;
constexpr size_t max_answer_bytes = 1 << 20;

constexpr const char* bad_plan_text =
#include "bad_plan.md.inc"
    ;

bool is_reviewer(const OutlineTask& task) {
    return task.agent == "qa" || task.agent == "security";
}

std::map<std::string, size_t> head_count(const Outline& outline, const Terms& terms) {
    const size_t most = terms.parallel > 0 ? static_cast<size_t>(terms.parallel) : most_of_one_kind;
    std::map<std::string, size_t> counts;
    for (const OutlineTask& task : outline.tasks) {
        counts[task.agent] = std::min(counts[task.agent] + 1, most);
    }
    return counts;
}

Choice choice_for(const std::string& specialist, const Outline& outline, const Terms& terms) {
    Choice choice = terms.choice;
    if (const auto planned = outline.models.find(specialist);
        choice.model.empty() && planned != outline.models.end()) {
        choice.model = planned->second;
    }
    return choice;
}

std::vector<PlanTask> hire(const Outline& outline, const Terms& terms, const std::string& gate) {
    Names names;
    names.take(planner_task);
    names.take(gate);
    for (const OutlineTask& task : outline.tasks) {
        names.take(task.id);
    }
    std::vector<PlanTask> teammates;
    for (const auto& [agent, count] : head_count(outline, terms)) {
        const std::string base = as_teammate_name(agent);
        for (size_t hired = 0; hired < count; ++hired) {
            teammates.push_back(make_teammate(count == 1 ? names.like(base) : names.numbered(base),
                                              &specialist_named(terms.specialists, agent),
                                              choice_for(agent, outline, terms)));
        }
    }
    return teammates;
}

void make_reviewer(const Host& host, PlanTask& task, const Row& reviews) {
    const Json review =
        host.call("recipes.review", {{"reviewer", task.name}, {"reviews", reviews}}).data;
    task.judges.push_back(review.at("judge").get<Call>());
    task.prompt.push_back({.text = "\n" + review.at("prompt").get<std::string>()});
}

std::string aligned(const std::vector<Row>& rows) {
    std::vector<size_t> widths(rows[0].size());
    for (const Row& row : rows) {
        for (size_t column = 0; column < row.size(); ++column) {
            widths[column] = std::max(widths[column], display_width(row[column]));
        }
    }
    std::string text;
    for (const Row& row : rows) {
        for (size_t column = 0; column + 1 < row.size(); ++column) {
            text +=
                "  " + row[column] + std::string(widths[column] - display_width(row[column]), ' ');
        }
        text += "  " + row.back() + "\n";
    }
    return text;
}

Judgement rejection(const Error& error) {
    return {.failure = Failure{
                .kind = FailureKind::Review,
                .message = fmt::format("the plan cannot be used: {}", error.what()),
                .hint = "Reword the goal, or supply a plan with `squads swarm --tasks FILE`.",
                .evidence = fmt::format(bad_plan_text, fmt::arg("cause", error.what()),
                                        fmt::arg("hint", error.problem().hint))}};
}

}  // namespace

std::vector<PlanTask> staff(const Host& host, const Outline& outline, const Terms& terms,
                            const std::string& gate) {
    std::set<std::string> reviewers;
    for (const OutlineTask& task : outline.tasks) {
        if (is_reviewer(task) && !task.depends.empty()) {
            reviewers.insert(task.id);
        }
    }
    std::vector<PlanTask> parts = hire(outline, terms, gate);
    for (const OutlineTask& planned : outline.tasks) {
        PlanTask task = make_task(planned.id, planned.title, planned.description, true);
        task.specialty = planned.agent;
        task.depends_on = planned.depends.empty() && !gate.empty() ? Row{gate} : planned.depends;
        task.rework = terms.rework;
        if (terms.checks &&
            specialist_named(terms.specialists, planned.agent).permissions != Permissions::Read) {
            task.check = project_check;
        }
        Row reviews = planned.depends;
        std::erase_if(reviews, [&](const std::string& name) { return reviewers.contains(name); });
        if (is_reviewer(planned) && !planned.depends.empty()) {
            make_reviewer(host, task, reviews.empty() ? planned.depends : reviews);
        }
        parts.push_back(std::move(task));
    }
    return parts;
}

std::string describe_plan(const Outline& outline, const Terms& terms) {
    constexpr size_t most_rows = 60;
    const auto cell = [](std::string_view text, size_t columns) {
        return fit_width(printable_line(one_line(text)), columns);
    };
    std::vector<Row> rows{{"task", "specialist", "after", "title"}};
    for (const OutlineTask& task :
         std::span(outline.tasks).first(std::min(outline.tasks.size(), most_rows))) {
        const auto model = outline.models.find(task.agent);
        const bool has_own_model = terms.choice.model.empty() && model != outline.models.end();
        rows.push_back({cell(task.id, 30),
                        cell(task.agent + (has_own_model ? " on " + model->second : ""), 50),
                        cell(fmt::to_string(fmt::join(task.depends, ", ")), 40),
                        cell(task.title.empty() ? task.description : task.title, 80)});
    }
    size_t teammates = 0;
    for (const auto& [agent, count] : head_count(outline, terms)) {
        teammates += count;
    }
    const size_t hidden = outline.tasks.size() + 1 - rows.size();
    return fmt::format(
        "{}{}\n{} for {}{}. The swarm stops when it has spent {} in all.", aligned(rows),
        hidden > 0 ? fmt::format("  … and {} more\n", hidden) : "",
        format_count(outline.tasks.size(), "task"), format_count(teammates, "teammate"),
        terms.parallel > 0 ? fmt::format(", at most {} at once", terms.parallel) : "",
        format_usd(to_usd(terms.budget)));
}

std::string approval_question(const Outline& outline, const Terms& terms) {
    return "Carry out this plan?\n\n" + describe_plan(outline, terms);
}

Reply judge_plan(const Host& host, const JudgeRequest& request) {
    const Terms& terms = request.terms;
    Outline outline;
    try {
        const fs::path name = "the answer";
        const std::string answer =
            normalise_text(read_plain_file(request.artifact, max_answer_bytes), name);
        outline = read_outline(find_plan(answer, name),
                               {terms.specialists, most_planned_tasks, planner_task});
    } catch (const Error& error) {
        if (error.status() != SQUADS_INVALID) {
            throw;
        }
        return {.data = rejection(error)};
    }
    if (terms.asks && !request.approved) {
        return {.data = Judgement{
                    .failure = Failure{FailureKind::Approval, approval_question(outline, terms)}}};
    }
    const Order add{.verb = Verb::Add, .tasks = staff(host, outline, terms)};
    return {.data = Judgement{.orders = {add}}};
}

}  // namespace squads::teams
