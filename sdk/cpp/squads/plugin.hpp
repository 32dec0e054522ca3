// The one header that a C++ plugin needs.
//
//   SQUADS_PLUGIN(plugin, "hello", "feature", "1.0.0", "Greets people") {
//       plugin.operation({.name = "hello.greet", .command = "hello"}, greet);
//   }
#pragma once

#include <squads/operations.h>

#include <functional>
#include <squads/backend.hpp>
#include <squads/host.hpp>

namespace squads {

class Plugin {
public:
    // Each plugin is its own library with hidden symbols, so each has its own.
    static Plugin& instance() {
        static Plugin plugin;
        return plugin;
    }

    // `Request` is a struct with SQUADS_FIELDS named after the operation's arguments.
    template <class Request>
    void operation(Operation operation, Reply (*handler)(const Host&, const Request&)) {
        handlers_[operation.name] = [handler](const Host& host, std::string_view request) {
            return handler(host, from_text<Request>(request));
        };
        operations_.push_back(std::move(operation));
    }

    template <class Backend>
    void backend() {
        provide(SQUADS_BACKEND_V1, &detail::BackendThunks<Backend>::table);
    }

    void provide(const char* id, const void* table) { tables_[id] = table; }

    static const void* find(const char* id) noexcept {
        static constexpr squads_operations_v1 operations{describe, invoke};
        const Plugin& self = instance();
        if (id == std::string_view(SQUADS_OPERATIONS_V1) && !self.operations_.empty()) {
            return &operations;
        }
        const auto found = self.tables_.find(id);
        return found == self.tables_.end() ? nullptr : found->second;
    }

private:
    using Handler = std::function<Reply(const Host&, std::string_view)>;

    static squads_status describe(const squads_sink* out) noexcept {
        return abi::answer(*out, [] { return instance().operations_; });
    }

    static squads_status invoke(const squads_host* host, const char* operation,
                                squads_bytes request, const squads_sink* reply) noexcept {
        return abi::guard(*reply, [&] {
            const auto handler = instance().handlers_.find(operation);
            if (handler == instance().handlers_.end()) {
                throw invalid("unknown_operation", std::string("the plugin has no ") + operation);
            }
            abi::write(*reply, encode(handler->second(Host(host), abi::view(request))));
        });
    }

    std::vector<Operation> operations_;
    std::map<std::string, Handler, std::less<>> handlers_;
    std::map<std::string, const void*, std::less<>> tables_;
};

}  // namespace squads

// Defines the entry point. The block that follows declares what the plugin offers.
#define SQUADS_PLUGIN(plugin, name, kind, version, description)                         \
    static void squads_declare(squads::Plugin&);                                        \
    const squads_plugin* squads_plugin_entry() {                                        \
        static const squads_plugin self{SQUADS_ABI, name,        kind,                  \
                                        version,    description, squads::Plugin::find}; \
        try {                                                                           \
            squads_declare(squads::Plugin::instance());                                 \
            return &self;                                                               \
        } catch (...) {                                                                 \
            return nullptr;                                                             \
        }                                                                               \
    }                                                                                   \
    static void squads_declare(squads::Plugin& plugin) /* NOLINT(bugprone-macro-parentheses) */
