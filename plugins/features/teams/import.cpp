#include "import.hpp"

#include <fmt/format.h>

#include <squads/support/format.hpp>
#include <squads/support/graph.hpp>

#include "founding.hpp"
#include "names.hpp"
#include "stored.hpp"

namespace squads::teams {
namespace {

Reply list_stored(const Host& host, const Settings& settings) {
    Json found = Json::array();
    std::vector<Row> rows;
    for (const fs::path& folder : stored_folders(host.places(), settings)) {
        try {
            const StoredTeam stored = read_stored(folder);
            found.push_back({{"id", folder.filename()},
                             {"path", folder},
                             {"goal", stored.goal},
                             {"tasks", stored.tasks.size()}});
            rows.push_back({folder.filename(), stored.is_squad ? "squad" : "team",
                            std::to_string(stored.tasks.size()),
                            clip(first_line(stored.goal), 60)});
        } catch (const Error& error) {
            host.warn(error.what());
        }
    }
    return {.data = {{"stored", std::move(found)}},
            .view = rows.empty()
                        ? View{view::text("No stored squad or team was found.")}
                        : View{view::table({"id", "kind", "tasks", "goal"}, std::move(rows)),
                               view::note("Bring one in: squads team import ID")}};
}

// The other tools accept cycles, and dependencies on tasks that are gone. Each link is kept unless
// it would close a cycle among those kept so far.
void mend_dependencies(const Host& host, std::vector<StoredTask>& tasks) {
    std::map<std::string, Row> kept;
    for (const StoredTask& task : tasks) {
        kept[task.id];
    }
    const auto leads_to = [&](const std::string& from, const std::string& to) {
        std::set<std::string> seen{from};
        for (Row open{from}; !open.empty() && !seen.contains(to);) {
            const Row& next = kept[open.back()];
            open.pop_back();
            std::ranges::copy_if(next, std::back_inserter(open),
                                 [&](const std::string& name) { return seen.insert(name).second; });
        }
        return seen.contains(to);
    };
    for (StoredTask& task : tasks) {
        for (const std::string& name : task.depends) {
            if (kept.contains(name) && !leads_to(name, task.id)) {
                kept[task.id].push_back(name);
            } else {
                host.warn(fmt::format("task {} no longer waits for '{}', which {}", task.id, name,
                                      kept.contains(name) ? "would make a cycle" : "is gone"));
            }
        }
        task.depends = kept[task.id];
    }
}

class Importer {
public:
    Importer(const Host& host, const StoredTeam& stored, const Choice& choice, bool claims)
        : host_(host), stored_(stored), choice_(choice), claims_(claims) {
        for (const StoredTask& task : stored.tasks) {
            names_.take(task.id);
        }
        if (stored.is_squad) {
            specialists_ = load_specialists(host);
        }
        for (const StoredMember& member : stored.members) {
            hire(member);
        }
        for (const StoredTask& task : stored.tasks) {
            add(task);
        }
    }

    std::vector<PlanTask> tasks;
    std::map<std::string, PlanTask> teammates;  // By their stored names.

private:
    void hire(const StoredMember& member) {
        if (member.name.empty() || teammates.contains(member.name)) {
            return;
        }
        const PlanTask* specialist = find_specialist(specialists_, member.name);
        if (stored_.is_squad && specialist == nullptr) {
            host_.warn(fmt::format("there is no specialist '{}', so a generalist takes its tasks",
                                   member.name));
        }
        PlanTask teammate =
            make_teammate(names_.like(as_teammate_name(member.name)), specialist,
                          {choice_.backends, choice_.model.empty() ? member.model : choice_.model});
        teammate.claims = claims_;
        teammates[member.name] = std::move(teammate);
    }

    void add(const StoredTask& stored) {
        if (stored_.is_squad) {
            hire({stored.member});
        }
        PlanTask task = make_task(
            stored.id,
            stored.title.empty() && stored.description.empty() ? "Task " + stored.id : stored.title,
            stored.description, true);
        const auto owner = teammates.find(stored.member);
        task.owner = owner != teammates.end() ? owner->second.name : "";
        task.depends_on = stored.depends;
        task.paused = true;
        tasks.push_back(std::move(task));
    }

    const Host& host_;
    const StoredTeam& stored_;
    const Choice& choice_;
    bool claims_;
    std::vector<PlanTask> specialists_;
    Names names_;
};

std::string goal_of(const StoredTeam& stored) {
    return trim(stored.goal).empty()
               ? "Finish the tasks of the team " + stored.folder.filename().string()
               : std::string(trim(stored.goal));
}

void refuse_second_import(const Host& host, const std::string& goal) {
    for (const RunReport& team : list_teams(host)) {
        if (team.target == team_target && is_unfinished(team) && team.task == clip(goal, 1000)) {
            throw invalid(
                "exists", fmt::format("it has been imported as the team {}", team.id),
                fmt::format("To import it afresh: squads team cleanup --team {}", team.id));
        }
    }
}

}  // namespace

Reply import_team(const Host& host, const ImportRequest& request) {
    const Settings settings = load_settings(host.places());
    if (request.source.empty()) {
        return list_stored(host, settings);
    }
    StoredTeam stored = read_stored(find_stored(host.places(), settings, request.source));
    mend_dependencies(host, stored.tasks);
    const Choice choice = read_choice(request.backend, request.model);
    const Importer importer(host, stored, choice, settings.auto_claim);
    const TaskGraph graph(importer.tasks);
    std::vector<Order> completions;
    for (const size_t position : graph.order()) {
        if (const StoredTask& task = stored.tasks[position]; task.result) {
            completions.push_back({.verb = Verb::Complete, .task = task.id, .text = *task.result});
        }
    }
    Founding founding{importer.tasks, request.budget, goal_of(stored)};
    for (const auto& [name, teammate] : importer.teammates) {
        founding.tasks.push_back(teammate);
    }
    if (founding.tasks.empty()) {
        throw invalid("bad_value", stored.folder.string() + " has no tasks and no teammates");
    }
    if (!stored.project.empty() && stored.project != host.places().project) {
        host.warn(fmt::format("the squad worked in {}, and will now work in {}",
                              stored.project.string(), host.places().project.string()));
    }

    const Descriptor lock = lock_teams(host);
    refuse_second_import(host, founding.goal);
    Reply reply;
    const Crew crew = found_team(host, settings, std::move(founding), reply.view);
    const size_t finished = completions.size();
    const size_t paused = stored.tasks.size() - finished;
    crew.order(std::move(completions));
    for (const Message& note : stored.notes) {
        crew.post(note.to, note.text, MessageKind::Note);
    }
    reply.data = {{"id", crew.id()},
                  {"source", stored.folder},
                  {"completed", finished},
                  {"paused", paused},
                  {"notes", stored.notes.size()},
                  {"teammates", names_of(crew.teammates())}};
    reply.view.push_back(view::text(fmt::format(
        "Imported {}, {} and {} from {}", format_count(importer.teammates.size(), "teammate"),
        format_count(finished, "finished task"), format_count(paused, "paused task"),
        stored.folder.string())));
    if (!names_in(stored.folder / "worktrees").empty()) {
        reply.view.push_back(view::note(fmt::format(
            "Edits in {} are not brought along. Merge those that you want before you go on.",
            (stored.folder / "worktrees").string())));
    }
    if (paused > 0) {
        reply.view.push_back(view::note("Nothing is spent until: squads team task resume all"));
    }
    return reply;
}

}  // namespace squads::teams
