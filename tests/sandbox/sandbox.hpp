// A repository, a home folder with a secret in it, and steps that run in a sandbox.
#pragma once

#include "support/repository.hpp"

namespace squads::testing {

class SandboxTest : public RepositoryTest {
protected:
    SandboxTest() {
        write(home / "planted.txt", "PLANTED SECRET\n");
        variables["SOME_TOKEN"] = "PLANTED VARIABLE";
    }

    void settle(const std::string& lines) {
        write(home / ".squad/config.yaml", read(home / ".squad/config.yaml") + lines + "\n");
    }

    // What a step prints, on either stream. `can COMMAND` prints yes or no.
    std::string output_of(const std::string& script, Words more = {"--sandbox"}) {
        const std::string prelude =
            "exec 2>&1; can() { (eval \"$1\") >/dev/null 2>&1 && printf 'yes ' || printf 'no '; "
            "}\n";
        const Json report =
            completed({{{"name", "a"}, {"run", prelude + script}}}, std::move(more));
        return report.contains("results")
                   ? std::string(trim(read(text_of(task_of(report, "a")["artifactPath"]))))
                   : "";
    }

    std::string error_of(const std::string& script, const Words& more) {
        return text_of(task_of(run({{{"name", "a"}, {"run", script}}}, more), "a")["error"]);
    }

    // An agent whose script lies where a sandbox shows it.
    Json inmate(const std::string& name, const std::string& script, Json step = Json::object()) {
        write_program(
            root / "bin/worker",
            "#!/bin/sh\ncat > \"$TMPDIR/prompt\"\n. \"$HOME/agents/$SQUADS_AGENT\"\necho done\n");
        if (read(home / ".squad/config.yaml").find("agents") == std::string::npos) {
            settle("sandbox: {toolchains: [~/agents]}");
        }
        return agent(name, script, std::move(step));
    }
};

}  // namespace squads::testing
