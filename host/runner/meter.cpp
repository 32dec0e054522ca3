#include "runner/meter.hpp"

namespace squads::runner {

Meter::Entry Meter::price(const Usage& usage, const Prices& prices, bool one_call) const {
    if (!paid_) {
        return {usage.model, {.tokens = usage.tokens}, usage.finished};
    }
    const Prices::Quote quote = usage.cost_micros
                                    ? Prices::Quote{*usage.cost_micros, true}
                                    : prices.quote(usage.model, usage.tokens, one_call);
    return {usage.model,
            {std::max<Micros>(quote.cost, 0), !quote.known || !usage.finished, usage.tokens},
            usage.finished};
}

void Meter::count(const Entry& entry, int times) {
    journal::Consumption& sum = bill_[entry.model];
    sum.cost += times * entry.spend.cost;
    sum.tokens.add(entry.spend.tokens, times);
    estimates_ += entry.spend.estimated ? times : 0;
}

void Meter::record(const Usage& usage, const Prices& prices) {
    const Entry entry = price(usage, prices, true);
    if (const auto earlier = calls_.find(usage.call); earlier != calls_.end()) {
        count(std::exchange(earlier->second, entry), -1);
    } else {
        ++bill_[entry.model].calls;
        if (!usage.call.empty()) {
            calls_.emplace(usage.call, entry);
        }
    }
    count(entry, 1);
}

void Meter::record(const Statement& statement, const Prices& prices) {
    std::erase_if(calls_, [](const auto& call) { return call.second.finished; });
    estimates_ = 0;
    for (auto& [model, sum] : bill_) {
        sum = {.calls = sum.calls};
    }
    for (const auto& [id, entry] : calls_) {
        count(entry, 1);
    }
    for (const Usage& model : statement.models) {
        count(price(model, prices, false), 1);
    }
    // A statement counts no calls, and may spell a model otherwise than its calls did.
    for (auto& [model, sum] : bill_) {
        if (!statement.models.empty() && sum == journal::Consumption{.calls = sum.calls}) {
            const std::int64_t calls = std::exchange(sum.calls, 0);
            bill_[statement.models.front().model].calls += calls;
        }
    }
}

journal::Spend Meter::total() const {
    journal::Spend total{.estimated = estimates_ > 0};
    for (const auto& [model, sum] : bill_) {
        total.cost += sum.cost;
        total.tokens.add(sum.tokens);
    }
    return total;
}

}  // namespace squads::runner
