// A registry that is one JSON file, on a web server or on this machine, beside the recipes it
// lists.
#include <fmt/format.h>

#include <squads/support/field.hpp>
#include <squads/support/http.hpp>

#include "download.hpp"

namespace squads::recipe_index {
namespace {

using registry::Entry;

bool is_url(const std::string& text) {
    return starts_with_folded(text, "https://") || starts_with_folded(text, "http://");
}

// Keys that it does not know may be a later version's.
Entry read_entry(const Field& field) {
    const auto text = [&](std::string_view key) { return field[key] ? field[key].text() : ""; };
    Entry entry;
    entry.name = field["name"].nonblank_text();
    entry.url = field["url"].nonblank_text();
    entry.description = text("description");
    entry.author = text("author");
    entry.tags = field["tags"].texts();
    entry.version = field["version"] && field["version"].json().is_number()
                        ? to_text(field["version"].json())
                        : text("version");
    entry.sha256 = text("sha256");
    return entry;
}

struct Contents {
    registry::Listing listing;
    Row faults;
};

// One bad entry does not hide the others.
Contents read_index(const std::string& location, const std::string& bytes) {
    constexpr size_t most_faults = 20;  // Finding a fault's line reads the whole text again.
    const std::string shown = registry::shown_location(location);
    const Document document(shown, normalise_text(bytes, shown), Document::Syntax::Json);
    const Field root(document);
    if (root["version"] && root["version"].json() != 1 && root["version"].json() != "1") {
        root["version"].refuse("unsupported", "only version 1 of the index can be read");
    }
    Contents contents;
    for (const Field& item : root["recipes"].items()) {
        try {
            contents.listing.recipes.push_back(read_entry(item));
        } catch (const Error& error) {
            contents.faults.emplace_back(error.what());
            if (contents.faults.size() > most_faults) {
                throw;
            }
        }
    }
    return contents;
}

std::string read_local(const fs::path& path, std::string_view what) {
    if (!is_file(path)) {
        throw invalid("not_found", fmt::format("there is no {} at {}", what, path.string()));
    }
    return read_file(path, max_input_bytes);
}

// Whoever writes a remote index must not be able to have this machine's files or services read.
std::string remote_address(const registry::FetchRequest& request) {
    const Entry& entry = request.entry;
    const std::string url = starts_with_folded(trim(entry.url), "file:")
                                ? ""
                                : http::resolve(request.location, entry.url);
    if (!is_url(url) ||
        (http::parse_url(url).loopback && !http::parse_url(request.location).loopback)) {
        throw invalid("bad_url",
                      fmt::format("the index names {} for '{}', which is not on the web",
                                  clip(registry::shown_location(entry.url), 200), entry.name),
                      "A remote index can name only https addresses.");
    }
    return url;
}

// An address that is no good stays as it is, for fetch() to refuse.
void rebase(Entry& entry, const std::string& base) {
    try {
        const std::string url = http::resolve(base, entry.url);
        entry.url = is_url(url) ? url : entry.url;
    } catch (const Error&) {
        return;
    }
}

struct Index {
    static registry::Info info() { return {{"https", "http", registry::file_scheme}}; }

    static registry::Listing list(const Host& host, const registry::ListRequest& request) {
        const std::string& location = request.location;
        const auto check = [&](const std::string& bytes) { read_index(location, bytes); };
        const Downloaded index = is_url(location)
                                     ? download(host, {location, request.freshness, check})
                                     : Downloaded{read_local(location, "recipe index")};
        Contents contents = read_index(location, index.bytes);
        if (!index.moved_to.empty()) {
            for (Entry& entry : contents.listing.recipes) {
                rebase(entry, index.moved_to);
            }
        }
        for (const std::string& fault : contents.faults) {
            host.warn("skipped an entry: " + fault);
        }
        return std::move(contents.listing);
    }

    static std::string fetch(const Host& host, const registry::FetchRequest& request) {
        std::string url = request.entry.url;
        if (is_url(request.location)) {
            url = remote_address(request);
        } else if (!is_url(url)) {
            url.erase(0, url.starts_with("file://") ? 7 : 0);
            return read_local(fs::path(request.location).parent_path() / http::unescape(url),
                              "recipe");
        }
        return download(host, {url, request.freshness, [](const std::string&) {}}).bytes;
    }
};

}  // namespace
}  // namespace squads::recipe_index

SQUADS_PLUGIN(plugin, "index", "registry", SQUADS_VERSION, "Recipes listed in a JSON index") {
    squads::offer_registry<squads::recipe_index::Index>(plugin);
    plugin.operation({.name = "index.forget", .topic = squads::registry::forget_topic},
                     squads::recipe_index::forget_server);
}
