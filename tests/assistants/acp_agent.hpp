// Points a real agent at the scripted model server, as the ACP backend "zed".
#pragma once

#include "support/stand_in.hpp"

namespace squads::testing {

class AcpAgent : public StandInTest, public ::testing::WithParamInterface<std::string> {
protected:
    const std::string agent = GetParam();
    std::optional<ModelServer> server;
    static constexpr Micros opencode_call = 1140;

    void serve(ModelServer::Script script) {
        server.emplace(std::move(script));
        install_assistant(*this, agent);
        if (agent == "gemini") {
            connect_gemini();
        } else if (agent == "opencode") {
            connect_opencode();
        } else {
            connect_copilot();
        }
        shell("git init -q && git add -A && git commit -q --allow-empty -m first");
    }

    // The replies in order, and then "THE ANSWER".
    void serve(const std::vector<ModelReply>& replies) {
        serve([replies, next = size_t{0}](const ModelRequest&) mutable {
            return next < replies.size() ? replies[next++] : say("THE ANSWER");
        });
    }

    ModelReply write_call(const fs::path& file) const {
        return agent == "gemini"     ? use("write_file", {{"file_path", file}, {"content", "x\n"}})
               : agent == "opencode" ? use("write", {{"filePath", file}, {"content", "x\n"}})
                                     : use("create", {{"path", file}, {"file_text", "x\n"}});
    }

    ModelReply shell_call(const std::string& command) const {
        return use(agent == "gemini" ? "run_shell_command" : "bash",
                   {{"command", command}, {"description", "A command"}});
    }

    // A run that has made two calls, and is in the middle of a tool.
    Child start_held() {
        step("zed", {{"allowedTools", {"Bash(./hold.sh)"}}});
        write_program("hold.sh", "#!/bin/sh\ntouch held; until [ -e go ]; do sleep 0.02; done\n");
        serve({write_call(project / "made.txt"), shell_call("./hold.sh")});
        Child child = start({"run", "r.json", "THE TASK", "--json"});
        EXPECT_TRUE(eventually([&] { return has("held"); }));
        return child;
    }

    void TearDown() override {
        EXPECT_TRUE(eventually([&] { return processes().empty(); }));
        EXPECT_THAT(names_in(root / "tmp"), IsEmpty());
    }

private:
    void connect_gemini() {
        configure({{"zed", {{"acp", {"gemini", "--acp"}}, {"model", "gemini-2.5-flash"}}}});
        variables.insert({{"GEMINI_API_KEY", "dummy"},
                          {"GOOGLE_GEMINI_BASE_URL", server->url()},
                          {"GEMINI_CLI_TRUST_WORKSPACE", "true"}});
        write(home / ".gemini/settings.json",
              R"({"security": {"auth": {"selectedType": "gemini-api-key"}},
                  "privacy": {"usageStatisticsEnabled": false},
                  "general": {"enableAutoUpdate": false, "maxAttempts": 1}})");
    }

    void connect_opencode() {
        configure({{"zed", {{"acp", {"opencode", "acp"}}, {"model", "mock/m2"}}}});
        Json config = parse_json(R"({"model": "mock/m1", "agent": {"title": {"disable": true}},
            "provider": {"mock": {"npm": "@ai-sdk/openai-compatible",
                "models": {"m1": {}, "m2": {"cost": {"input": 1, "output": 10, "cache_read": 0.1},
                                            "limit": {"context": 100000, "output": 4000}}}}}})");
        config["provider"]["mock"]["options"] = {{"baseURL", server->url() + "/v1"},
                                                 {"apiKey", "dummy"}};
        variables["OPENCODE_CONFIG_CONTENT"] = config.dump();
        variables["npm_config_offline"] = "true";
        for (const std::string feature :
             {"AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD"}) {
            variables["OPENCODE_DISABLE_" + feature] = "1";
        }
    }

    void connect_copilot() {
        configure({{"zed", {{"acp", {"copilot", "--acp"}}}}});
        variables.insert({{"COPILOT_OFFLINE", "true"},
                          {"COPILOT_AUTO_UPDATE", "false"},
                          {"COPILOT_PROVIDER_BASE_URL", server->url() + "/v1"},
                          {"COPILOT_PROVIDER_API_KEY", "dummy"},
                          {"COPILOT_MODEL", "gpt-4.1"}});
    }
};

}  // namespace squads::testing
