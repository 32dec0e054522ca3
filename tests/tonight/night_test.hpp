// A repository with a squad, and a night's commands.
#pragma once

#include <squads/support/calendar.hpp>
#include <squads/support/format.hpp>

#include "support/repository.hpp"
#include "support/workers.hpp"

namespace squads::testing {

class Tonight : public RepositoryTest {
protected:
    Tonight() {
        // The stand-in agent runs one script, with $G and $R as its goal and round.
        install("worker", R"sh(cat > "$SEEN/$SQUADS_AGENT.prompt"
echo "$SQUADS_AGENT" >> "$SEEN/order"
G=${SQUADS_AGENT#goal}; R=${G#*.round}; G=${G%%.*}; R=${R%%.*}
echo "Worked on $G."
. "$HOME/script")sh");
        append_config(
            R"(tonight: {notify: 'echo "$SQUADS_EVENT $SQUADS_MESSAGE" >> "$SEEN/notes"; cat > "$SEEN/mailed"'})");
        variables["TZ"] = "CET-1CEST,M3.5.0,M10.5.0/3";
        write(".gitignore", ".squad/\n.agents/memory/\n");
    }

    void append_config(const std::string& line) {
        write(home / ".squad/config.yaml", read(home / ".squad/config.yaml") + line + "\n");
    }

    void squad(const Words& goals, const std::string& agents_keys = "model: sonnet") {
        write(".agents/squads/eng/SQUAD.md",
              fmt::format("# Eng\n\n## Goals\n\n- [ ] {}\n", fmt::join(goals, "\n- [ ] ")));
        write(".agents/squads/eng/dev.md", "---\n" + agents_keys + "\n---\nBuild things.\n");
        commit();
    }

    void script(const std::string& text) { write(home / "script", text + "\n"); }

    static std::int64_t instant(const std::string& iso) { return parse_iso_time(iso).value(); }

    void set_clock(const std::string& iso) {
        variables["LD_PRELOAD"] = TEST_CLOCK_LIBRARY;
        variables["TEST_CLOCK"] = home / "clock";
        replace_file(home / "clock", std::to_string((instant(iso) - now_ms()) / 1000 + 1));
    }

    void begin(Words more = {}) {
        more.insert(more.begin(), {"tonight", "eng", "--on", "local"});
        if (!variables.contains("TEST_CLOCK")) {
            set_clock("2036-06-01T20:00:00Z");
        }
        const Json outset = json(more);
        ASSERT_TRUE(outset.contains("id")) << outset;
        id_ = text_of(outset["id"]);
    }

    // Once nothing of the night is running.
    Json morning() {
        EXPECT_TRUE(eventually([&] { return processes().empty(); })) << events();
        return json({"tonight", "report"});
    }

    void kill_runner() {
        std::vector<pid_t> runners;
        // A child has the runner's name until it has started its own program.
        ASSERT_TRUE(eventually([&] {
            runners = processes();
            std::erase_if(runners,
                          [](pid_t process) { return proc_text(process, "comm") != "squads\n"; });
            return runners.size() == 1;
        }));
        ::kill(runners[0], SIGKILL);
        ASSERT_TRUE(eventually([&] { return processes().empty(); }));
    }

    bool comes(const std::string& event) {
        return eventually([&] {
            return read(".squad/runs/" + id_ + "/events.jsonl").find(event) != std::string::npos;
        });
    }

    static Words outcomes(const Json& report) {
        Words words;
        for (const Json& goal : report.at("goals")) {
            words.push_back(text_of(goal["outcome"]));
        }
        return words;
    }

    std::string saved_report() const {
        return read(".agents/outputs/tonight/report-" + id_ + ".md");
    }

    std::string id_;
};

}  // namespace squads::testing
