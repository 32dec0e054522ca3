// The host, as a plugin calls it.
#pragma once

#include <squads/services.h>

#include <filesystem>
#include <squads/abi.hpp>
#include <squads/operation.hpp>

namespace squads {

// The reply of "host.places". All are absolute; only `current` and `data` are sure to exist.
struct Places {
    std::filesystem::path current;    // Where the command was typed.
    std::filesystem::path project;    // Holds .squad/ and .agents/.
    std::filesystem::path workspace;  // Where agents work: the project, or its git worktree.
    std::filesystem::path user;       // ~/.squad
    std::filesystem::path data;       // What is installed with the product.
    std::filesystem::path state;      // The journal.
    std::filesystem::path cache;      // Safe to delete.
    std::filesystem::path programs;   // The product's helper programs.
    SQUADS_FIELDS(current, project, workspace, user, data, state, cache, programs)
};

// Valid for one operation or one attempt.
class Host {
public:
    explicit Host(const squads_host* host)
        : host_(host),
          services_(static_cast<const squads_services_v1*>(host->find(host, SQUADS_SERVICES_V1))) {}

    // Calls any operation. Its failure is thrown as an Error.
    Reply call(const std::string& operation, const Json& request = Json::object()) const {
        const std::string text = to_text(request);
        return decode_reply(abi::receive([&](const squads_sink* reply) {
            return services_->call(host_, operation.c_str(), abi::bytes(text), reply);
        }));
    }

    // The same, for the data alone.
    template <class T>
    T get(const std::string& operation, const Json& request = Json::object()) const {
        return call(operation, request).data.get<T>();
    }

    // Calls every operation that has this topic. A plugin that cannot be loaded is skipped with
    // a warning.
    std::vector<Reply> gather(std::string_view topic, const Json& request = Json::object()) const {
        std::vector<Reply> replies;
        for (const auto& name : get<Row>("plugins.providers", {{"topic", topic}})) {
            replies.push_back(call(name, request));
        }
        return replies;
    }

    const Places& places() const {
        if (!places_) {
            places_ = get<Places>("host.places");
        }
        return *places_;
    }

    void warn(std::string_view line) const {
        services_->log(host_, SQUADS_LOG_WARNING, abi::bytes(line));
    }

    void progress(std::string_view line) const {
        services_->log(host_, SQUADS_LOG_PROGRESS, abi::bytes(line));
    }

    void debug(std::string_view line) const {
        services_->log(host_, SQUADS_LOG_DEBUG, abi::bytes(line));
    }

    // To hand on to another plugin's table.
    const squads_host* raw() const { return host_; }

private:
    const squads_host* host_;
    const squads_services_v1* services_;
    mutable std::optional<Places> places_;
};

}  // namespace squads
