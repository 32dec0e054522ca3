// Calls a provider's API with the user's key, and no assistant. The calls are made by a helper
// program, so that the host owns and confines them like any assistant's, and never loads libcurl.
#include <squads/inventory.hpp>
#include <squads/plugin.hpp>
#include <squads/setup.hpp>
#include <squads/support/assistant.hpp>

#include "protocol.hpp"
#include "providers.hpp"

namespace squads::api {
namespace {

std::string helper_of(const Host& host) {
    return host.places().programs / "api";
}

// For a tier the helper chooses the provider, as only it sees which keys there are.
Needs needs_of(const std::string& model) {
    Needs needs{.variables = {"SQUADS_API_*", any_providers_key}};
    needs.settings = {own_folder("XDG_CONFIG_HOME", ".config") + "/git/ignore"};
    const Provider* named = provider_of(model);
    for (const Provider& provider : providers()) {
        if (named == nullptr || named == &provider) {
            needs.variables.insert(needs.variables.end(), provider.keys.begin(),
                                   provider.keys.end());
            needs.variables.push_back(provider.url_variable);
            needs.hosts.push_back(provider.host);
        }
    }
    return needs;
}

template <class... Events>
void pass_on(Node event, Out& out) {
    ((event["type"] == Events::type ? out.emit(event.json().get<Events>()) : void()), ...);
}

class Api {
public:
    static BackendInfo info() {
        return {.login =
                    "Set one, or store a key with `squads secrets set anthropic` (or openai, or "
                    "google).",
                .permissions = {Permissions::Read},
                .steers = true,
                .gates = true,
                .confinement = Confinement::Extra,
                .rank = 1,
                .resumes = true,
                .meters = true,
                .tiers = {{"haiku", "haiku"}, {"sonnet", "sonnet"}, {"opus", "opus"}},
                .keys = key_variables()};
    }

    Api(const Start& start, Out& out) {
        const AttemptSpec& spec = start.spec;
        Launch launch{.argv = {helper_of(start.host)}, .keep_input_open = true};
        launch.writable = spec.keep.empty() ? Row() : Row{spec.keep + "/"};
        launch.needs = needs_of(spec.model);
        out.emit(launch);
        out.input(to_text(Job{spec, std::string(start.prompt)}) + "\n");
    }

    void feed(Stream from, std::string_view bytes, Out& out) {
        streams_.feed(from, bytes, [&](Stream, Node event) { on_event(event, out); });
    }

    void steer(const Steer& steer, Out& out) { out.input(encode_tagged(steer) + "\n"); }
    void proceed(Out& out) { out.input(encode_tagged(Proceed{}) + "\n"); }

    void stop(const Stop& stop, Out& out) {
        if (!stop.at_gate) {
            // The helper has nothing to wind up, and a call that goes on costs money.
            throw failed("stopped", "stopped before it had finished");
        }
        out.input(encode_tagged(stop) + "\n");
    }

    // A failed attempt's text becomes its draft.
    void finish(int exit_status, Out& out) {
        streams_.finish([&](Stream, Node event) { on_event(event, out); });
        if (failure_ || !done_) {
            out.emit(failure_.value_or(streams_.crash("the api helper", exit_status)));
        }
        out.answer(answer_);
    }

private:
    void on_event(Node event, Out& out) {
        const Node type = event["type"];
        try {
            if (type == Piece::type) {
                answer_ += event.json().get<Piece>().text;
            } else if (type == Retraction::type) {
                answer_.resize(std::min(answer_.size(), event.json().get<Retraction>().kept_bytes));
            } else if (type == Failure::type) {
                failure_ = event.json().get<Failure>();
            }
            done_ |= type == Done::type;
            pass_on<Gate, Usage, Said, Thought, ToolCall, Denial, Notice, Throttled, Delivered,
                    Conversation, Done>(event, out);
        } catch (const std::exception& error) {
            failure_ = {FailureKind::Crash,
                        std::string("the api helper wrote a bad event: ") + error.what()};
        }
    }

    EventStreams streams_;
    std::string answer_;
    std::optional<Failure> failure_;
    bool done_ = false;
};

struct ProbeRequest {
    std::string provider;
    SQUADS_FIELDS(provider)
};

// With the keys that a run would have. It asks for the list of models, which costs nothing.
Reply probe(const Host& host, const ProbeRequest& request) {
    if (provider_in_front_of(request.provider + "/") == nullptr) {
        throw invalid("usage", "the api backend has no provider '" + request.provider + "'",
                      "Choose from: anthropic, openai, google.");
    }
    ProcessRequest process{{helper_of(host), probe_argument, request.provider}, "/", 30'000};
    for (const Reply& reply : host.gather(setup_topic, SetupRequest{host.places().project})) {
        auto setup = reply.data.get<Setup>();
        process.environment.merge(setup.environment["api"]);
    }
    const auto result = host.get<ProcessResult>("process.run", process);
    const Json said = parse_json_if_any(result.output);
    if (Node(said)["type"] == Failure::type) {
        const auto failure = said.get<Failure>();
        throw failed(std::string(name_of(failure.kind)), failure.message, failure.hint);
    }
    if (result.exit_status != 0) {
        throw failed("crash", "the api helper " + describe_exit(result.exit_status));
    }
    return {.data = {{"provider", request.provider}, {"ok", true}},
            .view = {view::text(Node(said)["text"].text())}};
}

}  // namespace
}  // namespace squads::api

SQUADS_PLUGIN(plugin, "api", "backend", SQUADS_VERSION,
              "Anthropic's, OpenAI's or Google's API, with a key and read-only tools") {
    plugin.backend<squads::api::Api>();
    plugin.operation({.name = "api.probe"}, squads::api::probe);
}
