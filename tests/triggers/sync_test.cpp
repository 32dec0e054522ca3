// Reading triggers, and what only a sync can change.
#include "trigger_fixture.hpp"

namespace squads::testing {
namespace {

TEST_F(Triggers, ReadsFrontMatterAndFencedBlocksAsPeopleSaveThem) {
    write(squad_file, "\uFEFF" + replace_all(R"(---
Triggers:
  - name: Weekly
    condition: cron: 0 7 * * 2
    Cooldown: 90 Min
---
## Triggers

```yaml
triggers:
  - name: ci
    condition: "event: CI.failed"
    enabled: false
```

### Daily Routines

```yaml
# The morning's.
- name: standup
  schedule: */5 9 * * 1-5
  agents: [lead, cost-tracker]
```

## Notes

```yaml
- name: not-one
```
)",
                                             "\n", "\r\n"));
    EXPECT_EQ(json({"trigger", "list"})[0]["synced"], false);
    EXPECT_FALSE(fs::exists(home / ".local/state/squads/triggers"));
    succeeds({"trigger", "sync"});
    const Json list = json({"trigger", "list", "OPS"});
    ASSERT_EQ(list.size(), 3) << list;
    EXPECT_EQ(list[0]["cooldownSec"], 5400);
    EXPECT_EQ(list[0]["condition"], "0 7 * * 2");
    EXPECT_EQ(list[1]["condition"], "ci.failed");
    EXPECT_EQ(list[1]["enabled"], false);
    EXPECT_EQ(list[2]["condition"], "*/5 9 * * 1-5");
    EXPECT_EQ(list[2]["agents"].size(), 2);
}

TEST_F(Triggers, SyncNamesEveryFaultWithItsLineAndChangesNothing) {
    sync("  - {name: kept, condition: 'event: a'}\n");
    write(squad_file, R"(---
triggers:
  - {name: a, schedule: "0 25 * * *"}
  - {name: b, schedule: "@daily", cooldown: 6 horus}
  - {name: c, schedule: "@daily", agent: nobody}
  - {name: d, schedule: "@daily", cooldwon: 1h}
  - {name: e, schedule: "@daily", priority: 11}
  - {name: f}
  - {name: ../g, schedule: "@daily"}
  - {name: h, schedule: "@daily"}
---
## Routines
```yaml
- name: H
  schedule: "@daily"
- name: i
  schedule: "07:00"
```
)");
    const Result result = squads({"trigger", "sync"});
    EXPECT_EQ(result.exit, 2);
    for (const char* fault :
         {":3: trigger 'a': the hour must be from 0 to 23", ":4: trigger 'b': '6 horus' is not a",
          ":5: trigger 'c':", ":6: unknown key 'cooldwon'", ":7: trigger 'e': 'priority'",
          ":8: trigger 'f': it needs", ":9: '../g' cannot", ":14: the squad has two",
          ":17: trigger 'i': '07:00' is not"}) {
        EXPECT_THAT(result.err, HasSubstr(std::string("ops/SQUAD.md") + fault));
    }
    succeeds({"trigger", "emit", "a"});
    EXPECT_THAT(fired_and_done(), ElementsAre("ops/kept"));
}

TEST_F(Triggers, WhatIsIgnoredIsNamedAndTheRestSyncs) {
    write(squad_file, R"(---
triggers:
  - name: a
    owner: maria
    condition: SELECT value FROM latest_metrics WHERE name = 'Build_Secs'
---
## Triggers
```yaml
triggers:
  # none yet
```
```yaml
routines:
  - name: b
    schedule: "@daily"
```
## Notes
triggers:
  - name: c
)");
    const Result result = succeeds({"trigger", "sync"});
    EXPECT_THAT(result.out, HasSubstr("2 triggers synced"));
    EXPECT_THAT(split(trim(result.err), '\n'),
                ElementsAre(HasSubstr("SQUAD.md:4: unknown key 'owner'"),
                            HasSubstr("SQUAD.md:5: trigger 'a': no metric is called 'Build_Secs'"),
                            HasSubstr("SQUAD.md:8: the block has no list"),
                            HasSubstr("SQUAD.md:18: this list is ignored")));
    declare("  - {name: a, schedule: '@daily', disabled: true}\n");
    EXPECT_THAT(squads({"trigger", "sync"}).err, HasSubstr("Did you mean 'enabled'?"));
}

TEST_F(Triggers, CooldownsTakeFractionsAndSeveralUnits) {
    const auto with = [](const char* cooldown) {
        return fmt::format("  - {{name: a, schedule: '@daily', cooldown: '{}'}}\n", cooldown);
    };
    for (const char* cooldown : {"1.5h", "1h30m", "1 Hour 30 minutes", "5400s"}) {
        sync(with(cooldown));
        EXPECT_EQ(json({"trigger", "list"})[0]["cooldownSec"], 5400) << cooldown;
    }
    for (const char* cooldown :
         {"", "90", "h", "1h30", "-1h", "1,5h", "1e3s", "nan s", "1 m min"}) {
        declare(with(cooldown));
        EXPECT_THAT(squads({"trigger", "sync"}).err, HasSubstr("is not a cooldown")) << cooldown;
    }
}

TEST_F(Triggers, ScrambledBlocksAreReadOrRefused) {
    Dice dice(3);
    for (int round = 0; round < 40; ++round) {
        write(squad_file, "## Triggers\n" + dice.text({"```yaml\n", "```\n", "- name: a\n",
                                                       "  schedule: ", "'@daily'\n", "triggers:\n",
                                                       "  cooldown: 1", "h\n", "\n",
                                                       "### Routines\n", "---\n", "[", "    "},
                                                      12));
        const Result result = squads({"trigger", "sync", "-d"});
        EXPECT_TRUE(result.exit == 0 ||
                    (result.exit == 2 && result.err.find("SQUAD.md:") != result.err.npos))
            << read(squad_file) << result.err;
    }
}

TEST_F(Triggers, SqliteStopsStatementsThatWriteOrNeverEnd) {
    succeeds({"metric", "set", "kept", "1"});
    expect_refused({{"DELETE FROM metric_values RETURNING 1", "only be a SELECT"},
                    {"SELECT 0; DROP TABLE metric_values", "one statement"},
                    {"VACUUM INTO 'copy.db'", "only be a SELECT"},
                    {"ATTACH 'copy.db' AS other", "only be a SELECT"},
                    {"PRAGMA user_version", "only be a SELECT"},
                    {"-- nothing", "only be a SELECT"},
                    {"SELECT name FROM latest_metrics", "neither a boolean"},
                    {"SELEC 1", "syntax error"},
                    {"SELECT valu FROM latest_metrics", "valu"},
                    {"WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT 0 FROM n",
                     "stopped after"}});
    EXPECT_EQ(json({"metric", "list"})[0]["name"], "kept");
    EXPECT_FALSE(has("copy.db"));
}

TEST_F(Triggers, OnlyWhatIsSyncedFires) {
    declare("  - {name: a, condition: SELECT 1}\n");
    const Result unsynced = squads({"trigger", "tick"});
    EXPECT_EQ(unsynced.exit, 1);
    EXPECT_THAT(unsynced.err, HasSubstr("no triggers of " + project.string()));
    EXPECT_EQ(squads({"trigger", "fire", "a"}).exit, 2);

    sync("  - {name: a, condition: SELECT 0}\n");
    declare("  - {name: a, condition: SELECT 1}\n  - {name: b, condition: SELECT 1}\n");
    EXPECT_THAT(fired(), IsEmpty());
    const Json list = json({"trigger", "list"});
    EXPECT_EQ(list[0]["condition"], "SELECT 0");
    EXPECT_EQ(list[0]["change"], "changed");

    succeeds({"trigger", "disable", "A"});
    succeeds({"trigger", "sync"});
    EXPECT_THAT(fired_and_done(), ElementsAre("ops/b"));
    succeeds({"trigger", "enable", "ops/a"});
    EXPECT_THAT(fired_and_done(), ElementsAre("ops/a"));
}

TEST_F(Triggers, AnAgentCannotSyncOrFire) {
    sync("  - {name: a, condition: SELECT 0}\n");
    write("inside", fmt::format("for verb in sync tick 'fire a' 'enable a' 'emit e'; do\n"
                                "env -u SQUADS_RUN_ID {} trigger $verb; done 2>&1 | grep -c "
                                "'an agent of a run cannot'",
                                shell_quote(program)));
    succeeds({"run", "ops"});
    EXPECT_EQ(read("inside.out"), "5\n");
}

TEST_F(Triggers, ResultsShowMetricsAgainstGoals) {
    write(squad_file,
          "## Goals\n- **Build faster** — metric: Build_Secs | target: 60\n"
          "- [ ] Spend less [metrics: daily_cost_usd, churn]\n");
    succeeds({"metric", "set", "build_secs", "120"});
    succeeds({"metric", "set", "BUILD_SECS", "84.5"});
    for (const char* value : {"12%", "nan", "1,5", ""}) {
        EXPECT_EQ(squads({"metric", "set", "build_secs", value}).exit, 2) << value;
    }
    EXPECT_EQ(squads({"metric", "set", "daily_cost_usd", "0"}).exit, 2);
    const Json metrics = json({"results"})["metrics"];
    ASSERT_EQ(metrics.size(), 3);
    EXPECT_EQ(metrics[0]["value"], 84.5);
    EXPECT_EQ(metrics[1]["value"], 0);
    EXPECT_EQ(metrics[2]["value"], nullptr);
    EXPECT_THAT(one_line(squads({"results"}).out), HasSubstr("Build_Secs 84.5 60 today"));

    variables["SQUADS_DATABASE_URL"] = "postgresql://127.0.0.1:1/none";
    EXPECT_THAT(succeeds({"results"}).err, HasSubstr("metrics are left out"));
}

}  // namespace
}  // namespace squads::testing
