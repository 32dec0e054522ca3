#include "stack.hpp"

#include <charconv>
#include <squads/support/field.hpp>
#include <squads/support/random.hpp>
#include <squads/tables.hpp>

namespace squads::stack {
namespace {

bool is_port(std::string_view text) {
    int number = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
    return error == std::errc() && end == text.end() && number > 0 && number < 65536;
}

// It goes into URLs and servers' config files as it is.
bool is_plain_value(std::string_view text) {
    return !text.empty() && std::ranges::all_of(text, [](unsigned char letter) {
        return std::isalnum(letter) != 0 || letter == '-' || letter == '_' || letter == '.';
    });
}

Saved read_saved(const fs::path& file) {
    const Document document = Document::load(file);
    const Field root(document);
    Saved saved;
    saved.engine = root["engine"].choice<Engine>();
    saved.services = root["services"].texts();
    const Field values = root["values"];
    if (!values.is_map()) {
        values.refuse("bad_value", "'values' must map names to ports and passwords");
    }
    for (const auto& entry : values.json().items()) {
        const Field value = values[entry.key()];
        const bool port = entry.key().ends_with("_PORT");
        const std::string text = value.json().is_number() ? to_text(value.json()) : value.text();
        if (port ? !is_port(text) : !is_plain_value(text)) {
            value.refuse("bad_value",
                         fmt::format("'{}' must be {}", entry.key(),
                                     port ? "from 1 to 65535" : "letters, digits and '-_.'"));
        }
        saved.values[entry.key()] = text;
    }
    return saved;
}

std::optional<Saved> read_if_sound(const fs::path& file) {
    try {
        return read_saved(file);
    } catch (const Error&) {
        return {};
    }
}

std::string address_in_environment(const Service& service) {
    std::string address = environment(service.address.c_str());
    for (const std::string& alias : service.address_aliases) {
        address = address.empty() ? environment(alias.c_str()) : address;
    }
    return address;
}

}  // namespace

std::string expand(std::string_view text, const Variables& values) {
    std::string result;
    for (size_t begin = 0; (begin = text.find("${")) != std::string_view::npos;) {
        const size_t end = std::min(text.find('}', begin), text.size());
        const std::string name(text.substr(begin + 2, end - begin - 2));
        const auto value = values.find(name);
        if (value == values.end() || end == text.size()) {
            throw invalid("stack_incomplete", fmt::format("the stack has no value for {}", name),
                          "`squads stack init` makes the ports and passwords that are missing.");
        }
        result.append(text.substr(0, begin)).append(value->second);
        text.remove_prefix(end + 1);
    }
    return result.append(text);
}

Stack::Stack(const Host& host, UseCopy use_copy) : host_(host) {
    for (auto& [plugin, info] : offers_of<service::Info>(host, SQUADS_SERVICE_V1)) {
        if (!is_plain_name(info.name) ||
            std::ranges::count(services_, info.name, &Service::name) > 0) {
            host.warn(fmt::format("the plugin {} is not used: '{}' is no free name for a service",
                                  plugin, info.name));
            continue;
        }
        if (!info.variables.contains(info.address)) {
            host.warn(fmt::format("the plugin {} is not used: its address is none of its variables",
                                  plugin));
            continue;
        }
        services_.push_back({std::move(info), plugin});
    }
    load(use_copy);
}

void Stack::load(UseCopy use_copy) {
    try {
        if (is_file(file())) {
            saved_ = read_saved(file());
            return;
        }
    } catch (const Error& error) {
        Problem problem = error.problem();
        // The parser quotes what it has read, which may be a password.
        problem.message = problem.message.substr(0, problem.message.find("; last read"));
        if (read_if_sound(copy())) {
            problem.hint = "Mend it, or delete it: `squads stack up` then restores the last copy.";
        }
        if (use_copy != UseCopy::IfUnreadable) {
            throw Error(error.status(), problem);
        }
        host_.warn(problem.message);
    }
    if (const auto last = use_copy == UseCopy::Never ? std::nullopt : read_if_sound(copy())) {
        host_.warn(fmt::format("{} is read in place of stack.json", copy().native()));
        saved_ = *last;
    }
}

Services Stack::all() const {
    Services services;
    for (const bool core : {true, false}) {
        for (const Service& service : services_) {
            if (service.core == core) {
                services.push_back(&service);
            }
        }
    }
    return services;
}

Services Stack::chosen() const {
    Services services = all();
    std::erase_if(services, [&](const Service* service) { return !is_chosen(*service); });
    return services;
}

const Service& Stack::named(const std::string& name) const {
    Row names;
    for (const Service& service : services_) {
        if (service.name == fold_case(name)) {
            return service;
        }
        names.push_back(service.name);
    }
    throw invalid("unknown_service", fmt::format("there is no service '{}'", name),
                  suggest(name, names));
}

Services Stack::with_needs(const Row& names) const {
    Services services;
    Row wanted = names;
    for (size_t next = 0; next < wanted.size(); ++next) {
        const Service& service = named(wanted[next]);
        if (std::ranges::count(services, &service) == 0) {
            services.push_back(&service);
            wanted.insert(wanted.end(), service.needs.begin(), service.needs.end());
        }
    }
    return services;
}

bool Stack::is_chosen(const Service& service) const {
    return std::ranges::count(saved_.services, service.name) > 0;
}

bool Stack::is_contained(const Service& service) const {
    return saved_.engine == Engine::Docker && service.container;
}

bool Stack::is_external(const Service& service) const {
    const std::string given = address_in_environment(service);
    return !given.empty() &&
           (!is_chosen(service) ||
            given != expand(service.variables.at(service.address), saved_.values));
}

Variables Stack::variables(const Service& service) const {
    const bool ours = is_chosen(service) && !is_external(service);
    Variables variables;
    for (const auto& [name, pattern] : service.variables) {
        const std::string given =
            name == service.address ? address_in_environment(service) : environment(name.c_str());
        if (!given.empty() || ours) {
            variables[name] = given.empty() ? expand(pattern, saved_.values) : given;
        }
    }
    return variables;
}

Variables Stack::own_values(const Service& service) const {
    Variables values = is_external(service) ? Variables() : variables(service);
    for (const auto& [name, pattern] : service.variables) {
        values.emplace(name, expand(pattern, saved_.values));
    }
    values.insert(saved_.values.begin(), saved_.values.end());
    return values;
}

void Stack::choose(Engine engine, const Services& services, bool renew_ports) {
    // A database opens only with the password that it was made with.
    const Variables last = read_if_sound(copy()).value_or(Saved()).values;
    for (const Service& service : services_) {
        for (const std::string& name : service.passwords) {
            saved_.values.emplace(name, last.contains(name) ? last.at(name) : random_token());
        }
        for (const auto& [name, usual] : service.ports) {
            const bool is_new = saved_.values.emplace(name, std::to_string(usual)).second;
            const std::string given = is_new || renew_ports ? environment(name.c_str()) : "";
            if (given.empty()) {
                continue;
            }
            if (!is_port(given)) {
                throw invalid("bad_port",
                              fmt::format("{} must be from 1 to 65535, not '{}'", name, given));
            }
            saved_.values[name] = given;
        }
    }
    saved_.engine = engine;
    saved_.services.clear();
    for (const Service* service : services) {
        saved_.services.push_back(service->name);
    }
}

void Stack::save() const {
    const fs::path draft = folder() / "stack.json.new";
    for (const fs::path& target : {copy(), file()}) {
        write_file(draft, to_text(saved_, 2) + "\n", 0600);
        sync_path(draft);
        fs::rename(draft, target);
    }
    sync_path(folder());
}

}  // namespace squads::stack
