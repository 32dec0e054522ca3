#include "goal_commands.hpp"

#include <fmt/format.h>

#include <squads/support/goal_view.hpp>
#include <squads/support/locked_file.hpp>

#include "goals.hpp"
#include "project.hpp"

namespace squads::roster {
namespace {

// Says what to change, given a list and the goal's position in it.
using Editor = std::function<Edit(const GoalList&, size_t position)>;

void require_text(const GoalRequest& request, const char* what) {
    if (trim(request.text).empty()) {
        throw invalid("usage", fmt::format("the {} is empty", what));
    }
}

// Reads the result back first. What is around a span, such as a code block left open, could hide
// it.
void commit_goals(LockedFile& file, const Page& page, GoalList::Scope scope, const Edit& edit,
                  size_t expected) {
    file.replace(edit.span, edit.text);
    if (file.text().size() > max_input_bytes ||
        GoalList(Page(page.path(), file.text()), scope).goals().size() != expected) {
        throw invalid(
            "syntax",
            fmt::format("{}: the goal would not be read back from there", page.path().string()),
            "Close any code block or comment that is left open.");
    }
    file.commit();
}

Reply goal_reply(const char* deed, const Page& page, size_t position) {
    const Goal goal = read_goals(page).at(position);
    return {
        .data = {{"goal", goal}},
        .view = {view::text(fmt::format("{} in {}:\n{}", deed, goal.squad, describe_goal(goal)))}};
}

Reply edit_goal(const Host& host, const GoalRequest& request, const char* deed,
                const Editor& editor) {
    const fs::path path = Project(host).squad_file(request.squad);
    LockedFile file(path, max_input_bytes);
    const Page page(path, file.text());
    const std::vector<Goal> goals = read_goals(page);
    const auto goal = std::ranges::find(
        goals, request.index, [](const Goal& each) { return std::to_string(each.index); });
    if (goal == goals.end()) {
        std::string valid = goals.empty() ? "It has no goals yet. Add one with `squads goal set`."
                                          : "Its goals are:";
        for (const Goal& each : goals) {
            valid += "\n" + describe_goal(each);
        }
        throw invalid("unknown_goal",
                      fmt::format("'{}' has no goal {}", request.squad, request.index), valid);
    }
    if (!request.description.empty() && request.description != goal->description) {
        throw invalid("conflict",
                      fmt::format("the goals of '{}' have changed meanwhile", request.squad),
                      "Look at them again.");
    }
    const GoalList own(page, GoalList::Scope::Sections);
    const size_t position = goal->index - 1;
    if (const size_t count = own.goals().size(); position < count) {
        commit_goals(file, page, GoalList::Scope::Sections, editor(own, position), count);
    } else {
        LockedFile other(goals_file(path), max_input_bytes);
        const Page other_page(goals_file(path), other.text());
        const GoalList list(other_page, GoalList::Scope::WholePage);
        if (list.goals().size() != goals.size() - count) {
            throw failed("changed", other_page.path().string() + " has just changed", "Try again.");
        }
        commit_goals(other, other_page, GoalList::Scope::WholePage, editor(list, position - count),
                     goals.size() - count);
    }
    return goal_reply(deed, Page(path, file.text()), position);
}

}  // namespace

Reply list_goals(const Host& host, const GoalRequest& request) {
    std::vector<Goal> shown;
    View view;
    Project(host).visit_squads(request.squad, [&](const Page& page) {
        std::string lines;
        for (Goal& goal : read_goals(page)) {
            if (request.all || !goal.completed) {
                lines += describe_goal(goal) + "\n";
                shown.push_back(std::move(goal));
            }
        }
        if (!lines.empty()) {
            view.insert(view.end(), {view::heading(shown.back().squad), view::text(lines)});
        }
    });
    if (view.empty()) {
        view = {view::text("No goals are open."),
                view::note("Set one: squads goal set SQUAD \"what to achieve\"")};
    }
    return {.data = {{"goals", shown}}, .view = std::move(view)};
}

Reply set_goal(const Host& host, const GoalRequest& request) {
    require_text(request, "goal");
    const fs::path path = Project(host).squad_file(request.squad);
    LockedFile file(path, max_input_bytes);
    const Page page(path, file.text());
    const GoalList list(page, GoalList::Scope::Sections);
    commit_goals(file, page, GoalList::Scope::Sections, list.add(request.text, request.metrics),
                 list.goals().size() + 1);
    return goal_reply("Added", Page(path, file.text()), list.position_of_added());
}

Reply note_goal_progress(const Host& host, const GoalRequest& request) {
    require_text(request, "progress");
    return edit_goal(host, request, "Noted", [&](const GoalList& list, size_t position) {
        return list.set_progress(position, request.text);
    });
}

Reply complete_goal(const Host& host, const GoalRequest& request) {
    return edit_goal(host, request, "Completed", [](const GoalList& list, size_t position) {
        return list.goals()[position].completed ? Edit{} : list.complete(position);
    });
}

}  // namespace squads::roster
