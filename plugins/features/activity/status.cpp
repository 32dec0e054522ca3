#include "status.hpp"

#include <fmt/format.h>

#include <squads/support/files.hpp>
#include <squads/support/format.hpp>
#include <squads/support/goal_view.hpp>
#include <squads/support/text.hpp>

namespace squads::activity {
namespace {

constexpr size_t recent_notes = 3;

std::string bulleted(const Row& lines) {
    std::string text;
    for (const std::string& line : lines) {
        text += "  · " + line + "\n";
    }
    return text;
}

void add_details(View& shown, const Standing& squad, bool with_agents, size_t goal_bytes) {
    shown.push_back(view::heading(squad.name));
    const std::string text = (squad.mission.empty() ? "" : "  " + clip(squad.mission, 300) + "\n") +
                             (with_agents && !squad.agents.empty()
                                  ? fmt::format("  Agents: {}\n", fmt::join(squad.agents, ", "))
                                  : "") +
                             describe_open_goals(squad.goals, goal_bytes) +
                             bulleted(squad.memory.recent);
    shown.push_back(text.empty() ? view::note("  No goals or memory yet.") : view::text(text));
}

void add_stories(const Host& host, Reply& reply) {
    if (is_folder(host.places().project / ".squad/stories") ||
        is_folder(host.places().project / ".squad/plans")) {
        Reply stories = host.call("stories.brief");
        reply.data["stories"] = std::move(stories.data);
        reply.view.insert(reply.view.end(), stories.view.begin(), stories.view.end());
    }
}

}  // namespace

void add_sessions(const Host& host, Reply& reply) {
    // These views run in hooks, and are worth having without it.
    try {
        Reply sessions = host.call("sessions.brief");
        reply.data["sessions"] = std::move(sessions.data);
        reply.view.insert(reply.view.begin(), sessions.view.begin(), sessions.view.end());
    } catch (const Error& error) {
        host.warn(std::string("sessions are not shown: ") + error.what());
    }
}

Reply status(const Host& host, const ViewRequest& request) {
    const bool detailed = request.verbose || !request.squad.empty();
    const Survey survey(host, {request.squad, detailed ? recent_notes : 0});
    Reply reply{
        .data = {{"squads", Json::array()}},
        .view = {view::table({"squad", "backend", "agents", "goals", "memory", "active"}, {})}};
    for (const Standing& squad : survey.squads) {
        Json& entry =
            reply.data["squads"].emplace_back(Json{{"name", squad.name},
                                                   {"mission", squad.mission},
                                                   {"backend", squad.backend},
                                                   {"agentCount", squad.agents.size()},
                                                   {"agents", squad.agents},
                                                   {"openGoals", squad.open_goals()},
                                                   {"memoryEntries", squad.memory.files},
                                                   {"lastActivity", squad.last_active_json()}});
        reply.view[0].rows.push_back(
            {squad.name, squad.backend, std::to_string(squad.agents.size()),
             fmt::format("{} open", squad.open_goals()), format_count(squad.memory.files, "file"),
             squad.last_active()});
        if (detailed) {
            entry.update({{"goals", squad.goals}, {"recentMemory", squad.memory.recent}});
            add_details(reply.view, squad, true, SIZE_MAX);
        }
    }
    if (survey.squads.empty()) {
        reply.view = no_squads();
    }
    add_stories(host, reply);
    add_sessions(host, reply);
    std::ranges::copy(host.call("update.notice").view, std::back_inserter(reply.view));
    return reply;
}

Reply context(const Host& host, const ViewRequest& request) {
    const Survey survey(host, {request.squad, recent_notes, 7});
    const Spending& spending = survey.spending;
    Json squads = Json::array();
    Json by_squad = Json::array();
    size_t open = 0;
    size_t all = 0;
    View shown = survey.squads.empty() ? no_squads() : View();
    for (const Standing& squad : survey.squads) {
        Json goals = Json::array();
        Row descriptions;
        for (const Goal& goal : squad.goals) {
            if (!goal.completed) {
                goals.push_back({{"index", goal.index},
                                 {"description", goal.description},
                                 {"progress", goal.progress}});
                descriptions.push_back(goal.description);
            }
        }
        squads.push_back({{"name", squad.name},
                          {"mission", squad.mission},
                          {"agentCount", squad.agents.size()},
                          {"activeGoals", std::move(goals)},
                          {"memoryEntries", squad.memory.files},
                          {"recentMemory", squad.memory.recent},
                          {"lastActivity", squad.last_active_json()}});
        by_squad.push_back({{"squad", squad.name}, {"goals", descriptions}});
        open += descriptions.size();
        all += squad.goals.size();
        add_details(shown, squad, request.verbose,
                    request.verbose || !request.squad.empty() ? SIZE_MAX : 800);
    }
    Reply reply{
        .data = {{"timestamp", format_iso_time(now_ms())},
                 {"squads", std::move(squads)},
                 {"goals",
                  {{"active", open}, {"completed", all - open}, {"bySquad", std::move(by_squad)}}},
                 {"costs", spending},
                 {"git", survey.git_json()}},
        .view = std::move(shown)};
    if (!request.topic.empty()) {
        const Reply found = host.call(
            "memory.query",
            {{"text", request.topic},
             {"squad",
              survey.squads.size() == 1 && !request.squad.empty() ? survey.squads[0].name : ""},
             {"limit", 5}});
        reply.data["relevantMemory"] = found.data["results"];
        reply.view.push_back(view::heading("In memory, on " + request.topic));
        reply.view.insert(reply.view.end(), found.view.begin(), found.view.end());
    }
    reply.view.push_back(
        view::text(fmt::format("\nLast 7 days: {}\n{}", survey.git_line(), spending.lines)));
    add_sessions(host, reply);
    return reply;
}

Reply brief(const Host& host, const Nothing&) {
    // Claude Code puts a hook's output in a file, and not in the context, past 10,000 characters.
    constexpr size_t max_bytes = 6000;
    Survey survey(host, {"", recent_notes});
    if (survey.squads.empty()) {
        return {.data = ""};
    }
    const Json here = host.call("squads.detect").data["squad"];
    std::ranges::stable_sort(survey.squads, std::greater(), [&](const Standing& squad) {
        return std::pair(here == squad.name, squad.memory.changed_at);
    });
    std::string text =
        "This project's squads, with their open goals and latest notes. Search their memory with "
        "`squads memory query WORDS`, "
        "and before you finish, keep what you found out with `squads learn \"INSIGHT\" -s "
        "SQUAD`.\n";
    const Json shared =
        host.call("learnings.show", {{"squad", memory::general}, {"limit", recent_notes}})
            .data["learnings"];
    for (const Json& learning : shared) {
        text += bulleted({clip(one_line(learning["insight"].get<std::string>()), 300)});
    }
    for (const Standing& squad : survey.squads) {
        View parts;
        add_details(parts, squad, false, 1000);
        if (text.size() + parts[1].text.size() > max_bytes) {
            return {.data = text + "\n`squads status` lists the other squads.\n"};
        }
        text += fmt::format("\n{}{}\n{}", squad.name, here == squad.name ? " (this folder's)" : "",
                            parts[1].text);
    }
    return {.data = text};
}

}  // namespace squads::activity
