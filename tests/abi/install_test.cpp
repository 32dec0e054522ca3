// The product as it is shipped: moved to another place, and built against from outside the tree.
#include "support/fixture.hpp"

namespace squads::testing {

class Installed : public ScratchTest {
protected:
    void succeed(const Words& argv) {
        const Result result = spawn(argv).wait();
        ASSERT_EQ(result.exit, 0) << result.out << result.err;
    }

    void install() {
        succeed({"cmake", "--install", BUILD_DIR, "--prefix", root / "first"});
        fs::rename(root / "first", prefix_);
        program = prefix_ / "bin/squads";
    }

    void pack(const std::string& generator) {
        succeed({"cpack", "--config", fs::path(BUILD_DIR) / "CPackConfig.cmake", "-G", generator,
                 "-B", project});
    }

    void expect_main_job() {
        const ModelServer server(*this, [](const auto&) { return say(R"({"verdict": "pass"})"); });
        const Json run = json({"run", "feature", "add a --verbose flag"});
        EXPECT_EQ(run["status"], "completed") << run;
        EXPECT_EQ(server.requests().size(), 5);
        EXPECT_THAT(text_of(json({"plugin", "list"})["plugins"][0]["path"]),
                    ::testing::StartsWith(root));
        EXPECT_THAT(text_of(json({"show", "feature"})["path"]), ::testing::StartsWith(root));
    }

private:
    const fs::path prefix_ = root / "moved here";
};

TEST_F(Installed, RunsTheMainJobAfterBeingMoved) {
    install();
    expect_main_job();
}

TEST_F(Installed, TheDebRunsTheMainJobAndNamesItsLibraries) {
    pack("DEB");
    EXPECT_THAT(shell("dpkg-deb -x *.deb unpacked && dpkg-deb -f *.deb Depends").out,
                AllOf(HasSubstr("libsqlite3"), HasSubstr("libyaml-cpp")));
    program = project / "unpacked/usr/bin/squads";
    expect_main_job();
}

TEST_F(Installed, TheTarballRunsTheMainJobThroughALink) {
    pack("TGZ");
    succeed({"sh", "-c", R"(tar xf *.tar.gz && ln -s "$PWD"/squads-*/bin/squads link)"});
    program = project / "link";
    expect_main_job();
}

}  // namespace squads::testing
