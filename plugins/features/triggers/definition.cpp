#include "definition.hpp"

#include <fmt/format.h>

#include <charconv>
#include <cmath>
#include <squads/support/calendar.hpp>

#include "connection.hpp"
#include "cron.hpp"
#include "page.hpp"

namespace squads::triggers {
namespace {

using roster::Page;

constexpr size_t most_problems = 20;
constexpr std::int64_t usual_sql_cooldown_ms = day_ms / 4;

// Runs a check, and gives what it refuses the place of this field.
void check_at(const Field& field, const std::function<void()>& check) {
    try {
        check();
    } catch (const Error& error) {
        if (error.problem().code == database_error) {
            throw;
        }
        field.refuse(error.problem().code, error.what(), error.problem().hint);
    }
}

std::int64_t read_cooldown(const Field& field) {
    constexpr std::pair<std::string_view, std::int64_t> units[] = {
        {" s sec secs second seconds ", 1000},
        {" m min mins minute minutes ", 60'000},
        {" h hr hrs hour hours ", 3'600'000},
        {" d day days ", day_ms},
        {" w week weeks ", 7 * day_ms}};
    const std::string text = fold_case(trim(field.text()));
    double total = 0;
    std::string_view rest = text == "0" ? "0s" : std::string_view(text);
    do {
        double count = 0;
        const auto [end, error] =
            std::from_chars(rest.begin(), rest.end(), count, std::chars_format::fixed);
        rest = {end, rest.end()};
        const size_t next = std::min(rest.find_first_of("0123456789"), rest.size());
        const std::string_view word = trim(rest.substr(0, next));
        rest.remove_prefix(next);
        const auto* unit = std::ranges::find_if(units, [&](const auto& each) {
            return each.first.find(fmt::format(" {} ", word)) != std::string_view::npos;
        });
        if (error != std::errc() || !std::isfinite(count) || count < 0 || count > 1e8 ||
            unit == std::end(units) || word.find(' ') != word.npos || text.size() > 60) {
            field.refuse("bad_cooldown", fmt::format("'{}' is not a cooldown", clip(text, 60)),
                         "Write a number and a unit, such as 30m, 6 hours or 2 days.");
        }
        total += count * static_cast<double>(unit->second);
    } while (!rest.empty());
    return std::llround(total);
}

void warn_at(const Field& field, std::string_view cause, Row& warnings) {
    try {
        field.refuse("warning", cause);
    } catch (const Error& located) {
        warnings.emplace_back(located.what());
    }
}

// squads-cli lets any key pass. Only one that looks like a slip for one of ours is refused.
void check_keys(const Field& item, Row& warnings) {
    static const Row keys{"name",     "agent",   "agents", "condition", "schedule", "cooldown",
                          "priority", "context", "model",  "enabled",   "task",     "description"};
    if (!item.is_map()) {
        item.refuse("wrong_type", "a trigger is a map that begins `- name: NAME`");
    }
    for (const auto& [key, value] : item.json().get_ref<const Json::object_t&>()) {
        if (std::ranges::count(keys, fold_case(key)) > 0) {
            continue;
        }
        const std::string cause = fmt::format("unknown key '{}'", clip(key, 60));
        const std::string hint = suggest(fold_case(key) == "disabled" ? "enabled" : key, keys);
        if (hint.starts_with("Did you mean")) {
            item[key].refuse("unknown_key", cause, hint);
        }
        warn_at(item[key], cause + " is ignored", warnings);
    }
}

// `metric set Build_Secs` records build_secs, which SQL does not take for the same.
void check_metric_names(const Field& field, std::string_view sql, Row& warnings) {
    const std::vector<std::string_view> pieces = split(sql, '\'');
    for (size_t at = 1; find_folded(sql, "latest_metrics") != sql.npos && at < pieces.size();
         at += 2) {
        const std::string before = replace_all(fold_case(one_line(pieces[at - 1])), " =", "=");
        if (before.ends_with(" name=") && fold_case(pieces[at]) != pieces[at]) {
            warn_at(field,
                    fmt::format("no metric is called '{}': their names are in lower case",
                                clip(pieces[at], 60)),
                    warnings);
        }
    }
}

void read_condition(const Field& item, const Checks& checks, Trigger& trigger) {
    const Field schedule = item.any({"schedule"});
    if (static_cast<bool>(schedule) == static_cast<bool>(item.any({"condition"}))) {
        item.refuse("bad_value", "it needs a 'condition' or a 'schedule', and not both");
    }
    const Field field = schedule ? schedule : item.any({"condition"});
    const std::string text(trim(field.nonblank_text()));
    const std::string_view rest = trim(std::string_view(text).substr(text.find(':') + 1));
    check_at(field, [&] {
        if (const bool marked = starts_with_folded(text, "cron:"); marked || schedule) {
            trigger.kind = Kind::Schedule;
            trigger.condition = one_line(marked ? rest : text);
            [[maybe_unused]] const Cron checked(trigger.condition);
        } else if (starts_with_folded(text, "event:")) {
            trigger.kind = Kind::Event;
            trigger.condition = plain_key(rest, "an event");
        } else {
            trigger.condition = text;
            trigger.cooldown_ms = usual_sql_cooldown_ms;
            if (text.find('\0') != text.npos) {
                throw invalid(condition_error, "the condition holds a null character");
            }
            if (checks.sql) {
                checks.sql(text);
            }
        }
    });
}

Trigger read_trigger(const Field& entry, const std::string& squad, const Checks& checks,
                     Row& warnings) {
    check_keys(entry, warnings);
    Trigger trigger{squad, std::string(trim(entry.any({"name"}).nonblank_text()))};
    check_at(entry.any({"name"}), [&] { plain_key(trigger.name, "a trigger"); });
    const Field item = entry.about(fmt::format("trigger '{}'", trigger.name));
    read_condition(item, checks, trigger);
    check_metric_names(item.any({"condition"}), trigger.condition, warnings);

    const Field agents = item.any({"agents", "agent"});
    for (const std::string& entry_text : agents.texts()) {
        for (const std::string& agent : roster::split_commas(entry_text)) {
            if (std::ranges::count(trigger.agents, fold_case(agent), fold_case) > 0) {
                agents.refuse("bad_value", fmt::format("'{}' is listed twice", clip(agent, 60)));
            }
            trigger.agents.push_back(agent);
        }
    }
    if (checks.target) {
        check_at(agents, [&] { std::ranges::for_each(trigger.targets(), checks.target); });
    }
    if (const Field cooldown = item.any({"cooldown"})) {
        trigger.cooldown_ms = read_cooldown(cooldown);
    }
    if (const Field priority = item.any({"priority"})) {
        trigger.priority = priority.whole_number(1, 10);
    }
    if (const Field enabled = item.any({"enabled"})) {
        trigger.paused = !enabled.yes_or_no();
    }
    if (const Field context = item.any({"context"})) {
        trigger.context = to_text(context.json());
    }
    trigger.model = roster::loose_text(item.any({"model"}));
    trigger.task = roster::loose_text(item.any({"task", "description"}));
    return trigger;
}

bool is_fence(const markdown::Line& line) {
    const std::string_view text = trim(line.text);
    return line.kind == markdown::Kind::Code &&
           (text.starts_with("```") || text.starts_with("~~~"));
}

// A fenced block as front matter on the same lines, so that it is read as leniently. Empty if it
// is not YAML.
std::string as_front_matter(const markdown::Line& fence, roster::Lines inside) {
    std::string language = fold_case(one_line(fence.text));
    std::erase_if(language, [](char each) { return each == '`' || each == '~' || each == ' '; });
    const auto first = std::ranges::find_if(inside, [](const markdown::Line& line) {
        return !trim(line.text).empty() && !trim(line.text).starts_with('#');
    });
    const bool has_names = std::ranges::any_of(inside, [](const markdown::Line& line) {
        return find_folded(line.text, "name:") != std::string_view::npos;
    });
    if (first == inside.end() ||
        !(language == "yaml" || language == "yml" || (language.empty() && has_names))) {
        return {};
    }
    std::string text = std::string(fence.number - 2, '\n') + "---\n";
    text += trim(first->text).starts_with('-') ? "triggers:\n" : "fenced: yes\n";
    const size_t indent = first->text.find_first_not_of(' ');
    for (const markdown::Line& line : inside) {
        const size_t own = std::min(line.text.find_first_not_of(' '), line.text.size());
        text.append(line.text.substr(std::min(indent, own))) += '\n';
    }
    return text + "---\n";
}

struct Block {
    size_t first_line;
    size_t last_line;
    std::string text;
};

// Those under each heading such as "Triggers" or "Daily routines".
std::vector<Block> fenced_blocks(const Page& page) {
    std::vector<Block> blocks;
    size_t read_to = 0;
    for (const markdown::Line& heading : page.lines()) {
        if (heading.kind != markdown::Kind::Heading || heading.level < 2 ||
            heading.number < read_to) {
            continue;
        }
        const std::string title = roster::title_of(heading);
        const std::string subject = title.substr(title.find(' ') + 1);
        if (subject != "triggers" && subject != "routines") {
            continue;
        }
        const roster::Lines lines = roster::lines_under(page.lines(), heading);
        for (auto fence = std::ranges::find_if(lines, is_fence); fence != lines.end();) {
            const auto closing = std::find_if(fence + 1, lines.end(), is_fence);
            read_to = (closing - 1)->number;
            blocks.push_back(
                {fence->number, read_to, as_front_matter(*fence, {fence + 1, closing})});
            fence =
                closing == lines.end() ? closing : std::find_if(closing + 1, lines.end(), is_fence);
        }
    }
    std::erase_if(blocks, [](const Block& block) { return block.text.empty(); });
    return blocks;
}

// The lines that begin a list of triggers where none is read.
std::vector<size_t> stray_lists(const Page& page, const std::vector<Block>& blocks) {
    std::vector<size_t> found;
    const markdown::Line* previous = nullptr;
    for (const markdown::Line& line : page.lines()) {
        if (previous != nullptr && line.kind != markdown::Kind::Hidden &&
            starts_with_folded(trim(line.text), "- name:")) {
            const std::string key = fold_case(trim(previous->text));
            const bool is_read = std::ranges::any_of(blocks, [&](const Block& block) {
                return block.first_line <= line.number && line.number <= block.last_line;
            });
            if (!is_read && (key == "triggers:" || key == "routines:")) {
                found.push_back(previous->number);
            }
        }
        previous = &line;
    }
    return found;
}

class Reader {
public:
    explicit Reader(const Checks& checks) : checks_(checks) {}

    void read_file(const fs::path& path, const std::string& squad) {
        noting([&] {
            const Page page = Page::load(path);
            read_lists(page.settings(), squad);
            const auto ignore = [&](size_t line, std::string_view cause) {
                declared.warnings.push_back(fmt::format("{}:{}: {}", path.string(), line, cause));
            };
            const std::vector<Block> blocks = fenced_blocks(page);
            for (const Block& block : blocks) {
                const Page fenced(path, block.text);
                if (!fenced.settings().any({"triggers", "routines"})) {
                    ignore(block.first_line, "the block has no list of triggers or routines");
                }
                read_lists(fenced.settings(), squad);
            }
            for (const size_t line : stray_lists(page, blocks)) {
                ignore(line,
                       "this list is ignored; move it to the front matter, or to a ```yaml block "
                       "under `## Triggers`");
            }
        });
    }

    Declared declared;

private:
    void noting(const std::function<void()>& read) {
        try {
            if (declared.problems.size() < most_problems) {
                read();
            }
        } catch (const Error& error) {
            if (error.problem().code == database_error) {
                throw;
            }
            declared.problems.push_back(error.problem());
        }
    }

    void read_lists(const Field& settings, const std::string& squad) {
        for (const char* key : {"triggers", "routines"}) {
            const Field list = settings.any({key});
            for (const Field& item : list ? list.items() : std::vector<Field>()) {
                noting([&] { add(item, squad); });
            }
        }
    }

    void add(const Field& item, const std::string& squad) {
        Trigger trigger = read_trigger(item, squad, checks_, declared.warnings);
        if (!ids_.insert(trigger.id()).second) {
            item.refuse("duplicate",
                        fmt::format("the squad has two triggers called '{}'", trigger.name));
        }
        declared.triggers.push_back(std::move(trigger));
    }

    const Checks& checks_;
    std::set<std::string> ids_;
};

}  // namespace

std::string Trigger::fold_name() const {
    return fold_case(name);
}

Row Trigger::targets() const {
    Row targets;
    for (const std::string& agent : agents) {
        targets.push_back(squad + "/" + agent);
    }
    return targets.empty() ? Row{squad} : targets;
}

std::string plain_key(std::string_view name, std::string_view noun) {
    if (!is_plain_name(trim(name))) {
        throw invalid("bad_name",
                      fmt::format("'{}' cannot be the name of {}", clip(name, 60), noun),
                      std::string(plain_name_rule));
    }
    return fold_case(trim(name));
}

Declared read_declared(const Host& host, const Checks& checks) {
    Reader reader(checks);
    for (const std::string& squad : host.get<Row>("squads.names")) {
        const fs::path folder = host.places().project / ".agents/squads" / squad;
        const Row names = names_in(folder);
        if (const auto file = std::ranges::find(names, "squad.md", fold_case);
            file != names.end()) {
            reader.read_file(folder / *file, squad);
        }
    }
    return std::move(reader.declared);
}

}  // namespace squads::triggers
