#include "assistants/one_step.hpp"

namespace squads::testing {

class RealClaude : public OneStep {
protected:
    RealClaude() : OneStep("claude") {}
};

TEST_F(RealClaude, IsOfferedNoToolForADialogue) {
    step();
    serve({});

    EXPECT_EQ(run()["status"], "completed");
    const ModelRequest request = server->requests().at(0);
    EXPECT_THAT(request.tools, Not(Contains("AskUserQuestion")));
    EXPECT_THAT(request.said, Not(HasSubstr("\nEnterPlanMode\n")));
}

TEST_F(RealClaude, AfterACdRunsACommandOnlyIfEveryPartIsGranted) {
    step({{"allowedTools", {"Bash(CI=1 ./mark.sh yes)"}}});
    for (const fs::path& folder : {project / "sub", root}) {
        write_program(folder / "mark.sh", "#!/bin/sh\necho $1 >> \"$MARKS\"\n");
    }
    variables["MARKS"] = project / "marks";
    serve({run_command("cd sub && CI=1 ./mark.sh yes"),
           run_command("cd sub && CI=1 ./mark.sh yes; ./mark.sh no"),
           run_command("cd sub && CI=1 ./mark.sh yes | ./mark.sh no"),
           run_command("cd ../.. && CI=1 ./mark.sh yes")});

    EXPECT_EQ(run()["denied"].size(), 3);
    EXPECT_EQ(read("marks"), "yes\n");
}

}  // namespace squads::testing
