#include "notify.hpp"

#include <fmt/format.h>

#include <squads/inventory.hpp>
#include <squads/support/field.hpp>
#include <squads/support/trust.hpp>

#include "outputs.hpp"

namespace squads::tonight {
namespace {

std::string command_in(const fs::path& folder) {
    if (!is_file(folder / "config.yaml")) {
        return {};
    }
    const Document document = Document::load(folder / "config.yaml");
    const Field section = Field(document)["tonight"];
    if (!section) {
        return {};
    }
    constexpr std::string_view keys[] = {"notify"};
    section.allow_only(keys);
    return section["notify"] ? std::string(trim(section["notify"].text())) : "";
}

std::optional<TrustItem> projects_command(const Places& places) {
    const std::string command = command_in(places.project / ".squad");
    if (command.empty() || command == command_in(places.user)) {
        return std::nullopt;
    }
    return TrustItem{".squad/config.yaml (tonight.notify)", "a night notifies you with: " + command,
                     command};
}

}  // namespace

std::string notify_command(const Host& host, const fs::path& project) {
    Places places = host.places();
    places.project = project;
    if (const std::optional<TrustItem> item = projects_command(places)) {
        if (Trust(places).copy_of(*item)) {
            return item->content.value_or("");
        }
        host.warn(fmt::format(
            "`tonight.notify` in .squad/config.yaml is passed over, as it is not trusted. {}",
            Trust::how));
    }
    return command_in(places.user);
}

Reply notify_to_trust(const Host& host, const Nothing&) {
    std::vector<TrustItem> items;
    if (std::optional<TrustItem> item = projects_command(host.places())) {
        items.push_back(std::move(*item));
    }
    return {.data = items};
}

void notify(const Host& host, const MorningReport& report, const char* event,
            const std::string& message) {
    const std::string command = notify_command(host, report.project);
    if (command.empty()) {
        return;
    }
    ProcessRequest request{.argv = {"/bin/sh", "-c", command}, .directory = report.project};
    request.environment = {{"SQUADS_EVENT", event},
                           {"SQUADS_NIGHT", report.id},
                           {"SQUADS_MESSAGE", clip(printable_line(trim(message)), 2000)},
                           {"SQUADS_REPORT", report.report_path.string()}};
    if (is_file(report.report_path)) {
        request.input_file = report.report_path;
    }
    const auto result = host.get<ProcessResult>("process.run", request);
    if (result.timed_out || result.exit_status != 0) {
        host.warn(fmt::format(
            "the notify command {}: {}",
            result.timed_out ? "took too long" : fmt::format("exited with {}", result.exit_status),
            clip(one_line(result.errors), 500)));
    }
}

void notify_once(const Host& host, const Night& night, const std::string& cause,
                 const std::string& message) {
    const fs::path folder = night.run.run_dir / "notified";
    make_folders(folder);
    if (create_file(folder / fmt::format("{:x}", std::hash<std::string>()(cause)), cause)) {
        const MorningReport report = report_on(host, night);
        save_outputs(host, night, report);
        notify(host, report, "needed", message);
    }
}

}  // namespace squads::tonight
