// Reading, extending and writing recipes.
#include "recipe.hpp"

#include "unit/checks.hpp"
#include "writer.hpp"

namespace squads::testing {
namespace {

using recipes::Recipe;

Recipe recipe_from(std::string text, Document::Syntax syntax = Document::Syntax::Yaml,
                   const char* file = "r") {
    return recipes::read_recipe({file, normalise_text(std::move(text), file), syntax});
}

// `steps` begins on line 3.
Recipe recipe_with(const std::string& steps, const char* file = "r") {
    return recipe_from("name: r\nagents:\n" + steps, Document::Syntax::Yaml, file);
}

Problem steps_refusal(const std::string& steps) {
    return refusal_of([&] { recipes::compile_steps(recipe_with(steps), ""); });
}

// Everything that a recipe says, for comparing.
std::string content_of(const Recipe& recipe) {
    Json content = Json::array(
        {recipe.name, recipe.description, recipe.headline, recipe.backends, recipe.budget});
    for (const recipes::Step& step : recipe.steps) {
        content.push_back({{"task", step.task}, {"prompt", step.prompt}});
    }
    return content.dump(1, ' ', true, Json::error_handler_t::replace);
}

std::string awkward_text(Dice& dice) {
    std::string text;
    while (trim(text).empty()) {
        text = dice.text(awkward_pieces(), dice.one_in(2) ? 2 : 8);
    }
    return dice.one_in(3) ? text + "\n" : text;
}

Words awkward_texts(Dice& dice) {
    Words texts(dice.below(3));
    std::ranges::generate(texts, [&] { return awkward_text(dice); });
    return texts;
}

std::optional<std::int64_t> perhaps_a_number(Dice& dice, size_t least, size_t most) {
    return dice.one_in(2) ? std::nullopt
                          : std::optional<std::int64_t>(least + dice.below(most - least + 1));
}

recipes::Step random_step(Dice& dice, const Field& source) {
    recipes::Step step{.task = {.name = awkward_text(dice),
                                .role = dice.text(awkward_pieces(), 3),
                                .depends_on = awkward_texts(dice),
                                .timeout_ms = perhaps_a_number(dice, 0, 20'000),
                                .retries = perhaps_a_number(dice, 0, 1000)},
                       .source = source};
    if (dice.one_in(3)) {
        step.task.command = awkward_text(dice);
        return step;
    }
    step.prompt = awkward_text(dice);
    step.task.backends = awkward_texts(dice);
    step.task.model = dice.one_in(2) ? awkward_text(dice) : "";
    step.task.permissions = one_of<std::optional<Permissions>>(
        dice, {std::nullopt, Permissions::Read, Permissions::Edit, Permissions::Full});
    step.task.allowed_tools = awkward_texts(dice);
    step.task.cap_micros = perhaps_a_number(dice, 1, dice.one_in(2) ? 100 : 50'000'000);
    return step;
}

Recipe random_recipe(Dice& dice, const Field& source) {
    Recipe recipe{.name = awkward_text(dice),
                  .description = dice.text(awkward_pieces(), 3),
                  .headline = dice.text(awkward_pieces(), 3),
                  .backends = awkward_texts(dice),
                  .budget = perhaps_a_number(dice, 1, 50'000'000)};
    for (size_t count = 1 + dice.below(3); count > 0; --count) {
        recipe.steps.push_back(random_step(dice, source));
    }
    return recipe;
}

constexpr const char* sample_recipe = R"yaml(name: sample
maxBudgetUsd: 2.5
agents:
  - &planner
    name: planner
    provider: claude
    permissions: Read
    allowedTools: ["Bash(git log *)", WebFetch]
    maxBudgetUsd: 0.25
    prompt: |
      Plan {{task}}
  - <<: *planner
    name: coder
    dependsOn: planner
    prompt: 'Do {{planner}}'
  - {name: check, dependsOn: [coder], run: true, timeoutSec: 1.5, retries: 2}
)yaml";

}  // namespace

TEST(Recipe, StepsBecomeTasksInTheEnginesUnits) {
    const Recipe recipe = recipe_from(sample_recipe);
    const std::vector<PlanTask> tasks = recipes::compile_steps(recipe, "");
    EXPECT_EQ(recipe.budget, 2'500'000);
    EXPECT_EQ(Json(tasks.at(1)), parse_json(R"json({
        "name": "coder", "dependsOn": ["planner"], "backends": ["claude"], "permissions": "read",
        "allowedTools": ["Bash(git log *)", "WebFetch"], "capMicros": 250000, "part": "plain",
        "prompt": [{"text": "Do "}, {"artifact": "planner"}]})json"));
    EXPECT_EQ(Json(tasks.at(2)), parse_json(R"({
        "name": "check", "dependsOn": ["coder"], "command": "true", "timeoutMs": 1500,
        "retries": 2, "part": "plain"})"));
}

TEST(Recipe, TimeoutIsNeitherStretchedNorRoundedAwayToNoLimit) {
    const auto timeout_ms = [](const std::string& seconds) {
        return recipe_with("- {name: a, run: x, timeoutSec: " + seconds + "}")
            .steps.at(0)
            .task.timeout_ms;
    };
    EXPECT_EQ(timeout_ms("16.1"), 16'100);
    EXPECT_EQ(timeout_ms("0.0001"), 1);
    EXPECT_EQ(timeout_ms("0"), 0);
}

TEST(Recipe, StepHasEitherAPromptOrACommand) {
    EXPECT_EQ(steps_refusal("- name: a").message,
              "r:3: step 'a': it needs a 'prompt', or a command to 'run'");
    EXPECT_EQ(steps_refusal("- name: a\n  run: make\n  permissions: read").message,
              "r:5: step 'a': a step with 'run' cannot have 'permissions'");
    EXPECT_EQ(steps_refusal("  []").message, "r:2: 'agents' needs at least one step");
}

TEST(Recipe, MistypedKeyOrChoiceIsRefusedWithTheRightOne) {
    EXPECT_EQ(steps_refusal("- {nmae: a, prompt: p}").hint, "Did you mean 'name'?");
    EXPECT_EQ(steps_refusal("- {name: a, prompt: p, permissions: raed}").hint,
              "Did you mean 'read'?");
}

TEST(Recipe, FaultBetweenStepsPointsAtTheLineToChange) {
    const std::string first = "- {name: a, prompt: p, dependsOn: b}\n";
    EXPECT_EQ(steps_refusal(first + "- {name: b, prompt: p, dependsOn: a}").message,
              "r:3: step 'a': dependency cycle: a -> b -> a");
    EXPECT_EQ(steps_refusal(first + "- name: b\n  prompt: see {{a}}").message,
              "r:5: step 'b': the placeholder {{a}} names no ancestor of this step");
    EXPECT_THAT(steps_refusal(first + "- name: b\n  run: echo {{task}}").message,
                StartsWith("r:5: step 'b': {{task}} is not filled in here"));
}

TEST(Recipe, ChildReplacesItsParentsStepsWholeAndInPlace) {
    const Recipe recipe = recipes::extend(
        recipe_with("- {name: a, prompt: old, model: opus}\n- {name: b, prompt: kept}"),
        recipe_with("- {name: c, prompt: added}\n- {name: a, prompt: new}"));
    EXPECT_EQ(content_of(recipe),
              content_of(recipe_with("- {name: a, prompt: new}\n- {name: b, prompt: kept}\n"
                                     "- {name: c, prompt: added}")));
}

TEST(Recipe, ChildInheritsOnlyWhatItDoesNotSay) {
    const Recipe recipe = recipes::extend(
        recipe_from("{name: p, backend: echo, maxBudgetUsd: 1, agents: [{name: a, run: x}]}"),
        recipe_from("{name: child, extends: p, maxBudgetUsd: 3}"));
    EXPECT_EQ(recipe.name, "child");
    EXPECT_EQ(recipe.budget, to_micros(3));
    EXPECT_THAT(recipe.backends, ElementsAre("echo"));
    EXPECT_EQ(recipe.steps.size(), 1U);
}

TEST(Recipe, FaultInAnExtendedRecipeNamesTheFileThatHasIt) {
    const auto refusal = [](const std::string& parent, const std::string& child) {
        const Recipe recipe =
            recipes::extend(recipe_with(parent, "parent"), recipe_with(child, "child"));
        return refusal_of([&] { recipes::compile_steps(recipe, ""); }).message;
    };
    EXPECT_THAT(refusal("- {name: a, run: x, dependsOn: gone}", "- {name: b, run: x}"),
                StartsWith("parent:3: step 'a': unknown dependency"));
    EXPECT_THAT(refusal("- {name: a, run: x}", "- {name: a, run: y}\n- {name: a, run: z}"),
                StartsWith("child:4: step 'a': duplicate name"));
}

TEST(Recipe, LongPromptIsWrittenAsABlock) {
    EXPECT_THAT(recipes::write_recipe(recipe_with(R"(- {name: a, prompt: "One.\nTwo.\n"})"),
                                      Document::Syntax::Yaml),
                EndsWith("prompt: |\n      One.\n      Two.\n"));
}

TEST(Recipe, AnyRecipeReadsBackAsItWasWritten) {
    const Recipe sample = recipe_from(sample_recipe);
    for_seeds(1000, [&](Dice& dice) {
        const Recipe recipe = random_recipe(dice, sample.steps.at(0).source);
        for (const auto syntax : {Document::Syntax::Json, Document::Syntax::Yaml}) {
            const std::string text = recipes::write_recipe(recipe, syntax);
            std::string read_back;
            EXPECT_NO_THROW(read_back = content_of(recipe_from(text, syntax)));
            EXPECT_EQ(read_back, content_of(recipe)) << text;
        }
    });
}

TEST(Recipe, DamagedFileIsReadOrRefusedWithALineAndNothingElse) {
    Words intruders = awkward_pieces();
    intruders.insert(intruders.end(), {"<<: ", "*planner", "&planner ", "? ", "!!", "{{", "1e999",
                                       "\\u", "\\ud800", "\xff", "\n---\n", "\n%YAML "});
    const std::string json =
        recipes::write_recipe(recipe_from(sample_recipe), Document::Syntax::Json);
    std::map<bool, int> outcomes;
    for_seeds(3000, [&](Dice& dice) {
        const bool is_json = dice.one_in(3);
        const std::string text = damaged(dice, is_json ? json : sample_recipe, intruders);
        SCOPED_TRACE(text);
        try {
            const auto syntax = is_json ? Document::Syntax::Json : Document::Syntax::Yaml;
            EXPECT_FALSE(recipes::compile_steps(recipe_from(text, syntax), "").empty());
            ++outcomes[true];
        } catch (const Error& error) {
            ++outcomes[false];
            EXPECT_EQ(error.status(), SQUADS_INVALID);
            EXPECT_THAT(error.what(), ::testing::ContainsRegex("^r:[1-9][0-9]*: "));
        } catch (const std::exception& error) {
            ADD_FAILURE() << error.what();
        }
    });
    EXPECT_GT(std::min(outcomes[true], outcomes[false]), 30) << "both must be common";
}

}  // namespace squads::testing
