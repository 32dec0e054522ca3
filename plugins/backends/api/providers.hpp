// The providers whose APIs the helper speaks, from providers.json.
#pragma once

#include <map>
#include <squads/operation.hpp>

namespace squads::api {

// squad-kit's variable, which may hold a key of any provider. The helper never reads a key from
// it: a run's setup decides whose it is, and hands it on in that provider's own variable.
inline constexpr const char* any_providers_key = "SQUAD_PLANNER_API_KEY";

struct Provider {
    std::string name;
    Row keys;  // Variables, of which the first that is set counts.
    std::string url_variable;
    std::string host;
    std::string path;
    Row model_prefixes;
    std::map<std::string, std::string> tiers;
    SQUADS_FIELDS(name, keys, url_variable, host, path, model_prefixes, tiers)
};

const std::vector<Provider>& providers();

// The one before a slash, as in "openai/NAME"; else null.
const Provider* provider_in_front_of(std::string_view model);

// That, or the one whose models are called like this; else null.
const Provider* provider_of(std::string_view model);

Row key_variables();

}  // namespace squads::api
