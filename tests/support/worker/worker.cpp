// A quick stand-in for Claude Code, for teams too large or too closely timed for the real one.
//
// It appends to $WORKER_LOG a line for each thing that it sees or does, "NANOSECONDS AGENT WHAT
// ...". On a task it works for $WORKER_MS, writes a file if $WORKER_EDITS is 1, and sends
// $WORKER_MAIL messages to the teammates w0 to w($WORKER_COUNT - 1).
#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/file.h>
#include <unistd.h>

#include <chrono>
#include <squads/support/sockets.hpp>

namespace squads {
namespace {

std::int64_t now_ns() {
    return std::chrono::steady_clock::now().time_since_epoch().count();
}

int setting(const char* name) {
    return static_cast<int>(std::strtol(environment(name).c_str(), nullptr, 10));
}

// Nothing if no whole line comes in time.
std::optional<std::string> read_line(int descriptor, std::string& unread, std::int64_t until_ns) {
    while (unread.find('\n') == std::string::npos) {
        pollfd watched{descriptor, POLLIN, 0};
        char bytes[65536];
        const auto left_ms = static_cast<int>(
            std::clamp<std::int64_t>((until_ns - now_ns()) / 1'000'000, 0, 600'000));
        const ssize_t count =
            ::poll(&watched, 1, left_ms) > 0 ? ::read(descriptor, bytes, sizeof bytes) : 0;
        if (count <= 0) {
            return std::nullopt;
        }
        unread.append(bytes, static_cast<size_t>(count));
    }
    std::string line = unread.substr(0, unread.find('\n'));
    unread.erase(0, line.size() + 1);
    return line;
}

class Worker {
public:
    void run() {
        while (!in_turn_ && hear(never)) {
        }
        if (task_ != agent_) {
            hold(task_);
            note("began " + task_);
            send_mail();
            if (setting("WORKER_EDITS") > 0) {
                write_file(task_, agent_);
            }
        }
        hold(agent_);
        for (const std::int64_t end =
                 now_ns() + (task_ == agent_ ? 0 : setting("WORKER_MS") * 1'000'000LL);
             in_turn_;) {
            while (hear(end)) {
            }
            in_turn_ = false;
            locks_.clear();
            say({{"type", "result"}, {"result", "done"}, {"total_cost_usd", 0}});
            while (!in_turn_ && hear(never)) {
            }
        }
    }

private:
    static constexpr std::int64_t never = std::numeric_limits<std::int64_t>::max();

    static void say(const Json& event) {
        fmt::print("{}\n", to_text(event));
        std::fflush(stdout);
    }

    void note(const std::string& what, std::int64_t at = now_ns()) const {
        write_all(log_, fmt::format("{} {} {}\n", at, agent_, what), "the log");
    }

    void hold(const std::string& name) {
        const fs::path path = fmt::format("{}.{}.lock", environment("WORKER_LOG"), name);
        if (::flock(locks_.emplace_back(open_file(path, O_RDONLY | O_CREAT)).get(),
                    LOCK_EX | LOCK_NB) != 0) {
            note("twice " + name);
        }
    }

    bool hear(std::int64_t until_ns) {
        const std::optional<std::string> line = read_line(STDIN_FILENO, unread_, until_ns);
        const std::int64_t at = now_ns();
        const Json event = line ? parse_json(*line) : Json::object();
        if (event.value("type", "") == "control_request") {
            say({{"type", "control_response"},
                 {"response", {{"request_id", event["request_id"]}}}});
            return event["request"]["subtype"] != "interrupt";
        }
        if (event.value("type", "") == "user") {
            const std::string text = event["message"]["content"];
            for (size_t open = 0; (open = text.find("<<", open)) != std::string::npos; ++open) {
                note("got " + text.substr(open + 2, text.find(">>", open) - open - 2), at);
            }
            if (event.contains("uuid")) {
                say({{"type", "command_lifecycle"},
                     {"command_uuid", event["uuid"]},
                     {"state", "started"}});
            }
            if (!std::exchange(in_turn_, true)) {
                say({{"type", "system"}, {"subtype", "init"}});
                say({{"type", "assistant"},
                     {"session_id", agent_},
                     {"message", {{"id", "call"}, {"model", "claude-haiku-4-5"}}}});
            }
        }
        return line.has_value();
    }

    void send_mail() {
        const Descriptor desk = connect_to(environment("SQUADS_SOCKET"));
        std::string unread;
        for (int left = setting("WORKER_MAIL"); left > 0; --left) {
            const std::int64_t stamp = now_ns();
            const std::string to = fmt::format("w{}", stamp / 1000 % setting("WORKER_COUNT"));
            if (to == agent_) {
                ++left;
                continue;
            }
            const Json arguments{{"to", to}, {"message", fmt::format("<<{} {}>>", agent_, stamp)}};
            write_all(desk,
                      to_text({{"jsonrpc", "2.0"},
                               {"id", 1},
                               {"method", "tools/call"},
                               {"params", {{"name", "mail_send"}, {"arguments", arguments}}}}) +
                          "\n",
                      "the desk");
            if (const std::optional<std::string> line = read_line(desk.get(), unread, never)) {
                const Json reply = parse_json(*line);
                note(reply.contains("result") && !reply["result"].value("isError", false)
                         ? fmt::format("sent {} {}", to, stamp)
                         : "refused " + *line);
            }
        }
    }

    const std::string agent_ = environment("SQUADS_AGENT");
    const std::string task_ = environment("SQUADS_TASK_ID");
    const Descriptor log_ = open_file(environment("WORKER_LOG"), O_WRONLY | O_CREAT | O_APPEND);
    std::vector<Descriptor> locks_;
    std::string unread_;
    bool in_turn_ = false;
};

}  // namespace
}  // namespace squads

int main() try { squads::Worker().run(); } catch (const std::exception& error) {
    std::fputs(error.what(), stderr);
    return 1;
}
