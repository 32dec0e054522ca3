// A one-step recipe on the api backend, with no assistant installed.
#pragma once

#include "support/loopback_site.hpp"
#include "support/stand_in.hpp"

namespace squads::testing {

inline constexpr const char* dummy_key = "dummy-key-0123456789";

class ApiTest : public StandInTest {
protected:
    ApiTest() { read_step(); }

    void read_step(Json settings = Json::object()) {
        settings["permissions"] = "read";
        step("api", std::move(settings));
    }

    void connect(const std::string& provider, const std::string& url) {
        if (provider == "anthropic") {
            variables.insert({{"ANTHROPIC_API_KEY", dummy_key}, {"ANTHROPIC_BASE_URL", url}});
        } else if (provider == "openai") {
            variables.insert({{"OPENAI_API_KEY", dummy_key}, {"OPENAI_BASE_URL", url + "/v1/"}});
        } else {
            variables.insert({{"GEMINI_API_KEY", dummy_key}, {"GOOGLE_GEMINI_BASE_URL", url}});
        }
    }

    Json failure() { return task_of(run(), "a"); }

    // The files in the scratch folder that hold a text.
    std::string holders_of(const std::string& text) {
        return spawn({"grep", "-rlaF", "--", text, root}).wait().out;
    }
};

}  // namespace squads::testing
