// A running console, and ways to talk to it: bytes on a socket, and Chromium.
#pragma once

#include "support/scratch.hpp"

namespace squads::testing {

struct Answer {
    int status = 0;  // 0 if the server closed the connection.
    std::string head;
    std::string body;

    Json json() const { return parse_json(body); }
    Json data() const { return json().at("data"); }
    std::string code() const { return json().at("error").at("code"); }
};

struct ServerEvent {
    std::string name;  // Empty if the stream has ended.
    std::string id;
    Json data;
};

class Line {
public:
    explicit Line(int port);

    void send(std::string_view bytes) const;
    Answer receive();

    // The next of that name.
    ServerEvent next(std::string_view name);

private:
    bool read_more();
    std::string take_through(std::string_view end);

    Descriptor socket_;
    std::string unread_;
};

class Console {
public:
    // Returns once it has printed its address.
    explicit Console(Scratch& scratch, const Words& more = {"--no-open", "--port", "0"});

    // A whole request, with the token. Each of `headers` ends in CRLF.
    std::string request(std::string_view route, const Json& body = {},
                        std::string_view headers = {}) const;

    Answer exchange(std::string_view bytes) const;

    // "GET /api/runs"
    Answer call(std::string_view route, const Json& body = {}) const {
        return exchange(request(route, body));
    }

    Line stream(const std::string& path, std::string_view headers = {}) const;

    // Runs one of the scripts in browser/.
    Result browse(const std::string& script, const Words& arguments = {}) const;

    Scratch& scratch;
    Child process;
    std::string url;
    std::string token;
    int port = 0;
};

}  // namespace squads::testing
