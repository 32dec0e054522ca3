#include "reports.hpp"

#include "feed.hpp"
#include "intake.hpp"

namespace squads::ledger {
namespace {

// A transcript has the time of a reply's first block, and telemetry that of its end.
constexpr std::int64_t longest_reply_ms = 3'600'000;

struct Written {
    std::int64_t key = 0;
    std::int64_t at = 0;
    std::int64_t output = 0;
};

using PromptSize = std::array<std::int64_t, 3>;
using Unpaired = std::map<PromptSize, std::vector<Written>>;

PromptSize prompt_size(const Tokens& tokens) {
    return {tokens.input, tokens.cache_write, tokens.cache_read};
}

// Takes the nearest in time out of `calls`, and returns its key.
std::optional<std::int64_t> take_twin(std::vector<Written>& calls, const Report& report,
                                      bool same_output) {
    const auto distance = [&](const Written& call) {
        return same_output && call.output != report.tokens.output ? INT64_MAX
                                                                  : std::abs(call.at - report.at);
    };
    const auto nearest = std::ranges::min_element(calls, {}, distance);
    if (nearest == calls.end() || distance(*nearest) > longest_reply_ms) {
        return std::nullopt;
    }
    const std::int64_t key = nearest->key;
    calls.erase(nearest);
    return key;
}

}  // namespace

Reports reports_of(Store& store, Name session) {
    Reports reports;
    for (Query row = store.database.query(
             "SELECT * FROM reports WHERE session = ? ORDER BY at, key", session);
         row.next();) {
        reports.alone.push_back({row.integer(2), read_account(row, 3), read_tokens(row, 8)});
    }
    if (reports.alone.empty()) {
        return reports;
    }
    Unpaired written;
    for (Query row = store.database.query("SELECT * FROM calls WHERE session = ?", session);
         row.next();) {
        const Tokens tokens = read_tokens(row, 7);
        written[prompt_size(tokens)].push_back({row.integer(1), row.integer(2), tokens.output});
    }
    // A transcript's record may have been written before the reply had ended.
    for (const bool same_output : {true, false}) {
        for (const Report& report : std::exchange(reports.alone, {})) {
            if (const auto key =
                    take_twin(written[prompt_size(report.tokens)], report, same_output)) {
                reports.paired[*key] = report;
            } else {
                reports.alone.push_back(report);
            }
        }
    }
    return reports;
}

Reply record_calls(const Host& host, const ReportedCalls& request) {
    try {
        Store store(host.places().state);
        Intake intake(host, store);
        for (const ReportedCall& call : request.calls) {
            intake.add(call);
        }
        intake.adopt_lost_worktrees();
        intake.commit();
        return {};
    } catch (const Error& error) {
        throw with_remedy(error, host.places());
    }
}

}  // namespace squads::ledger
