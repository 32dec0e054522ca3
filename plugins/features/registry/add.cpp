#include <fmt/format.h>

#include <squads/support/document.hpp>

#include "commands.hpp"
#include "source.hpp"

namespace squads::registry {

Reply add(const Host& host, const AddRequest& request) {
    if (const std::string fault = fault_in_name(request.name); !fault.empty()) {
        throw invalid("bad_name", fmt::format("'{}' cannot be a recipe's name", request.name),
                      fault);
    }
    const std::string location = settings_for(host, {request.index}).location;
    if (location.empty()) {
        throw invalid(
            "no_registry", "no registry is set",
            "Set SQUAD_REGISTRY_INDEX to the address or path of an index, or give --index.");
    }
    // An older index would have older checksums.
    const Freshness freshness = request.offline ? Freshness::Offline : Freshness::Current;
    const Source source(host, location);
    const std::vector<Entry> entries = source.list("", freshness);
    const auto entry = std::ranges::find(entries, request.name, &Entry::name);
    if (entry == entries.end()) {
        Row names;
        std::ranges::transform(entries, std::back_inserter(names), &Entry::name);
        throw invalid("unknown_target",
                      fmt::format("{} has no recipe '{}'", shown_location(location), request.name),
                      suggest(request.name, names));
    }
    const std::string file = shown_location(entry->url);
    const std::string text = normalise_text(source.fetch(*entry, freshness), file);
    Reply reply = host.call("recipes.adopt", {{"name", entry->name},
                                              {"text", text},
                                              {"file", file},
                                              {"addedFrom", shown_location(location)},
                                              {"force", request.force},
                                              {"dryRun", request.dry_run}});
    reply.data.update({{"version", entry->version},
                       {"author", entry->author},
                       {"checksumVerified", !entry->sha256.empty()}});
    return reply;
}

}  // namespace squads::registry
