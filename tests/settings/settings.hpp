#pragma once

#include "support/stand_in.hpp"

namespace squads::testing {

class SettingsTest : public StandInTest {
protected:
    const std::string config = ".squad/config.yaml";
    const fs::path users_config = home / config;
    const fs::path users_secrets = home / ".squad/secrets.yaml";

    Json call(const std::string& operation, const Json& request = Json::object()) {
        variables["SQUADS_PLUGIN_PATH"] = BUILD_DIR "/tests/settings/plugins";
        return json({"call", operation, request.dump()});
    }

    void set(const std::string& key, const std::string& value, const Words& flags = {}) {
        Words words{"config", "set", key, value};
        words.insert(words.end(), flags.begin(), flags.end());
        const Result result = squads(words);
        EXPECT_EQ(result.exit, 0) << key << ": " << result.err;
    }

    Result piped(const std::string& input, const std::string& arguments) {
        write(root / "input", input);
        return shell(
            fmt::format("{} {} < {}", shell_quote(program), arguments, (root / "input").string()));
    }

    std::string files_holding(const std::string& text) {
        return spawn({"grep", "-rlF", text, home, project, root / "tmp"}).wait().out;
    }

    static Json check_named(const Json& report, const std::string& name) {
        for (const Json& check : report.at("checks")) {
            if (check["name"] == name) {
                return check;
            }
        }
        return Json::object();
    }
};

}  // namespace squads::testing
