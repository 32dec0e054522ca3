// relay COUNT HOST:PORT...
//
// Carries connections out of a sandbox that has no network, to these hosts alone. The line, which
// is its stdin, brings a listening socket for each of the first COUNT, and then one on which the
// rest are reached as through an HTTP proxy. It never looks inside TLS.
#include <curl/curl.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <thread>
#include <vector>

#include "line.hpp"

namespace squads::sandbox {
namespace {

constexpr int most_connections = 256;
constexpr size_t most_head_bytes = 64 << 10;

bool send_all(int socket, std::string_view bytes) {
    return send(socket, bytes.data(), bytes.size(), MSG_NOSIGNAL) ==
           static_cast<ssize_t>(bytes.size());
}

// By libcurl, which knows how to get through the user's own proxy.
class Upstream {
public:
    Upstream(const std::string& endpoint, bool direct) {
        const char* proxy = std::getenv("https_proxy");
        proxy = proxy != nullptr ? proxy : std::getenv("HTTPS_PROXY");
        CURL* handle = handle_.get();
        curl_easy_setopt(handle, CURLOPT_URL, ("http://" + endpoint).c_str());
        curl_easy_setopt(handle, CURLOPT_PROXY, direct || proxy == nullptr ? "" : proxy);
        curl_easy_setopt(handle, CURLOPT_HTTPPROXYTUNNEL, 1L);
        curl_easy_setopt(handle, CURLOPT_CONNECT_ONLY, 1L);
        curl_easy_setopt(handle, CURLOPT_NOSIGNAL, 1L);
        curl_easy_setopt(handle, CURLOPT_CONNECTTIMEOUT, 30L);
        if (curl_easy_perform(handle) == CURLE_OK) {
            curl_easy_getinfo(handle, CURLINFO_ACTIVESOCKET, &socket_);
        }
    }

    bool is_open() const { return socket_ >= 0; }

    // Until the host has said all that it has to.
    void converse(int client, std::string unsent) {
        char buffer[65536];
        for (bool client_is_done = false;;) {
            size_t count = 0;
            CURLcode status = CURLE_OK;
            while ((status = curl_easy_recv(handle_.get(), buffer, sizeof buffer, &count)) !=
                   CURLE_AGAIN) {
                if (status != CURLE_OK || count == 0 || !send_all(client, {buffer, count})) {
                    return;
                }
            }
            if (!unsent.empty()) {
                status = curl_easy_send(handle_.get(), unsent.data(), unsent.size(), &count);
                if (status != CURLE_OK && status != CURLE_AGAIN) {
                    return;
                }
                unsent.erase(0, count);
            }
            pollfd watched[] = {
                {socket_, static_cast<short>(unsent.empty() ? POLLIN : POLLIN | POLLOUT), 0},
                {unsent.empty() && !client_is_done ? client : -1, POLLIN, 0}};
            poll(watched, 2, -1);
            if (watched[1].revents != 0) {
                unsent.assign(buffer, std::max<ssize_t>(read(client, buffer, sizeof buffer), 0));
                client_is_done = unsent.empty() && shutdown(socket_, SHUT_WR) <= 0;
            }
        }
    }

private:
    std::unique_ptr<CURL, void (*)(CURL*)> handle_{curl_easy_init(), curl_easy_cleanup};
    curl_socket_t socket_ = -1;
};

// "HOST:PORT" of a request to a proxy, or nothing if its target is not as plain as that.
std::string endpoint_of(std::string_view request) {
    std::string_view target = request.substr(request.find(' ') + 1);
    target = target.substr(0, target.find(' '));
    if (target.starts_with("http://")) {
        target = target.substr(7, target.find('/', 7) - 7);
    }
    std::string endpoint(target);
    std::ranges::transform(endpoint, endpoint.begin(),
                           [](unsigned char letter) { return std::tolower(letter); });
    if (endpoint.size() > 260 ||
        endpoint.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789.-_:[]") != endpoint.npos) {
        return {};
    }
    return endpoint.find(':') == endpoint.npos || endpoint.ends_with(']') ? endpoint + ":80"
                                                                          : endpoint;
}

// With the path alone as its target. The next request could be for another host, so there is none.
std::string as_sent_directly(std::string request) {
    const size_t target = request.find(' ') + 1;
    request.erase(target, request.find_first_of("/ ", target + 7) - target);
    return request.insert(request.find("\r\n"), "\r\nConnection: close");
}

class Relay {
public:
    Relay(std::vector<std::string> endpoints, size_t forwarded)
        : endpoints_(std::move(endpoints)), forwarded_(forwarded) {}

    void run() {
        std::vector<pollfd> watched;
        while (watched.size() < std::min(forwarded_ + 1, endpoints_.size())) {
            watched.push_back({Parcel().receive(STDIN_FILENO), POLLIN, 0});
        }
        watched.push_back({STDIN_FILENO, POLLIN, 0});
        while (poll(watched.data(), watched.size(), -1) < 0 || watched.back().revents == 0) {
            for (size_t index = 0; index + 1 < watched.size(); ++index) {
                if (watched[index].revents != 0) {
                    admit(accept(watched[index].fd, nullptr, nullptr), index);
                }
            }
        }
    }

private:
    void admit(int client, size_t listener) {
        if (client < 0 || connections_ >= most_connections) {
            close(client);
            return;
        }
        ++connections_;
        std::thread([=, this] {
            if (listener == forwarded_) {
                serve_as_proxy(client);
            } else if (Upstream host(endpoints_[listener], true); host.is_open()) {
                host.converse(client, "");
            }
            close(client);
            --connections_;
        }).detach();
    }

    void serve_as_proxy(int client) {
        std::string request;
        while (request.find("\r\n\r\n") == request.npos) {
            char buffer[4096];
            const ssize_t count = read(client, buffer, sizeof buffer);
            if (count <= 0 || request.size() > most_head_bytes) {
                return;
            }
            request.append(buffer, count);
        }
        const std::string endpoint = endpoint_of(request);
        const bool is_tunnel = request.starts_with("CONNECT ");
        if (!allows(endpoint) ||
            is_tunnel == request.substr(request.find(' ') + 1).starts_with("http://")) {
            refuse(client, endpoint);
            return;
        }
        Upstream host(endpoint, false);
        if (!host.is_open()) {
            send_all(client, "HTTP/1.1 502 Bad Gateway\r\nConnection: close\r\n\r\n");
        } else if (!is_tunnel) {
            host.converse(client, as_sent_directly(request));
        } else if (send_all(client, "HTTP/1.1 200 Connection established\r\n\r\n")) {
            host.converse(client, request.substr(request.find("\r\n\r\n") + 4));
        }
    }

    bool allows(const std::string& endpoint) const {
        return std::any_of(
            endpoints_.begin() + forwarded_, endpoints_.end(), [&](const std::string& allowed) {
                return allowed.starts_with('*') ? endpoint.ends_with(allowed.substr(1)) &&
                                                      std::ranges::count(endpoint, ':') == 1
                                                : endpoint == allowed;
            });
    }

    void refuse(int client, const std::string& endpoint) {
        const std::string line = "The sandbox does not let " +
                                 (endpoint.empty() ? "that" : endpoint) +
                                 " be reached. To allow it, add it to `sandbox.hosts` in config.\n";
        send_all(client, "HTTP/1.1 403 Forbidden\r\nConnection: close\r\n\r\n" + line);
        const std::scoped_lock lock(telling_);
        if (refused_.size() < 20 && refused_.insert(endpoint).second) {
            std::fputs(line.c_str(), stderr);
        }
    }

    std::vector<std::string> endpoints_;
    size_t forwarded_;
    std::atomic<int> connections_ = 0;
    std::mutex telling_;
    std::set<std::string> refused_;
};

}  // namespace
}  // namespace squads::sandbox

int main(int argc, char** argv) {
    if (argc < 3) {
        std::fputs("This program is part of squads, which starts it when it needs it.\n", stderr);
        return 2;
    }
    curl_global_init(CURL_GLOBAL_DEFAULT);
    squads::sandbox::Relay relay({argv + 2, argv + argc}, std::strtoul(argv[1], nullptr, 10));
    relay.run();
    _exit(0);  // Its threads may still be at work.
}
