// One command's view of the product: its project, and a way to call any operation by name.
// It is also the `squads_host` that plugins are handed.
#pragma once

#include <functional>
#include <squads/host.hpp>

#include "loader/registry.hpp"

namespace squads::loader {

class Session : public squads_host {
public:
    using Warn = std::function<void(std::string_view line)>;

    Session(const Registry& registry, Places places, Warn warn);
    Session(const Session&) = delete;
    Session& operator=(const Session&) = delete;

    const Registry& registry() const { return registry_; }
    const Places& places() const { return places_; }
    void warn(std::string_view line) const { warn_(line); }

    Warn on_progress = [](std::string_view) {};

    // Calls `work` with a session that shares nothing with this but the plugins. See threads.h.
    std::function<void(Warn warn, const std::function<void(const Session&)>& work)> with_another;

    // Adds one of the host's own operations. Plugins call it as they would each other's.
    template <class Request, class Handler>
    void offer(const std::string& name, Handler handler) {
        own_[name] = [handler](std::string_view request) {
            return Json(handler(from_text<Request>(request)));
        };
    }

    // One that offers the same, until it is told to offer something else. It must not outlive this.
    std::unique_ptr<Session> branch() const;

    Reply call(const std::string& operation, const Json& request) const;

    // The operations that have this topic, and whose plugins can be loaded.
    Row providers(const std::string& topic) const;

    // From the request's JSON to the reply's.
    std::string route(const std::string& operation, std::string_view request) const;

private:
    const Registry& registry_;
    Places places_;
    Warn warn_;
    std::map<std::string, std::function<Json(std::string_view)>> own_;
};

// Writes to stderr under SQUADS_LOG=debug.
void log_debug(std::string_view line);

}  // namespace squads::loader
