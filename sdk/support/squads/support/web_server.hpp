// An HTTP/1.1 server on loopback. Each connection has a thread, so a stream delays nobody.
//
// Boost.Beast parses. cpp-httplib was passed over: Debian 12's polls its idle connections, limits
// neither headers nor chunked bodies, and loads OpenSSL.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <squads/support/files.hpp>

namespace squads::web {

inline constexpr size_t max_body_bytes = size_t{8} << 20;

using Fields = std::map<std::string, std::string, std::less<>>;

// Empty if it is not there.
std::string_view field(const Fields& fields, std::string_view name);

struct Request {
    std::string method;
    std::vector<std::string> path;  // Its segments, decoded, as is the query.
    Fields query;
    Fields headers;  // Their names are in lower case.

    std::string_view bearer() const;

    // Whether it names this machine as its host, and comes from no other site's page.
    bool is_local() const;
};

struct Response {
    int status = 200;
    std::string type = "application/json";
    std::string body;
};

// A failure that has an HTTP status of its own.
struct Refusal : Error {
    Refusal(int status, Problem problem)
        : Error(SQUADS_INVALID, std::move(problem)), http_status(status) {}
    int http_status;
};

// Inside a catch block: {"error": {code, message, hint}}, under the status that fits.
Response error_response();

class Connection {
public:
    // `headers` go with every response, each ending in CRLF.
    Connection(Descriptor socket, std::string_view headers);
    ~Connection();

    // Answers each request with what `answer` returns or throws, until the client leaves. It
    // returns nothing once it has streamed, which ends the connection.
    void serve(const std::function<std::optional<Response>(const Request&)>& answer);

    // Of the present request. It is not read before this, so a stranger's is never held in memory.
    std::string body();

    // Both throw once the client has left, or has read nothing for half a minute.
    void begin_stream(std::string_view type);
    void write(std::string_view bytes);

    // During a stream, it is readable only when the client has left or the server is stopping.
    int descriptor() const { return socket_.get(); }

private:
    struct Parser;

    std::optional<Request> next();
    bool parse_until(const std::function<bool()>& done);
    void send(const Response& response, bool with_body, bool stays);
    void linger();

    Descriptor socket_;
    std::string_view headers_;
    std::string unparsed_;
    std::unique_ptr<Parser> parser_;
    bool streaming_ = false;
};

class Server {
public:
    // Listens on 127.0.0.1, at the first free one of `tries` ports from this one. 0 is any port.
    Server(int port, int tries);

    int port() const { return port_; }

    // Until SIGINT, SIGTERM or SIGHUP. It then lets the requests that have begun finish.
    void serve(std::string_view headers, const std::function<void(Connection&)>& attend);

private:
    Descriptor listener_;
    int port_ = 0;
};

}  // namespace squads::web
