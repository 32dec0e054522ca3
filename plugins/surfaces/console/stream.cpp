#include "stream.hpp"

#include <fmt/format.h>
#include <poll.h>

#include <squads/orders.hpp>

namespace squads::console {

Stream::Stream(const Host& host, web::Connection& connection, Changes& changes,
               const std::string& run, std::int64_t after)
    : host_(host), connection_(connection), changes_(changes), seen_(after) {
    if (!run.empty()) {
        run_ = host.call("runs.find", {{"run", run}}).data.at("id");
    }
}

void Stream::serve() {
    connection_.begin_stream("text/event-stream");
    connection_.write("retry: 500\n\n");
    for (bool behind = false; true;) {
        if (!run_.empty()) {
            listen();
            if (stale_ && pace_.is_rested()) {
                const auto began = Pace::Clock::now();
                send_report();
                pace_.rest_after(began);
            }
            behind = send_events();
        }
        if (!wait(behind)) {
            return;
        }
    }
}

void Stream::send(std::string_view name, const Json& data, std::int64_t id) {
    connection_.write(fmt::format("event: {}\n{}data: {}\n\n", name,
                                  id > 0 ? fmt::format("id: {}\n", id) : "", to_text(data)));
}

// The bell comes before any reading, so that no commit falls between the two.
void Stream::listen() {
    if (bell_ && !drain_bell(bell_)) {
        rechecks_.begin();
    }
    if (!bell_) {
        bell_ = attend_run(host_, run_);
    }
}

// After the first, it has only the tasks that have changed.
void Stream::send_report() {
    stale_ = false;
    Json report = host_.call("journal.run", {{"id", run_}}).data;
    if (!bell_ && report.at("status") == "running") {
        rechecks_.begin();
    }
    Json all = std::move(report.at("results"));
    Json changed = Json::array();
    tasks_.resize(all.size());
    for (size_t position = 0; position < all.size(); ++position) {
        const size_t hash = std::hash<Json>()(all[position]);
        if (std::exchange(tasks_[position], hash) != hash) {
            changed.push_back(std::move(all[position]));
        }
    }
    if (std::exchange(sent_, report) != report || !changed.empty()) {
        report["results"] = std::move(changed);
        send("report", report);
    }
}

// Returns whether there are more.
bool Stream::send_events() {
    const EventFilter filter{run_, seen_};
    const Json events = host_.call("journal.events", filter).data;
    if (!events.empty()) {
        seen_ = events.back().at("sequence");
        send("events", events, seen_);
    }
    return events.size() == filter.limit;
}

// Returns false once the client has left.
bool Stream::wait(bool behind) {
    const auto ping_at = Pace::Clock::now() + std::chrono::seconds(15);
    const auto until = std::min(
        {ping_at, rechecks_.next(), stale_ && !run_.empty() ? pace_.rested_at() : ping_at});
    std::array<pollfd, 3> sources{{{connection_.descriptor(), POLLIN},
                                   {changes_.descriptor(), POLLIN},
                                   {bell_.get(), POLLIN}}};
    if (::poll(sources.data(), sources.size(), behind ? 0 : milliseconds_until(until)) == 0 &&
        !behind && until == ping_at) {
        connection_.write(": ping\n\n");
    }
    const bool changed = sources[1].revents != 0 && changes_.take();
    if (changed) {
        send("changed", Json::object());
    }
    stale_ |= rechecks_.take_due() || changed || sources[2].revents != 0;
    return sources[0].revents == 0;
}

}  // namespace squads::console
