#include "agent.hpp"

#include <squads/support/config.hpp>

#include <fmt/format.h>

namespace squads::roster {
namespace {

struct KnownTool {
    std::string_view spelling;
    std::string_view name;
    bool only_reads;
};

constexpr KnownTool known_tools[] = {{"read", "Read", true},
                                     {"grep", "Grep", true},
                                     {"glob", "Glob", true},
                                     {"find", "Glob", true},
                                     {"ls", "Glob", true},
                                     {"webfetch", "WebFetch", true},
                                     {"websearch", "WebSearch", true},
                                     {"todowrite", "TodoWrite", true},
                                     {"notebookread", "NotebookRead", true},
                                     {"bash", "Bash", false},
                                     {"edit", "Edit", false},
                                     {"write", "Write", false}};

const KnownTool* known_tool(std::string_view name) {
    const auto* known = std::ranges::find(known_tools, fold_case(name), &KnownTool::spelling);
    return known == std::end(known_tools) ? nullptr : known;
}

bool only_reads(std::string_view rule) {
    for (const std::string_view verb : {"diff", "log", "show", "status", "blame"}) {
        if (rule.starts_with(fmt::format("Bash(git {}", verb))) {
            return true;
        }
    }
    const KnownTool* known = known_tool(rule.substr(0, rule.find('(')));
    return known != nullptr && known->only_reads;
}

// "Read Grep" is two tools, though "the company wiki" is not three.
Row with_spaced_tools_apart(const Row& listed) {
    Row apart;
    for (const std::string& entry : listed) {
        const std::vector<std::string_view> words = split(entry, ' ');
        if (std::ranges::all_of(words, known_tool)) {
            apart.insert(apart.end(), words.begin(), words.end());
        } else {
            apart.push_back(entry);
        }
    }
    return apart;
}

// The first word under a heading, unless it says that there is none. "Claude Sonnet 4" is sonnet.
std::string choice_in(const std::string& text) {
    const std::string word(markdown::unadorned(std::string_view(text).substr(0, text.find(' '))));
    const std::string folded = fold_case(word);
    for (const char* tier : {"haiku", "sonnet", "opus"}) {
        if (folded == "claude" && find_folded(text, tier) != std::string::npos) {
            return tier;
        }
    }
    return folded == "none" || folded == "any" || folded == "default" || folded == "n/a" ? ""
                                                                                         : word;
}

// Without those whose checkbox is empty, and without what is said of each after a dash.
Row listed_under(Lines lines) {
    Row entries;
    for (const markdown::Line& line : lines) {
        std::string_view body = line.body;
        if ((line.kind == markdown::Kind::Item || line.kind == markdown::Kind::Text) &&
            !body.starts_with("[ ]")) {
            body.remove_prefix(starts_with_folded(body, "[x]") ? 3 : 0);
            const auto remark = [&](size_t from) {
                return std::min(
                    {body.find(" - ", from), body.find(" — ", from), body.find(": ", from)});
            };
            body = body.substr(0, remark(body.find('(') < remark(0) ? body.find(')') : 0));
            std::ranges::move(split_commas(body), std::back_inserter(entries));
        }
    }
    return entries;
}

// Claude Code's own keys.
void read_restrictions(const Field& settings, Agent& agent) {
    if (fold_case(loose_text(settings.any({"permissionMode"}))) == "plan") {
        agent.permissions = Permissions::Read;
    }
    for (const std::string& tool : rules_for(loose_list(settings.any({"disallowedTools"})))) {
        std::erase(agent.tools, tool);
        if (tool == "Edit" || tool == "Write") {
            agent.permissions = Permissions::Read;
        } else {
            agent.doubts.push_back(fmt::format("{}: 'disallowedTools' is not enforced for {}",
                                               agent.path.string(), clip(tool, 60)));
        }
    }
}

void read_settings(const Field& settings, const Row& tools_in_body, Agent& agent) {
    const auto override_with = [&](std::string& value,
                                   std::initializer_list<std::string_view> keys) {
        if (std::string text = loose_text(settings.any(keys)); !text.empty()) {
            value = std::move(text);
        }
    };
    agent.name = agent.path.stem();

    override_with(agent.role, {"role"});
    override_with(agent.description, {"description"});
    override_with(agent.model, {"model"});
    override_with(agent.effort, {"effort"});
    agent.description = one_line(
        replace_all(agent.description.empty() ? agent.role : agent.description, "\\n", " "));
    agent.model = fold_case(agent.model) == "inherit" ? "" : agent.model;
    agent.effort = effort_named(agent.effort, agent.path, agent.doubts);
    if (const Field backend = settings.any({"backend", "provider"})) {
        agent.backends = loose_list(backend);
    }
    const Field tools = settings.any({"tools", "allowedTools"});
    if (tools.is_map()) {
        tools.refuse("wrong_type", "'tools' must be a list, not a map");
    }
    const Row listed = with_spaced_tools_apart(tools ? loose_list(tools) : tools_in_body);
    const bool lists_all = listed.empty()
                               ? tools && tools.json().is_array()
                               : std::ranges::none_of(listed, [](const std::string& entry) {
                                     return rules_for({entry}).empty();
                                 });
    agent.tools = rules_for(listed);
    agent.permissions = lists_all && std::ranges::all_of(agent.tools, only_reads)
                            ? Permissions::Read
                            : Permissions::Edit;
    read_restrictions(settings, agent);
    if (const Field permissions = settings.any({"permissions", "permission"})) {
        agent.permissions = permissions.choice<Permissions>();
    }
    agent.skills = loose_list(settings.any({"skills"}));
    agent.context_from = loose_list(settings.any({"contextFrom"}));
    agent.budget.read(settings.any({"maxBudgetUsd"}), agent.path, agent.doubts);
    agent.budget.read(settings.any({"budget"}), agent.path, agent.doubts);
    if (const Field timeout = settings.any({"timeout", "timeoutSec"})) {
        agent.timeout_ms = timeout.seconds_as_ms();
    }
    if (const Field retries = settings.any({"retries", "maxRetries"})) {
        agent.retries = retries.whole_number(0, 1000);
    }
    agent.workspace = fold_case(loose_text(settings.any({"workspace"})));
    agent.executor = fold_case(loose_text(settings.any({"executor"})));
    if (const Field check = settings.any({"check"})) {
        agent.check = read_check(check);
    }
    if (const Field rework = settings.any({"rework"})) {
        agent.rework = rework.whole_number(0, 100);
    }
    if (const Field tokens = settings.any({"maxContextTokens"})) {
        constexpr size_t bytes_in_a_token = 4;
        agent.max_context_bytes =
            bytes_in_a_token * static_cast<size_t>(tokens.whole_number(0, 1'000'000));
    }
    const Field disabled = settings.any({"disabled"});
    agent.disabled =
        disabled && (disabled.json() == true || fold_case(loose_text(disabled)) == "true");
}

}  // namespace

Agent read_agent(const Page& page) {
    Agent agent{.path = page.path(),
                .description = page.opening_of({"purpose", "role", "mission"}),
                .instructions = page.body(),
                .backends = split_commas(choice_in(page.opening_of({"provider", "backend"}))),
                .model = choice_in(page.opening_of({"model"})),
                .effort = choice_in(page.opening_of({"effort"}))};
    read_settings(page.settings(), listed_under(page.section({"tools"})), agent);
    if (agent.description.empty()) {
        agent.description = first_paragraph(page.lines());
    }
    return agent;
}

Agent read_agent(const Document& json) {
    Agent agent{.path = json.path(), .instructions = Field(json)["prompt"].text()};
    read_settings(Field(json), {}, agent);
    return agent;
}

Agent load_agent(const fs::path& path) {
    return Document::syntax_of(path) ? read_agent(Document::load(path))
                                     : read_agent(Page::load(path));
}

Row rules_for(const Row& tools) {
    Row rules;
    for (const std::string& written : tools) {
        const std::string_view entry = markdown::unadorned(written);
        const std::string_view tool = entry.substr(0, entry.find('('));
        if (tool.empty() || tool.find_first_of(" *:") != tool.npos ||
            (tool != entry && !entry.ends_with(')'))) {
            continue;
        }
        const std::string_view name = known_tool(tool) != nullptr ? known_tool(tool)->name : tool;
        if (tool == entry) {
            rules.emplace_back(name);
            continue;
        }
        for (const std::string& pattern :
             split_commas(entry.substr(tool.size() + 1, entry.size() - tool.size() - 2))) {
            rules.push_back(fmt::format("{}({})", name, pattern));
        }
    }
    return rules;
}

std::string effort_named(std::string_view text, const fs::path& path, Row& doubts) {
    const Row levels{"low", "medium", "high", "xhigh", "max"};
    std::string level = fold_case(markdown::unadorned(text));
    if (std::ranges::count(levels, level) > 0) {
        return level;
    }
    if (!title_of({.body = level}).empty()) {
        doubts.push_back(fmt::format("{}: '{}' is no level of effort. {}", path.string(),
                                     clip(text, 60), suggest(level, levels)));
    }
    return {};
}

}  // namespace squads::roster
