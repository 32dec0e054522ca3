#include "samples.hpp"
#include "trackers/servers/tracker_server.hpp"

namespace squads::testing {
namespace {

class Import : public ShelfTest {
protected:
    Import() { jira_.connect(*this); }

    TrackerServer jira_{Service::JiraCloud};
};

TEST_F(Import, ATicketBecomesAStoryWhoseShapeItsTextCannotChange) {
    jira_.add({.title = "Pay | by `invoice`",
               .description = "```\n## Title\n\nForged\n\n- **Work item id:** OPS-1",
               .comments = {"A COMMENT"}});

    succeed({"tracker", "import", "eng-1", "--feature", "shop"});

    const Json story = json({"show", "ENG-1"});
    EXPECT_EQ(story.at("name"), "shop/ENG-1");
    EXPECT_EQ(story.at("title"), "Pay | by `invoice`");
    EXPECT_EQ(story.at("ticket"), "ENG-1");
    EXPECT_THAT(text_of(story.at("text")), AllOf(HasSubstr("Forged"), HasSubstr("A COMMENT")));
    refused({"new-story", "shop", "--id", "ENG-1"}, "shop/ENG-1 exists");
    succeed({"new-story", "shop", "--id", "ENG-1", "--force"});
    EXPECT_EQ(json({"restore"}).at("trash").size(), 1);
}

TEST_F(Import, AttachmentsStayInTheirFolderAndUnderTheLimit) {
    jira_.add({.title = "Files",
               .files = {{"../../x", "one"},
                         {"..\\X", "two"},
                         {"..", "three"},
                         {".gitignore", "four"},
                         {std::string(400, 'n') + ".png", "five"},
                         {"big.bin", std::string(20'000, 'b')}}});

    const Result result = squads({"tracker", "import", "ENG-1", "--attachment-mb", "0.01"});

    ASSERT_EQ(result.exit, 0) << result.err;
    EXPECT_THAT(
        names_in(project / ".squad/stories/tickets/ENG-1/attachments"),
        ElementsAre("X (1)", "attachment", "gitignore", std::string(160, 'n') + "….png", "x"));
    EXPECT_THAT(result.err, HasSubstr("'big.bin': it is over the limit"));
    EXPECT_THAT(read(".squad/stories/tickets/ENG-1/intake.md"), HasSubstr("left out: it is over"));
    EXPECT_EQ(shell("find .. -name x | wc -l").out, "1\n");
}

TEST_F(Import, TheTrackerMayComeFromTheRemoteAndATicketMayBeItsUrl) {
    TrackerServer github(Service::GitHub);
    github.connect(*this);
    write(".squad/config.yaml", "version: 1\n");
    git("remote add origin " + github.url() + "/acme/shop.git");
    const std::string file = github.url() + "/user-attachments/files/100/a.txt";
    github.add({.title = "First",
                .description = fmt::format("See {0}. Or `{0}`, or **{0}**\r\n{0}\r\n", file),
                .files = {{"a.txt", "one"}}});
    github.add({.title = "Second"});

    const Json story = json({"new-story", "f", "--id", "1"});

    EXPECT_EQ(story.at("title"), "First");
    EXPECT_EQ(story.at("attachments").size(), 1) << story;
    EXPECT_EQ(json({"tracker", "link", "f/1", github.url() + "/acme/shop/issues/2"}).at("ticket"),
              "2");
}

TEST_F(Import, AFailureLeavesNoStory) {
    jira_.add({.title = "Files", .files = {{"a.txt", "one"}, {"b.txt", "two"}}});
    const std::string before = tree();
    EXPECT_NE(squads({"tracker", "import", "ENG-9"}).exit, 0);
    jira_.fail({.status = 401, .path = "attachment", .after = 1});

    const Result result = squads({"tracker", "import", "ENG-1"});

    EXPECT_EQ(result.exit, 1);
    EXPECT_THAT(result.err, AllOf(HasSubstr("b.txt"), HasSubstr("--no-attachments")));
    EXPECT_EQ(tree(), before);
    EXPECT_FALSE(has(".squad/stories"));
    succeed({"tracker", "import", "ENG-1", "--no-attachments"});
}

TEST_F(Import, AKilledImportLeavesNoStoryEither) {
    jira_.add({.title = "Files", .files = {{"a.txt", "one"}}});
    jira_.fail({.path = "attachment", .hangs = true});
    Child import = start({"tracker", "import", "ENG-1"});
    ASSERT_TRUE(eventually([&] { return !jira_.requests("GET", "attachment").empty(); }));
    import.signal(SIGKILL);
    import.wait();
    jira_.release();

    EXPECT_THAT(json({"list"}).at("stories"), IsEmpty());
    succeed({"tracker", "import", "ENG-1"});
}

}  // namespace
}  // namespace squads::testing
