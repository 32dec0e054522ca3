#pragma once

#include <httplib.h>

#include "support/fixture.hpp"

namespace squads::testing {

// A server that notes the credential of each request, and leaves the answer to the test.
class Loopback {
public:
    explicit Loopback(const httplib::Server::Handler& answer) {
        const auto serve = [this, answer](const httplib::Request& in, httplib::Response& out) {
            const std::scoped_lock lock(mutex_);
            seen_.insert(in.get_header_value("x-api-key") + in.get_header_value("Authorization"));
            answer(in, out);
        };
        server_.set_keep_alive_max_count(1).Get(".*", serve).Post(".*", serve);
        url = fmt::format("http://127.0.0.1:{}", server_.bind_to_any_port("127.0.0.1"));
        thread_ = std::thread([this] { server_.listen_after_bind(); });
        eventually([this] { return server_.is_running(); });
    }
    Loopback(const Loopback&) = delete;

    ~Loopback() {
        server_.stop();
        thread_.join();
    }

    // Those since the last call.
    std::string credentials() {
        const std::scoped_lock lock(mutex_);
        seen_.erase("");
        return fmt::to_string(fmt::join(std::exchange(seen_, {}), " and "));
    }

    std::string url;

private:
    httplib::Server server_;
    std::thread thread_;
    std::mutex mutex_;
    std::set<std::string> seen_;
};

}  // namespace squads::testing
