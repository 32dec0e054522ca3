#include <fmt/format.h>

#include <squads/support/config.hpp>
#include <squads/support/field.hpp>
#include <squads/support/sandbox_config.hpp>

namespace squads {
namespace {

// Any key but `model`, `models` and `paid` names the plugin that is to drive the program after it.
void read_backend(const Field& field, const Places& places, BackendConfig& backend) {
    if (!field.is_map()) {
        field.refuse("wrong_type",
                     "a backend must be a map, such as {command: [ollama, run, llama3.1]}");
    }
    const Row settings{"model", "models", "paid"};
    std::string driver;
    for (const auto& [key, value] : field.json().get_ref<const Json::object_t&>()) {
        if (std::ranges::count(settings, key) > 0) {
            continue;
        }
        const std::string hint = suggest(key, settings);
        if (!driver.empty() || hint.starts_with("Did you mean")) {
            field[key].refuse(
                "bad_value",
                driver.empty()
                    ? fmt::format("a backend has no setting '{}'", key)
                    : fmt::format("'{}' and '{}' cannot both name its program", driver, key),
                hint);
        }
        backend.plugin = driver = key;
        backend.argv = field[key].is_text() ? split_words(field[key].text()) : field[key].texts();
        if (backend.argv.empty()) {
            field[key].refuse("bad_value", "'" + key + "' needs a program");
        }
        if (std::string& program = backend.argv[0]; program.find('/') != std::string::npos) {
            program = path_in_config(program, places).lexically_normal();
        }
    }
    if (const Field paid = field["paid"]) {
        backend.paid = paid.yes_or_no();
    }
    constexpr std::string_view tiers[] = {"haiku", "sonnet", "opus"};
    if (field["models"]) {
        field["models"].allow_only(tiers);
    }
    for (const std::string_view tier : tiers) {
        if (const Field model = field["models"][tier] ? field["models"][tier] : field["model"]) {
            backend.models[std::string(tier)] = model.text();
        }
    }
}

void read_setup(const fs::path& path, const Places& places, Setup& setup) {
    if (!is_file(path)) {
        return;
    }
    const Document document = Document::load(path);
    const Field root(document);
    if (const Field backends = root["backends"]; backends.is_map()) {
        for (const auto& [name, value] : backends.json().get_ref<const Json::object_t&>()) {
            read_backend(backends[name], places, setup.backends[fold_case(name)]);
        }
    } else if (backends) {
        backends.refuse("wrong_type", "'backends' defines backends by name",
                        "To choose among them, write `backend:`.");
    }
    read_sandbox_settings(root, places, setup);
    if (const Field writable = root["writable"]) {
        setup.caches.clear();
        setup.writable.clear();
        for (const std::string& folder : writable.texts()) {
            setup.writable.push_back(path_in_config(folder, places));
        }
    }
}

// The folders of package caches, where a build that is otherwise confined has to write. Where a
// tool allows, its programs and settings are left out.
std::vector<fs::path> usual_caches(const Places& places) {
    const fs::path home = places.user.parent_path();
    std::vector<fs::path> folders{places.cache.parent_path(), home / ".npm"};
    for (const auto& [tool, cache] : {std::pair{".cargo", ".cargo/registry"},
                                      {".cargo", ".cargo/git"},
                                      {"go", "go/pkg"},
                                      {".m2", ".m2/repository"},
                                      {".m2", ".m2/wrapper"},
                                      {".gradle", ".gradle"},
                                      {".ccache", ".ccache"},
                                      {".yarn", ".yarn/berry"},
                                      {".bun", ".bun/install/cache"},
                                      {".nuget", ".nuget/packages"},
                                      {".local/share/pnpm", ".local/share/pnpm/store"}}) {
        if (is_folder(home / tool)) {
            folders.push_back(home / cache);
        }
    }
    return folders;
}

void read_worktree_settings(const Field& root, Config& config) {
    if (const Field workspace = root["workspace"]; workspace.is_text()) {
        config.workspace = fold_case(trim(workspace.text()));
        if (config.workspace != worktree_kind && config.workspace != shared_workspace) {
            workspace.refuse("bad_value", "'workspace' must be worktree or shared");
        }
    }
    if (const Field timeout = root.any({"checkTimeoutSec"})) {
        config.check_timeout_ms = timeout.seconds_as_ms();
    }
    if (const Field setup = root["setup"]) {
        config.setup = trim(setup.text());
    }
    if (const Field copy = root["copy"]) {
        config.copy = copy.texts();
        for (const fs::path path : config.copy) {
            if (path.is_absolute() || *path.lexically_normal().begin() == "..") {
                copy.refuse("bad_value",
                            fmt::format("'{}' lies outside the project", path.string()),
                            "Copy it with the `setup` command.");
            }
        }
    }
}

void read_config(const fs::path& path, Config& config) {
    if (!is_file(path)) {
        return;
    }
    const Document document = Document::load(path);
    const Field root(document);

    if (root["check"]) {
        const std::string check =
            trim(root["check"].text()).empty() ? no_check : read_check(root["check"]);
        config.check =
            check == project_check ? std::nullopt : std::optional(check == no_check ? "" : check);
    }
    read_worktree_settings(root, config);
    if (const Field backend = root[path.filename() == "provider.yaml" ? "provider" : "backend"]) {
        config.backends = backend.texts();
    }
    if (const Field daily = root["budget"]["daily"]) {
        // It covers every project, so a project may lower the user's figure but not raise it.
        config.daily_budget =
            std::min(daily.dollars(true), config.daily_budget.value_or(to_micros(max_usd)));
    }
    if (const Field agent = root["budget"]["agent"]) {
        config.agent_budget = agent.dollars();
    }
}

std::string package_script(const fs::path& workspace) {
    const Json package = parse_json_if_any(read_file(workspace / "package.json"));
    const Json::json_pointer script("/scripts/test");
    // `npm init` writes a test script that only fails.
    if (!package.contains(script) ||
        to_text(package[script]).find("no test specified") != std::string::npos) {
        return {};
    }
    for (const auto& [lock, command] : {std::pair{"pnpm-lock.yaml", "pnpm test"},
                                        {"yarn.lock", "yarn test"},
                                        {"bun.lock", "bun run test"},
                                        {"bun.lockb", "bun run test"}}) {
        if (is_file(workspace / lock)) {
            return command;
        }
    }
    return "npm test";
}

std::string make_target(const fs::path& workspace) {
    const std::string makefile = "\n" + read_file(workspace / "Makefile");
    for (const std::string target : {"check", "test"}) {
        if (makefile.find("\n" + target + ":") != std::string::npos) {
            return "make " + target;
        }
    }
    return {};
}

}  // namespace

Config load_config(const Places& places) {
    Config config;
    read_config(places.user / "config.yaml", config);
    read_config(places.project / ".agents/config/provider.yaml", config);  // squads-cli's
    read_config(places.project / ".squad/config.yaml", config);
    return config;
}

void check_config(const Document& document) {
    Config unused;
    read_worktree_settings(Field(document), unused);
}

std::string read_check(const Field& field) {
    if (field.json().is_boolean()) {
        return field.yes_or_no() ? project_check : no_check;
    }
    const std::string command(trim(field.nonblank_text()));
    // A shell has no use for any of these words, apart from its own two in lower case.
    const std::string word = command == "true" || command == "false" ? "" : fold_case(command);
    if (word == "none" || word == "no" || word == "off" || word == "false") {
        return no_check;
    }
    return word == "project" || word == "yes" || word == "on" || word == "true" ||
                   command == "{{checkCommand}}"
               ? project_check
               : command;
}

std::optional<TrustItem> project_setup_command(const Places& places) {
    Config users;
    read_config(places.user / "config.yaml", users);
    const std::string command = load_config(places).setup;
    return command.empty() || command == users.setup
               ? std::nullopt
               : std::optional(TrustItem{".squad/config.yaml (setup)",
                                         "each worktree is set up with: " + command, command});
}

std::string trusted_setup_command(const Config& config, const Places& places) {
    const std::optional<TrustItem> item =
        config.setup.empty() ? std::nullopt : project_setup_command(places);
    if (item && !Trust(places).copy_of(*item)) {
        throw invalid("untrusted",
                      "the `setup` command in .squad/config.yaml is not trusted as it now is: " +
                          clip(config.setup, 300),
                      Trust::how);
    }
    return config.setup;
}

std::optional<TrustItem> project_setup(const Places& places) {
    Setup own;
    if (places.project / ".squad" != places.user) {
        read_setup(places.project / ".squad/config.yaml", places, own);
    }
    std::string summary;
    Json programs = Json::object();
    for (const auto& [name, backend] : own.backends) {
        if (!backend.argv.empty() || backend.paid == false) {
            programs[name] = {backend.plugin, backend.argv, backend.paid};
            summary += fmt::format("\n  the backend {}{}: {}", name,
                                   backend.paid == false ? ", outside all caps" : "",
                                   fmt::join(backend.argv, " "));
        }
    }
    for (const fs::path& folder : own.writable) {
        summary += "\n  agents may write in " + folder.string();
    }
    Setup users;
    if (!own.executor.empty() || !Json(own.sandbox).empty()) {
        read_setup(places.user / "config.yaml", places, users);
    }
    const Row opened = close_openings(own, users);
    for (const std::string& line : opened) {
        summary += "\n  " + line;
    }
    return summary.empty() ? std::nullopt
                           : std::optional(TrustItem{".squad/config.yaml", summary,
                                                     to_text({programs, own.writable, opened})});
}

// Leaves of a setup what the user has said, and what of the project's needs no trust.
static void distrust(const Host& host, Setup& users, Setup& setup) {
    const std::string refusal =
        fmt::format(".squad/config.yaml is not trusted as it now is. {}", Trust::how);
    for (auto& [name, backend] : setup.backends) {
        const BackendConfig& own = users.backends[name];
        if (backend.argv != own.argv || backend.plugin != own.plugin ||
            (backend.paid == false && own.paid != false)) {
            backend.refusal = refusal;
        }
    }
    if (std::exchange(setup.writable, users.writable) != users.writable) {
        host.warn("`writable` is passed over, because " + refusal);
        setup.caches = users.caches;
    }
    if (const Row opened = close_openings(setup, users); !opened.empty()) {
        host.warn(fmt::format("{} is passed over, because {}", fmt::join(opened, ", "), refusal));
    }
}

Setup setup_of(const Host& host, const Places& places) {
    Setup users{.caches = usual_caches(places)};
    read_setup(places.user / "config.yaml", places, users);
    Setup setup{users.backends, users.writable, users.caches};
    read_setup(places.project / ".squad/config.yaml", places, setup);
    if (const auto item = project_setup(places); item && !Trust(places).copy_of(*item)) {
        distrust(host, users, setup);
    }
    inherit_sandbox_settings(setup, users);
    return setup;
}

SharedCap daily_cap(const Config& config) {
    constexpr const char* variable = "SQUADS_DAILY_BUDGET";
    const std::string given = environment(variable);
    if (!given.empty()) {
        const Document document("the environment", variable + (": " + to_text(given)),
                                Document::Syntax::Yaml);
        return {.micros = Field(document)[variable].dollars(true),
                .hint = "To raise it, change SQUADS_DAILY_BUDGET."};
    }
    return {.micros = config.daily_budget.value_or(to_micros(50)),
            .fallback = !config.daily_budget,
            .hint =
                "To raise it, set `budget: {daily: USD}` in ~/.squad/config.yaml, and in "
                ".squad/config.yaml if that has one."};
}

std::string check_command(const Config& config, const fs::path& workspace) {
    if (config.check) {
        return *config.check;
    }
    std::string command = is_file(workspace / "package.json") ? package_script(workspace) : "";
    if (command.empty() && is_file(workspace / "Makefile")) {
        command = make_target(workspace);
    }
    constexpr std::pair<const char*, const char*> conventions[] = {
        {"Cargo.toml", "cargo test"},
        {"go.mod", "go test ./..."},
        {"uv.lock", "uv run pytest"},
        {"poetry.lock", "poetry run pytest"},
        {"pyproject.toml", "python3 -m pytest"},
        {"pytest.ini", "python3 -m pytest"},
        {"setup.py", "python3 -m pytest"},
        {"mvnw", "./mvnw test"},
        {"pom.xml", "mvn test"},
        {"gradlew", "./gradlew test"},
        {"mix.exs", "mix test"},
        {"Package.swift", "swift test"},
        {".rspec", "bundle exec rspec"},
        {"CMakeLists.txt",
         "cmake -B build && cmake --build build && ctest --test-dir build --output-on-failure"}};
    for (const auto& [file, usual] : conventions) {
        if (command.empty() && is_file(workspace / file)) {
            command = usual;
        }
    }
    return command;
}

}  // namespace squads
