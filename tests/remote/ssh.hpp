// A repository, and a real ssh server on which its agents run.
#pragma once

#include "remote/sshd.hpp"
#include "support/fixture.hpp"

namespace squads::testing {

class SshTask : public ScratchTest {
protected:
    // An agent is a script in its home over there. It has $TRY, and may write in $SEEN.
    void SetUp() override {
        if (const std::string why = SshServer::obstacle(); !why.empty()) {
            GTEST_SKIP() << why;
        }
        far.emplace(*this).install("worker", R"sh(SEEN=$HOME/.cache
printf x >> "$SEEN/$SQUADS_AGENT.tries"
TRY=$(wc -c < "$SEEN/$SQUADS_AGENT.tries")
cat > "$SEEN/$SQUADS_AGENT.prompt"
. "$HOME/$SQUADS_AGENT"
echo done)sh");
        config = {{"backend", "worker"},
                  {"backends", {{"worker", {{"command", "worker"}}}}},
                  {"ssh", far->config()}};
        write(".gitignore", "r.json\n.squad/\n*.log\n");
        write("one.txt", "one\n");
        write("two.txt", "two\n");
        git("init -q -b main && git add -A && git commit -q -m First");
    }

    std::string git(const std::string& arguments) {
        const Result result = shell("git " + arguments);
        EXPECT_EQ(result.exit, 0) << arguments << ": " << result.err;
        return result.out;
    }

    Json agent(const std::string& name, const std::string& script, Json step = Json::object()) {
        write(far->home / name, script + "\n");
        step.emplace("prompt", "Do your part");
        step["name"] = name;
        return step;
    }

    void save_config() { write(home / ".squad/config.yaml", config.dump()); }

    Child begin(const std::vector<Json>& steps, Words more = {}) {
        save_config();
        recipe(steps);
        more.insert(more.begin(), {"--json", "run", "r.json", "The job", "--on", "ssh"});
        return start(more);
    }

    Json completed(const std::vector<Json>& steps, Words more = {}) {
        const Result result = begin(steps, std::move(more)).wait();
        EXPECT_EQ(result.exit, 0) << result.out << result.err << events();
        return result.json();
    }

    void expect_refusal(const std::string& cause) {
        const Result result = begin({agent("a", "")}).wait();
        EXPECT_EQ(result.exit, 2);
        EXPECT_THAT(result.out + result.err, HasSubstr(cause));
        EXPECT_EQ(seen("a.tries"), "");
    }

    std::string events() { return squads({"logs", "--events"}).out; }
    std::string seen(const std::string& name) const { return read(far->home / ".cache" / name); }
    std::string answer(const Json& run, const std::string& task) const {
        return read(text_of(task_of(run, task).value("artifactPath", Json("none"))));
    }

    bool far_runs(const std::string& words) const {
        return std::ranges::any_of(far->processes(), [&](const std::string& line) {
            return line.find(words) != line.npos;
        });
    }

    std::optional<SshServer> far;
    Json config;
};

}  // namespace squads::testing
