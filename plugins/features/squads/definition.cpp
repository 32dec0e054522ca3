#include "definition.hpp"

#include "agent.hpp"

namespace squads::roster {
namespace {

using markdown::Kind;
using markdown::Line;

constexpr std::string_view arrows[] = {"→", "-->", "->", "=>", "⟶", "➜"};

bool mentions(const std::string& title, std::initializer_list<std::string_view> words) {
    return std::ranges::any_of(
        words, [&](std::string_view word) { return title.find(word) != std::string::npos; });
}

std::string agent_named(std::string_view text) {
    text = markdown::unadorned(text);
    return std::string(text.substr(0, text.size() - (text.ends_with(".md") ? 3 : 0)));
}

void read_member_row(const Page& page, const Line& header, const Line& row, Squad& squad) {
    const std::vector<std::string_view> titles = markdown::cells(header);
    const std::vector<std::string_view> cells = markdown::cells(row);
    Member member{.place = page.locate(row)};
    for (size_t column = 0; column < std::min(titles.size(), cells.size()); ++column) {
        const std::string title = title_of({.body = titles[column]});
        if (member.name.empty() && (title.starts_with("agent") || title == "name")) {
            member.name = agent_named(cells[column]);
        } else if (title == "role" || title == "purpose") {
            member.role.append(member.role.empty() ? "" : ": ").append(cells[column]);
        } else if (title == "effort") {
            member.effort = effort_named(cells[column], page.path(), squad.doubts);
        } else if (title == "status") {
            member.active = !mentions(fold_case(cells[column]), {"inactive", "paused", "disabled",
                                                                 "planned", "archived", "retired"});
        }
    }
    if (is_plain_name(member.name)) {
        squad.members.push_back(std::move(member));
    }
}

// "- **name** — what it does"
void read_member_item(const Page& page, const Line& item, Squad& squad) {
    const std::string_view word = item.body.substr(0, item.body.find_first_of(" :"));
    const std::string name = agent_named(word);
    std::string_view rest = trim(item.body.substr(word.size()));
    const bool is_marked = name != word;
    for (const std::string_view dash : {"—", "–", "-", ":", ""}) {
        if (rest.starts_with(dash) && (is_marked || !dash.empty() || rest.empty()) &&
            is_plain_name(name)) {
            squad.members.push_back({.name = name,
                                     .role = std::string(trim(rest.substr(dash.size()))),
                                     .place = page.locate(item)});
            return;
        }
    }
}

// One step from each stretch between arrows: its first name in backticks, else its only word.
Row steps_in(std::string_view text, bool declared) {
    std::string line(text);
    for (const std::string_view arrow : arrows) {
        line = replace_all(std::move(line), arrow, "\n");
    }
    Row steps;
    for (std::string_view stretch : split(line, '\n')) {
        const std::vector<std::string_view> quoted = split(stretch, '`');
        stretch = quoted.size() > 1 ? quoted[1]
                  : declared        ? stretch.substr(stretch.rfind(':') + 1)
                                    : "";
        stretch = trim(stretch.substr(stretch.starts_with("** ") ? 2 : 0));
        steps.push_back(agent_named(stretch));
        if (!is_plain_name(steps.back()) ||
            (quoted.size() <= 1 && steps.back().find(' ') != std::string::npos)) {
            return {};
        }
    }
    return steps.size() > 1 ? steps : Row();
}

// The text of a line, with those after it that go on with the same chain of arrows.
std::string chain_from(const Line* line, const Line* end) {
    const auto has_arrow = [](std::string_view text, bool at_end) {
        return std::ranges::any_of(arrows, [&](std::string_view arrow) {
            return at_end ? text.ends_with(arrow) : text.starts_with(arrow);
        });
    };
    std::string text(line->body);
    for (++line; line != end && !line->body.empty() &&
                 (has_arrow(text, true) || has_arrow(line->body, false));
         ++line) {
        text.append(" ").append(line->body);
    }
    return text;
}

void read_pipeline(const Page& page, const Line& line, bool under_heading, Squad& squad) {
    const bool follows_on = !squad.pipeline.empty() && line.number == squad.pipeline_line + 1;
    if (squad.pipeline_is_declared && !follows_on) {
        return;
    }
    const bool declared = under_heading || find_folded(line.body.substr(0, line.body.find(':') + 1),
                                                       "pipeline") != line.body.npos;
    Row steps =
        line.number <= squad.pipeline_line
            ? Row()
            : steps_in(chain_from(&line, page.lines().data() + page.lines().size()), declared);
    // A numbered list under the heading has a step in each item.
    const bool numbered = under_heading && steps.empty() && line.kind == Kind::Item &&
                          std::isdigit(static_cast<unsigned char>(line.text[0])) != 0;
    if (const std::string name = agent_named(line.body.substr(0, line.body.find_first_of(" :")));
        numbered && is_plain_name(name)) {
        steps = {name};
    }
    if (follows_on && !steps.empty() && (numbered || steps.front() == squad.pipeline.back())) {
        squad.pipeline.insert(squad.pipeline.end(), steps.begin() + (numbered ? 0 : 1),
                              steps.end());
        squad.pipeline_line = line.number;
    } else if (!steps.empty() && !squad.pipeline_is_declared &&
               (declared || squad.pipeline.empty()) &&
               (!follows_on || squad.pipeline.back() != steps.back())) {
        squad.pipeline = std::move(steps);
        squad.pipeline_place = page.locate(line);
        squad.pipeline_line = line.number;
        squad.pipeline_is_declared = declared;
    }
}

// The titles of the headings above, from level 2. `outer` keeps the one of level 2.
std::string enter_section(const Line& heading, std::string& outer) {
    outer = heading.level == 2 ? title_of(heading) : heading.level == 1 ? "" : outer;
    return heading.level > 2 ? outer + " " + title_of(heading) : outer;
}

void read_body(const Page& page, Squad& squad) {
    std::string section;
    std::string outer;
    const Line* header = nullptr;
    for (const Line& line : page.lines()) {
        if (line.kind == Kind::Heading) {
            section = enter_section(line, outer);
            if (line.level == 1 && starts_with_folded(line.body, "squad:")) {
                squad.title = trim(line.body.substr(6));
            }
        } else if (line.kind == Kind::Header) {
            const bool of_agents = mentions(section, {"agent", "orchestrator", "evaluator",
                                                      "builder", "priority", "team", "member"});
            header = of_agents && !mentions(section, {"goal"}) ? &line : nullptr;
        } else if (line.kind == Kind::Row && header != nullptr) {
            read_member_row(page, *header, line, squad);
        } else if (line.kind == Kind::Item && line.level == 1 &&
                   (section == "agents" || section == "team" || section == "members")) {
            read_member_item(page, line, squad);
        } else if (line.kind == Kind::Text && starts_with_folded(line.body, "effort:")) {
            squad.effort = effort_named(line.body.substr(7), page.path(), squad.doubts);
        }
        if (line.kind == Kind::Text || line.kind == Kind::Item ||
            (line.kind == Kind::Code && mentions(section, {"pipeline"}))) {
            read_pipeline(page, line, mentions(section, {"pipeline"}), squad);
        }
    }
}

// Those that may stand under `context:` or at the top.
void read_context(const Field& context, Squad& squad) {
    if (!context.is_map()) {
        return;
    }
    const auto add = [](Row& list, const Field& field) {
        std::ranges::move(loose_list(field), std::back_inserter(list));
    };
    add(squad.mcp, context.any({"mcp"}));
    add(squad.skills, context.any({"skills"}));
    add(squad.tools, context.any({"tools", "allowedTools"}));
    if (const Field memory = context.any({"memory"}); memory.is_map()) {
        add(squad.memory, memory.any({"load"}));
    }
    const Field model = context.any({"model", "models"});
    for (const char* use : {"default", "expensive", "cheap"}) {
        const bool whole = !model.is_map() && use == std::string_view("default");
        if (std::string name = whole            ? loose_text(model)
                               : model.is_map() ? loose_text(model.any({use}))
                                                : "";
            !name.empty()) {
            squad.models[use] = std::move(name);
        }
    }
    squad.budget.read(context.any({"maxBudgetUsd"}), squad.path, squad.doubts);
    squad.budget.read(context.any({"budget"}), squad.path, squad.doubts);
}

}  // namespace

Squad read_squad(const Page& page) {
    const Field settings = page.settings();
    Squad squad{.name = page.path().parent_path().filename(),
                .path = page.path(),
                .title = loose_text(settings.any({"name"})),
                .mission = one_line(loose_text(settings.any({"mission"}))),
                .repo = loose_text(settings.any({"repo"})),
                .stack = loose_text(settings.any({"stack"})),
                .lead = loose_text(settings.any({"lead"})),
                .workspace = fold_case(loose_text(settings.any({"workspace"}))),
                .executor = fold_case(loose_text(settings.any({"executor"}))),
                .paths = loose_list(settings.any({"paths"}))};
    read_body(page, squad);
    constexpr size_t most_members = 1000;
    if (squad.members.size() > most_members) {
        throw invalid(
            "limit", squad.members[most_members].place + ": a squad may list at most 1,000 agents");
    }
    if (const Field effort = settings.any({"effort"})) {
        squad.effort = effort_named(loose_text(effort), page.path(), squad.doubts);
    }
    const Field backend = settings.any({"backend", "provider", "providers"});
    squad.backends = loose_list(backend.is_map() ? backend.any({"default"}) : backend);
    read_context(settings, squad);
    read_context(settings.any({"context"}), squad);
    if (squad.mission.empty()) {
        squad.mission = page.opening_of({"mission"});
    }
    if (squad.mission.empty()) {
        squad.mission = first_paragraph(page.lines());
    }
    return squad;
}

}  // namespace squads::roster
