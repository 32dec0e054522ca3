// A web server on loopback that answers every request with one function. Link PkgConfig::httplib.
#pragma once

#include <fmt/format.h>
#include <httplib.h>

#include "support/scratch.hpp"

namespace squads::testing {

class LoopbackSite {
public:
    // It is called for one request at a time, with the number of those before it.
    using Serve = std::function<void(const httplib::Request&, httplib::Response&, size_t earlier)>;

    explicit LoopbackSite(Serve serve) : serve_(std::move(serve)) {
        const auto handle = [this](const httplib::Request& in, httplib::Response& out) {
            const std::scoped_lock lock(mutex_);
            requests_.push_back(in);
            serve_(in, out, requests_.size() - 1);
        };
        server_.set_keep_alive_max_count(1).Get(".*", handle).Post(".*", handle);
        url_ = fmt::format("http://127.0.0.1:{}", server_.bind_to_any_port("127.0.0.1"));
        thread_ = std::thread([this] { server_.listen_after_bind(); });
        eventually([this] { return server_.is_running(); });
    }

    ~LoopbackSite() { stop(); }

    void stop() {
        if (thread_.joinable()) {
            server_.stop();
            thread_.join();
        }
    }

    const std::string& url() const { return url_; }

    std::vector<httplib::Request> requests() const {
        const std::scoped_lock lock(mutex_);
        return requests_;
    }

private:
    Serve serve_;
    httplib::Server server_;
    std::string url_;
    std::thread thread_;
    mutable std::mutex mutex_;
    std::vector<httplib::Request> requests_;
};

}  // namespace squads::testing
