// A project with something of everything in it: the files of a small web shop's team.
#pragma once

#include <squads/support/format.hpp>

#include "client/client.hpp"
#include "support/repository.hpp"
#include "trackers/servers/tracker_server.hpp"

namespace squads::testing {

inline constexpr const char* invoice_plan = R"(# Pay by invoice

## Story Goal

A business customer can choose **invoice** at checkout, and has 30 days to pay.

## Context

1. `src/checkout.js` chooses the payment method.

| Method | Charged | Needs |
|---|---:|---|
| Card | At once | A card token |
| Invoice | In 30 days | A company number |

## Implementation tasks

### 1. Add the invoice method

Create file: `src/invoice.js`

```js
export const dueDate = (order) => addDays(order.placedAt, 30);
```

### 2. Describe it for customers

Create file: `PAYING.md`

## Done Criteria

- [ ] An order can be placed without a card.
)";

class Shop : public RepositoryTest {
protected:
    Shop() {
        write(home / ".squad/config.yaml",
              "backend: claude\nbackends: {worker: {command: worker}}\n");
        write(".squad/config.yaml", "# Ours\nproject: {name: Harbour Shop}\n");
        write("src/checkout.js",
              "import { chargeCard } from './card.js';\n\nexport function pay(order) {\n  return "
              "chargeCard(order);\n}\n");
        check("true");
        jira.connect(*this);
        jira.add({.title = "Pay by invoice",
                  .description = "Business customers want to pay by invoice, within 30 days.",
                  .labels = {"checkout"}});
        jira.add({.title = "The cart forgets its coupon after a login", .type = "Bug"});
        jira.add({.title = "Show delivery dates on the product page", .labels = {"shipping"}});
        jira.add({.title = "Export orders as CSV", .open = false});
    }

    void TearDown() override {}

    void browse(const std::string& script, const Words& arguments = {}) {
        const Result result = Console(*this).browse(script, arguments);
        EXPECT_EQ(result.exit, 0) << result.out << result.err;
    }

    void add_stories() {
        for (const auto& [feature, title] : std::vector<std::pair<std::string, std::string>>{
                 {"checkout", "Save a card for next time"},
                 {"checkout", "Apply a gift card"},
                 {"search", "Forgive typing mistakes"},
                 {"search", "Filter by size and colour"}}) {
            json({"new-story", feature, "--title", title, "--description",
                  "Customers ask for this more than for anything else."});
        }
        const std::string plan =
            replace_all(invoice_plan, "# Pay by invoice", "# Apply a gift card");
        write(".squad/plans/checkout/01-story-apply-a-gift-card.md",
              replace_all(replace_all(plan, "invoice", "gift-card"), "30 days", "a year"));
    }

    void add_squads() {
        json({"init"});
        write(".agents/squads/growth/SQUAD.md",
              "# Growth\n\n## Mission\n\nTurn more visits into orders.\n\n## Goals\n\n- [x] Add "
              "reviews to product pages\n- [ ] Cut abandoned carts to 55%\n");
        json({"goal", "set", "engineering", "Bring the checkout under 300 ms"});
        json({"goal", "progress", "growth", "2", "40% the reminder mail is live"});
        json({"learn",
              "The payment gateway retries for 24 hours, so each webhook must be idempotent", "-s",
              "engineering"});
        json({"learn", "Prices are whole cents; a float in the payment code fails review", "-s",
              "engineering"});
        json({"learn", "Half of all abandoned carts stop at the payment step", "-s", "growth"});
    }

    // As squad-kit leaves them, with the transcripts of a month's work by hand.
    void add_history() {
        Dice dice(4);
        constexpr std::int64_t day_ms = 86'400'000;
        std::string transcript;
        for (int day = 1; day < 30; ++day) {
            const std::string at = format_iso_time(now_ms() - day * day_ms);
            for (const char* model : {"claude-sonnet-4-5", "claude-haiku-4-5", "claude-opus-4-5"}) {
                const Json usage{{"input_tokens", dice.below(90'000)},
                                 {"output_tokens", dice.below(day % 7 < 2 ? 9000 : 120'000)},
                                 {"cache_read_input_tokens", dice.below(900'000)}};
                const Json message{{"id", at + model}, {"model", model}, {"usage", usage}};
                transcript += to_text(Json{{"type", "assistant"},
                                           {"timestamp", at},
                                           {"cwd", project},
                                           {"sessionId", "by-hand"},
                                           {"requestId", at + model},
                                           {"message", message}}) +
                              "\n";
            }
            if (day <= 12) {
                add_record(fmt::format("kit{:02}-0123", day), at, dice);
            }
        }
        write(home / ".claude/projects/shop/by-hand.jsonl", transcript);
        write(".squad/runs/kit01-0123.events.jsonl",
              R"({"kind":"stage_started","stage":"draft"}
{"kind":"thinking_block_stopped","durationMs":2100,"chars":900}
{"kind":"assistant_text","delta":"Reading the search index first."}
)");
    }

    TrackerServer jira{Service::JiraCloud};

private:
    void add_record(const std::string& id, const std::string& at, Dice& dice) const {
        const Json stats{{"inputTokens", 3000 + dice.below(9000)},
                         {"outputTokens", 900 + dice.below(3000)},
                         {"cacheHitRatio", 0.5 + static_cast<double>(dice.below(45)) / 100}};
        Json record{{"provider", "anthropic"},
                    {"model", "claude-sonnet-4-5"},
                    {"feature", "search"},
                    {"storyId", "forgive-typing-mistakes"},
                    {"startedAt", at},
                    {"stats", stats},
                    {"success", !dice.one_in(6)},
                    {"durationMs", 20'000 + dice.below(70'000)}};
        if (id != "kit01-0123") {
            record["authMode"] = dice.one_in(2) ? "subscription" : "api-key";
        }
        write(".squad/runs/" + id + ".json", record.dump());
    }
};

}  // namespace squads::testing
