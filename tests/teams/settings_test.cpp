#include "team.hpp"

namespace squads::testing {
namespace {

using Settings = TeamTest;

TEST_F(Settings, AVariableBeatsTheProjectWhichBeatsTheUser) {
    const auto budget = [&] { return json({"swarm", "A goal", "--dry-run"})["budgetUsd"]; };
    EXPECT_EQ(budget(), 10);
    write(home / ".squad/config.yaml", read(home / ".squad/config.yaml") + "team: {budget: 4}\n");
    EXPECT_EQ(budget(), 4);
    write(".squad/config.yaml", "team:\n  budget: 3\n");
    EXPECT_EQ(budget(), 3);
    variables["PI_TEAMS_BUDGET"] = "2";
    EXPECT_EQ(budget(), 2);
    variables["INDUS_TEAMS_BUDGET"] = "1";
    EXPECT_EQ(budget(), 1);
}

TEST_F(Settings, ABadOneIsRefusedWithItsPlaceAndATeamCanStillBeStopped) {
    ok({"spawn", "alice"});
    write(".squad/config.yaml", "team:\n  style: pirate\n  budgte: 3\n");
    refused({"spawn"}, "config.yaml:3: unknown key 'budgte'");
    ok({"shutdown"});
    write(".squad/config.yaml", "team: {hooks: 7}\n");
    refused({"spawn"}, "hooks");
    write(".squad/config.yaml", "");
    variables["INDUS_TEAMS_DEFAULT_AUTO_CLAIM"] = "maybe";
    refused({"spawn"}, "error: the variable 'INDUS_TEAMS_DEFAULT_AUTO_CLAIM'");
}

TEST_F(Settings, AutoClaimCanBeTurnedOff) {
    variables["INDUS_TEAMS_DEFAULT_AUTO_CLAIM"] = "0";
    ok({"spawn", "alice"});
    ok({"task", "add", "Nobody's"});
    ok({"task", "add", "alice: Hers"});
    ASSERT_TRUE(becomes("2", "completed"));
    EXPECT_EQ(task("1")["status"], "pending");
}

TEST_F(Settings, TheCeilingAndTheStallLimitStopATask) {
    script("1", "sleep 60");
    for (const auto& [key, code] : {std::pair{"timeoutSec", "timeout"}, {"stuckSec", "stalled"}}) {
        write(".squad/config.yaml", fmt::format("team: {{{}: 0.3, maxRetries: 0}}\n", key));
        ok({"spawn", "alice"});
        ok({"task", "add", "Slow"});
        ASSERT_TRUE(becomes("1", "failed"));
        EXPECT_EQ(task("1")["errorCode"], code);
        ok({"cleanup"});
    }
}

TEST_F(Settings, AStyleNamesTeammates) {
    ok({"style", "pirate"});
    EXPECT_THAT(ok({"spawn"}), HasSubstr("Matey bonny has come aboard"));
    EXPECT_EQ(data({"spawn", "shared"})["name"], "flint");
    variables["INDUS_TEAMS_STYLE"] = "soviet";
    EXPECT_THAT(ok({"status"}), HasSubstr("Comrade flint"));
    refused({"style", "pirat"}, "Did you mean 'pirate'");
}

TEST_F(Settings, ACustomStyleExtendsAnother) {
    write(home / ".indusagi/agent/teams/_styles/navy.json",
          R"({"extends": "pirate", "strings": {"memberPrefix": "Ensign ", "teamNoun": "fleet"},
              "naming": {"autoNameStrategy": {"kind": "pool", "pool": ["Horatio N"]}}})");
    ok({"style", "navy"});
    EXPECT_THAT(ok({"spawn"}), HasSubstr("Ensign Horatio-N has come aboard"));
    EXPECT_EQ(data({"spawn"})["name"], "matey-1");
    ok({"style", "init", "mine", "--extends", "navy"});
    refused({"style", "init", "mine"}, "exists");
    EXPECT_THAT(ok({"style"}), HasSubstr("mine"));
    write(".squad/styles/navy.yaml", "extends: mine\n");
    refused({"style", "mine"}, "circle");
}

TEST_F(Settings, ChoosingAStyleChangesNothingElse) {
    for_seeds(40, [&](Dice& dice) {
        const std::string indent(one_of<size_t>(dice, {2, 4}), ' ');
        const std::string budget = indent + "budget: 3 # low\n";
        const std::string style = indent + "style: soviet\n";
        const std::string hooks = indent + "hooks:\n" + indent + indent + "enabled: false\n";
        const std::string before =
            dice.text({"# A note\n", "\n"}, 2) + (dice.one_in(2) ? "style: x\n" : "");
        const std::string after = dice.one_in(2) ? "other:\n  style: y\n" : "";
        const std::string text =
            before +
            one_of<std::string>(
                dice, {"", "team:\n", "team: # ours\n" + budget, "team:\n" + style + budget,
                       "team:\n" + hooks + "\n" + style}) +
            after;
        const auto saved = [&, crlf = dice.one_in(3)](const std::string& lines) {
            return crlf ? replace_all(lines, "\n", "\r\n") : lines;
        };
        write(".squad/config.yaml", saved(text));
        ok({"style", "pirate"});
        EXPECT_EQ(data({"style"})["style"], "pirate") << text;
        const std::string now = read(".squad/config.yaml");
        for (const std::string_view line : split(text, '\n')) {
            EXPECT_THAT(now, HasSubstr(saved(replace_all(std::string(line), "soviet", "pirate"))));
        }
    });
    write(".squad/config.yaml", "team: {budget: 3}\n");
    ok({"style", "pirate"});
    EXPECT_EQ(json({"swarm", "A goal", "--dry-run"})["budgetUsd"], 3);
}

}  // namespace
}  // namespace squads::testing
