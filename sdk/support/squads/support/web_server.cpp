#include <fmt/format.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/socket.h>

#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/url/parse.hpp>
#include <condition_variable>
#include <csignal>
#include <mutex>
#include <squads/support/web_server.hpp>
#include <thread>

namespace squads::web {
namespace {

namespace http = boost::beast::http;

constexpr size_t max_head_bytes = 32 << 10;
constexpr size_t most_connections = 256;
constexpr timeval patience{30, 0};

// The client has left, so there is nobody to tell.
struct Gone : std::exception {};

void set_option(const Descriptor& socket, int level, int name, const auto& value) {
    ::setsockopt(socket.get(), level, name, &value, sizeof value);
}

Refusal refusal_of(const boost::beast::error_code& error) {
    if (error == http::error::body_limit) {
        return {413, {"limit", "the request is larger than the limit of 8 MiB"}};
    }
    if (error == http::error::header_limit) {
        return {431, {"limit", "the request's headers are larger than the limit of 32 KiB"}};
    }
    return {400, {"usage", "the request is not HTTP: " + error.message()}};
}

// While it lives, the signals that ask a server to stop make a descriptor readable. They are caught
// once, so a second one ends the process.
class StopSignals {
public:
    StopSignals() {
        rung = event_.get();
        struct sigaction action{};
        action.sa_handler = [](int) { ::eventfd_write(rung, 1); };
        action.sa_flags = SA_RESETHAND | SA_RESTART;
        for (const int number : numbers) {
            struct sigaction earlier{};
            ::sigaction(number, nullptr, &earlier);
            if (earlier.sa_handler != SIG_IGN || number != SIGHUP) {
                ::sigaction(number, &action, nullptr);
            }
        }
    }
    StopSignals(const StopSignals&) = delete;
    ~StopSignals() {
        for (const int number : numbers) {
            std::signal(number, SIG_DFL);
        }
    }

    int descriptor() const { return event_.get(); }

private:
    static constexpr std::array numbers{SIGINT, SIGTERM, SIGHUP};
    static inline int rung = -1;
    Descriptor event_{::eventfd(0, EFD_CLOEXEC)};
};

// The connections that have a thread.
class Crowd {
public:
    Crowd() = default;
    Crowd(const Crowd&) = delete;
    ~Crowd() {
        std::unique_lock lock(mutex_);
        for (const Connection* connection : connections_) {
            ::shutdown(connection->descriptor(), SHUT_RD);
        }
        emptied_.wait(lock, [&] { return connections_.empty(); });
    }

    void admit(std::unique_ptr<Connection> connection,
               const std::function<void(Connection&)>& attend) {
        const std::scoped_lock lock(mutex_);
        if (connections_.size() >= most_connections) {
            return;
        }
        const Connection* const key = connection.get();
        std::thread([this, &attend, own = std::move(connection)] {
            try {
                attend(*own);
            } catch (...) {  // NOLINT(bugprone-empty-catch): the client sees it close.
            }
            const std::scoped_lock leaving(mutex_);
            connections_.erase(own.get());
            emptied_.notify_all();
        }).detach();
        connections_.insert(key);
    }

private:
    std::mutex mutex_;
    std::condition_variable emptied_;
    std::set<const Connection*> connections_;
};

}  // namespace

std::string_view field(const Fields& fields, std::string_view name) {
    const auto found = fields.find(name);
    return found == fields.end() ? std::string_view() : found->second;
}

std::string_view Request::bearer() const {
    constexpr std::string_view scheme = "bearer ";
    const std::string_view given = field(headers, "authorization");
    return starts_with_folded(given, scheme) ? trim(given.substr(scheme.size())) : "";
}

// Any port will do, since it may be forwarded, as by ssh.
bool Request::is_local() const {
    const std::string host = fold_case(field(headers, "host"));
    const std::string name = host.substr(0, host.find_last_not_of("0123456789") + 1);
    const std::set<std::string> own{"127.0.0.1:", "localhost:", "[::1]:"};
    const std::string_view origin = field(headers, "origin");
    return (host == "127.0.0.1" || host == "localhost" || own.contains(name)) &&
           (!headers.contains("origin") || origin == "http://" + host);
}

Response error_response() {
    int status = 500;
    try {
        throw;
    } catch (const Gone&) {
        throw;
    } catch (const Refusal& refusal) {
        status = refusal.http_status;
    } catch (...) {
        const Error error = current_error();
        const std::string& code = error.problem().code;
        status = code == "conflict"                 ? 409
                 : code.starts_with("unknown_")     ? 404
                 : error.status() == SQUADS_INVALID ? 400
                                                    : 500;
    }
    return {.status = status, .body = to_text(Json{{"error", current_error().problem()}})};
}

struct Connection::Parser : http::request_parser<http::string_body> {};

Connection::Connection(Descriptor socket, std::string_view headers)
    : socket_(std::move(socket)), headers_(headers) {
    set_option(socket_, IPPROTO_TCP, TCP_NODELAY, 1);
    set_option(socket_, SOL_SOCKET, SO_RCVTIMEO, patience);
    set_option(socket_, SOL_SOCKET, SO_SNDTIMEO, patience);
}

Connection::~Connection() = default;

// Returns false if the client leaves first, or falls silent.
bool Connection::parse_until(const std::function<bool()>& done) {
    while (!done()) {
        boost::beast::error_code error = http::error::need_more;
        if (!unparsed_.empty()) {
            error = {};
            unparsed_.erase(0, parser_->put(boost::asio::buffer(unparsed_), error));
        }
        if (error && error != http::error::need_more) {
            throw refusal_of(error);
        }
        if (unparsed_.size() > max_body_bytes) {
            throw refusal_of(http::error::body_limit);
        }
        if (error) {
            char bytes[16 << 10];
            const ssize_t count = TEMP_FAILURE_RETRY(::recv(socket_.get(), bytes, sizeof bytes, 0));
            if (count <= 0) {
                return false;
            }
            unparsed_.append(bytes, static_cast<size_t>(count));
        }
    }
    return true;
}

std::optional<Request> Connection::next() {
    parser_ = std::make_unique<Parser>();
    parser_->header_limit(max_head_bytes);
    parser_->body_limit(max_body_bytes);
    if (!parse_until([&] { return parser_->is_header_done(); })) {
        return std::nullopt;
    }
    const auto& message = parser_->get();
    const auto url = boost::urls::parse_origin_form(message.target());
    if (!url) {
        throw Refusal(400, {"usage", "the request's path is not that of a URL"});
    }
    Request request{.method = std::string(message.method_string())};
    for (std::string segment : url->segments()) {
        if (!segment.empty()) {
            request.path.push_back(std::move(segment));
        }
    }
    boost::urls::encoding_opts as_a_form;
    as_a_form.space_as_plus = true;
    for (const auto& parameter : url->encoded_params()) {
        request.query[parameter.key.decode(as_a_form)] = parameter.value.decode(as_a_form);
    }
    for (const auto& header : message) {
        request.headers[fold_case(std::string(header.name_string()))] = std::string(header.value());
    }
    return request;
}

std::string Connection::body() {
    if (!parser_->is_done() && boost::beast::iequals(parser_->get()["Expect"], "100-continue")) {
        write("HTTP/1.1 100 Continue\r\n\r\n");
    }
    if (!parse_until([&] { return parser_->is_done(); })) {
        throw Gone();
    }
    return std::move(parser_->get().body());
}

void Connection::write(std::string_view bytes) {
    while (!bytes.empty()) {
        const ssize_t count =
            TEMP_FAILURE_RETRY(::send(socket_.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL));
        if (count < 0) {
            throw Gone();
        }
        bytes.remove_prefix(static_cast<size_t>(count));
    }
}

void Connection::begin_stream(std::string_view type) {
    streaming_ = true;
    write(fmt::format("HTTP/1.1 200 OK\r\nContent-Type: {}\r\nConnection: close\r\n{}\r\n", type,
                      headers_));
}

void Connection::send(const Response& response, bool with_body, bool stays) {
    write(fmt::format("HTTP/1.1 {} {}\r\nContent-Type: {}\r\nContent-Length: {}\r\n{}{}\r\n{}",
                      response.status,
                      std::string(http::obsolete_reason(http::int_to_status(response.status))),
                      response.type, response.body.size(), stays ? "" : "Connection: close\r\n",
                      headers_, with_body ? std::string_view(response.body) : ""));
}

// Closing on unread bytes would reset the connection, and the client would lose the response.
void Connection::linger() {
    ::shutdown(socket_.get(), SHUT_WR);
    set_option(socket_, SOL_SOCKET, SO_RCVTIMEO, timeval{1, 0});
    char bytes[16 << 10];
    for (size_t left = 4 * max_body_bytes / sizeof bytes;
         left > 0 && ::recv(socket_.get(), bytes, sizeof bytes, MSG_WAITALL) > 0; --left) {
    }
}

void Connection::serve(const std::function<std::optional<Response>(const Request&)>& answer) {
    for (bool stays = true; stays;) {
        std::optional<Request> request;
        std::optional<Response> response;
        try {
            request = next();
            response = request ? answer(*request) : std::nullopt;
        } catch (...) {
            response = error_response();
        }
        if (!response || streaming_) {
            return;
        }
        stays = request && parser_->is_done() && parser_->keep_alive();
        send(*response, !request || request->method != "HEAD", stays);
    }
    linger();
}

Server::Server(int port, int tries) {
    constexpr int last_port = 65535;
    if (port > last_port) {
        throw invalid("usage", fmt::format("a port is at most {}", last_port));
    }
    const int last = port == 0 ? 0 : std::min(port + tries - 1, last_port);
    for (int tried = port; tried <= last; ++tried) {
        listener_ = Descriptor(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
        set_option(listener_, SOL_SOCKET, SO_REUSEADDR, 1);
        sockaddr_in address{
            AF_INET, htons(static_cast<std::uint16_t>(tried)), {htonl(INADDR_LOOPBACK)}};
        socklen_t size = sizeof address;
        auto* const named = reinterpret_cast<sockaddr*>(&address);
        if (::bind(listener_.get(), named, size) == 0 &&
            ::listen(listener_.get(), SOMAXCONN) == 0 &&
            ::getsockname(listener_.get(), named, &size) == 0) {
            port_ = ntohs(address.sin_port);
            return;
        }
        if (errno != EADDRINUSE) {
            throw io_error("listen on", fmt::format("127.0.0.1:{}", tried));
        }
    }
    throw failed("port_in_use",
                 last == port ? fmt::format("the port {} is in use", port)
                              : fmt::format("the ports {} to {} are all in use", port, last),
                 "Name another with --port.");
}

void Server::serve(std::string_view headers, const std::function<void(Connection&)>& attend) {
    const StopSignals signals;
    Crowd crowd;
    std::array<pollfd, 2> sources{{{listener_.get(), POLLIN}, {signals.descriptor(), POLLIN}}};
    while (sources[1].revents == 0) {
        ::poll(sources.data(), sources.size(), -1);
        if (Descriptor socket{::accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC)}) {
            crowd.admit(std::make_unique<Connection>(std::move(socket), headers), attend);
        } else if (errno == EMFILE || errno == ENFILE) {
            ::poll(&sources[1], 1, 100);
        }
    }
    listener_.close();
}

}  // namespace squads::web
