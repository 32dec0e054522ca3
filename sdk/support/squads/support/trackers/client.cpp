#include <fmt/format.h>

#include <squads/support/files.hpp>
#include <squads/support/format.hpp>
#include <squads/support/trackers/client.hpp>

namespace squads {
namespace {

bool is_sign_in_page(const http::Response& response, const Attachment& attachment) {
    return response.header("content-type").starts_with("text/html") &&
           !response.header("content-disposition").starts_with("attachment") &&
           find_folded(attachment.filename + " " + attachment.mime_type, "htm") ==
               std::string::npos;
}

}  // namespace

TrackerClient::TrackerClient(const Host& host, const Site& site, http::Request base)
    : base_(std::move(base)), site_origin_(http::parse_url(site.address).origin) {
    if (site.secret.empty()) {
        base_.credentials.clear();
    }
    if (const double seconds = std::strtod(environment("SQUADS_TRACKER_TIMEOUT").c_str(), nullptr);
        seconds > 0) {
        base_.timeout =
            std::chrono::milliseconds(std::llround(1000 * std::clamp(seconds, 0.001, 1e6)));
    }
    base_.retry.on_wait = [&host, service = base_.service](int status, auto wait) {
        if (wait >= std::chrono::seconds(1)) {
            host.warn(fmt::format("{} answered HTTP {}; trying again in {}", service, status,
                                  format_duration(wait.count())));
        }
    };
}

http::Request TrackerClient::request_for(const std::string& path, const http::Pairs& query) const {
    http::Request request = base_;
    request.url = path.starts_with('/') ? base_.url + path : path;
    if (const std::string origin = http::parse_url(request.url).origin;
        origin != http::parse_url(base_.url).origin) {
        throw failed("redirect",
                     fmt::format("{} has its next page on another server, {}, which was not asked",
                                 base_.service, origin),
                     "Check the tracker's address.");
    }
    if (!query.empty()) {
        request.url += (request.url.find('?') == std::string::npos ? "?" : "&") + http::form(query);
    }
    return request;
}

TrackerClient::Answer TrackerClient::perform(const http::Request& request) const {
    http::Response response = http::send(request);
    // Jira takes one whose token is wrong for a visitor, and finds nothing.
    if (response.header("x-seraph-loginreason").find("AUTHENTICATED_FAILED") != std::string::npos) {
        response = {.status = 401};
    }
    if (!response.ok()) {
        throw http::failure(request, response);
    }
    Json json = http::json_of(request, response);
    return {std::move(json), std::move(response)};
}

TrackerClient::Answer TrackerClient::get(const std::string& path, const http::Pairs& query) const {
    return perform(request_for(path, query));
}

std::optional<Json> TrackerClient::find(const std::string& path, const http::Pairs& query) const {
    try {
        return get(path, query).json;
    } catch (const Error& error) {
        if (error.problem().code != "not_found") {
            throw;
        }
        return std::nullopt;
    }
}

Json TrackerClient::ask(const std::string& path, const Json& body) const {
    TrackerClient reader = *this;
    reader.base_.retry.harmless = true;
    return reader.post(path, body);
}

Json TrackerClient::post(const std::string& path, const Json& body,
                         const char* content_type) const {
    http::Request request = request_for(path, {});
    request.method = "POST";
    request.headers.emplace_back("Content-Type", content_type);
    request.body = to_text(body);
    return perform(request).json;
}

Downloaded TrackerClient::download(const AttachmentDownload& wanted) const {
    const Attachment& attachment = wanted.attachment;
    const auto limit = static_cast<size_t>(std::max<std::int64_t>(wanted.max_bytes, 0));
    const std::string name = clip(printable_line(attachment.filename), 100);
    if (attachment.size.value_or(0) > wanted.max_bytes) {
        throw failed("too_large",
                     fmt::format("the attachment '{}' has {}, over the limit of {}", name,
                                 format_bytes(*attachment.size), format_bytes(limit)));
    }
    const http::Url url = http::parse_url(attachment.url);
    const http::Url api = http::parse_url(base_.url);
    if (url.loopback && !api.loopback) {
        throw failed("bad_url", fmt::format("the attachment '{}' points at this machine", name));
    }
    http::Request request = base_;
    request.url = attachment.url;
    request.max_bytes = limit;
    request.idle_timeout = std::chrono::ceil<std::chrono::seconds>(base_.timeout);
    request.timeout = 20 * base_.timeout;
    std::erase_if(request.headers, [](const auto& header) { return header.first == "Accept"; });
    if (url.origin != api.origin && url.origin != site_origin_) {
        request.credentials.clear();
    }
    const http::Response response = http::fetch(request);
    if (is_sign_in_page(response, attachment)) {
        throw failed("auth",
                     fmt::format("{} sent a web page, perhaps one to sign in on, in place of '{}'",
                                 base_.service, name));
    }
    replace_file(wanted.path, response.body);
    return {response.body.size()};
}

Error TrackerClient::bad_answer() const {
    return failed(
        "bad_answer",
        fmt::format("the answer from {} is not one that {} gives", site_origin_, base_.service),
        "Check the tracker's type and address.");
}

std::vector<Node> TrackerClient::list(Node node) const {
    if (!node.json().is_array()) {
        throw bad_answer();
    }
    return {node.json().begin(), node.json().end()};
}

std::string TrackerClient::id(Node node) const {
    if (node.text().empty() && node.count() == 0) {
        throw bad_answer();
    }
    return node.text().empty() ? std::to_string(node.count()) : node.text();
}

PullRequest TrackerClient::find_or_open(const std::function<std::vector<PullRequest>()>& find,
                                        const std::function<PullRequest()>& open) {
    if (const std::optional<PullRequest> found = current_pull(find())) {
        return *found;
    }
    try {
        PullRequest opened = open();
        opened.created = true;
        return opened;
    } catch (const Error& error) {
        const std::string& code = error.problem().code;
        const bool may_exist =
            code == "rejected" || code == "network" || code == "timeout" || code == "server";
        if (const std::optional<PullRequest> found =
                may_exist ? current_pull(find()) : std::nullopt) {
            return *found;
        }
        throw;
    }
}

bool Pages::go_on(const std::string& next) {
    constexpr size_t most_pages = 2000;
    if (!next.empty() && (!seen_.insert(next).second || seen_.size() > most_pages)) {
        throw failed("bad_answer", "the tracker's pages do not come to an end");
    }
    return !next.empty();
}

void Findings::add(Ticket ticket) {
    const auto has = [&](const std::string& label) {
        return std::ranges::count(ticket.labels, fold_case(label), fold_case) > 0;
    };
    if ((query_.open && !ticket.open) || !std::ranges::all_of(query_.labels, has) ||
        !ids_.insert(ticket.id).second) {
        return;
    }
    found.more |= query_.limit > 0 && found.issues.size() == query_.limit;
    if (!found.more) {
        found.issues.push_back(std::move(ticket));
    }
}

std::string Findings::page_size(size_t most) const {
    return std::to_string(query_.limit == 0 || query_.limit >= most ? most : query_.limit + 1);
}

std::string ticket_number(std::string_view text) {
    text = trim(text);
    text.remove_prefix(text.starts_with('#') ? 1 : 0);
    text.remove_prefix(std::min(text.find_first_not_of('0'), text.size()));
    return text.size() < 10 && text.find_first_not_of("0123456789") == std::string_view::npos
               ? std::string(text)
               : "";
}

Error bad_ticket_id(std::string_view id, std::string_view examples) {
    return invalid("bad_ticket_id",
                   fmt::format("'{}' is not a ticket's id", clip(printable_line(id), 80)),
                   fmt::format("On this tracker, one looks like {}.", examples));
}

std::string path_part(const std::string& value, std::string_view what, std::string_view key) {
    if (value.empty() || value == "." || value == "..") {
        throw invalid("no_project", fmt::format("{} is not known", what),
                      fmt::format("Name it: squads config set {} NAME", key));
    }
    return "/" + http::escape(value);
}

}  // namespace squads
