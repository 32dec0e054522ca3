#include "loader/session.hpp"

#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>
#include <squads/operations.h>
#include <squads/threads.h>

#include <squads/support/text.hpp>
#include <squads/tables.hpp>

#include "loader/places.hpp"

namespace squads::loader {
namespace {

struct Topic {
    std::string topic;
    SQUADS_FIELDS(topic)
};

struct Folder {
    std::string folder;
    SQUADS_FIELDS(folder)
};

struct TableId {
    std::string table;
    SQUADS_FIELDS(table)
};

const Session& session_of(const squads_host* host) {
    return static_cast<const Session&>(*host);
}

squads_status serve_call(const squads_host* host, const char* operation, squads_bytes request,
                         const squads_sink* reply) noexcept {
    return abi::guard(
        *reply, [&] { abi::write(*reply, session_of(host).route(operation, abi::view(request))); });
}

void serve_log(const squads_host* host, squads_log_level level, squads_bytes message) noexcept {
    if (level == SQUADS_LOG_DEBUG) {
        log_debug(abi::view(message));
    } else if (level == SQUADS_LOG_PROGRESS) {
        session_of(host).on_progress(abi::view(message));
    } else {
        session_of(host).warn(abi::view(message));
    }
}

squads_status serve_table(const squads_host* host, const char* plugin, const char* id,
                          const squads_sink* out, const void** table) noexcept {
    return abi::guard(*out, [&] {
        for (const InstalledPlugin& each : session_of(host).registry().plugins()) {
            if (each.manifest.name == plugin) {
                *table = each.find_table(id);
                return;
            }
        }
        throw invalid("unknown_plugin", fmt::format("there is no plugin '{}'", plugin));
    });
}

squads_status serve_own_host(const squads_host* host, const squads_sink* warnings,
                             void (*work)(void*, const squads_host*), void* context,
                             const squads_sink* out) noexcept {
    return abi::guard(*out, [&] {
        std::mutex warning;
        session_of(host).with_another(
            [&](std::string_view line) {
                const std::scoped_lock lock(warning);
                abi::write(*warnings, line);
            },
            [&](const Session& own) { work(context, &own); });
    });
}

const void* find_service(const squads_host*, const char* id) noexcept {
    static constexpr squads_services_v1 services{serve_call, serve_log};
    static constexpr squads_tables_v1 tables{serve_table};
    static constexpr squads_threads_v1 threads{serve_own_host};
    if (id == std::string_view(SQUADS_THREADS_V1)) {
        return &threads;
    }
    if (id == std::string_view(SQUADS_TABLES_V1)) {
        return &tables;
    }
    return id == std::string_view(SQUADS_SERVICES_V1) ? &services : nullptr;
}

const squads_operations_v1& operations_of(const InstalledPlugin& plugin) {
    return plugin.table<squads_operations_v1>(SQUADS_OPERATIONS_V1);
}

}  // namespace

void log_debug(std::string_view line) {
    static const std::shared_ptr<spdlog::logger> logger =
        environment("SQUADS_LOG") == "debug" ? spdlog::stderr_logger_mt("squads") : nullptr;
    if (logger) {
        logger->info(printable_line(line));
    }
}

Session::Session(const Registry& registry, Places places, Warn warn)
    : squads_host{find_service},
      registry_(registry),
      places_(std::move(places)),
      warn_(std::move(warn)) {
    offer<Folder>("host.places", [this](const Folder& asked) {
        return asked.folder.empty() ? places_ : places_from(places_, asked.folder);
    });
    offer<Topic>("plugins.providers",
                 [this](const Topic& asked) { return providers(asked.topic); });
    offer<TableId>("plugins.offering", [this](const TableId& asked) {
        std::vector<Offer<Json>> offers;
        for (const InstalledPlugin& plugin : registry_.plugins()) {
            const Manifest& manifest = plugin.manifest;
            if (const auto said = manifest.tables.find(asked.table);
                said != manifest.tables.end()) {
                offers.push_back({manifest.name, said->second});
            }
        }
        return offers;
    });
}

std::unique_ptr<Session> Session::branch() const {
    auto branch = std::make_unique<Session>(registry_, places_, warn_);
    branch->own_ = own_;
    branch->with_another = with_another;
    return branch;
}

Reply Session::call(const std::string& operation, const Json& request) const {
    return decode_reply(route(operation, to_text(request)));
}

std::string Session::route(const std::string& operation, std::string_view request) const {
    log_debug("calling " + operation);
    if (const auto own = own_.find(operation); own != own_.end()) {
        return encode({.data = own->second(request)});
    }
    const OfferedOperation* offered = registry_.find_operation(operation);
    if (offered == nullptr) {
        throw invalid("unknown_operation", "no plugin offers the operation '" + operation + "'",
                      "See `squads plugin list`.");
    }
    return abi::receive([&](const squads_sink* reply) {
        return operations_of(*offered->plugin)
            .invoke(this, operation.c_str(), abi::bytes(request), reply);
    });
}

Row Session::providers(const std::string& topic) const {
    Row names;
    for (const auto& [operation, plugin] : registry_.operations()) {
        try {
            if (operation->topic == topic) {
                operations_of(*plugin);
                names.push_back(operation->name);
            }
        } catch (const Error& error) {
            warn(error.what());
        }
    }
    return names;
}

}  // namespace squads::loader
