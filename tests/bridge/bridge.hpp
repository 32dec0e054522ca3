// A bridge of the test's own, and conversations for it.
#pragma once

#include "ledger/ledger.hpp"
#include "support/loopback_site.hpp"

namespace squads::testing {

class BridgeTest : public LedgerTest {
protected:
    static constexpr const char* token = "a-token-for-the-tests";
    std::optional<Child> bridge;
    std::string url;

    void open_bridge() {
        variables["SQUADS_BRIDGE_TOKEN"] = token;
        bridge.emplace(start({"bridge", "serve", "--port", "0"}));
        ASSERT_TRUE(eventually([&] { return bridge->output_so_far().find('\n') != url.npos; }));
        url = first_line(bridge->output_so_far());
    }

    httplib::Client client() const {
        httplib::Client client(url);
        client.set_bearer_token_auth(token);
        return client;
    }

    Json post(const std::string& path, const Json& body) const {
        return body_of(client().Post(path, body.dump(), "application/json"));
    }

    Json get(const std::string& path) const { return body_of(client().Get(path)); }

    static Json body_of(const httplib::Result& answer) {
        EXPECT_TRUE(answer && answer->status == 200) << (answer ? answer->body : "no answer");
        return answer ? parse_json(answer->body) : Json();
    }

    // A line of Claude Code's transcript.
    std::string said(const std::string& role, const Json& content,
                     const Json& changes = Json::object()) const {
        Json record{{"type", role},
                    {"sessionId", "one"},
                    {"cwd", project},
                    {"timestamp", format_iso_time(now_ms())},
                    {"message", {{"role", role}, {"content", content}}}};
        record.merge_patch(changes);
        return record.dump() + "\n";
    }

    Words found(Words arguments) {
        arguments.insert(arguments.begin(), {"memory", "search"});
        const Json reply = json(arguments);
        EXPECT_TRUE(reply.contains("results")) << reply;
        Words contents;
        for (const Json& message : reply.value("results", Json::array())) {
            contents.push_back(message.at("content"));
        }
        return contents;
    }
};

// It takes each request, and answers none before the test ends.
class HangingSite {
public:
    ~HangingSite() { ended_ = true; }
    const std::string& url() const { return site_.url(); }

private:
    std::atomic<bool> ended_ = false;
    LoopbackSite site_{
        [this](auto&, auto&, size_t) { eventually([this] { return ended_.load(); }); }};
};

}  // namespace squads::testing
