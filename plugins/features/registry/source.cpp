#include "source.hpp"

#include <fmt/format.h>
#include <openssl/sha.h>

#include <set>
#include <squads/support/secret_sources.hpp>
#include <squads/tables.hpp>

namespace squads::registry {
namespace {

std::string scheme_of(const std::string& location) {
    const size_t end = location.find("://");
    return end == std::string::npos || location.starts_with('/')
               ? file_scheme
               : fold_case(location.substr(0, end));
}

std::string in_full(std::string location, const fs::path& base) {
    location = trim(location);
    if (location.empty() || scheme_of(location) != file_scheme) {
        return location;
    }
    location.erase(0, starts_with_folded(location, "file://") ? 7 : 0);
    const fs::path path = location.starts_with("~/")
                              ? fs::path(environment("HOME")) / location.substr(2)
                              : base / location;
    return (is_folder(path) ? path / "index.json" : path).lexically_normal();
}

Settings configured(const Places& places) {
    Settings settings;
    settings.location = in_full(users_text(places, {"registry", "index"}), places.user);
    settings.issuer = users_text(places, {"registry", "issuer"});
    settings.client_id = users_text(places, {"registry", "clientId"});
    return settings;
}

const squads_registry_v1& table_for(const Host& host, const std::string& location) {
    const std::string scheme = scheme_of(location);
    for (const Offer<Info>& offer : offers_of<Info>(host, SQUADS_REGISTRY_V1)) {
        if (std::ranges::count(offer.info.schemes, scheme) > 0) {
            return table_from<squads_registry_v1>(host, offer.plugin, SQUADS_REGISTRY_V1);
        }
    }
    throw invalid(
        "unknown_registry",
        fmt::format("no installed plugin reads a registry at {}", shown_location(location)),
        "Give an https address or a file, or see `squads plugin list`.");
}

}  // namespace

Settings settings_for(const Host& host, const SettingsRequest& request) {
    const Settings own = configured(host.places());
    const std::string given =
        in_full(request.index.empty() ? environment("SQUAD_REGISTRY_INDEX") : request.index,
                host.places().current);
    // One registry's issuer must not be asked for a token that then goes to another.
    return given.empty() || given == own.location ? own : Settings{given};
}

Source::Source(const Host& host, std::string location)
    : host_(host), location_(std::move(location)), table_(table_for(host, location_)) {}

std::vector<Entry> Source::list(const std::string& query, Freshness freshness) const {
    const std::string request = to_text(ListRequest{location_, query, freshness});
    auto listing = from_text<Listing>(abi::receive([&](const squads_sink* out) {
        return table_.list(host_.raw(), abi::bytes(request), out);
    }));
    std::set<std::string> names;
    std::erase_if(listing.recipes, [&](const Entry& entry) {
        const std::string fault = names.insert(entry.name).second
                                      ? fault_in_name(entry.name)
                                      : "An earlier entry has that name.";
        if (!fault.empty()) {
            host_.warn(fmt::format("skipped the entry '{}'. {}", clip(entry.name, 120), fault));
        }
        return !fault.empty();
    });
    return std::move(listing.recipes);
}

std::string Source::fetch(const Entry& entry, Freshness freshness) const {
    const std::string request = to_text(FetchRequest{location_, entry, freshness});
    std::string bytes = abi::receive([&](const squads_sink* out) {
        return table_.fetch(host_.raw(), abi::bytes(request), out);
    });
    if (const std::string found = sha256_of(bytes);
        !entry.sha256.empty() && fold_case(entry.sha256) != found) {
        throw invalid(
            "checksum",
            fmt::format("'{}' is not the file that the index lists: its SHA-256 is {}, not {}",
                        entry.name, found, clip(entry.sha256, 80)),
            "Nothing was saved. Tell whoever keeps the registry.");
    }
    return bytes;
}

// `squads run` tries a recipe's name before a file's, and before "squad:NAME".
std::string fault_in_name(const std::string& name) {
    if (!is_plain_name(name)) {
        return std::string(plain_name_rule);
    }
    if (name.find(':') != std::string::npos || Document::syntax_of(name) ||
        fold_case(name).ends_with(".md")) {
        return "A name with ':' or a file's ending would stand in for something else.";
    }
    return {};
}

std::string sha256_of(std::string_view bytes) {
    std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
    ::SHA256(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(), digest.data());
    return fmt::format("{:02x}", fmt::join(digest, ""));
}

}  // namespace squads::registry
