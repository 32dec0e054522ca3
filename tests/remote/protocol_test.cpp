// What is read from the other machine, cut anywhere and with anything in it.
#include "../../plugins/executors/remote/frames.cpp"
#include "../../plugins/executors/remote/parcels.cpp"
#include "../../plugins/executors/remote/renaming.cpp"
#include "support/fixture.hpp"

namespace squads::testing {

TEST(RemoteProtocol, FramesSurviveAnyCutsAndALoginBanner) {
    Dice dice(1);
    const Words pieces{
        "a", {"\0", 1}, "\xff", "\n", std::string(remote::greeting), std::string(300, 'x')};
    for (int round = 0; round < 300; ++round) {
        std::string stream =
            dice.text({"Welcome\n", "\x02squads"}, 3) + std::string(remote::greeting);
        std::vector<remote::Frame> sent(dice.below(6));
        for (remote::Frame& frame : sent) {
            frame = {static_cast<remote::Kind>('a' + dice.below(16)), dice.text(pieces, 5)};
            stream += remote::encode(frame.kind, frame.bytes);
        }
        remote::Decoder decoder;
        std::vector<remote::Frame> received;
        for (size_t at = 0, size = 0; at < stream.size(); at += size) {
            size = 1 + dice.below(40);
            decoder.feed(stream.substr(at, size));
            while (const auto frame = decoder.next()) {
                received.push_back(*frame);
            }
        }
        ASSERT_TRUE(received == sent) << round;
    }
}

TEST(RemoteProtocol, AStreamThatIsNotFramesIsRefused) {
    const std::string greeting(remote::greeting);
    for (const std::string& stream :
         {greeting + "Logged out\n", greeting + "a\xff\xff\xff\xff", std::string(2 << 20, 'y')}) {
        remote::Decoder decoder;
        decoder.feed(stream);
        EXPECT_THROW(decoder.next(), Error);
    }
}

TEST(RemoteProtocol, OnlyWholePathsAreRenamedAndTheLongestWins) {
    remote::Renaming renaming;
    renaming.add("/work", "/far/tree");
    renaming.add("/work/run/", "/far/run");
    renaming.add("/", "/never");
    EXPECT_EQ(renaming.apply(R"(/work "/work/a" -I=/work/run/b\n/work/runs.)"),
              R"(/far/tree "/far/tree/a" -I=/far/run/b\n/far/tree/runs.)");
    const std::string others = "/worker /usr/work ./work /work-2 / /wor";
    EXPECT_EQ(renaming.apply(others), others);
    EXPECT_EQ(renaming.feed("a whole line in /work\n"), "a whole line in /far/tree\n");
}

TEST(RemoteProtocol, RenamingIsTheSameWhereverAStreamIsCut) {
    Dice dice(2);
    for (int round = 0; round < 2000; ++round) {
        remote::Renaming renaming;
        renaming.add("/a/b", "/x/a/b");
        renaming.add("/a/b/cd", "/y");
        const std::string text = dice.text({"/a/b", "/cd", "/a", "/", "b", " ", "\\n", "."}, 12);
        std::string fed;
        for (size_t at = 0, size = 0; at < text.size(); at += size) {
            size = 1 + dice.below(4);
            fed += renaming.feed(text.substr(at, size));
        }
        ASSERT_EQ(fed + renaming.feed("", true), renaming.apply(text)) << text;
    }
}

TEST(RemoteProtocol, AnArtifactsNameCannotLeadOutOfItsFolder) {
    const Scratch scratch;
    fs::create_symlink(scratch.home, scratch.project / "link");
    EXPECT_EQ(remote::place_within(scratch.project, "a/b.md"), scratch.project / "a/b.md");
    for (const char* name :
         {"", "..", "a/../../b", "/b", "a/.Git/config", "link", "link/b", "a//b"}) {
        EXPECT_THROW(remote::place_within(scratch.project, name), Error) << name;
    }
}

}  // namespace squads::testing
