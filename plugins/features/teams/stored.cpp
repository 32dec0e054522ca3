#include "stored.hpp"

#include <fmt/format.h>

#include <squads/support/field.hpp>
#include <squads/support/node.hpp>

namespace squads::teams {
namespace {

constexpr const char* no_result = "It was finished before the import, and left no result.";

bool holds_squad(const fs::path& folder) {
    return is_file(folder / "squad.json");
}

bool holds_team(const fs::path& folder) {
    return is_file(folder / "config.json") || is_folder(folder / "tasks");
}

std::string text_in(const Field& field) {
    return !field ? "" : field.json().is_number() ? to_text(field.json()) : field.text();
}

// A squad's keys, or else a team's.
StoredTask read_stored_task(const fs::path& path, const std::string& usual_id) {
    const Document document = Document::load(path);
    const Field root(document);
    StoredTask task{root["id"] ? text_in(root["id"]) : usual_id,
                    text_in(root.any({"title", "subject"})), text_in(root["description"]),
                    text_in(root.any({"agent", "owner"}))};
    if (!is_plain_name(task.id)) {
        root["id"].refuse("bad_name", fmt::format("'{}' cannot name a task", clip(task.id, 60)),
                          std::string(plain_name_rule));
    }
    if (const Field depends = root.any({"depends", "blockedBy"})) {
        std::ranges::transform(depends.items(), std::back_inserter(task.depends), text_in);
    }
    if (const std::string status = text_in(root["status"]);
        status == "done" || status == "completed") {
        const std::string result =
            text_in(root["output"] ? root["output"] : root["metadata"]["result"]);
        task.result = trim(result).empty() ? no_result : result;
    }
    return task;
}

// A line that was cut short by a crash is passed over.
void read_knowledge(StoredTeam& squad) {
    for (const std::string topic : {"decision", "convention", "finding"}) {
        const std::string lines =
            read_file_if_present(squad.folder / "knowledge" / (topic + "s.jsonl"), max_input_bytes)
                .value_or("");
        for (const std::string_view line : split(lines, '\n')) {
            const Json entry = parse_json_if_any(line);
            if (const std::string& text = Node(entry)["text"].text(); !trim(text).empty()) {
                squad.notes.push_back({.to = topic, .text = clip(text, max_message_bytes / 2)});
            }
        }
    }
}

StoredTeam read_squad(const fs::path& folder) {
    const Document document = Document::load(folder / "squad.json");
    const Field root(document);
    StoredTeam squad{folder, true, text_in(root["goal"]), text_in(root["cwd"])};
    for (const auto& [name, agent] : Node(document.root())["agents"].entries()) {
        squad.members.push_back({name, agent["model"].text()});
    }
    for (const std::string& name : names_in(folder)) {
        if (is_file(folder / name / "task.json")) {
            squad.tasks.push_back(read_stored_task(folder / name / "task.json", name));
        }
    }
    read_knowledge(squad);
    return squad;
}

StoredTeam read_team(const fs::path& folder) {
    StoredTeam team{folder};
    const Row lists = names_in(folder / "tasks");
    std::string list = lists.empty() ? "" : lists[0];
    if (is_file(folder / "config.json")) {
        const Document document = Document::load(folder / "config.json");
        const Field root(document);
        if (const std::string named = text_in(root["taskListId"]);
            std::ranges::count(lists, named) > 0) {
            list = named;
        }
        for (const Field& member :
             root["members"] ? root["members"].items() : std::vector<Field>()) {
            if (text_in(member["role"]) != "lead") {
                team.members.push_back({member["name"].nonblank_text()});
            }
        }
    }
    for (const fs::path name : names_in(folder / "tasks" / list)) {
        if (name.extension() == ".json") {
            team.tasks.push_back(read_stored_task(folder / "tasks" / list / name, name.stem()));
        }
    }
    std::ranges::sort(team.tasks, {},
                      [](const StoredTask& task) { return std::pair(task.id.size(), task.id); });
    return team;
}

}  // namespace

std::vector<fs::path> stored_folders(const Places& places, const Settings& settings) {
    std::vector<fs::path> roots = settings.roots;
    roots.push_back(places.user.parent_path() / ".pi/squad");
    std::vector<fs::path> folders;
    for (const fs::path& root : roots) {
        for (const std::string& name : names_in(root)) {
            if (holds_squad(root / name) || holds_team(root / name)) {
                folders.push_back(root / name);
            }
        }
    }
    return folders;
}

fs::path find_stored(const Places& places, const Settings& settings, const std::string& reference) {
    std::vector<fs::path> found;
    Row ids;
    for (const fs::path& folder : stored_folders(places, settings)) {
        ids.push_back(folder.filename());
        if (ids.back().starts_with(reference)) {
            found.push_back(folder);
        }
    }
    if (std::ranges::count(ids, reference) > 0) {
        std::erase_if(found,
                      [&](const fs::path& folder) { return folder.filename() != reference; });
    } else if (const fs::path path = places.current / reference,
               folder = path.extension() == ".json" && is_file(path) ? path.parent_path() : path;
               holds_squad(folder) || holds_team(folder)) {
        return fs::canonical(folder);
    }
    if (found.size() > 1) {
        throw invalid(
            "ambiguous",
            fmt::format("'{}' could be {} or {}", reference, found[0].string(), found[1].string()),
            "Give its path.");
    }
    if (found.empty()) {
        throw invalid("unknown_team", fmt::format("there is no stored team '{}'", reference),
                      ids.empty() ? "Give the folder that has its squad.json or config.json."
                                  : suggest(reference, ids));
    }
    return found[0];
}

StoredTeam read_stored(const fs::path& folder) {
    return holds_squad(folder) ? read_squad(folder) : read_team(folder);
}

}  // namespace squads::teams
