#include "projects.hpp"

#include <squads/support/format.hpp>
#include <squads/support/locked_file.hpp>

namespace squads::console {
namespace {

constexpr size_t most_projects = 20;

fs::path list_path(const Host& host) {
    return host.places().user / "recent-projects.json";
}

Json projects_in(const std::string& text, const fs::path& path) {
    Json list = trim(text).empty() ? Json::array() : parse_json_if_any(text);
    const auto has_root = [](const Json& each) {
        return each.contains("root") && each["root"].is_string();
    };
    if (!list.is_array() || !std::ranges::all_of(list, has_root)) {
        throw invalid("syntax", path.string() + " is not a list of projects", "Mend or delete it.");
    }
    return list;
}

}  // namespace

void note_project(const Host& host) {
    try {
        LockedFile file(list_path(host), max_input_bytes);
        const std::string root = host.places().project;
        Json list = Json::array();
        list.push_back({{"root", root}, {"lastOpenedAt", format_iso_time(now_ms())}});
        for (Json& each : projects_in(file.text(), list_path(host))) {
            if (each["root"] != root && list.size() < most_projects) {
                list.push_back(std::move(each));
            }
        }
        file.assign(to_text(list, 2) + "\n");
        file.commit();
    } catch (const Error& error) {
        host.warn(error.what());
    }
}

Reply recent_projects(const Host& host, const Nothing&) {
    const fs::path path = list_path(host);
    Json projects = Json::array();
    for (Json& each : projects_in(read_file_if_present(path, max_input_bytes).value_or(""), path)) {
        if (const std::string root = each["root"]; is_folder(root)) {
            each["command"] = "cd " + shell_quote(root) + " && squads console";
            projects.push_back(std::move(each));
        }
    }
    return {.data = {{"projects", std::move(projects)}}};
}

}  // namespace squads::console
