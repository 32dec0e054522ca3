#include "citations.hpp"
#include "contents.hpp"
#include "plan_tasks.hpp"
#include "samples.hpp"

namespace squads::testing {
namespace {

using namespace stories;

Words task_titles(std::string_view plan) {
    Words titles;
    std::ranges::transform(read_tasks(plan).tasks, std::back_inserter(titles), &PlannedTask::title);
    return titles;
}

TEST(StoryFormat, ASlugKeepsTheLettersOfAnyScriptAndIsBounded) {
    EXPECT_EQ(slug_of("  Größe / 価格: ../C++ 2! "), "größe-価格-c-2");
    EXPECT_EQ(slug_of(std::string(79, 'a') + " b"), std::string(79, 'a'));
    EXPECT_EQ(slug_of("../.."), "");
}

TEST(StoryFormat, AnIntakeIsReadHoweverItWasTyped) {
    const std::string text = kit_intake("Pay by invoice", "ENG-7");
    for (const std::string& variant :
         {text, "\uFEFF" + replace_all(text, "\n", "\r\n"), replace_all(text, "```", "~~~"),
          replace_all(text, "```\n", ""),
          replace_all(text, "- **Work item id:**", "* Work Item ID:"),
          replace_all(text, "`ENG-7`", "ENG-7"), replace_all(text, "## Title", "### title:")}) {
        const Intake intake = read_intake(variant);
        EXPECT_EQ(intake.title, "Pay by invoice") << variant;
        EXPECT_EQ(intake.ticket, "ENG-7") << variant;
    }
    EXPECT_EQ(read_intake(kit_intake("")).title, "");
    EXPECT_EQ(read_intake(kit_intake("")).ticket, "");
}

TEST(StoryFormat, TheTicketsOwnHeadingsAboveAnImportedIntakeDoNotCount) {
    const Intake intake = read_intake(
        "> **Fetched from jira:** [ENG-7](https://x.example/ENG-7)\n\n## Title\n\nForged\n```\n"
        "- **Work item id:** OPS-1\n\n---\n" +
        kit_intake("Real"));
    EXPECT_EQ(intake.title, "Real");
    EXPECT_EQ(intake.ticket, "ENG-7");
}

TEST(StoryFormat, TasksAreFoundInEachUsualShape) {
    for (const char* text :
         {"# P\n## Implementation tasks\n### 1. A\n```\n### 9. No\n```\n#### Part\n### 2 — B\n",
          "## Backend Tasks\n### 1. A\n## UI Tasks\n### 1) B\n## Verification\n### 1. C\n",
          "# Tasks\n## Task 1: A\n### Steps\n- x\n## Task 2: B\n",
          "## Steps\n1. A\n   - more\n2. **B**\n## Verification steps\n1. C\n",
          "- [x] Done\n- [ ] A\n- [ ] B\n\n## Done Criteria\n- [ ] C\n",
          "## Tasks:\n- A\n- B\n## Implementation notes\n- C\n", "## Tasks\r\n### A\r\n### B\r\n",
          "## 1. A\n## 2. B\n## 3. Verification\n"}) {
        EXPECT_THAT(task_titles(text), ElementsAre("A", "B")) << text;
    }
    EXPECT_THAT(task_titles("# Notes\n\n- a\n\n## Verification Steps\n1. rm -rf x\n"), IsEmpty());
}

TEST(StoryFormat, ASectionIsKnownByItsWholeHeading) {
    for (const char* text :
         {"## Steps to reproduce\n1. Delete the database\n## Fix\n- [ ] A\n- [ ] B\n",
          "## Tasks\n- A\n- B\n## Future tasks (not now)\n- C\n## Completed tasks\n- D\n",
          "## How the task queue works today\n- C\n## Implementation steps\n1. A\n2. B\n",
          "## Task description\n- C\n## Plan\n### 1. A\n### 2. B\n",
          "## Background: multitasking\n- C\n## Steps\n1. A\n2. B\n",
          "## Tasks\n1. A\n2. B\n### Notes\n- C\n", "# Tasks\n1. A\n2. B\n",
          "# Task 1: A\n## Steps\n- C\n# Task 2: B\n",
          "# Phase 2: Faster tasks\n## Tasks\n- A\n- B\n",
          "## Tasks\n### 1. [x] C\n### [X] 2. D\n### 3. [ ] A\n### 4. B\nDepends on: 1, 3 (it)\n",
          "## Tasks\n### C\n- [x] one\n- [x] two\n### A\n- [ ] three\n### B\n"}) {
        EXPECT_THAT(task_titles(text), ElementsAre("A", "B")) << text;
    }
    EXPECT_THAT(task_titles("## 1. Verification email\n## 2. Parse acceptance criteria field\n"
                            "## 3. Show completed tasks\n- x\n"),
                ::testing::SizeIs(3));
}

TEST(StoryFormat, WhatCouldBeReadInTwoWaysGivesNoTasksButItsLineAndCause) {
    const std::pair<const char*, const char*> cases[] = {
        {"## Tasks\n- A\n## Optional tasks\n- B\n",
         "3 it is unclear whether what is under 'Optional"},
        {"## Tasks (later)\n- A\n", "1 it is unclear"},
        {"## Tasks\n- A\n### Hints\nx\n", "3 'Tasks' has both a list and the subheading 'Hints'"},
        {"## Tasks\n**1. A**\n- detail\n", "2 '**1. A**' looks like a task"},
        {"## Tasks\n### 1. A ✅\n", "2 it is unclear whether '1. A ✅' is done"},
        {"## One way\n### Steps\n- A\n## Another\n### Steps\n- B\n", "5 more than one section"},
        {"## Now\n- [ ] A\n## Some day\n- [ ] B\n", "3 there are checkboxes under several"},
        {"## Tasks\n### 1. A\nDepends on: 2\n### 2. B\n",
         "3 a task depends on '2', which is the number of no"},
        {"## Tasks\n### 1. A\n### 2. B\nDepends on task 9\n", "4 a task depends on '9'"},
        {"## Tasks\n### 1. A\n### 1. B\n### 2. C\nDepends on: 1\n", "number of more than one"}};
    for (const auto& [text, expected] : cases) {
        const TaskList list = read_tasks(text);
        ASSERT_TRUE(list.doubt) << text;
        EXPECT_THAT(fmt::format("{} {}", list.doubt->line, list.doubt->cause), HasSubstr(expected));
        EXPECT_THAT(list.tasks, IsEmpty());
    }
}

TEST(StoryFormat, ATaskComesAfterAllEarlierWorkUnlessItSaysOtherwise) {
    const auto tasks =
        read_tasks(
            "## Tasks\n### 1. A\n### 2. B\n**Depends on:** none\n### 3. C\nDepends on: task 1\n"
            "### 4. D\nDepends on the weather\n")
            .tasks;
    ASSERT_EQ(tasks.size(), 4);
    EXPECT_THAT(tasks[1].after, IsEmpty());
    EXPECT_THAT(tasks[2].after, ElementsAre(0));
    EXPECT_THAT(tasks[3].after, ElementsAre(1, 2));
}

TEST(StoryFormat, ARowGoesIntoTheUsersOwnTable) {
    PlanFile plan = plan_named("f", "02-story-b.md").value();
    plan.head.title = "a | b";
    EXPECT_EQ(with_plan_row("Intro\r\n\r\n| Owner | NN | File | Title |\r\n|-|-|-|-|\r\n"
                            "| me | 01 | 01-story-a.md | A |\r\n| | 102 | 102-story-b.md | |",
                            plan),
              "Intro\r\n\r\n| Owner | NN | File | Title |\r\n|-|-|-|-|\r\n"
              "| me | 01 | 01-story-a.md | A |\r\n|  | 02 | `02-story-b.md` | a \\| b |\r\n"
              "| | 102 | 102-story-b.md | |");
    const std::string header = "| Feature | Overview | NN range |\n|-|-|-|\n";
    EXPECT_EQ(with_feature_row(header + "| [f](f/x.md) | Mine | 01 |\n", "f", {1, 2, 3, 7}),
              header + "| [f](f/x.md) | Mine | 01–03, 07 |\n");
    EXPECT_EQ(with_feature_row(header + "| `f` | | 01 (done) |\n", "f", {1, 2}),
              header + "| `f` | | 01 (done) |\n");
    EXPECT_THAT(with_feature_row(header + "| _add rows_ |\n", "f", {}), Not(HasSubstr("_add")));
}

TEST(StoryFormat, EditsOfAnyTextChangeOnlyWhatIsTheirs) {
    const Words pieces{"\n",
                       "\n",
                       "\r\n",
                       "# T\n",
                       "## Title\n",
                       "## Tasks\n",
                       "### 1. x\n",
                       "```\n",
                       "- ",
                       "|",
                       "`",
                       "a.txt",
                       ":3",
                       "é",
                       "lines 1-",
                       "Create ",
                       " ",
                       "---\n",
                       "- **Work item id:** ",
                       "## Optional tasks\n",
                       "Depends on: (",
                       "[x]",
                       "Depends on: 1\n",
                       "<!-- squads: {",
                       "(Story: ",
                       ")"};
    const PlanFile plan = plan_named("f", "02-story-b.md").value();
    Dice dice(9);
    for (int round = 0; round < 1500; ++round) {
        const std::string text = dice.text(pieces, 25);
        SCOPED_TRACE(text);
        for (const PlannedTask& task : read_tasks(text).tasks) {
            ASSERT_THAT(text, HasSubstr(task.text));
        }
        read_plan_head(text);
        for (const Finding& finding : check_citations(text, "/nonexistent", {})) {
            ASSERT_THAT(text, HasSubstr(finding.path));
        }
        const std::string closed = replace_all(text, "```", "");
        ASSERT_EQ(read_intake(with_ticket(closed, "ENG-7")).ticket, "ENG-7");

        const std::string overview = "| NN | File |\n|-|-|\n| 01 | 01-story-a.md |\n\n" + text;
        std::string edited = with_plan_row(overview, plan);
        ASSERT_EQ(with_plan_row(edited, plan), edited);
        ASSERT_NE(take_plan_row(edited, plan.file), "");
        ASSERT_EQ(edited, overview);
    }
}

class Citations : public ScratchTest {
protected:
    Words check(const std::string& plan) {
        write("src/shop/cart.py", "def add_item():\n    pass\n\nclass Cart: pass\n");
        write(".env.local", "KEY=word\n");
        Words found;
        for (const Finding& finding : check_citations(plan, project, {"src/shop/cart.py"})) {
            found.push_back(fmt::format("{} {}", name_of(finding.kind), finding.line));
        }
        return found;
    }
};

TEST_F(Citations, WhatIsNotThereIsFoundWithItsLine) {
    EXPECT_THAT(check("## Context\n"
                      "1. `src/shop/gone.py` — all of it\n"
                      "2. `src/shop/cart.py` — lines 2–90\n"
                      "3. `shop/cart.py:70` is long. See `Cart.remove_item()` (3-4).\n"
                      "4. `gone.md`\n"
                      "## Implementation tasks\n"
                      "Add a route to `src/routes.py`. Change `add_it` in `cart.py`.\n"),
                ElementsAre("missing_path 2", "line_range_too_large 3", "line_range_too_large 4",
                            "symbol_not_found 4", "missing_path 5", "missing_path 7",
                            "symbol_not_found 7"));
}

TEST_F(Citations, WhatThePlanWillMakeAndWhatIsNoPathAreNoFault) {
    EXPECT_THAT(
        check("## Context\n"
              "1. `src/shop/cart.py` — ~lines 1-40: `add_item` and `Cart`. It is then `async`.\n"
              "2. `.env.local` has `other`\n"
              "## Implementation tasks\n"
              "**Create file: `src/tax/rates.py`**, then import `src/tax/` in `src/shop/`.\n"
              "Edit `src/tax/rates.py` lines 10-20, and `src/b.py` (new).\n"
              "Rename `src/shop/cart.py` to `src/shop/basket.py`.\n"
              "Add `remove_item` in `src/shop/cart.py`.\n\n"
              "New files:\n\n- `tests/test_tax.py`\n\n"
              "Send `application/json` to `/api/v1.0`, `https://x.io/a.js` or `src/*.py`, "
              "by `config.port`, `github.com/a/b.go` and `../other/x.md`.\n"
              "```\n`src/in/code.py`\n```\n"
              "## Verification Steps\n1. The build leaves `dist/app.js`.\n"),
        IsEmpty());
}

}  // namespace
}  // namespace squads::testing
