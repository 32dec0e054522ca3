#include "release.hpp"

#include <openssl/sha.h>
#include <sys/utsname.h>

#include <squads/support/field.hpp>
#include <squads/support/http.hpp>

#include "feed.hpp"

namespace squads::update {
namespace {

constexpr size_t checksum_letters = 2 * SHA256_DIGEST_LENGTH;

// The client's own hints are about tokens, and a feed has none.
http::Response get_from_feed(const http::Request& request) {
    http::Response response = http::send(request);
    if (!response.ok()) {
        const Problem problem = http::failure(request, response).problem();
        throw failed(problem.code, problem.message,
                     "Nothing was changed. Check the feed's address, or tell its owner.");
    }
    return response;
}

Package read_package(const Field& file, const std::string& feed) {
    Package package{http::resolve(feed, file["url"].nonblank_text()),
                    fold_case(trim(file["sha256"].text()))};
    if (package.sha256.size() != checksum_letters ||
        package.sha256.find_first_not_of("0123456789abcdef") != std::string::npos) {
        file["sha256"].refuse("bad_feed", "'sha256' must be 64 hexadecimal digits");
    }
    if (http::parse_url(package.url).loopback && !http::parse_url(feed).loopback) {
        file["url"].refuse("bad_feed", "a remote feed cannot name this machine");
    }
    return package;
}

}  // namespace

std::string platform() {
    utsname system{};
    ::uname(&system);
    return fmt::format("linux-{}", std::string_view(system.machine));
}

Release fetch_release(const std::string& feed) {
    http::Request request;
    request.url = feed;
    request.service = "the release feed";
    request.timeout = request.connect_timeout = std::chrono::seconds(5);
    request.max_bytes = size_t{1} << 20;
    request.retry.attempts = 1;
    const http::Response response = get_from_feed(request);

    const fs::path name = response.url.substr(0, response.url.find('?'));
    const Document document(name, normalise_text(response.body, name), Document::Syntax::Json);
    const Field root(document);
    Release release{root["version"].text()};
    if (!is_version(release.version)) {
        root["version"].refuse("bad_feed", "'version' must be like 1.2.0");
    }
    release.version.erase(0, release.version.starts_with('v') ? 1 : 0);
    for (const Field& file : root["files"] ? root["files"].items() : std::vector<Field>()) {
        const std::optional<Format> format = enum_named<Format>(fold_case(file["format"].text()));
        if (format && fold_case(file["platform"].text()) == platform()) {
            release.packages.emplace(*format, read_package(file, response.url));
        }
    }
    return release;
}

void download(const Package& package, const fs::path& file) {
    http::Request request;
    request.url = package.url;
    request.timeout = {};
    request.idle_timeout = std::chrono::seconds(30);
    request.max_bytes = size_t{512} << 20;
    const std::string bytes = get_from_feed(request).body;
    std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
    ::SHA256(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(), digest.data());
    if (const std::string found = fmt::format("{:02x}", fmt::join(digest, ""));
        found != package.sha256) {
        throw failed("checksum",
                     fmt::format("the download's SHA-256 is {}, but the feed says {}", found,
                                 package.sha256),
                     "Nothing was changed. Try again, or tell the feed's owner.");
    }
    replace_file(file, bytes);
}

}  // namespace squads::update
