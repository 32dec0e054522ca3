#include <fmt/format.h>

#include <squads/support/config.hpp>
#include <squads/support/field.hpp>
#include <squads/support/sandbox_config.hpp>

namespace squads {
namespace {

void read_sandbox(const Field& field, const Places& places, SandboxSettings& sandbox) {
    constexpr std::string_view keys[] = {"executor",  "network", "cpus",     "memory",
                                         "processes", "shell",   "image",    "toolchains",
                                         "hide",      "hosts",   "variables"};
    if (!field.is_map()) {
        field.refuse("wrong_type", "'sandbox' holds settings, such as {network: none}",
                     "To use one always, write `executor: sandbox`.");
    }
    field.allow_only(keys);
    const auto read = [&](std::string_view key, auto& setting, auto value_of) {
        if (const Field given = field[key]) {
            setting = value_of(given);
        }
    };
    read("executor", sandbox.executor,
         [](const Field& given) { return fold_case(trim(given.nonblank_text())); });
    read("network", sandbox.network, [](const Field& given) { return given.choice<Network>(); });
    read("cpus", sandbox.cpus, [](const Field& given) { return given.number(0.01, 4096); });
    read("processes", sandbox.processes,
         [](const Field& given) { return given.whole_number(1, 4'000'000); });
    read("shell", sandbox.shell, [](const Field& given) { return given.yes_or_no(); });
    read("image", sandbox.image, [](const Field& given) { return given.nonblank_text(); });
    read("memory", sandbox.memory_bytes, [](const Field& given) {
        const auto size = parse_size(given.is_text() ? given.text() : "");
        if (!size) {
            given.refuse("bad_value", "'memory' needs a size with its unit, such as 512m or 2g");
        }
        return size;
    });
    for (const auto& [key, paths] :
         {std::pair{"toolchains", &sandbox.toolchains}, {"hide", &sandbox.hide}}) {
        for (const std::string& path : field[key].texts()) {
            paths->push_back(path_in_config(path, places).lexically_normal());
        }
    }
    sandbox.hosts = field["hosts"].texts();
    sandbox.variables = field["variables"].texts();
}

}  // namespace

fs::path path_in_config(const std::string& path, const Places& places) {
    const fs::path home = places.user.parent_path();
    return path == "~"              ? home
           : path.starts_with("~/") ? home / path.substr(2)
                                    : places.project / path;
}

std::optional<std::int64_t> parse_size(std::string_view text) {
    const std::string folded = fold_case(trim(text));
    char* end = nullptr;
    const double number = std::strtod(folded.c_str(), &end);
    const std::string_view unit = trim(end);
    const size_t power = unit.empty() ? unit.npos : std::string_view("kmgt").find(unit[0]);
    if (power == unit.npos || !(number >= 0.001 && number < 4e6) ||
        (unit.size() > 1 && unit.substr(1) != "b" && unit.substr(1) != "ib")) {
        return std::nullopt;
    }
    return std::llround(std::ldexp(number, 10 * static_cast<int>(power + 1)));
}

void read_sandbox_settings(const Field& root, const Places& places, Setup& setup) {
    if (const Field executor = root["executor"]) {
        setup.executor = fold_case(trim(executor.text()));
    }
    if (const Field sandbox = root["sandbox"]) {
        read_sandbox(sandbox, places, setup.sandbox);
    }
    if (!root.is_map()) {
        return;
    }
    // Other unknown keys are left alone, but a slip in these would leave a run unconfined.
    for (const auto& [key, value] : root.json().get_ref<const Json::object_t&>()) {
        const std::string hint = suggest(key, {"executor", "sandbox"});
        if (key != "executor" && key != "sandbox" && hint.starts_with("Did you mean")) {
            root[key].refuse("unknown_key", fmt::format("there is no setting '{}'", key), hint);
        }
    }
}

Row close_openings(Setup& project, const Setup& users) {
    SandboxSettings& own = project.sandbox;
    const SandboxSettings& usual = users.sandbox;
    Row lines;
    const auto close = [&]<class T>(const char* key, T& value, bool opens) {
        if (value != T() && opens) {
            lines.push_back(fmt::format("{}: {}", key, to_text(std::exchange(value, T()))));
        }
    };
    const bool is_confined = !users.executor.empty() && users.executor != local_executor;
    const bool wants_more = project.executor != local_executor && !is_confined;
    close("executor", project.executor,
          project.executor != users.executor &&
              (is_confined ||
               (project.executor != any_sandbox && project.executor != local_executor)));
    if (!lines.empty() && wants_more) {
        project.executor = any_sandbox;
    }
    close("sandbox.executor", own.executor, own.executor != usual.executor);
    close("sandbox.image", own.image, own.image != usual.image);
    close("sandbox.network", own.network,
          own.network == Network::Bridge && usual.network == Network::None);
    close("sandbox.shell", own.shell, own.shell == true && usual.shell == false);
    close("sandbox.cpus", own.cpus, usual.cpus && own.cpus > usual.cpus);
    close("sandbox.memory", own.memory_bytes,
          usual.memory_bytes && own.memory_bytes > usual.memory_bytes);
    close("sandbox.processes", own.processes, usual.processes && own.processes > usual.processes);
    close("sandbox.toolchains", own.toolchains, true);
    close("sandbox.hosts", own.hosts, true);
    close("sandbox.variables", own.variables, true);
    return lines;
}

void inherit_sandbox_settings(Setup& project, const Setup& users) {
    SandboxSettings& own = project.sandbox;
    const auto prepend = [&](auto list) {
        (own.*list).insert((own.*list).begin(), (users.sandbox.*list).begin(),
                           (users.sandbox.*list).end());
    };
    prepend(&SandboxSettings::toolchains);
    prepend(&SandboxSettings::hide);
    prepend(&SandboxSettings::hosts);
    prepend(&SandboxSettings::variables);
    own = overlaid(users.sandbox, own);
    project.executor = project.executor.empty() ? users.executor : project.executor;
}

}  // namespace squads
