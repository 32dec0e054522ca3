// The MCP server and the status line that `squads install` adds to settings.
#include <squads/support/text.hpp>

#include "support/fixture.hpp"

namespace squads::testing {

class ServerEntry : public ScratchTest {
protected:
    const fs::path toml = home / ".codex/config.toml";

    std::string outcome(const Words& arguments, const std::string& part) {
        const Json changes = json(arguments)["changes"];
        const auto found = std::ranges::find_if(
            changes, [&](const Json& change) { return change["part"] == part; });
        return found == changes.end() ? "none" : text_of((*found)["outcome"]);
    }
};

TEST_F(ServerEntry, TheUsersOwnStatusLineAndServerAreNeverReplaced) {
    const std::string status = R"({"statusLine": {"type": "command", "command": "date"}})";
    const std::string server = R"({"mcpServers": {"squads": {"command": "mine"}}})";
    write(home / ".claude/settings.json", status);
    write(home / ".claude.json", server);
    EXPECT_EQ(outcome({"install", "claude", "-f"}, "status-line"), "kept");
    EXPECT_EQ(outcome({"install", "claude", "-f"}, "server"), "kept");
    EXPECT_EQ(outcome({"install", "claude", "--project"}, "status-line"), "none");
    EXPECT_EQ(squads({"uninstall", "-f"}).exit, 0);
    EXPECT_EQ(read(home / ".claude/settings.json"), status);
    EXPECT_EQ(read(home / ".claude.json"), server);

    for (const std::string text : {"[mcp_servers.squads]\n", "[ mcp_servers . 'squads'.env ]\n",
                                   "[mcp_servers]\nsquads = {command = 'mine'}\n"}) {
        write(toml, text);
        EXPECT_EQ(outcome({"install", "codex"}, "server"), "kept");
        squads({"uninstall"});
        EXPECT_EQ(read(toml), text);
    }
}

TEST_F(ServerEntry, ANewFileOfServersIsPrivate) {
    squads({"install", "claude"});
    EXPECT_EQ(fs::status(home / ".claude.json").permissions(),
              fs::perms::owner_read | fs::perms::owner_write);
}

TEST_F(ServerEntry, TomlThatCannotTakeOurTableIsNamedAndKept) {
    for (const std::string text :
         {"\nmcp_servers = {}", "\na = \"open", "\na = [1,\n", "\nwords alone\n", "\n[a\n"}) {
        write(toml, text);
        const Result result = squads({"install", "codex"});
        EXPECT_EQ(result.exit, 1) << text;
        EXPECT_THAT(result.out, HasSubstr("config.toml:2: ")) << text;
        EXPECT_EQ(read(toml), text);
    }
}

TEST_F(ServerEntry, ItIsFoundAgainAfterCodexHasRewrittenItsConfig) {
    install_assistant(*this, "codex");
    squads({"install", "codex"});
    ASSERT_EQ(shell("codex mcp add other -- true").exit, 0);
    write(toml, read(toml) + "\n[mcp_servers.squads.tools.squad]\napproval_mode = 'approve'\n");
    EXPECT_EQ(outcome({"install", "codex"}, "server"), "unchanged");
    EXPECT_EQ(outcome({"uninstall", "codex"}, "server"), "removed");
    const Json servers = shell("codex mcp list --json").json();
    ASSERT_EQ(servers.size(), 1);
    EXPECT_EQ(servers[0]["name"], "other");
}

TEST_F(ServerEntry, AnyTomlGainsOnlyOurTableAndGetsItsBytesBack) {
    const Words lines{"\n",
                      "  # [mcp_servers.squads] '\n",
                      "a = \"x \\\" # [\" # \"\n",
                      "b.'c.d' = 'C:\\'\n",
                      "e = \"\"\"\n[mcp_servers.squads]\n\\\"\"\"\"\"\n",
                      "f = '''\n\n'' ['''\n",
                      "g = [ # ]\n  [1],\n  {h = \"\"},\n]\n",
                      "[mcp_servers.\"squads too\"]\n",
                      "[[i]] # j\n"};
    for (unsigned seed = 0; seed < 120; ++seed) {
        Dice dice(seed);
        std::string original = (dice.one_in(8) ? "\uFEFF" : "") + dice.text(lines, 6);
        original.resize(original.size() - (original.ends_with('\n') && dice.one_in(3) ? 1 : 0));
        original = dice.one_in(3) ? replace_all(original, "\n", "\r\n") : original;
        SCOPED_TRACE(fmt::format("seed {}:\n{}", seed, original));
        write(toml, original);

        ASSERT_EQ(outcome({"install", "codex"}, "server"), "updated");
        ASSERT_TRUE(read(toml).starts_with(original));
        ASSERT_EQ(outcome({"install", "codex"}, "server"), "unchanged");
        ASSERT_EQ(outcome({"uninstall", "codex"}, "server"), "removed");
        ASSERT_EQ(read(toml), original);
        ASSERT_TRUE(has(toml));
    }
}

}  // namespace squads::testing
