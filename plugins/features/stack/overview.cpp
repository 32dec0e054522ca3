#include "overview.hpp"

#include "compose.hpp"
#include "native.hpp"

namespace squads::stack {
namespace {

enum class Standing { Running, Stopped, External, Unused };
SQUADS_ENUM(Standing, "running", "stopped", "external", "unused")

struct Entry {
    std::string name;
    Standing status = Standing::Unused;
    std::optional<Engine> engine;
    std::optional<pid_t> pid;
    std::vector<int> ports;
    SQUADS_FIELDS(name, status, engine, pid, ports)
};

Entry entry_of(const Stack& stack, const Service& service, const Row& containers) {
    Entry entry{service.name};
    const std::optional<Process> process = NativeServer(stack, service).process();
    if (process || std::ranges::count(containers, service.name) > 0) {
        entry.status = Standing::Running;
        entry.pid = process ? std::optional(process->pid) : std::nullopt;
    } else if (stack.is_external(service)) {
        return {service.name, Standing::External};
    } else if (stack.is_chosen(service)) {
        entry.status = Standing::Stopped;
    } else {
        return entry;
    }
    entry.engine = stack.is_contained(service) ? Engine::Docker : Engine::Native;
    for (const auto& [name, usual] : service.ports) {
        if (stack.saved().values.contains(name)) {
            entry.ports.push_back(std::stoi(stack.saved().values.at(name)));
        }
    }
    return entry;
}

}  // namespace

std::string log_of(const Stack& stack, const Service& service, size_t lines) {
    return stack.is_contained(service) ? compose::log(stack, service.name, lines)
                                       : NativeServer(stack, service).log(lines);
}

Reply service_names(const Host& host, const Nothing&) {
    const Stack stack(host);
    Row names;
    for (const Service* service : stack.all()) {
        names.push_back(service->name);
    }
    return {.data = names};
}

Reply settings(const Host& host, const Nothing&) {
    const Stack stack(host);
    Variables variables;
    for (const Service* service : stack.all()) {
        variables.merge(stack.variables(*service));
    }
    return {.data = variables};
}

Reply exports(const Host& host, const Nothing&) {
    const Stack stack(host);
    Variables all;
    for (const Service* service : stack.all()) {
        Variables variables = stack.variables(*service);
        if (variables.size() == service->variables.size()) {
            for (const auto& [name, pattern] : service->exports) {
                all[name] = expand(pattern, variables);
            }
        }
        all.merge(variables);
    }
    std::string script = all.empty() ? "# Nothing is set up: run `squads stack init`.\n" : "";
    for (const auto& [name, value] : all) {
        script += fmt::format("export {}={}\n", name, shell_quote(value));
    }
    return {.data = all, .view = {view::document(script)}};
}

Reply status(const Host& host, const Nothing&) {
    const Stack stack(host);
    const std::optional<Engine> engine = stack.saved().engine;
    const Row containers = engine == Engine::Docker ? compose::running(stack) : Row();
    std::vector<Entry> entries;
    std::vector<Row> rows;
    for (const Service* service : stack.all()) {
        const Entry& entry = entries.emplace_back(entry_of(stack, *service, containers));
        rows.push_back({entry.name, std::string(name_of(entry.status)),
                        std::string(entry.engine ? name_of(*entry.engine) : ""),
                        fmt::to_string(fmt::join(entry.ports, ", ")), service->title});
    }
    Reply reply;
    reply.data = {{"engine", engine}, {"folder", stack.folder()}, {"services", entries}};
    reply.view = {view::table({"Service", "Status", "Engine", "Port", "What it is"}, rows)};
    if (!engine) {
        reply.view.push_back(
            view::note("All of them are optional. `squads stack up` starts them."));
    }
    return reply;
}

Reply logs(const Host& host, const LogsRequest& request) {
    const Stack stack(host);
    const Service& service = stack.named(request.service);
    const std::string text = log_of(stack, service, request.lines);
    Reply reply;
    reply.data = {{"service", service.name}, {"log", text}};
    reply.view = {text.empty() ? view::note(service.name + " has logged nothing.")
                               : view::document(text)};
    return reply;
}

}  // namespace squads::stack
