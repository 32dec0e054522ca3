#include <arpa/inet.h>
#include <curl/curl.h>

#include <squads/support/http.hpp>
#include <squads/support/text.hpp>

namespace squads::http {
namespace {

using CurlText = std::unique_ptr<char, decltype(&curl_free)>;

class ParsedUrl {
public:
    // A second one is taken relative to the first.
    void set(const std::string& url) {
        const CURLUcode code =
            url.find('\0') != std::string::npos
                ? CURLUE_MALFORMED_INPUT
                : curl_url_set(handle_.get(), CURLUPART_URL, url.c_str(), CURLU_DISALLOW_USER);
        if (code != CURLUE_OK) {
            // What is left out may be a password or a signature.
            const std::string shown =
                url.substr(0, url.find('?')).substr(url.rfind('@', url.find('?')) + 1);
            throw invalid("bad_url",
                          "'" + clip(printable_line(shown), 200) +
                              "' is not a usable URL: " + curl_url_strerror(code),
                          "A URL looks like https://example.com/path, without a user or password.");
        }
    }

    std::string get(CURLUPart part, unsigned flags = 0) const {
        char* text = nullptr;
        curl_url_get(handle_.get(), part, &text, flags);
        return text == nullptr ? "" : CurlText(text, curl_free).get();
    }

private:
    std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> handle_{curl_url(), curl_url_cleanup};
};

bool is_loopback(const std::string& host) {
    in_addr address{};
    return host == "localhost" || host == "[::1]" ||
           (::inet_pton(AF_INET, host.c_str(), &address) == 1 &&
            ntohl(address.s_addr) >> 24 == IN_LOOPBACKNET);
}

}  // namespace

Url parse_url(const std::string& url) {
    ParsedUrl parsed;
    parsed.set(url);
    Url parts{parsed.get(CURLUPART_SCHEME), parsed.get(CURLUPART_HOST)};
    std::ranges::transform(parts.host, parts.host.begin(),
                           [](unsigned char letter) { return std::tolower(letter); });
    const std::string port = parsed.get(CURLUPART_PORT, CURLU_NO_DEFAULT_PORT);
    parts.origin = parts.scheme + "://" + parts.host + (port.empty() ? "" : ":" + port);
    parts.path = parsed.get(CURLUPART_PATH);
    parts.query = parsed.get(CURLUPART_QUERY);
    parts.loopback = is_loopback(parts.host);
    return parts;
}

std::string resolve(const std::string& base, const std::string& reference) {
    ParsedUrl parsed;
    parsed.set(base);
    if (!reference.empty()) {
        parsed.set(reference);
    }
    return parsed.get(CURLUPART_URL);
}

std::string escape(std::string_view text) {
    // libcurl takes a length of 0 for a wish to measure the text itself.
    return text.empty()
               ? ""
               : CurlText(curl_easy_escape(nullptr, text.data(), static_cast<int>(text.size())),
                          curl_free)
                     .get();
}

std::string unescape(std::string_view text) {
    if (text.empty()) {
        return {};
    }
    int size = 0;
    const CurlText plain(
        curl_easy_unescape(nullptr, text.data(), static_cast<int>(text.size()), &size), curl_free);
    return {plain.get(), static_cast<size_t>(size)};
}

std::string form(const Pairs& fields) {
    std::string text;
    for (const auto& [name, value] : fields) {
        text += (text.empty() ? "" : "&") + escape(name) + "=" + escape(value);
    }
    return text;
}

}  // namespace squads::http
