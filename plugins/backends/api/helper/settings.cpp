#include "settings.hpp"

#include <fmt/format.h>

#include <charconv>
#include <squads/support/files.hpp>

#include "channel.hpp"

namespace squads::api {
namespace {

constexpr const char* thinking_variable = "SQUADS_API_THINKING";

std::string variable(const std::string& name) {
    return std::string(trim(environment(name.c_str())));
}

[[noreturn]] void refuse_variable(const char* name, std::string_view expected) {
    throw Halt{{.message = fmt::format("{} cannot be '{}'", name, clip(variable(name), 60)),
                .hint = fmt::format("Set it to {}.", expected)}};
}

std::int64_t number_in(const char* name, std::int64_t usual,
                       std::string_view expected = "a whole number") {
    const std::string text = variable(name);
    std::int64_t number = usual;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    if (!text.empty() && (error != std::errc() || *end != '\0' || number < 0)) {
        refuse_variable(name, expected);
    }
    return number;
}

const Provider* first_provider(const std::function<bool(const Provider&)>& suits) {
    const auto found = std::ranges::find_if(providers(), suits);
    return found == providers().end() ? nullptr : &*found;
}

// For the hint, where a key is missing though that one is set.
std::string about_shared_key() {
    return variable(any_providers_key).empty()
               ? ""
               : fmt::format(
                     " {} goes to one provider only: name it with `squads config set "
                     "planner.provider NAME --user`.",
                     any_providers_key);
}

std::string own_key_variable(const Provider& provider) {
    const auto found = std::ranges::find_if(
        provider.keys, [](const std::string& name) { return !variable(name).empty(); });
    return found == provider.keys.end() ? "" : *found;
}

const Provider* choose_provider(const std::string& model) {
    if (const Provider* named = provider_of(model)) {
        return named;
    }
    if (const std::string name = fold_case(variable("SQUADS_API_PROVIDER")); !name.empty()) {
        const Provider* named = provider_in_front_of(name + "/");
        if (named == nullptr) {
            refuse_variable("SQUADS_API_PROVIDER", "anthropic, openai or google");
        }
        return named;
    }
    // A name that is no provider's can only be served by a compatible server of the user's.
    const Provider* served = first_provider([&](const Provider& each) {
        return !each.tiers.contains(model) && !variable(each.url_variable).empty() &&
               !own_key_variable(each).empty();
    });
    const Provider* keyed =
        first_provider([](const Provider& each) { return !own_key_variable(each).empty(); });
    return served != nullptr ? served : keyed;
}

std::string key_variable_for(const Provider& provider) {
    std::string own = own_key_variable(provider);
    if (own.empty()) {
        throw Halt{{FailureKind::Auth, fmt::format("there is no key for {}", provider.name),
                    fmt::format("Set {}, or name another provider's model.{}", provider.keys[0],
                                about_shared_key())}};
    }
    return own;
}

void read_reasoning(Settings& settings) {
    const std::string word = fold_case(variable(thinking_variable));
    if (word == "off" || word == "disabled" || word == "0") {
        settings.reasoning = Reasoning::Off;
    } else if (word == "adaptive") {
        settings.reasoning = Reasoning::Adaptive;
    } else if (!word.empty()) {
        settings.reasoning = Reasoning::Budgeted;
        settings.reasoning_tokens =
            number_in(thinking_variable, 0, "adaptive, off or a number of tokens");
    }
}

}  // namespace

Settings settings_for(const AttemptSpec& spec) {
    Settings settings{.model = spec.model.empty() ? "sonnet" : spec.model};
    settings.provider = choose_provider(settings.model);
    if (settings.provider == nullptr) {
        throw Halt{{FailureKind::Auth, "there is no key whose provider is known",
                    fmt::format("Set one of {}.{}", fmt::join(key_variables(), ", "),
                                about_shared_key())}};
    }
    const Provider& provider = *settings.provider;
    if (provider_in_front_of(settings.model) != nullptr) {
        settings.model.erase(0, provider.name.size() + 1);
    }
    if (const auto tier = provider.tiers.find(settings.model); tier != provider.tiers.end()) {
        settings.model = tier->second;
    }
    settings.key_variable = key_variable_for(provider);
    settings.key = variable(settings.key_variable);
    settings.url = variable(provider.url_variable);
    settings.url.erase(settings.url.find_last_not_of('/') + 1);
    if (settings.url.empty()) {
        settings.url = "https://" + provider.host + provider.path;
    }
    settings.effort = spec.equipment ? spec.equipment->effort : "";
    read_reasoning(settings);
    settings.max_output_tokens = number_in("SQUADS_API_MAX_OUTPUT_TOKENS", 16'384);
    settings.max_reads = number_in("SQUADS_API_MAX_READS", 200);
    settings.max_context_bytes = number_in("SQUADS_API_MAX_CONTEXT_BYTES", 400'000);
    settings.cache = number_in("SQUADS_API_CACHE", 1, "0 or 1") != 0;
    return settings;
}

}  // namespace squads::api
