#include <squads/support/prices.hpp>

#include <fmt/format.h>

#include <ranges>
#include <squads/support/files.hpp>

namespace squads {
namespace {

struct PriceFile {
    std::map<std::string, ModelPrice> models;
    SQUADS_FIELDS(models)
};

Micros cost_at(const Rates& rates, const Tokens& tokens) {
    const auto part = [&](std::int64_t count, std::optional<double> rate) {
        return static_cast<double>(count) * rate.value_or(rates.input);
    };
    return std::llround(part(tokens.input, rates.input) + part(tokens.output, rates.output) +
                        part(tokens.cache_write - tokens.cache_write_hour, rates.cache_write) +
                        part(tokens.cache_write_hour, rates.cache_write_hour) +
                        part(tokens.cache_read, rates.cache_read));
}

bool is_sound(const Rates& rates) {
    return std::min({rates.input, rates.output, rates.cache_write.value_or(0),
                     rates.cache_write_hour.value_or(0), rates.cache_read.value_or(0)}) >= 0;
}

// Providers dress a name up, as in us.anthropic.NAME-20250929-v1:0, NAME@20250929 and NAME[1m].
bool is_spelling_of(std::string_view model, std::string_view name) {
    const size_t at = model.find(name);
    if (at == std::string_view::npos || (at > 0 && model[at - 1] != '.' && model[at - 1] != '/')) {
        return false;
    }
    const std::string_view rest = model.substr(at + name.size());
    return rest.empty() || rest.starts_with("-20") || rest.starts_with("-v1") ||
           rest.starts_with('@') || rest.starts_with('[');
}

}  // namespace

Prices::Prices(std::map<std::string, ModelPrice> models) : models_(std::move(models)) {
    for (const auto& [name, price] : models_) {
        const Rates& rates = price.rates;
        dearest_ = {std::max(dearest_.input, rates.input), std::max(dearest_.output, rates.output),
                    std::max(dearest_.cache_write, rates.cache_write),
                    std::max(dearest_.cache_write_hour, rates.cache_write_hour),
                    std::max(dearest_.cache_read, rates.cache_read)};
    }
}

Prices Prices::load(const Places& places) {
    std::map<std::string, ModelPrice> models;
    for (const fs::path& folder : {places.user, places.data}) {
        const fs::path path = folder / "prices.json";
        if (folder == places.user && !is_file(path)) {
            continue;
        }
        try {
            models.merge(from_text<PriceFile>(read_file(path, max_input_bytes)).models);
        } catch (const Json::exception& error) {
            const std::string_view cause = error.what();  // It begins "[json.exception.ID] ".
            throw invalid("syntax",
                          fmt::format("{}: {}", path.string(), cause.substr(cause.find(' ') + 1)),
                          R"(Correct or remove it. Its form is {"models": {"NAME": {"rates": )"
                          R"({"input": 1, "output": 5}}}}.)");
        }
        for (const auto& [name, price] : models) {
            if (!is_sound(price.rates) ||
                (price.long_context && !is_sound(price.long_context->rates))) {
                throw invalid(
                    "bad_value",
                    fmt::format(
                        "{}: '{}' needs 'rates' with an 'input' and an 'output', and none below 0",
                        path.string(), name));
            }
        }
    }
    return Prices(std::move(models));
}

const ModelPrice* Prices::find(std::string_view model) const {
    const std::string dashed = replace_all(std::string(model), ".", "-");
    // Backwards, so that a dated name comes before the name that it begins with.
    for (const auto& [name, price] : models_ | std::views::reverse) {
        // Copilot writes claude-opus-5.5 for claude-opus-5-5.
        if (is_spelling_of(model, name) || is_spelling_of(dashed, name)) {
            return &price;
        }
    }
    return nullptr;
}

Prices::Quote Prices::quote(std::string_view model, const Tokens& tokens, bool one_call) const {
    return quote(find(model), tokens, one_call);
}

Prices::Quote Prices::quote(const ModelPrice* price, const Tokens& tokens, bool one_call) const {
    if (price == nullptr) {
        return {cost_at(dearest_, tokens), false};
    }
    const std::int64_t prompt = tokens.input + tokens.cache_write + tokens.cache_read;
    const std::optional<LongContext>& dearer = price->long_context;
    return {cost_at(one_call && dearer && prompt > dearer->above ? dearer->rates : price->rates,
                    tokens),
            true};
}

}  // namespace squads
