#include <curl/curl.h>
#include <fcntl.h>
#include <fmt/format.h>

#include <squads/support/files.hpp>
#include <squads/support/format.hpp>
#include <squads/support/http.hpp>
#include <thread>

namespace squads::http {
namespace {

using Easy = std::unique_ptr<CURL, decltype(&curl_easy_cleanup)>;
using HeaderList = std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)>;

constexpr int most_redirects = 8;

// It keeps its connections open, so that each page of a list does not pay for a handshake.
thread_local Easy idle_handle(nullptr, curl_easy_cleanup);

bool may_repeat(const Request& request) {
    return request.retry.harmless || (request.method != "POST" && request.method != "PATCH");
}

std::string name_for(const Request& request) {
    const std::string origin = parse_url(request.url).origin;
    return request.service.empty() ? origin : fmt::format("{} at {}", request.service, origin);
}

// Empty if there is no such folder.
std::string hashed_authorities(CURL* handle) {
    const char* usual = nullptr;
    curl_easy_getinfo(handle, CURLINFO_CAPATH, &usual);
    const std::string given = environment("SSL_CERT_DIR");
    const std::string folder = given.empty() && usual != nullptr ? usual : given;
    return std::ranges::any_of(names_in(folder),
                               [](const std::string& name) { return name.ends_with(".0"); })
               ? folder
               : "";
}

// One request and its answer. libcurl's own redirects would keep headers that it does not know.
class Exchange {
public:
    Exchange(const Request& request, const std::string& url, bool is_first_origin, bool as_get)
        : request_(request), handle_(std::move(idle_handle)) {
        [[maybe_unused]] static const CURLcode started = curl_global_init(CURL_GLOBAL_DEFAULT);
        handle_ = handle_ ? std::move(handle_) : Easy(curl_easy_init(), curl_easy_cleanup);
        response.url = url;
        add_headers(request.headers);
        add_headers(is_first_origin ? request.credentials : Pairs());
        add_headers({{"Expect", ""}});
        connect_to(url);
        if (!as_get) {
            set_method();
        }
        set(CURLOPT_HTTPHEADER, headers_.get());
        set(CURLOPT_HEADERFUNCTION, &take_header);
        set(CURLOPT_HEADERDATA, this);
        set(CURLOPT_WRITEFUNCTION, &take_body);
        set(CURLOPT_WRITEDATA, this);
    }

    Exchange(const Exchange&) = delete;

    ~Exchange() {
        curl_easy_reset(handle_.get());
        idle_handle = std::move(handle_);
    }

    CURLcode perform() {
        const CURLcode code = curl_easy_perform(handle_.get());
        if (thrown_) {
            std::rethrow_exception(thrown_);
        }
        long bytes = 0;
        curl_easy_getinfo(handle_.get(), CURLINFO_REQUEST_SIZE, &bytes);
        sent = bytes > 0;
        return code;
    }

    Response response;
    bool sent = false;
    bool streamed = false;

private:
    template <class Value>
    void set(CURLoption option, Value value) {
        curl_easy_setopt(handle_.get(), option, value);
    }

    void add_headers(const Pairs& headers) {
        for (const auto& [name, value] : headers) {
            const std::string line = fmt::format("{}: {}", name, value);
            if (line.find_first_of(std::string_view("\r\n\0", 3)) != std::string::npos) {
                throw invalid(
                    "bad_header",
                    fmt::format("the header {} would hold a line break", printable_line(name)),
                    "If it carries a token, store that again, on one line.");
            }
            headers_.reset(curl_slist_append(headers_.release(), line.c_str()));
        }
    }

    void connect_to(const std::string& url) {
        set(CURLOPT_URL, url.c_str());
        set(CURLOPT_USERAGENT, "squads/" SQUADS_VERSION);
        set(CURLOPT_ACCEPT_ENCODING, "");
        set(CURLOPT_NOSIGNAL, 1L);
        set(CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
        set(CURLOPT_TCP_KEEPALIVE, 1L);
        set(CURLOPT_CONNECTTIMEOUT_MS, static_cast<long>(request_.connect_timeout.count()));
        set(CURLOPT_TIMEOUT_MS, static_cast<long>(request_.timeout.count()));
        set(CURLOPT_LOW_SPEED_LIMIT, 1L);
        set(CURLOPT_LOW_SPEED_TIME, static_cast<long>(request_.idle_timeout.count()));
        set(
            CURLOPT_SOCKOPTFUNCTION, +[](void*, curl_socket_t socket, curlsocktype) {
                ::fcntl(socket, F_SETFD, FD_CLOEXEC);
                return CURL_SOCKOPT_OK;
            });
        // libcurl itself sends a request again if a connection that it has kept turns out dead.
        set(CURLOPT_FRESH_CONNECT, may_repeat(request_) ? 0L : 1L);
        if (parse_url(url).loopback) {
            set(CURLOPT_NOPROXY, "*");
        }
        choose_authorities();
    }

    // OpenSSL reads a whole bundle for each connection, which takes 40 ms, but from a folder of
    // hashed names only the certificate that it needs.
    void choose_authorities() {
        static const std::string folder = hashed_authorities(handle_.get());
        if (!folder.empty() &&
            curl_easy_setopt(handle_.get(), CURLOPT_CAPATH, folder.c_str()) == CURLE_OK) {
            set(CURLOPT_CAINFO, static_cast<const char*>(nullptr));
        }
        for (const char* variable : {"SSL_CERT_FILE", "CURL_CA_BUNDLE"}) {
            if (const std::string bundle = environment(variable); !bundle.empty()) {
                set(CURLOPT_CAINFO, bundle.c_str());
            }
        }
    }

    void set_method() {
        if (request_.method == "HEAD") {
            set(CURLOPT_NOBODY, 1L);
        } else if (request_.method != "GET") {
            set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(request_.body.size()));
            set(CURLOPT_POSTFIELDS, request_.body.c_str());
            set(CURLOPT_CUSTOMREQUEST, request_.method.c_str());
        }
    }

    static size_t take_header(char* bytes, size_t, size_t size, void* context) {
        auto& self = *static_cast<Exchange*>(context);
        const std::string_view line(bytes, size);
        if (line.starts_with("HTTP/")) {
            long status = 0;
            curl_easy_getinfo(self.handle_.get(), CURLINFO_RESPONSE_CODE, &status);
            self.response.status = static_cast<int>(status);
            self.response.headers.clear();
        } else if (const size_t colon = line.find(':'); colon != std::string_view::npos) {
            std::string& value = self.response.headers[fold_case(line.substr(0, colon))];
            value.append(value.empty() ? "" : ", ").append(trim(line.substr(colon + 1)));
        }
        return size;
    }

    static size_t take_body(char* bytes, size_t, size_t size, void* context) {
        auto& self = *static_cast<Exchange*>(context);
        try {
            self.keep({bytes, size});
            return size;
        } catch (...) {
            self.thrown_ = std::current_exception();
            return 0;
        }
    }

    void keep(std::string_view bytes) {
        constexpr size_t most_of_an_error = size_t{1} << 20;
        received_ += bytes.size();
        const size_t limit = response.ok() ? request_.max_bytes : most_of_an_error;
        if (received_ > limit) {
            throw failed("too_large", fmt::format("the answer of {} is over the limit of {}",
                                                  name_for(request_), format_bytes(limit)));
        }
        if (request_.on_body && response.ok()) {
            streamed = true;
            request_.on_body(bytes);
        } else {
            response.body += bytes;
        }
    }

    const Request& request_;
    Easy handle_;
    HeaderList headers_{nullptr, curl_slist_free_all};
    size_t received_ = 0;
    std::exception_ptr thrown_;
};

struct Outcome {
    Response response;
    CURLcode code = CURLE_OK;
    bool sent = false;
    bool streamed = false;
};

void require_secure(const Url& url, const Url& first) {
    if (url.scheme != "https" && (url.scheme != "http" || !url.loopback)) {
        throw invalid("insecure_url", fmt::format("{} is not an https address", url.origin),
                      "Plain http is only for this machine's own loopback addresses.");
    }
    if (url.loopback && !first.loopback) {
        throw failed("redirect",
                     fmt::format("{} redirected to this machine, at {}", first.origin, url.origin));
    }
}

Outcome follow(const Request& request) {
    const Url first = parse_url(request.url);
    std::string url = request.url;
    bool is_first_origin = true;
    bool as_get = false;
    for (int hop = 0; hop <= most_redirects; ++hop) {
        require_secure(parse_url(url), first);
        Exchange exchange(request, url, is_first_origin, as_get);
        const CURLcode code = exchange.perform();
        const int status = exchange.response.status;
        const std::string location = exchange.response.header("location");
        if (code != CURLE_OK || status / 100 != 3 || status == 304 || location.empty()) {
            return {std::move(exchange.response), code, exchange.sent || hop > 0,
                    exchange.streamed};
        }
        url = resolve(url, location);
        const Url next = parse_url(url);
        is_first_origin &= next.origin == first.origin;
        as_get |= status == 303 && request.method != "HEAD";
        const bool only_reads = as_get || request.method == "GET" || request.method == "HEAD";
        if (!only_reads && (!is_first_origin || status < 307)) {
            throw failed("redirect",
                         fmt::format("{} redirected a {} to {}{}, where it was not sent",
                                     name_for(request), request.method, next.origin, next.path),
                         "Check the server's address and the token: that may be a sign-in page.");
        }
    }
    throw failed("redirect", fmt::format("{} keeps redirecting", name_for(request)));
}

Error transport_error(const Request& request, const Outcome& outcome) {
    const std::string hint =
        outcome.sent && !may_repeat(request)
            ? "The request may have taken effect, so it was not sent again. Look before you repeat "
              "it."
        : outcome.code == CURLE_PEER_FAILED_VERIFICATION
            ? "If its certificate is from an authority of your own, name that in SSL_CERT_FILE."
            : "Check the address and your connection, and try again.";
    if (outcome.code == CURLE_OPERATION_TIMEDOUT) {
        return failed("timeout", name_for(request) + " did not answer in time", hint);
    }
    return failed(
        "network",
        fmt::format("{} {}: {}", outcome.sent ? "the connection was dropped by" : "cannot reach",
                    name_for(request), curl_easy_strerror(outcome.code)),
        hint);
}

bool is_worth_repeating(const Request& request, const Outcome& outcome) {
    switch (outcome.code) {
        case CURLE_OK:
            break;
        case CURLE_COULDNT_CONNECT:
        case CURLE_GOT_NOTHING:
        case CURLE_SEND_ERROR:
        case CURLE_RECV_ERROR:
        case CURLE_PARTIAL_FILE:
        case CURLE_HTTP2:
        case CURLE_HTTP2_STREAM:
            return !outcome.streamed && (!outcome.sent || may_repeat(request));
        default:
            return false;
    }
    const int status = outcome.response.status;
    const bool is_passing = status == 500 || (status >= 502 && status <= 504) || status == 529;
    return status == 429 || (status == 403 && retry_after(outcome.response)) ||
           (is_passing && may_repeat(request));
}

}  // namespace

Response send(const Request& request) {
    const Retry& retry = request.retry;
    std::chrono::milliseconds backoff = retry.first_wait;
    for (int attempt = 1;; ++attempt, backoff *= 2) {
        Outcome outcome = follow(request);
        const std::chrono::milliseconds wait = retry_after(outcome.response).value_or(backoff);
        if (attempt >= retry.attempts || wait > retry.longest_wait ||
            !is_worth_repeating(request, outcome)) {
            if (outcome.code != CURLE_OK) {
                throw transport_error(request, outcome);
            }
            return std::move(outcome.response);
        }
        if (retry.on_wait) {
            retry.on_wait(outcome.response.status, wait);
        }
        std::this_thread::sleep_for(wait);
    }
}

Response fetch(const Request& request) {
    Response response = send(request);
    if (!response.ok()) {
        throw failure(request, response);
    }
    return response;
}

Json fetch_json(const Request& request) {
    return json_of(request, fetch(request));
}

}  // namespace squads::http
