#include "control.hpp"

#include <squads/support/locked_file.hpp>
#include <thread>

#include "compose.hpp"
#include "health.hpp"
#include "native.hpp"

namespace squads::stack {
namespace {

struct Outcome {
    std::string name;
    bool ok = false;
    std::string detail;
    SQUADS_FIELDS(name, ok, detail)
};

Descriptor lock_stack(const Host& host) {
    const fs::path folder = Stack::folder_of(host);
    make_folders(folder);
    fs::permissions(folder, fs::perms::owner_all);
    return lock_folder(folder);
}

Row names_of(const Services& services) {
    Row names;
    for (const Service* service : services) {
        names.push_back(service->name);
    }
    return names;
}

Engine engine_for(const Stack& stack, std::optional<Engine> asked) {
    const std::optional<Engine> saved = stack.saved().engine;
    if (saved && asked.value_or(*saved) == *saved) {
        return *saved;
    }
    const bool has_docker = asked != Engine::Native && compose::is_available(stack.host());
    if (asked == Engine::Docker && !has_docker) {
        throw invalid("no_docker", "`docker compose version` or `docker info` fails",
                      "Start Docker, or use `--engine native`.");
    }
    if (saved) {
        const auto runs = [&](const Service* service) {
            return service->container && NativeServer(stack, *service).process();
        };
        if (saved == Engine::Native
                ? std::ranges::any_of(stack.all(), runs)
                : compose::is_available(stack.host()) && !compose::running(stack).empty()) {
            throw invalid("stack_running", "the engine cannot change while services run",
                          "Run `squads stack down` first.");
        }
        stack.host().warn(fmt::format("the data stays with the {} engine", name_of(*saved)));
    }
    return has_docker ? Engine::Docker : Engine::Native;
}

// Those named, else those chosen before, else the core.
Services selected(const Stack& stack, const Selection& request, Engine engine) {
    Services usual = stack.chosen();
    if (usual.empty()) {
        usual = stack.all();
        std::erase_if(usual, [](const Service* service) { return !service->core; });
    }
    Services services =
        stack.with_needs(request.services.empty() ? names_of(usual) : request.services);
    for (const Service* service : services) {
        if (!service->native && !(service->container && engine == Engine::Docker)) {
            throw invalid("needs_docker",
                          fmt::format("{} cannot be started {}", service->name,
                                      service->container ? "without Docker" : "by squads"),
                          fmt::format("To use one that runs elsewhere, set {}.", service->address));
        }
    }
    return services;
}

std::string explain(const Error& error) {
    const Problem& problem = error.problem();
    return problem.message + (problem.hint.empty() ? "" : ". " + problem.hint);
}

Reply show_outcomes(const std::vector<Outcome>& outcomes) {
    Reply reply;
    reply.data["services"] = outcomes;
    for (const Outcome& outcome : outcomes) {
        reply.view.push_back(view::text(
            fmt::format("{} {:9} {}", outcome.ok ? "✓" : "✗", outcome.name, outcome.detail)));
        reply.failed |= !outcome.ok;
    }
    return reply;
}

// Its clients would be sent to a port on which it does not listen.
void refuse_new_ports_of_running(const Stack& stack, const Variables& before) {
    for (const Service* service : stack.all()) {
        for (const auto& [name, usual] : service->ports) {
            if (before.contains(name) && before.at(name) != stack.saved().values.at(name) &&
                NativeServer(stack, *service).process()) {
                throw invalid("stack_running",
                              fmt::format("{} cannot change while {} runs", name, service->name),
                              fmt::format("Run `squads stack down {}` first.", service->name));
            }
        }
    }
}

void warn_of_environment(const Stack& stack, const Service& service) {
    if (stack.is_external(service)) {
        stack.host().warn(
            fmt::format("{} in your environment names another {}, which is used instead",
                        service.address, service.name));
    }
    for (const auto& [name, usual] : service.ports) {
        const std::string& port = stack.saved().values.at(name);
        if (const std::string given = environment(name.c_str()); !given.empty() && given != port) {
            stack.host().warn(fmt::format("{} keeps port {} until `squads stack init` takes {}",
                                          service.name, port, name));
        }
    }
}

// One that cannot start does not hold up the others. Returns those to wait for.
std::vector<Patient> start_all(const Stack& stack, Services services,
                               std::vector<Outcome>& outcomes) {
    Services contained = services;
    std::erase_if(contained, [&](const Service* service) { return !stack.is_contained(*service); });
    if (!contained.empty()) {
        stack.host().progress("Starting the containers");
        try {
            compose::up(stack, names_of(contained));
        } catch (const Error& error) {
            outcomes.push_back({"docker", false, explain(error)});
            std::erase_if(services,
                          [&](const Service* service) { return stack.is_contained(*service); });
        }
    }
    std::vector<Patient> started;
    for (const Service* service : services) {
        const NativeServer server(stack, *service);
        try {
            if (!stack.is_contained(*service) && !server.process()) {
                stack.host().progress("Starting " + service->name);
                server.start();
            }
            started.push_back({service, stack.own_values(*service).at(service->address)});
        } catch (const Error& error) {
            const std::string log = error.problem().code == "setup" ? ":\n" + server.log(5) : "";
            outcomes.push_back({service->name, false, explain(error) + log});
        }
    }
    return started;
}

void await_all(const Stack& stack, std::vector<Patient> waiting, double seconds,
               std::vector<Outcome>& outcomes) {
    using Clock = std::chrono::steady_clock;
    const auto end = Clock::now() + std::chrono::duration<double>(seconds);
    for (std::chrono::milliseconds pause(10); !waiting.empty();
         pause = std::min(pause * 3 / 2, std::chrono::milliseconds(500))) {
        stack.host().progress("Waiting for " + waiting[0].service->name);
        std::this_thread::sleep_for(pause);
        const std::vector<service::Verdict> verdicts = probe_all(stack.host(), waiting, 2000);
        std::vector<Patient> still;
        for (size_t at = 0; at < waiting.size(); ++at) {
            const Service& service = *waiting[at].service;
            const NativeServer server(stack, service);
            if (!stack.is_contained(service) && !server.process()) {
                outcomes.push_back({service.name, false, "ended at once:\n" + server.log(5)});
            } else if (verdicts[at].state == service::State::Healthy) {
                outcomes.push_back({service.name, true, "healthy"});
            } else if (Clock::now() > end) {
                outcomes.push_back(
                    {service.name, false,
                     fmt::format("{}: {}. See `squads stack logs {}`.", name_of(verdicts[at].state),
                                 verdicts[at].detail, service.name)});
            } else {
                still.push_back(waiting[at]);
            }
        }
        waiting = std::move(still);
    }
}

}  // namespace

Reply init(const Host& host, const Selection& request) {
    const Descriptor lock = lock_stack(host);
    Stack stack(host, Stack::UseCopy::IfMissing);
    const Engine engine = engine_for(stack, request.engine);
    const Variables before = stack.saved().values;
    stack.choose(engine, selected(stack, request, engine), true);
    refuse_new_ports_of_running(stack, before);
    stack.save();
    Reply reply;
    reply.data = {{"engine", engine}, {"services", stack.saved().services}, {"file", stack.file()}};
    reply.view = {view::text(fmt::format("The stack is {}, with the {} engine.",
                                         fmt::join(stack.saved().services, ", "), name_of(engine))),
                  view::note("Its ports and passwords are in " + stack.file().string()),
                  view::note("Start it with `squads stack up`.")};
    return reply;
}

Reply up(const Host& host, const Selection& request) {
    const Descriptor lock = lock_stack(host);
    Stack stack(host, Stack::UseCopy::IfMissing);
    const Engine engine = engine_for(stack, request.engine);
    const Services services = selected(stack, request, engine);
    Row names = names_of(stack.chosen());
    std::ranges::copy(names_of(services), std::back_inserter(names));
    stack.choose(engine, stack.with_needs(names), false);
    stack.save();
    for (const Service* service : services) {
        warn_of_environment(stack, *service);
    }
    std::vector<Outcome> outcomes;
    await_all(stack, start_all(stack, services, outcomes), request.wait, outcomes);
    std::ranges::sort(outcomes, {}, &Outcome::name);
    Reply reply = show_outcomes(outcomes);
    reply.data["engine"] = engine;
    return reply;
}

Reply down(const Host& host, const Selection& request) {
    const Descriptor lock = lock_stack(host);
    const Stack stack(host, Stack::UseCopy::IfUnreadable);
    Services services = request.services.empty() ? stack.all() : Services();
    for (const std::string& name : request.services) {
        services.push_back(&stack.named(name));
    }
    std::vector<Outcome> outcomes;
    Row contained;
    for (const Service* service : services) {
        try {
            if (NativeServer(stack, *service).stop()) {
                outcomes.push_back({service->name, true, "stopped"});
            }
        } catch (const Error& error) {
            outcomes.push_back({service->name, false, explain(error)});
        }
        if (stack.is_contained(*service)) {
            contained.push_back(service->name);
        }
    }
    if (!contained.empty()) {
        host.progress("Stopping the containers");
        try {
            for (const std::string& name :
                 compose::down(stack, contained, request.services.empty())) {
                outcomes.push_back({name, true, "stopped"});
            }
        } catch (const Error& error) {
            outcomes.push_back({"docker", false, explain(error)});
        }
    }
    Reply reply = show_outcomes(outcomes);
    reply.view.push_back(
        view::note(outcomes.empty() ? "Nothing was running." : "The data is kept."));
    return reply;
}

}  // namespace squads::stack
