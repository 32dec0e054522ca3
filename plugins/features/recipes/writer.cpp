#include "writer.hpp"

#include <fmt/format.h>
#include <yaml-cpp/emitter.h>

namespace squads::recipes {
namespace {

// Keys in the order that reads best, which a Json object would not keep.
class Entries : public std::vector<std::pair<const char*, Json>> {
public:
    template <class T>
    void add(const char* key, const T& value) {
        if (!detail::is_blank(value)) {
            emplace_back(key, value);
        }
    }

    void add_scaled(const char* key, const std::optional<std::int64_t>& value, std::int64_t unit) {
        if (value) {
            emplace_back(key, *value % unit == 0
                                  ? Json(*value / unit)
                                  : Json(static_cast<double>(*value) / static_cast<double>(unit)));
        }
    }
};

Entries entries_of(const Recipe& recipe) {
    Entries entries;
    entries.add("name", recipe.name);
    entries.emplace_back("description", recipe.description);
    entries.add("headline", recipe.headline);
    entries.add("addedFrom", recipe.added_from);
    entries.add("backend", recipe.backends);
    entries.add_scaled("maxBudgetUsd", recipe.budget, to_micros(1));
    entries.add("workspace", recipe.workspace);
    entries.add("executor", recipe.executor);
    entries.add("fixCheck", recipe.fix_check);
    return entries;
}

Entries entries_of(const Step& step) {
    const PlanTask& task = step.task;
    Entries entries;
    entries.add("name", task.name);
    entries.add("description", task.role);
    entries.add("dependsOn", task.depends_on);
    entries.add("backend", task.backends);
    entries.add("model", task.model);
    entries.add("permissions", task.permissions);
    entries.add("allowedTools", task.allowed_tools);
    entries.add_scaled("maxBudgetUsd", task.cap_micros, to_micros(1));
    entries.add_scaled("timeoutSec", task.timeout_ms, 1000);
    entries.add("retries", task.retries);
    entries.add("workspace", task.workspace);
    entries.add("executor", task.executor);
    entries.add("check", task.check);
    entries.add("reviews", step.reviews);
    entries.add("rework", task.rework);
    entries.add("approval", task.approval.empty() ? std::nullopt : std::optional(true));
    entries.add("run", task.command);
    entries.add("prompt", step.prompt);
    return entries;
}

std::string json_members(const Entries& entries, std::string_view indent) {
    std::vector<std::string> members;
    for (const auto& [key, value] : entries) {
        members.push_back(fmt::format("{}\"{}\": {}", indent, key, to_text(value)));
    }
    return fmt::to_string(fmt::join(members, ",\n"));
}

std::string as_json(const Recipe& recipe) {
    std::vector<std::string> steps;
    steps.reserve(recipe.steps.size());
    for (const Step& step : recipe.steps) {
        steps.push_back(
            fmt::format("    {{\n{}\n    }}", json_members(entries_of(step), "      ")));
    }
    return fmt::format("{{\n{},\n  \"agents\": [\n{}\n  ]\n}}\n",
                       json_members(entries_of(recipe), "  "), fmt::join(steps, ",\n"));
}

// A block keeps one line feed after its text, and neither a leading space nor a control character.
bool suits_a_block(const std::string& text) {
    return text.size() > 1 && text.ends_with('\n') && trim(text).size() == text.size() - 1 &&
           printable(text) == text;
}

// A list is written on one line, where a block cannot stand.
void emit(YAML::Emitter& yaml, const Json& value, bool in_list = false) {
    if (value.is_array()) {
        yaml << YAML::Flow << YAML::BeginSeq;
        for (const Json& item : value) {
            emit(yaml, item, true);
        }
        yaml << YAML::EndSeq;
    } else if (const std::string text =
                   value.is_string() ? value.get<std::string>() : to_text(value);
               !in_list && suits_a_block(text)) {
        yaml << YAML::Literal << text.substr(0, text.size() - 1);
    } else {
        const bool looks_like_a_switch = value == "true" || value == "false";
        yaml << (is_plain_name(text) && !looks_like_a_switch ? YAML::Auto : YAML::DoubleQuoted)
             << text;
    }
}

void emit(YAML::Emitter& yaml, const Entries& entries) {
    for (const auto& [key, value] : entries) {
        emit(yaml << key, value);
    }
}

std::string as_yaml(const Recipe& recipe) {
    YAML::Emitter yaml;
    emit(yaml << YAML::BeginMap, entries_of(recipe));
    yaml << "agents" << YAML::BeginSeq;
    for (const Step& step : recipe.steps) {
        emit(yaml << YAML::BeginMap, entries_of(step));
        yaml << YAML::EndMap;
    }
    yaml << YAML::EndSeq << YAML::EndMap;
    return std::string(yaml.c_str()) + "\n";
}

}  // namespace

std::string write_recipe(const Recipe& recipe, Document::Syntax syntax) {
    return syntax == Document::Syntax::Json ? as_json(recipe) : as_yaml(recipe);
}

}  // namespace squads::recipes
