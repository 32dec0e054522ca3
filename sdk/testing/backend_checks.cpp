#include <fmt/format.h>

#include <random>
#include <squads/support/backend_session.hpp>
#include <squads/support/text.hpp>

#include "checks.hpp"
#include "fake_host.hpp"

namespace squads::conformance {
namespace {

constexpr std::string_view prompt = "/THE PROMPT é \"quoted\"\nand a second line";

template <class... Events>
void require_readable(const Json& event) {
    ((event["type"] == Events::type ? static_cast<void>(event.get<Events>()) : void()), ...);
}

// One attempt, with all that it has said.
class Trial {
public:
    Trial(const squads_backend_v1& table, Permissions permissions) : session_(table) {
        take(session_.start(&host_,
                            {.task = "task",
                             .briefing = "THE BRIEFING",
                             .command = "true",
                             .model = "sonnet",
                             .permissions = permissions,
                             .check_command = "make check",
                             .workspace = "/project",
                             .artifact_dir = "/project/.squad/artifacts",
                             .allowance_micros = 1'000'000,
                             .program = {"program"},
                             .scratch = "/tmp/scratch",
                             .keep = "/tmp/keep"},
                            prompt));
        require(!fault, "start failed: " + fault.value_or(Problem{}).message);
        const auto found = std::ranges::find_if(
            events, [](const Json& event) { return event["type"] == Launch::type; });
        launch = found == events.end() ? std::nullopt : std::optional(found->get<Launch>());
        events.clear();
    }

    void feed(squads_stream from, std::string_view bytes) { take(session_.feed(from, bytes)); }
    void send(const std::string& order) { take(session_.send(order)); }
    void finish(int exit_status) { take(session_.finish(exit_status)); }

    bool has_failed() const {
        return fault || std::ranges::any_of(events, [](const Json& event) {
                   return event["type"] == Failure::type;
               });
    }

    // Without ids and times that it may have made up, and with what it said in one piece.
    std::string outcome() const {
        std::string said;
        std::string others;
        for (Json event : events) {
            for (const char* key : {"id", "call", "resetsAt", "pattern", "folder"}) {
                event.erase(key);
            }
            event["type"] == Said::type ? said += event.value("text", "")
                                        : others += to_text(event) + "\n";
        }
        return others + said + answer;
    }

    std::optional<Launch> launch;
    std::vector<Json> events;
    std::string answer;
    std::optional<Problem> fault;

private:
    void take(const BackendOutput& output) {
        answer += output.answer;
        fault = fault ? fault : output.fault;
        for (const std::string& text : output.fault ? Row() : output.events) {
            const Json event = parse_json_if_any(text);
            require(event.contains("type"),
                    "an event is not a JSON object with a type: " + clip(text, 200));
            require_readable<Launch, Transcript, Throttled, Conversation, Said, Notice, ToolCall,
                             Denial, Usage, Statement, Delivered, Failure>(event);
            events.push_back(event);
        }
    }

    FakeHost host_;
    BackendSession session_;
};

class BackendChecks {
public:
    BackendChecks(const squads_backend_v1& table, Row captures)
        : table_(table), captures_(std::move(captures)) {}

    void describes_itself() const {
        require(table_.describe != nullptr && table_.start != nullptr && table_.feed != nullptr &&
                    table_.finish != nullptr,
                "its table lacks a function");
        require(abi::receive(table_.describe) == abi::receive(table_.describe),
                "it describes itself differently each time");
        require(!info().permissions.empty(),
                "it names no level of permissions, so nothing could run on it");
        require(table_.send != nullptr || !(info().steers || info().gates),
                "it claims to steer or to gate, but has no send");
    }

    void starts() const {
        for (const Permissions level : info().permissions) {
            const Trial trial(table_, level);
            require(!trial.launch || !trial.launch->argv.empty(), "its launch has no argv");
            const std::string visible =
                trial.launch ? to_text({trial.launch->argv, trial.launch->environment}) : "";
            require(visible.find("THE PROMPT") == std::string::npos,
                    "the prompt is in its argv or environment, which cannot hold a long one");
        }
    }

    void reports_a_crash() const {
        Trial trial(table_, level());
        trial.finish(139);
        require(!trial.launch || trial.has_failed(),
                "its program crashed without a word, and it reported no failure");
    }

    void takes_orders() const {
        for (const std::string& order :
             {encode_tagged(Steer{1, "a message"}), encode_tagged(Proceed{}), encode_tagged(Stop{}),
              std::string(R"({"type": "from a later host"})")}) {
            Trial trial(table_, level());
            if (trial.launch && table_.send != nullptr) {
                trial.send(order);
                require(!trial.fault || order == encode_tagged(Stop{}),
                        "it failed on the order " + order);
            }
        }
    }

    void survives_garbage() const {
        std::mt19937 dice(1);
        const Row pieces{"\n",
                         "\r\n",
                         "{",
                         "}",
                         "[]",
                         "null",
                         "\"",
                         "\xff",
                         "\xe2\x82",
                         std::string(1, '\0'),
                         "{}\n",
                         R"({"type": "new"})",
                         R"({"type": 7})",
                         "text"};
        Row streams{std::string(8 << 20, 'x') + "\n",
                    std::string(100'000, '[') + std::string(100'000, ']') + "\n"};
        for (size_t round = 0; round < 200; ++round) {
            std::string stream =
                round % 2 == 0 || captures_.empty() ? "" : captures_[dice() % captures_.size()];
            for (int change = 0; change < 12; ++change) {
                stream.replace(dice() % (stream.size() + 1), dice() % 8,
                               pieces[dice() % pieces.size()]);
            }
            streams.push_back(std::move(stream));
        }
        for (const std::string& stream : streams) {
            Trial trial(table_, level());
            for (const squads_stream from :
                 trial.launch
                     ? std::vector<squads_stream>{SQUADS_STDOUT, SQUADS_STDERR, SQUADS_TRANSCRIPT}
                     : std::vector<squads_stream>()) {
                trial.feed(from, stream);
            }
            trial.finish(0);
            require(!trial.fault, fmt::format("it failed on {}: {}", to_text(clip(stream, 80)),
                                              trial.fault.value_or(Problem{}).message));
        }
    }

    // Two attempts go on at once, so this also finds state that they share.
    void ignores_how_bytes_are_split() const {
        std::mt19937 dice(2);
        Row streams = captures_;
        streams.emplace_back("plain é text\n{\"text\": \"é 数\", \"tokens\": 1}\nno line end");
        for (const std::string_view stream : streams) {
            for (const size_t largest : {1, 3, 50, 1000}) {
                Trial whole(table_, level());
                Trial split(table_, level());
                if (!whole.launch) {
                    return;
                }
                for (size_t at = 0, size = 0; at < stream.size(); at += size) {
                    size = 1 + dice() % largest;
                    split.feed(SQUADS_STDOUT, stream.substr(at, size));
                    whole.feed(SQUADS_STDOUT, at == 0 ? stream : "");
                }
                whole.finish(0);
                split.finish(0);
                require(
                    whole.outcome() == split.outcome(),
                    fmt::format(
                        "in pieces of up to {} bytes, {} gave other events than when it came whole",
                        largest, to_text(clip(stream, 80))));
            }
        }
    }

private:
    BackendInfo info() const { return from_text<BackendInfo>(abi::receive(table_.describe)); }
    Permissions level() const { return info().permissions.at(0); }

    const squads_backend_v1& table_;
    Row captures_;
};

}  // namespace

std::vector<Check> backend_checks(const squads_backend_v1& table, const Row& captures) {
    const auto checks = std::make_shared<const BackendChecks>(table, captures);
    const auto check = [&](const char* name, void (BackendChecks::*run)() const) {
        return Check{name, [checks, run] { std::invoke(run, *checks); }};
    };
    return {check("describes its backend", &BackendChecks::describes_itself),
            check("starts at each level, with no prompt in argv", &BackendChecks::starts),
            check("reports a crash", &BackendChecks::reports_a_crash),
            check("takes orders, and is released unfinished", &BackendChecks::takes_orders),
            check("survives garbage and huge lines", &BackendChecks::survives_garbage),
            check("gives the same events however bytes are split",
                  &BackendChecks::ignores_how_bytes_are_split)};
}

}  // namespace squads::conformance
