// No container engine runs in the tests. A script stands in for `docker`, and Docker's own client,
// where it is installed, reads the same command line and tells a stand-in for the engine.
#include <httplib.h>

#include <thread>

#include "sandbox/sandbox.hpp"

namespace squads::testing {

class Container : public SandboxTest {
protected:
    Container() {
        write(home / "info.json",
              R"({"MemoryLimit": true, "CpuCfsQuota": true, "PidsLimit": true})");
        write(home / "image", "");
        install("docker", R"(case $1 in
            info) cat ~/info.json ;;
            image) test -f ~/image ;;
            *) printf '%s\0' "$@" > ~/arguments ;;
            esac)");
    }

    Words command_line(Words flags) {
        flags.insert(flags.end(), {"--on", "docker"});
        completed({{{"name", "a"}, {"run", "true"}}}, flags);
        const std::string text = read(home / "arguments");
        const auto words = split(std::string_view(text).substr(0, text.size() - 1), '\0');
        return {words.begin(), words.end()};
    }

    std::string refusal(const Words& flags = {}) {
        Words all{"--on", "docker"};
        all.insert(all.end(), flags.begin(), flags.end());
        return run({{{"name", "a"}, {"run", "true"}}}, all)["error"].dump();
    }
};

TEST_F(Container, DockersOwnClientReadsTheCommandLineAsMeant) {
    const auto client = find_program("docker");
    if (!client) {
        GTEST_SKIP() << "Docker's client is not installed";
    }
    make_folders(home / "odd, \"name\"");
    settle("sandbox: {toolchains: ['~/odd, \"name\"'], variables: [SOME_TOKEN]}");
    Words argv = command_line({"--sandbox-network=none", "--sandbox-cpus=1.5",
                               "--sandbox-memory=2g", "--sandbox-processes=64"});
    EXPECT_THAT(argv, Not(Contains(HasSubstr("PLANTED"))));

    httplib::Server engine;
    Json created;
    engine.Post(".*/containers/create",
                [&](const httplib::Request& request, httplib::Response& response) {
                    created = parse_json(request.body);
                    response.status = 500;
                });
    variables["DOCKER_HOST"] =
        fmt::format("tcp://127.0.0.1:{}", engine.bind_to_any_port("127.0.0.1"));
    variables["DOCKER_API_VERSION"] = "1.44";
    std::thread serving([&] { engine.listen_after_bind(); });
    eventually([&] { return engine.is_running(); });
    argv.insert(argv.begin(), *client);
    const Result result = spawn(argv).wait();
    engine.stop();
    serving.join();

    ASSERT_TRUE(created.is_object()) << result.err;
    const Json& held = created["HostConfig"];
    const Json expected{{"NetworkMode", "none"}, {"NanoCpus", 1'500'000'000},
                        {"Memory", 2LL << 30},   {"MemorySwap", 2LL << 30},
                        {"PidsLimit", 64},       {"ReadonlyRootfs", true},
                        {"AutoRemove", true},    {"Privileged", false},
                        {"CapDrop", {"ALL"}},    {"SecurityOpt", {"no-new-privileges"}}};
    for (const auto& [key, value] : expected.items()) {
        EXPECT_EQ(held[key], value) << key;
    }
    EXPECT_EQ(created["Image"], "squads-runner");
    EXPECT_EQ(created["OpenStdin"], true);
    EXPECT_EQ(created["User"], fmt::format("{}:{}", ::geteuid(), ::getegid()));
    EXPECT_THAT(created["Env"].get<Words>(), Contains("SOME_TOKEN=PLANTED VARIABLE"));
    std::map<fs::path, std::string> mounts;
    for (const Json& mount : held["Mounts"]) {
        mounts[text_of(mount["Target"])] = mount["Source"] != mount["Target"] ? "stand-in"
                                           : mount.value("ReadOnly", false)   ? "read"
                                                                              : "write";
    }
    EXPECT_EQ(mounts[project], "write");
    EXPECT_EQ(mounts[project / ".git"], "read");
    EXPECT_EQ(mounts[project / ".squad"], "read");
    EXPECT_EQ(mounts[home], "stand-in");
    EXPECT_EQ(mounts[home / "odd, \"name\""], "read");
    EXPECT_FALSE(mounts.contains("/usr"));
}

TEST_F(Container, ARootlessEngineRunsItAsItsOwnRoot) {
    write(home / "info.json", R"({"SecurityOptions": ["name=rootless"]})");
    settle("sandbox: {image: mine}");
    EXPECT_THAT(command_line({}),
                AllOf(Contains("--user=0:0"), Contains("mine"), Not(Contains("--network=none"))));
}

TEST_F(Container, WhatCannotBeHadFailsClosed) {
    write(home / "info.json", R"({"MemoryLimit": false})");
    EXPECT_THAT(refusal({"--sandbox-memory=1g"}), HasSubstr("no memory cgroup"));
    fs::remove(home / "image");
    EXPECT_THAT(refusal(), HasSubstr("docker build -t squads-runner"));
    EXPECT_TRUE(is_file(BUILD_DIR "/share/squads/sandbox/Dockerfile"));
    write(home / "info.json", R"({"ServerErrors": ["Cannot connect"]})");
    EXPECT_THAT(refusal(), HasSubstr("Cannot connect"));
    EXPECT_FALSE(has(home / "arguments"));
}

// As a container is, the inside is then no process that the client's death would signal.
TEST_F(Container, TheInsideEndsWhenItsClientIsKilled) {
    const std::string warden = BUILD_DIR "/lib/squads/warden";
    Child client = spawn({warden,
                          "outside",
                          root / "tmp",
                          "--",
                          "sh",
                          "-c",
                          "\"$@\" & wait",
                          "sh",
                          "unshare",
                          "--user",
                          "--pid",
                          "--fork",
                          warden,
                          "inside",
                          root / "tmp",
                          project,
                          "0",
                          "0",
                          "0",
                          "open",
                          "--",
                          "sh",
                          "-c",
                          "touch started; sleep 300"});
    ASSERT_TRUE(eventually([&] { return has("started"); }));
    client.signal(SIGKILL);
    client.wait();
    EXPECT_TRUE(eventually([&] { return processes().empty(); }));
}

}  // namespace squads::testing
