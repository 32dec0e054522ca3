#include <fmt/format.h>

#include <squads/support/text.hpp>

#include "commands.hpp"
#include "source.hpp"

namespace squads::registry {
namespace {

struct Found {
    std::string name;
    std::string description;
    std::string author;
    Row tags;
    std::string version;
    std::string source = "registry";  // Else as `list` gives it.
    int score = 0;
    SQUADS_FIELDS(name, description, author, tags, version, source, score)
};

// Squad's weights. Nothing, unless each word is somewhere.
std::optional<int> score_of(const Found& recipe, const std::vector<std::string_view>& words) {
    const std::pair<std::string, int> fields[] = {
        {fold_case(recipe.name), 10},
        {fold_case(recipe.description), 5},
        {fold_case(fmt::to_string(fmt::join(recipe.tags, " "))), 2}};
    int total = 0;
    for (const std::string_view word : words) {
        const int before = total;
        for (const auto& [text, weight] : fields) {
            total += text.find(word) == std::string::npos ? 0 : weight;
        }
        if (total == before) {
            return std::nullopt;
        }
    }
    return total;
}

std::vector<Found> candidates(const Host& host, const SearchRequest& request,
                              const std::string& location) {
    if (location.empty()) {
        return host.call("recipes.list").data.at("recipes").get<std::vector<Found>>();
    }
    const Freshness freshness = request.offline   ? Freshness::Offline
                                : request.refresh ? Freshness::Current
                                                  : Freshness::Usual;
    std::vector<Found> all;
    for (const Entry& entry : Source(host, location).list(request.query, freshness)) {
        all.push_back({entry.name, entry.description, entry.author, entry.tags, entry.version});
    }
    return all;
}

Block table_of(const std::vector<Found>& results, bool local) {
    Block table =
        view::table(local ? Row{"recipe", "from", ""} : Row{"recipe", "version", "author", ""}, {});
    for (const Found& each : results) {
        const std::string about = one_line(each.description);
        table.rows.push_back(local ? Row{each.name, each.source, about}
                                   : Row{each.name, each.version, each.author, about});
    }
    return table;
}

}  // namespace

Reply search(const Host& host, const SearchRequest& request) {
    if (request.offline && request.refresh) {
        throw invalid("usage", "--offline cannot go with --refresh");
    }
    const std::string location = settings_for(host, {request.index}).location;
    const std::string query = fold_case(one_line(request.query));
    const auto words = query.empty() ? std::vector<std::string_view>() : split(query, ' ');
    std::vector<Found> results;
    for (Found& each : candidates(host, request, location)) {
        if (const std::optional<int> score = score_of(each, words)) {
            each.score = *score;
            results.push_back(std::move(each));
        }
    }
    std::ranges::sort(results, [](const Found& one, const Found& other) {
        return std::tie(other.score, one.name) < std::tie(one.score, other.name);
    });
    const std::string shown = shown_location(location);
    Reply reply{.data = {{"index", location.empty() ? Json() : Json(shown)}, {"results", results}}};
    reply.view.push_back(results.empty() ? view::text("No recipe matches.")
                                         : table_of(results, location.empty()));
    reply.view.push_back(view::note(
        location.empty()
            ? "Only this machine was searched. Set SQUAD_REGISTRY_INDEX to search a registry."
            : fmt::format("From {}. `squads add NAME --dry-run` shows what one asks for.", shown)));
    return reply;
}

}  // namespace squads::registry
