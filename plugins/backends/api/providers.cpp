#include "providers.hpp"

namespace squads::api {

const std::vector<Provider>& providers() {
    static const auto all = from_text<std::vector<Provider>>(
#include "providers.json.inc"
    );
    return all;
}

const Provider* provider_in_front_of(std::string_view model) {
    for (const Provider& provider : providers()) {
        if (model.starts_with(provider.name + "/")) {
            return &provider;
        }
    }
    return nullptr;
}

const Provider* provider_of(std::string_view model) {
    for (const Provider& provider : providers()) {
        for (const std::string& prefix : provider.model_prefixes) {
            if (model.starts_with(prefix)) {
                return &provider;
            }
        }
    }
    return provider_in_front_of(model);
}

Row key_variables() {
    Row names;
    for (const Provider& provider : providers()) {
        names.insert(names.end(), provider.keys.begin(), provider.keys.end());
    }
    names.emplace_back(any_providers_key);
    return names;
}

}  // namespace squads::api
