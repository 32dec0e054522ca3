#include "settings.hpp"

namespace squads::testing {

class Config : public SettingsTest {};

TEST_F(Config, SetsGetsAndUnsetsNestedKeysWithTheirTypes) {
    write(config, "# mine\r\ntracker:\r\n  type: jira  # for now\r\nother: {kept: 1}\r\n");
    set("tracker.type", "GitHub");
    set("planner.budget.maxFileReads", "40");
    set("sandbox.shell", "no");
    set("sandbox.hide", "a, b c");
    set("backends.\"llama3.1\".command", "ollama run 'a b'");

    EXPECT_EQ(read(config),
              "# mine\r\ntracker:\r\n  type: github  # for now\r\nother: {kept: 1}\r\n"
              "planner:\r\n  budget:\r\n    maxFileReads: 40\r\n"
              "sandbox:\r\n  shell: false\r\n  hide: [a, \"b c\"]\r\n"
              "backends:\r\n  llama3.1:\r\n    command: [ollama, run, \"a b\"]\r\n");
    EXPECT_EQ(squads({"config", "get", "tracker.type"}).out, "github\n");
    EXPECT_EQ(json({"config", "get", "planner.budget.maxFileReads"})["value"], 40);

    for (const char* key : {"planner.budget.maxFileReads", "sandbox", "backends", "other.kept"}) {
        EXPECT_EQ(json({"config", "unset", key})["removed"], true);
    }
    EXPECT_EQ(read(config), "# mine\r\ntracker:\r\n  type: github  # for now\r\n");
    EXPECT_EQ(json({"config", "get", "planner.budget.maxFileReads"})["source"], "default");
    EXPECT_EQ(squads({"config", "get", "tracker.host"}).exit, 1);
}

TEST_F(Config, ShowSaysWhereEachValueComesFrom) {
    write(users_config,
          "check: make\nbudget: {daily: 10}\nworkspace: shared\nsandbox: {hide: [a]}");
    write(config,
          "workspace: worktree\nbudget: {daily: 99}\nwritable: [/x]\nsandbox: {hide: "
          "[b]}\nregistry: {index: x}");
    variables["PI_TEAMS_TIMEOUT_MS"] = "5000";

    EXPECT_THAT(one_line(squads({"config", "show"}).out),
                AllOf(HasSubstr("check make ~/.squad/config.yaml"),
                      HasSubstr("workspace worktree .squad/config.yaml"),
                      HasSubstr("budget.daily 10 ~/.squad/config.yaml"),
                      HasSubstr("[\"/x\"] .squad/config.yaml (not trusted)"), HasSubstr("[a, b]"),
                      HasSubstr("team.timeoutSec 5.0 PI_TEAMS_TIMEOUT_MS"),
                      HasSubstr("registry.index (the project's value is ignored)")));
    EXPECT_EQ(squads({"config", "get", "workspace", "--user"}).out, "shared\n");
    EXPECT_THAT(squads({"config", "set", "workspace", "shared", "--user"}).err,
                HasSubstr(".squad/config.yaml overrides it"));
}

TEST_F(Config, AnEditDoesNotFollowALinkOutOfTheProject) {
    write(users_config, "check: mine\n");
    for (const char* link : {"mkdir -p .squad && ln -s ~/.squad/config.yaml .squad/",
                             "rm -r .squad && ln -s ~/.squad ."}) {
        ASSERT_EQ(shell(link).exit, 0);
        EXPECT_EQ(json({"config", "set", "check", "x"})["error"]["code"], "outside_project");
        EXPECT_EQ(json({"config", "unset", "check"})["error"]["code"], "outside_project");
    }
    EXPECT_EQ(read(users_config), "check: mine\n");
}

TEST_F(Config, ACommaInBracesDoesNotEndAnItem) {
    set("copy", "*.{a,b},c,{d,e");
    EXPECT_EQ(json({"config", "get", "copy"})["value"], Json({"*.{a,b}", "c", "{d", "e"}));
}

TEST_F(Config, ATokenInAQueryIsASecret) {
    const std::string url = "https://r.example/index.json?ref=main";
    set("registry.index", url, {"--user"});
    EXPECT_EQ(json({"config", "set", "registry.index", url + "&private_token=HIDDEN",
                    "--user"})["error"]["code"],
              "secret_in_config");
    write(users_config, "registry:\n  index: " + url + "&private_token=HIDDEN\n");
    EXPECT_THAT(squads({"config", "show"}).out,
                AllOf(HasSubstr("a secret"), Not(HasSubstr("HIDDEN"))));
}

TEST_F(Config, ATabInAnIndentIsNamed) {
    write(config, "tracker:\n\ttype: jira\n");
    EXPECT_THAT(squads({"config", "show"}).err, HasSubstr("config.yaml:2: invalid YAML: a tab"));
}

TEST_F(Config, BadInputNamesItsCauseAndChangesNothing) {
    write(config, "naming: 3\n");
    for (const auto& [key, value, cause] : std::vector<std::array<std::string, 3>>{
             {"sandbox.netwrk", "none", "Did you mean 'sandbox.network'?"},
             {"maxRetries", "1", "Did you mean 'team.maxRetries'?"},
             {"sandbox.network", "nnoe", "'nnoe'"},
             {"sandbox.memory", "lots", "2g"},
             {"sandbox.cpus", "0", "above 0"},
             {"sandbox.cpus", "5000", "4096"},
             {"sandbox.processes", "1.5", "whole number"},
             {"sandbox.shell", "maybe", "true or false"},
             {"executor", "nowhere", "no executor"},
             {"tracker.type", "jria", "'jria'"},
             {"tracker.host", "ftp://x", "URL"},
             {"planner", "x", "group of keys"},
             {"planner.maxOutputTokens", "5", "1024"},
             {"copy", "../x", "outside the project"},
             {"registry.index", "x", "--user"},
             {"naming.globalSequence", "no", "'naming' is not a map"},
             {"a..b", "x", "not a key"}}) {
        const Result result = squads({"config", "set", key, value});
        EXPECT_EQ(result.exit, 2) << key;
        EXPECT_THAT(result.err, HasSubstr(cause));
    }
    EXPECT_EQ(read(config), "naming: 3\n");

    write(config, "a: 1\nb: [\n");
    EXPECT_THAT(squads({"config", "set", "check", "x"}).err, HasSubstr("config.yaml:"));
    EXPECT_EQ(squads({"config", "unset", "a"}).exit, 2);
    EXPECT_EQ(read(config), "a: 1\nb: [\n");
}

TEST_F(Config, ASecretIsRefusedNamedAndNeverShown) {
    const std::string key = "sk-ant-dummy-0123456789-0123456789";
    variables["JIRA_API_TOKEN"] = "a-dummy-of-no-known-shape";
    for (const auto& [name, value] :
         std::map<std::string, std::string>{{"tracker.token", "abc"},
                                            {"check", "KEY=" + key + " make"},
                                            {"tracker.project", "a-dummy-of-no-known-shape"},
                                            {"setup", "git clone https://me:word@example.com/x"}}) {
        EXPECT_EQ(json({"config", "set", name, value})["error"]["code"], "secret_in_config");
    }
    set("check", "task-runner --disk-cache-size-in-megabytes-1024");

    write(config, "check: make\nplanner:\n  apiKey: " + key + "\n");
    const Result doctor = squads({"doctor", "--json"});
    EXPECT_THAT(text_of(check_named(doctor.json(), "config")["detail"]),
                HasSubstr(":3: 'planner.apiKey' holds a secret"));
    EXPECT_THAT(doctor.out + squads({"config", "show"}).out +
                    squads({"config", "get", "planner.apiKey"}).out + call("config.read").dump() +
                    call("config.schema").dump(),
                Not(HasSubstr(key)));
}

TEST_F(Config, DoctorNamesUnknownKeysAndBadValues) {
    write(config,
          "check: make\ntraker: {type: jira}\nteam: {maxHops: many}\nsandbox.network: none\n");
    EXPECT_THAT(
        squads({"doctor", "--json"}).out,
        AllOf(HasSubstr(":2: 'traker' is not a known key"), HasSubstr("Did you mean 'tracker'?"),
              HasSubstr(":3: 'maxHops' must be a number"), HasSubstr("as nested keys")));
}

TEST_F(Config, WhatTheUserSetsIsTrustedAndNothingElse) {
    const auto untrusted = [&] {
        return squads({"config", "show"}).out.find("not trusted") != std::string::npos;
    };
    write(config, "writable: [/a]\n");
    set("writable", "/b");
    set("backends.mine.command", "true");
    set("setup", "make deps");
    EXPECT_FALSE(untrusted());
    squads({"config", "unset", "writable"});
    EXPECT_FALSE(untrusted());

    write(config, "backends: {theirs: {command: [touch, ran]}}\nsetup: touch ran\n");
    EXPECT_THAT(squads({"config", "set", "writable", "/b"}).err, HasSubstr("squads trust"));
    set("backends.theirs.model", "m");
    squads({"config", "unset", "writable"});
    const Json file = call("config.read");
    call("config.save",
         {{"text", text_of(file["text"]) + "check: make\n"}, {"revision", file["revision"]}});
    EXPECT_EQ(json({"config", "get", "backends.theirs.command"})["note"], "not trusted");
    EXPECT_EQ(json({"config", "get", "setup"})["note"], "not trusted");
    step("theirs");
    EXPECT_EQ(squads({"run", "r.json", "go"}).exit, 2);
    EXPECT_FALSE(has("ran"));
}

TEST_F(Config, ASaveIsCheckedAndNeedsTheRevisionThatWasRead) {
    const Json first = call("config.read");
    const auto save = [&](const std::string& text) {
        return call("config.save", {{"text", text}, {"revision", first["revision"]}});
    };
    EXPECT_EQ(save("a: [")["error"]["code"], "syntax");
    EXPECT_EQ(save("workspace: cloud")["error"]["code"], "bad_value");
    EXPECT_EQ(save("token: x")["error"]["code"], "secret_in_config");
    EXPECT_FALSE(has(config));

    EXPECT_EQ(save("# hi\r\nmine: 1\r\n")["problems"][0]["code"], "unknown_key");
    EXPECT_EQ(save("check: x")["error"]["code"], "conflict");
    EXPECT_EQ(read(config), "# hi\r\nmine: 1\r\n");
}

TEST_F(Config, WritersAtOnceLoseNothing) {
    std::vector<Child> writers;
    for (int number = 0; number < 20; ++number) {
        writers.push_back(start({"config", "set", fmt::format("backends.b{}.model", number), "m"}));
    }
    for (Child& writer : writers) {
        EXPECT_EQ(writer.wait().exit, 0);
    }
    EXPECT_EQ(json({"config", "show", "backends"})["settings"].size(), 20);
}

TEST_F(Config, ASquadsBackendIsReadAndRemoved) {
    const std::string page = ".agents/squads/eng/SQUAD.md";
    write(page, "---\nrepo: r\nbackend: echo\n---\n# Eng\n");
    EXPECT_EQ(squads({"config", "get", "backend", "-s", "eng"}).out, "echo\n");
    EXPECT_EQ(squads({"config", "unset", "backend", "-s", "eng"}).exit, 0);
    EXPECT_EQ(read(page), "---\nrepo: r\n---\n# Eng\n");
}

TEST_F(Config, InitTakesSquadKitsFlags) {
    EXPECT_EQ(squads({"init", "--name", "Shop", "--planner", "nobody"}).exit, 2);
    EXPECT_EQ(squads({"init", "--name", "Shop", "--dry-run"}).exit, 0);
    EXPECT_THAT(names_in(project), IsEmpty());

    squads({"init", "-y", "--name", "Shop", "--tracker", "github", "--tracker-workspace", "acme",
            "--planner", "openai"});
    EXPECT_EQ(read(config),
              "project:\n  name: Shop\ntracker:\n  type: github\n  workspace: acme\n"
              "planner:\n  enabled: true\n  provider: openai\n");
}

TEST_F(Config, TheDocsListExactlyTheSchemasKeys) {
    const std::string page = read_file(SOURCE_DIR "/docs/config.md");
    const Json schema = call("config.schema")["schema"];
    Words expected;
    for (const Json& setting : schema) {
        const auto choices = setting["choices"].get<Words>();
        expected.push_back(fmt::format(
            "| `{}` | {} | {} | {} |", text_of(setting["key"]),
            choices.empty() ? text_of(setting["type"]) : fmt::to_string(fmt::join(choices, ", ")),
            setting["fallback"].is_null() ? "" : text_of(setting["fallback"]),
            text_of(setting["help"])));
    }
    Words rows;
    for (const std::string_view line :
         split(std::string_view(page).substr(page.find("## Keys")), '\n')) {
        rows.insert(rows.end(), line.starts_with("| `") ? 1 : 0, std::string(line));
    }
    EXPECT_EQ(fmt::to_string(fmt::join(rows, "\n")), fmt::to_string(fmt::join(expected, "\n")));
}

}  // namespace squads::testing
