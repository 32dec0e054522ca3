// The services that plugins offer, and what the user has set up of them.
#pragma once

#include <squads/service.hpp>
#include <squads/support/files.hpp>

namespace squads::stack {

using service::Variables;

enum class Engine { Native, Docker };
SQUADS_ENUM(Engine, "native", "docker")

struct Service : service::Info {
    std::string plugin;
};

using Services = std::vector<const Service*>;

// The file stack.json.
struct Saved {
    std::optional<Engine> engine;
    Row services;
    Variables values;  // The ports and passwords of all services, chosen or not.
    SQUADS_FIELDS(engine, services, values)
};

// Replaces each ${NAME}, and leaves what it puts in as it is.
std::string expand(std::string_view text, const Variables& values);

class Stack {
public:
    // When the copy of stack.json that was last saved is read in its place.
    enum class UseCopy { Never, IfMissing, IfUnreadable };

    explicit Stack(const Host& host, UseCopy use_copy = UseCopy::Never);

    static fs::path folder_of(const Host& host) { return host.places().state / "stack"; }

    const Host& host() const { return host_; }
    fs::path folder() const { return folder_of(host_); }
    fs::path file() const { return folder() / "stack.json"; }
    const Saved& saved() const { return saved_; }

    Services all() const;
    Services chosen() const;
    const Service& named(const std::string& name) const;
    Services with_needs(const Row& names) const;

    bool is_chosen(const Service& service) const;
    bool is_contained(const Service& service) const;

    // The environment names a server other than ours, so none of our passwords is for it.
    bool is_external(const Service& service) const;

    // What its clients are told. The environment wins.
    Variables variables(const Service& service) const;

    // Ports, passwords and variables of the server that we run, wherever the environment points.
    Variables own_values(const Service& service) const;

    // Makes the passwords that are missing.
    void choose(Engine engine, const Services& services, bool renew_ports);

    // Hold the folder's lock.
    void save() const;

private:
    fs::path copy() const { return folder() / "stack.json.last"; }
    void load(UseCopy use_copy);

    const Host& host_;
    std::vector<Service> services_;
    Saved saved_;
};

}  // namespace squads::stack
