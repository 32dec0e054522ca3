#pragma once

#include "silent_port.hpp"
#include "support/fixture.hpp"
#include "support/loopback_site.hpp"

namespace squads::testing {

inline void add_stubborn_plugin(const Scratch& scratch) {
    make_folders(scratch.home / ".squad");
    fs::copy(PLUGIN_DIR, scratch.home / ".squad/plugins");
}

// No test reaches the machine's own Docker.
class Stack : public ScratchTest {
protected:
    Stack() { write_program(root / "bin/docker", "#!/bin/sh\nexit 1\n"); }
    ~Stack() override { squads({"stack", "down"}); }

    fs::path folder() const { return home / ".local/state/squads/stack"; }
    Json saved() const { return parse_json(read(folder() / "stack.json")); }

    void succeeds(Words arguments) {
        const Result result = squads(std::move(arguments));
        ASSERT_EQ(result.exit, 0) << result.out << result.err;
    }

    // By name.
    Json services(Words arguments) {
        Json found = Json::object();
        for (const Json& service : json(std::move(arguments)).value("services", Json::array())) {
            found[service["name"].get<std::string>()] = service;
        }
        return found;
    }

    Result with_exports(const std::string& script) {
        return shell(fmt::format("eval \"$({} stack env)\"; {}", shell_quote(program), script));
    }
};

}  // namespace squads::testing
