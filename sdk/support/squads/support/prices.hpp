// What tokens cost, for calls that the assistant has not priced itself.
#pragma once

#include <map>
#include <squads/host.hpp>
#include <squads/money.hpp>

namespace squads {

// Dollars for a million tokens, which is micro-dollars for one.
struct Rates {
    double input = -1;  // These two must be given.
    double output = -1;
    std::optional<double> cache_write;  // Each of these is the input rate if not given.
    std::optional<double> cache_write_hour;
    std::optional<double> cache_read;
    SQUADS_FIELDS(input, output, cache_write, cache_write_hour, cache_read)
};

struct LongContext {
    std::int64_t above = 0;  // Tokens in the prompt of one call.
    Rates rates;
    SQUADS_FIELDS(above, rates)
};

struct ModelPrice {
    Rates rates;
    std::optional<LongContext> long_context;
    SQUADS_FIELDS(rates, long_context)
};

class Prices {
public:
    struct Quote {
        Micros cost;
        bool known;  // If not, it is at the dearest known rates: an unpriced model is never free.
    };

    explicit Prices(std::map<std::string, ModelPrice> models);

    // The shipped prices.json, then the user's.
    static Prices load(const Places& places);

    // `one_call` is false for a sum of calls, whose prompts' sizes cannot be told.
    Quote quote(std::string_view model, const Tokens& tokens, bool one_call) const;

    // The same in two steps, as finding a model is the slow one. It is null if it has no price.
    const ModelPrice* find(std::string_view model) const;
    Quote quote(const ModelPrice* price, const Tokens& tokens, bool one_call) const;

private:
    std::map<std::string, ModelPrice> models_;
    Rates dearest_;
};

}  // namespace squads
