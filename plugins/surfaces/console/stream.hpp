// Server-sent events. Every stream says `changed` when lists may be out of date. That of a run also
// has its `events`, whose ids are their sequence numbers, and its `report`.
#pragma once

#include <squads/host.hpp>
#include <squads/support/web_server.hpp>

#include "changes.hpp"

namespace squads::console {

class Stream {
public:
    // `run` may be empty. Whatever can be refused is refused here, before anything is sent.
    Stream(const Host& host, web::Connection& connection, Changes& changes, const std::string& run,
           std::int64_t after);

    // Until the client leaves.
    void serve();

private:
    void send(std::string_view name, const Json& data, std::int64_t id = 0);
    void listen();
    void send_report();
    bool send_events();
    bool wait(bool behind);

    const Host& host_;
    web::Connection& connection_;
    const Changes::Subscription changes_;
    std::string run_;
    std::int64_t seen_;
    Descriptor bell_;
    Rechecks rechecks_;
    Pace pace_;
    bool stale_ = true;          // The report may have changed.
    Json sent_;                  // It, without its tasks.
    std::vector<size_t> tasks_;  // A hash of each of those as it was sent.
};

}  // namespace squads::console
