#include "download.hpp"

#include <fmt/format.h>

#include <squads/support/calendar.hpp>
#include <squads/support/format.hpp>
#include <squads/support/http.hpp>
#include <squads/support/secrets.hpp>

namespace squads::recipe_index {
namespace {

using registry::Freshness;

struct Stamp {
    std::string etag;
    std::int64_t fetched_at = 0;
    std::string moved_to;
    SQUADS_FIELDS(etag, fetched_at, moved_to)
};

// On disk, the stamp is the first line.
struct Copy {
    Stamp stamp;
    std::string bytes;
};

fs::path folder_for(const Host& host, const std::string& origin) {
    return cache_file(host.places().cache, "registry", origin);
}

class Downloader {
public:
    Downloader(const Host& host, const Download& wanted)
        : host_(host),
          wanted_(wanted),
          shown_(registry::shown_location(wanted.url)),
          origin_(http::parse_url(wanted.url).origin),
          path_(cache_file(folder_for(host, origin_), "files", wanted.url)),
          copy_(read_copy()) {}

    Copy get() {
        const std::int64_t age = copy_ ? now_ms() - copy_->stamp.fetched_at : -1;
        if (copy_ && (wanted_.freshness == Freshness::Offline ||
                      (wanted_.freshness == Freshness::Usual && age >= 0 && age < day_ms))) {
            return *copy_;
        }
        if (wanted_.freshness == Freshness::Offline) {
            throw failed("offline", fmt::format("there is no copy of {} on this machine", shown_),
                         "Try again without --offline.");
        }
        try {
            return keep(ask_server());
        } catch (const Error& error) {
            // A server that says no is not overruled by what it said before.
            const Row refusals{"auth", "forbidden", "not_found", "gone"};
            if (!copy_ || std::ranges::count(refusals, error.problem().code) > 0) {
                throw;
            }
            host_.warn(fmt::format("{}; using the copy from {}", error.what(),
                                   format_local_time(copy_->stamp.fetched_at, "%F %H:%M")));
            return *copy_;
        }
    }

private:
    // A damaged copy is as good as none.
    std::optional<Copy> read_copy() const {
        try {
            const std::string content = read_file(path_);
            const size_t end = content.find('\n');
            const auto stamp = from_text<Stamp>(content.substr(0, end));
            std::string bytes = content.substr(end + 1);
            wanted_.check(bytes);
            return Copy{stamp, std::move(bytes)};
        } catch (const std::exception&) {
            return std::nullopt;
        }
    }

    // A cache that cannot be written costs only time.
    Copy keep(Copy copy) const {
        try {
            replace_file(path_, to_text(copy.stamp) + "\n" + copy.bytes);
        } catch (const Error& error) {
            host_.debug(error.what());
        }
        return copy;
    }

    // Has a token from `squads login` renewed if it has run out, or if the server has refused it.
    std::optional<Credential> credential(const std::optional<Credential>& refused) const {
        std::optional<Credential> found = find_credential(host_.places(), "registry", origin_);
        if (!found || !found->details.contains("refreshToken")) {
            return refused ? std::nullopt : found;
        }
        const std::string renewal = refused ? Credential(*refused).details["renewedAt"] : "";
        host_.call("login.renew", {{"origin", origin_}, {"refusedRenewal", renewal}});
        return find_credential(host_.places(), "registry", origin_);
    }

    Copy ask_server() const {
        http::Request request{.url = wanted_.url, .service = shown_};
        request.max_bytes = max_input_bytes;
        if (copy_ && !copy_->stamp.etag.empty()) {
            request.headers.emplace_back("If-None-Match", copy_->stamp.etag);
        }
        const auto send = [&](const std::optional<Credential>& with) {
            request.credentials = with ? http::bearer(with->secret) : http::Pairs();
            return http::send(request);
        };
        const std::optional<Credential> first = credential(std::nullopt);
        http::Response response = send(first);
        if (const auto second =
                response.status == 401 && first ? credential(first) : std::nullopt) {
            response = send(second);
        }
        const std::string last = registry::shown_location(response.url);
        const std::string moved_to = last == shown_ ? "" : last;
        if (response.status == 304 && copy_) {
            return {{copy_->stamp.etag, now_ms(), moved_to}, copy_->bytes};
        }
        if (!response.ok()) {
            throw refusal(request, response, first);
        }
        if (const std::string_view text = trim(response.body);
            text.empty() || text.starts_with('<')) {
            http::json_of(request, response);  // It says which of the two this is.
        }
        wanted_.check(response.body);
        const Stamp stamp{response.header("etag"), now_ms(), moved_to};
        return {stamp, std::move(response.body)};
    }

    Error refusal(http::Request request, const http::Response& response,
                  const std::optional<Credential>& sent) const {
        // The messages for these name the path themselves.
        if (response.status == 403 || response.status == 404 || response.status == 410) {
            request.service = origin_;
        }
        Problem problem = http::failure(request, response).problem();
        if (problem.code == "auth" || problem.code == "forbidden") {
            problem.hint = sent && sent->is_from_environment()
                               ? fmt::format("Check the token in {}.", sent->source)
                               : "Sign in with `squads login`, or set SQUAD_REGISTRY_TOKEN.";
        } else if (response.status == 404 || response.status == 410) {
            problem.hint = "Check the address. A private registry may need `squads login`.";
        }
        return {SQUADS_FAILED, problem};
    }

    const Host& host_;
    const Download& wanted_;
    std::string shown_;
    std::string origin_;
    fs::path path_;
    std::optional<Copy> copy_;
};

}  // namespace

Downloaded download(const Host& host, const Download& wanted) {
    Copy copy = Downloader(host, wanted).get();
    return {std::move(copy.bytes), std::move(copy.stamp.moved_to)};
}

Reply forget_server(const Host& host, const registry::Server& server) {
    std::error_code ignored;
    fs::remove_all(folder_for(host, server.origin), ignored);
    return {};
}

}  // namespace squads::recipe_index
