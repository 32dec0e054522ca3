// What the console answers, and to whom.
#pragma once

#include <squads/host.hpp>
#include <squads/support/web_server.hpp>

#include "changes.hpp"

namespace squads::console {

// Of every response.
extern const std::string_view security_headers;

class Site {
public:
    // The page can trade `pass` for the token, once. It may be empty.
    Site(const Places& places, std::string token, std::string pass);

    // On the connection's own thread, with its own host.
    void attend(web::Connection& connection, const Host& host, Row& warnings);

private:
    struct Visit {
        web::Connection& connection;
        const Host& host;
        Row& warnings;
    };

    std::optional<web::Response> answer(const Visit& visit, const web::Request& request);
    web::Response page_file(const web::Request& request) const;
    web::Response redeem(const web::Request& request);
    web::Response call(const Visit& visit, const web::Request& request);
    void stream(const Visit& visit, const web::Request& request, const std::string& run);

    const Places places_;
    const std::string token_;
    std::mutex pass_mutex_;
    std::string pass_;
    Changes changes_;
};

}  // namespace squads::console
