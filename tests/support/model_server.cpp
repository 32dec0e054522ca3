#include "support/model_server.hpp"

#include <fmt/format.h>
#include <httplib.h>

#include "support/wire.hpp"

namespace squads::testing {

std::string text_in(const Json& content) {
    if (content.is_string()) {
        return content.get<std::string>() + "\n";
    }
    std::string text;
    for (const char* key : {"text", "content", "output", "error"}) {
        text += content.contains(key) ? text_in(content[key]) : "";
    }
    for (const Json& item : content.is_array() ? content : Json::array()) {
        text += text_in(item);
    }
    return text;
}

std::string server_event(const Json& data) {
    return fmt::format(
        "{}data: {}\n\n",
        data.contains("type") ? fmt::format("event: {}\n", data["type"].get<std::string>()) : "",
        data.dump());
}

struct ModelServer::State {
    Script script;
    httplib::Server server;
    std::thread thread;
    std::string url;
    std::mutex mutex;
    std::vector<ModelRequest> requests;
    Micros bill = 0;
    Tokens tokens;

    void serve(const Wire& wire, const httplib::Request& in, httplib::Response& out) {
        std::unique_lock lock(mutex);
        const ModelRequest request = requests.emplace_back(wire.read(in.path, parse_json(in.body)));
        const ModelReply reply = script(request);
        const size_t number = requests.size();
        if (reply.status == 200) {
            bill += price(request.model);
            tokens.add(wire.tokens);
        }
        lock.unlock();
        std::this_thread::sleep_for(std::chrono::milliseconds(reply.delay_ms));
        out.status = reply.status;
        out.headers.insert(reply.headers.begin(), reply.headers.end());
        if (reply.status == 200) {
            out.set_content(wire.stream(reply, request, number), "text/event-stream");
        } else {
            out.set_content(wire.error(reply).dump(), "application/json");
        }
    }
};

ModelServer::ModelServer(Script script) : state_(std::make_unique<State>()) {
    state_->script = std::move(script);
    state_->server.set_keep_alive_max_count(1);
    for (const Wire* wire : {&anthropic_wire, &gemini_wire, &responses_wire, &chat_wire}) {
        state_->server.Post(wire->route, [this, wire](const auto& in, auto& out) {
            state_->serve(*wire, in, out);
        });
    }
    state_->url = fmt::format("http://127.0.0.1:{}", state_->server.bind_to_any_port("127.0.0.1"));
    state_->thread = std::thread([this] { state_->server.listen_after_bind(); });
    eventually([this] { return state_->server.is_running(); });
}

ModelServer::ModelServer(Scratch& scratch, Script script) : ModelServer(std::move(script)) {
    connect_claude(scratch, url());
}

ModelServer::~ModelServer() {
    state_->server.stop();
    state_->thread.join();
}

void install_assistant(Scratch& scratch, const std::string& name) {
    scratch.variables["PATH"].insert(0, fmt::format("{0}/{1}:{0}/node:", ASSISTANTS_DIR, name));
}

void connect_claude(Scratch& scratch, const std::string& url) {
    install_assistant(scratch, "claude");
    scratch.variables["ANTHROPIC_BASE_URL"] = url;
    scratch.variables["ANTHROPIC_API_KEY"] = "dummy";
    scratch.variables["CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC"] = "1";
}

// 1000 input, 200 cache-write, 3000 cache-read and 100 output tokens, at the list prices.
Micros ModelServer::price(std::string_view model) {
    return model.starts_with("claude-opus") ? 7600 : model.starts_with("claude-haiku") ? 205 : 3800;
}

const std::string& ModelServer::url() const {
    return state_->url;
}

Micros ModelServer::bill() const {
    const std::scoped_lock lock(state_->mutex);
    return state_->bill;
}

Tokens ModelServer::tokens() const {
    const std::scoped_lock lock(state_->mutex);
    return state_->tokens;
}

std::vector<ModelRequest> ModelServer::requests() const {
    const std::scoped_lock lock(state_->mutex);
    return state_->requests;
}

}  // namespace squads::testing
