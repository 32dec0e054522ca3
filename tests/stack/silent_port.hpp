#pragma once

#include <fmt/format.h>
#include <netinet/in.h>

#include "support/scratch.hpp"

namespace squads::testing {

// A loopback port that takes connections and never answers.
class SilentPort {
public:
    SilentPort() : socket_(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
        sockaddr_in address{AF_INET, 0, {htonl(INADDR_LOOPBACK)}};
        auto* raw = reinterpret_cast<sockaddr*>(&address);
        socklen_t size = sizeof address;
        if (::bind(socket_.get(), raw, size) != 0 || ::listen(socket_.get(), SOMAXCONN) != 0 ||
            ::getsockname(socket_.get(), raw, &size) != 0) {
            throw io_error("listen on", "loopback");
        }
        port_ = std::to_string(ntohs(address.sin_port));
    }

    const std::string& port() const { return port_; }
    void close() { socket_.close(); }

    void stand_for_every_service(Scratch& scratch) const {
        const std::string place = "127.0.0.1:" + port_;
        scratch.variables["SQUADS_DATABASE_URL"] = "postgresql://u:hunter2@" + place + "/d";
        scratch.variables["REDIS_URL"] = "redis://:hunter2@" + place;
        for (const char* name : {"SQUADS_BRIDGE_URL", "NEO4J_HTTP_URL", "LANGFUSE_HOST",
                                 "MEM0_API_URL", "ENGRAM_URL", "OTEL_EXPORTER_OTLP_ENDPOINT"}) {
            scratch.variables[name] = "http://" + place;
        }
    }

private:
    Descriptor socket_;
    std::string port_;
};

}  // namespace squads::testing
