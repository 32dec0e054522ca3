// A project with two squads, and stand-ins for the programs that might run in it.
#pragma once

#include <list>

#include "support/fixture.hpp"

namespace squads::testing {

class Crowd : public ScratchTest {
protected:
    Crowd() {
        write(".agents/squads/web/SQUAD.md", "---\npaths: [site]\n---\n# Web\n");
        write(".agents/squads/web/coder.md", "# Coder\n");
        write(".agents/squads/docs/SQUAD.md", "# Docs\n");
        make_folders(project / "site");
        fs::create_symlink(program, root / "bin/squads");
    }

    // The path of a stand-in with this name.
    std::string named(const std::string& name) const {
        const fs::path path = root / "programs" / name;
        make_folders(path.parent_path());
        if (!fs::exists(path)) {
            fs::create_symlink(STAND_IN, path);
        }
        return path;
    }

    pid_t launch(Words argv, const fs::path& folder = "",
                 const std::map<std::string, std::string>& more = {}) {
        const auto usual = variables;
        variables.insert(more.begin(), more.end());
        make_folders(directory = project / folder);
        argv[0] = named(argv[0]);
        const pid_t pid = crowd_.emplace_back(spawn(argv)).pid();
        directory = project;
        variables = usual;
        // The kernel lets the parent go on a moment before it has laid out the arguments.
        eventually([&] { return command_line(pid).starts_with(argv[0]); });
        return pid;
    }

    // An assistant that has run this shell script to its end.
    pid_t launch_running(const std::string& script, const fs::path& folder = "") {
        const fs::path done = root / "done";
        fs::remove(done);
        const pid_t pid = launch({"claude"}, folder, {{"THEN", script + "\n: >" + done.string()}});
        EXPECT_TRUE(eventually([&] { return fs::exists(done); }));
        return pid;
    }

    // Empty once it has ended.
    static std::string command_line(pid_t pid) {
        try {
            return read_file(fmt::format("/proc/{}/cmdline", pid));
        } catch (const Error&) {
            return "";
        }
    }

    pid_t await_process(const std::string& text) {
        pid_t found = 0;
        EXPECT_TRUE(eventually([&] {
            for (const pid_t pid : processes()) {
                const std::string line = command_line(pid);
                found = !line.starts_with("sh") && line.find(text) != line.npos ? pid : found;
            }
            return found != 0;
        })) << text;
        return found;
    }

    Json sessions() { return json({"sessions"})["sessions"]; }

    Words tools() {
        Words names;
        for (const Json& session : sessions()) {
            names.push_back(session["tool"]);
        }
        return names;
    }

    std::list<Child> crowd_;
};

}  // namespace squads::testing
