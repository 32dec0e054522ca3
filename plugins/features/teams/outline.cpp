#include "outline.hpp"

#include <fmt/format.h>

#include <squads/support/field.hpp>
#include <squads/support/graph.hpp>
#include <squads/support/node.hpp>

#include "founding.hpp"
#include "names.hpp"

namespace squads::teams {
namespace {

constexpr const char* usual_specialist = "fullstack";

bool looks_like_plan(std::string_view text) {
    const auto has_key = [&](const std::string& key) {
        return std::ranges::any_of(std::array{":", "\":", "':", "\" :"}, [&](const char* ending) {
            return find_folded(text, key + ending) != text.npos;
        });
    };
    const std::string_view body = trim(text);
    return has_key("tasks") || ((body.starts_with('[') || body.starts_with("- ")) && has_key("id"));
}

std::vector<std::string_view> fenced_blocks(std::string_view text) {
    std::vector<std::string_view> blocks;
    std::optional<size_t> begin;
    size_t depth = 0;
    for (const std::string_view line : split(text, '\n')) {
        const size_t indent = line.find_first_not_of(" \t");
        // One that is indented further is inside a YAML text.
        if ((!trim(line).starts_with("```") && !trim(line).starts_with("~~~")) ||
            (begin && indent > depth)) {
            continue;
        }
        const Span place = span_in(text, line);
        if (begin) {
            blocks.push_back(Span{*begin, place.begin}.of(text));
        }
        begin = begin ? std::nullopt : std::optional(std::min(place.end + 1, text.size()));
        depth = indent;
    }
    return blocks;
}

// Where the brackets that open at `begin` close, or else the end of the text.
size_t closing_bracket(std::string_view text, size_t begin) {
    size_t depth = 0;
    bool quoted = false;
    for (size_t at = begin; at < text.size(); ++at) {
        const char letter = text[at];
        if (quoted) {
            at += letter == '\\' ? 1 : 0;
            quoted = letter != '"';
        } else if (letter == '"') {
            quoted = true;
        } else if (letter == '{' || letter == '[') {
            ++depth;
        } else if ((letter == '}' || letter == ']') && --depth == 0) {
            return at + 1;
        }
    }
    return text.size();
}

// Only those that open as a map of quoted keys or a list of maps does, which prose does not.
std::vector<std::string_view> bracketed_blocks(std::string_view text) {
    std::vector<std::string_view> blocks;
    for (size_t at = text.find_first_of("{["); at != text.npos; at = text.find_first_of("{[", at)) {
        const std::string_view inside = trim(text.substr(at + 1, 200));
        const bool opens = text[at] == '[' ? inside.starts_with('{')
                                           : inside.starts_with('"') || inside.starts_with('\'') ||
                                                 inside.starts_with("tasks:");
        const size_t end = opens ? closing_bracket(text, at) : at + 1;
        if (opens) {
            blocks.push_back(Span{at, end}.of(text));
        }
        at = end;
    }
    return blocks;
}

// From a line "tasks:" to the next that belongs to no list.
std::string_view bare_yaml(std::string_view text) {
    std::optional<Span> found;
    for (const std::string_view line : split(text, '\n')) {
        if (trim(line) == "tasks:" && !found) {
            found = span_in(text, line);
        } else if (found && !line.empty() && line.find_first_of(" \t-#") != 0) {
            break;
        } else if (found) {
            found->end = span_in(text, line).end;
        }
    }
    return found.value_or(Span()).of(text);
}

// Prose can be valid YAML too, but its keys are not single words.
bool is_all_yaml(std::string_view text) {
    try {
        const Document document("", std::string(text), Document::Syntax::Yaml);
        const Json& root = document.root();
        const Json& tasks = root.contains("tasks") ? root["tasks"] : root;
        return !trim(text).starts_with('{') && !trim(text).starts_with('[') && tasks.is_array() &&
               !tasks.empty() && tasks[0].contains("id") &&
               std::ranges::all_of(Node(root).entries(),
                                   [](const auto& entry) { return is_word(entry.first); });
    } catch (const Error&) {
        return false;
    }
}

// Models write JSON with comments, or with the trailing commas and loose quotes that YAML takes.
Document parse_leniently(const fs::path& name, const std::string& text) {
    if (!trim(text).starts_with('{') && !trim(text).starts_with('[')) {
        return {name, text, Document::Syntax::Yaml};
    }
    try {
        return {name, text, Document::Syntax::Json};
    } catch (const Error& strict) {
        std::string plain;
        for (const std::string_view line : split(text, '\n')) {
            plain += trim(line).starts_with("//") ? "\n" : std::string(line) + "\n";
        }
        try {
            return {name, plain, Document::Syntax::Yaml};
        } catch (const Error&) {
            throw Error(strict);
        }
    }
}

std::string id_in(const Field& field) {
    return field.json().is_number_integer() ? to_text(field.json())
                                            : std::string(trim(field.nonblank_text()));
}

Row dependencies_in(const Field& field) {
    Row names;
    if (field && field.json().is_array()) {
        std::ranges::transform(field.items(), std::back_inserter(names), id_in);
    } else if (field && field.is_text()) {
        const std::string list = field.text();
        for (const std::string_view name : split(list, ',')) {
            names.emplace_back(trim(name));
        }
        std::erase(names, "");
    } else if (field) {
        names.push_back(id_in(field));
    }
    return names;
}

// Other keys are passed over, but a mistyped one would silently lose what it holds.
void refuse_mistyped_keys(const Field& task, std::initializer_list<Field> read) {
    const Row usual{"title", "description", "agent", "depends", "dependsOn", "dependencies"};
    for (const auto& [key, value] : task.json().get_ref<const Json::object_t&>()) {
        const bool was_read = std::ranges::any_of(
            read, [own = &value](const Field& field) { return &field.json() == own; });
        if (const std::string guess = was_read ? "" : suggest(key, usual);
            guess.starts_with("Did")) {
            task[key].refuse("unknown_key", fmt::format("unknown key '{}'", clip(key, 60)), guess);
        }
    }
}

Field dependency_field(const Field& task) {
    return task.any(
        {"depends", "dependsOn", "dependencies", "deps", "after", "blockedBy", "needs"});
}

OutlineTask read_task(const Field& item, const OutlineRules& rules) {
    const Field id = item.any({"id", "name"});
    OutlineTask task{.id = id ? id_in(id) : id.text()};
    const Field field = item.about(fmt::format("task '{}'", clip(task.id, 60)));
    if (is_reserved(task.id) || fold_case(task.id) == rules.taken) {
        field.refuse("bad_name", "this id has a meaning of its own in a swarm", "Choose another.");
    }
    const Field title = field.any({"title", "subject"});
    const Field description = field.any({"description", "prompt", "details"});
    const Field agent = field.any({"agent", "specialist", "assignee", "role"});
    const Field depends = dependency_field(field);
    refuse_mistyped_keys(field, {id, title, description, agent, depends});
    task.title = title ? trim(title.text()) : "";
    task.description = description ? trim(description.text()) : "";
    if (task.title.empty() && task.description.empty()) {
        field.refuse("missing_key", "it has neither a title nor a description");
    }
    task.depends = dependencies_in(depends);
    const std::string wanted = agent ? agent.text() : usual_specialist;
    try {
        task.agent = specialist_named(rules.specialists, wanted).name;
    } catch (const Error& error) {
        agent.refuse(error.problem().code, error.what(), error.problem().hint);
    }
    return task;
}

void check_graph(const Outline& outline, const std::vector<Field>& items) {
    std::vector<PlanTask> tasks;
    for (const OutlineTask& task : outline.tasks) {
        tasks.push_back({.name = task.id, .depends_on = task.depends});
    }
    try {
        const TaskGraph graph(tasks);
    } catch (const TaskError& error) {
        const Field& item = items[error.task];
        const std::string cause = replace_all(error.what(), "step ", "task ");
        (error.part == TaskError::Part::Dependencies ? dependency_field(item) : item)
            .refuse(error.problem().code, cause, error.problem().hint);
    }
}

void read_models(const Field& agents, const OutlineRules& rules, Outline& outline) {
    if (!agents.is_map()) {
        return;
    }
    for (const auto& [name, value] : agents.json().get_ref<const Json::object_t&>()) {
        const PlanTask* specialist = find_specialist(rules.specialists, name);
        if (const Field model = agents[name].any({"model"}); model && specialist != nullptr) {
            outline.models[specialist->name] = trim(model.text());
        }
    }
}

}  // namespace

Outline read_outline(const Document& document, const OutlineRules& rules) {
    const Field top(document);
    const Field root = top.is_map() && top.any({"plan"}).is_map() ? top.any({"plan"}) : top;
    const Field list = root.json().is_array() ? root : root.any({"tasks"});
    const std::vector<Field> items = list.items();
    if (items.empty()) {
        list.refuse("bad_value", "the plan has no tasks", "Give it at least one.");
    }
    if (items.size() > rules.most_tasks) {
        list.refuse(
            "limit",
            fmt::format("{} tasks are more than the limit of {}", items.size(), rules.most_tasks),
            "Join small tasks into larger ones.");
    }
    Outline outline;
    for (const Field& item : items) {
        outline.tasks.push_back(read_task(item, rules));
    }
    check_graph(outline, items);
    if (root.is_map()) {
        outline.goal = root.any({"goal"}) ? trim(root.any({"goal"}).text()) : "";
        read_models(root.any({"agents"}), rules, outline);
    }
    return outline;
}

Document find_plan(std::string_view text, const fs::path& name) {
    if (is_all_yaml(text)) {
        return {name, std::string(text), Document::Syntax::Yaml};
    }
    for (const std::vector<std::string_view>& blocks :
         {fenced_blocks(text), std::vector{bare_yaml(text)}, bracketed_blocks(text)}) {
        if (const auto last = std::find_if(blocks.rbegin(), blocks.rend(), looks_like_plan);
            last != blocks.rend()) {
            // Empty lines stand for those before it, so that an error names the right one.
            const auto before =
                std::ranges::count(text.substr(0, span_in(text, *last).begin), '\n');
            return parse_leniently(name, std::string(before, '\n') + std::string(*last));
        }
    }
    throw invalid("no_plan", name.string() + " holds no plan",
                  R"(A plan is {"tasks": [{"id", "title", "description", "agent", "depends"}]}.)");
}

}  // namespace squads::teams
