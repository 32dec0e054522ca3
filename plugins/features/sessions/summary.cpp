#include "summary.hpp"

#include <fmt/format.h>

#include <squads/memory.hpp>
#include <squads/support/field.hpp>
#include <squads/support/format.hpp>

namespace squads::sessions {
namespace {

constexpr std::chrono::hours lately(2);

// Text, a number, or a list of those.
std::string cell_of(const Field& field) {
    if (field && field.json().is_array()) {
        Row cells;
        std::ranges::transform(field.items(), std::back_inserter(cells), cell_of);
        return fmt::to_string(fmt::join(cells, ", "));
    }
    if (field && field.json().is_primitive() && !field.json().is_string()) {
        return to_text(field.json());
    }
    return field ? field.text() : "";
}

// The first column is required of each item.
void add_section(View& shown, const char* title, const Field& list, const Row& columns) {
    Block table = view::table(columns, {});
    for (const Field& item : list ? list.items() : std::vector<Field>()) {
        if (!item[columns[0]]) {
            item.refuse("bad_value", fmt::format("this item needs a '{}'", columns[0]));
        }
        Row& row = table.rows.emplace_back();
        for (const std::string& column : columns) {
            row.push_back(cell_of(item[column]));
        }
    }
    if (!table.rows.empty()) {
        shown.insert(shown.end(), {view::heading(title), std::move(table)});
    }
}

using Labels = std::initializer_list<std::pair<const char*, std::string_view>>;

void add_facts(View& shown, const char* title, const Field& map, Labels labels) {
    Block table = view::table({}, {});
    for (const auto& [label, key] : labels) {
        if (map && map[key]) {
            table.rows.push_back({label, cell_of(map[key])});
        }
    }
    if (!table.rows.empty()) {
        shown.insert(shown.end(), {view::heading(title), std::move(table)});
    }
}

View lay_out(const Field& account) {
    const bool no_work = account["squads"].items().empty();
    View shown;
    add_facts(shown, "Session", account, {{"Model", "model"}, {"Duration", "duration"}});
    add_section(shown, "Squads", account["squads"], {"name", "actions", "outputs"});
    add_section(shown, "Decisions", account["decisions"], {"question", "answer"});
    add_facts(shown, "Customer", account["customer"],
              {{"Vertical", "vertical"}, {"Persona", "persona"}, {"Pain points", "painPoints"}});
    add_section(shown, "Next", account["nextActions"], {"action", "squad"});
    add_section(shown, "Targets", account["targets"], {"metric", "value"});
    if (const Row files = account["filesUpdated"].texts(); !files.empty()) {
        Block table = view::table({}, {});
        for (const std::string& file : files) {
            table.rows.push_back({file});
        }
        shown.insert(shown.end(), {view::heading("Files updated"), std::move(table)});
    }
    if (shown.empty() && no_work) {
        shown.push_back(view::text("No squad's work to sum up."));
    }
    return shown;
}

// Paths from the project.
Row changed_lately(const fs::path& project, const std::string& squad) {
    Row files;
    std::error_code ignored;
    for (const fs::directory_entry& entry :
         fs::recursive_directory_iterator(project / ".agents/memory" / squad,
                                          fs::directory_options::skip_permission_denied, ignored)) {
        if (entry.path().extension() == ".md" &&
            entry.last_write_time(ignored) > fs::file_time_type::clock::now() - lately) {
            files.push_back(entry.path().lexically_relative(project));
        }
    }
    std::ranges::sort(files);
    return files;
}

Json account_from_memory(const Host& host) {
    Json squads = Json::array();
    Row all_files;
    for (const auto& [name, overview] : host.get<std::map<std::string, memory::Overview>>(
             "memory.overview", memory::OverviewRequest{.recent = 1})) {
        if (const Row files = changed_lately(host.places().project, name); !files.empty()) {
            squads.push_back({{"name", name},
                              {"actions", "Updated " + format_count(files.size(), "memory file")},
                              {"outputs", overview.recent.empty() ? "" : overview.recent[0]}});
            all_files.insert(all_files.end(), files.begin(), files.end());
        }
    }
    return {{"squads", squads}, {"filesUpdated", all_files}};
}

Document read_account(const Host& host, const SummaryRequest& request) {
    if (request.data && request.file) {
        throw invalid("usage", "--data and --file cannot be used together", "Give one of them.");
    }
    if (!request.file) {
        return {"--data", request.data ? *request.data : to_text(account_from_memory(host)),
                Document::Syntax::Json};
    }
    const fs::path path = host.places().current / *request.file;
    const auto bytes = is_folder(path) ? std::nullopt : read_file_if_present(path, max_input_bytes);
    if (!bytes) {
        throw invalid("usage", "there is no file " + *request.file, "Give --file a JSON file.");
    }
    return {*request.file, normalise_text(*bytes, *request.file), Document::Syntax::Json};
}

}  // namespace

Reply summarise(const Host& host, const SummaryRequest& request) {
    const Document account = read_account(host, request);
    View shown = lay_out(Field(account));
    if (!request.data && !request.file) {
        shown.push_back(view::note(
            fmt::format("From the memory that changed in the last {} hours.", lately.count())));
    }
    return {.data = account.root(), .view = std::move(shown)};
}

}  // namespace squads::sessions
