// What the stand-ins for the services share.
#pragma once

#include <fmt/format.h>

#include <mutex>
#include <regex>
#include <span>
#include <squads/support/calendar.hpp>
#include <squads/support/format.hpp>

#include "tracker_server.hpp"

namespace squads::testing {

struct Store {
    Service service;
    std::string url;
    std::vector<ServedTicket> tickets;
    std::vector<ServedPull> pulls;
    std::string today = format_date(now_ms());
};

// A refusal is thrown.
struct Served {
    int status = 200;
    std::string body;
    std::map<std::string, std::string> headers;
};

Served serve_jira(Store& store, const SeenRequest& request);
Served serve_azure(Store& store, const SeenRequest& request);
Served serve_github(Store& store, const SeenRequest& request);

inline Served json_answer(const Json& body, int status = 200) {
    return {status, to_text(body)};
}

inline Error refusal(int status, const std::string& words) {
    return failed(std::to_string(status), words);
}

inline Served file_answer(const std::string& content) {
    return {200, content, {{"Content-Type", "application/octet-stream"}}};
}

inline std::string html_paragraph(const std::string& text) {
    return "<p>" + replace_all(replace_all(text, "&", "&amp;"), "<", "&lt;") + "</p>";
}

inline ServedTicket& ticket_numbered(Store& store, const std::string& number) {
    const size_t position = std::stoul(number) - 1;
    if (position >= store.tickets.size()) {
        throw refusal(404, "No such ticket");
    }
    return store.tickets[position];
}

inline ServedTicket& add_ticket(Store& store, ServedTicket ticket) {
    ticket.number = static_cast<int>(store.tickets.size()) + 1;
    if (ticket.project.empty()) {
        ticket.project = store.service < Service::Azure ? "ENG" : "shop";
    }
    return store.tickets.emplace_back(std::move(ticket));
}

inline ServedPull& add_pull_to(Store& store, ServedPull pull) {
    pull.number = 1001 + static_cast<int>(store.pulls.size());
    pull.closed_on = pull.closed_on.empty() ? store.today : pull.closed_on;
    return store.pulls.emplace_back(std::move(pull));
}

// A query, whatever language it came in.
struct Filter {
    std::string project;
    Words words;
    Words labels;
    std::optional<bool> open;

    // Newest first.
    std::vector<ServedTicket> apply(const Store& store) const {
        std::vector<ServedTicket> found;
        std::copy_if(store.tickets.rbegin(), store.tickets.rend(), std::back_inserter(found),
                     [&](const ServedTicket& ticket) {
                         const auto has_word = [&](const std::string& word) {
                             return find_folded(ticket.title, word) != std::string::npos;
                         };
                         const auto has_label = [&](const std::string& label) {
                             return std::ranges::count(ticket.labels, label) > 0;
                         };
                         return (project.empty() || project == ticket.project) &&
                                open.value_or(ticket.open) == ticket.open &&
                                std::ranges::all_of(words, has_word) &&
                                std::ranges::all_of(labels, has_label);
                     });
        return found;
    }
};

template <class Item, class Describe>
Json page_of(const std::vector<Item>& all, size_t first, size_t size, Describe describe) {
    Json page = Json::array();
    for (size_t index = first; index < std::min(all.size(), first + size); ++index) {
        page.push_back(describe(all[index]));
    }
    return page;
}

// Matches a request by its method and path, and keeps the pattern's groups.
class Route {
public:
    explicit Route(const SeenRequest& request) : request_(request) {}

    bool is(const char* method, const std::string& pattern) {
        return request_.method == method &&
               std::regex_match(request_.path, match_, compiled(pattern));
    }

    std::string operator[](size_t group) const { return match_.str(group); }

    static const std::regex& compiled(const std::string& pattern) {
        static std::mutex mutex;
        static std::map<std::string, std::regex> known;
        const std::scoped_lock lock(mutex);
        return known.try_emplace(pattern, pattern).first->second;
    }

private:
    const SeenRequest& request_;
    std::smatch match_;
};

// Takes the pattern off the front of a query, and gives its first group.
inline std::optional<std::string> take(std::string& query, const std::string& pattern) {
    std::smatch match;
    if (!std::regex_search(query, match, Route::compiled(pattern),
                           std::regex_constants::match_continuous)) {
        return std::nullopt;
    }
    std::string group = match.str(1);
    query = match.suffix().str();
    return group;
}

}  // namespace squads::testing
