#include "client.hpp"

#include <fmt/format.h>
#include <netinet/in.h>
#include <sys/socket.h>

#include <thread>

namespace squads::testing {
namespace {

Child start_console(Scratch& scratch, Words arguments) {
    arguments.insert(arguments.begin(), {"console", "--json"});
    return scratch.start(arguments);
}

}  // namespace

Line::Line(int port) : socket_(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
    const sockaddr_in address{
        AF_INET, htons(static_cast<std::uint16_t>(port)), {htonl(INADDR_LOOPBACK)}};
    const timeval patience{20, 0};
    ::setsockopt(socket_.get(), SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    if (::connect(socket_.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) !=
        0) {
        throw io_error("connect to", "the console");
    }
}

void Line::send(std::string_view bytes) const {
    ::send(socket_.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
}

bool Line::read_more() {
    char bytes[64 << 10];
    const ssize_t count = ::recv(socket_.get(), bytes, sizeof bytes, 0);
    unread_.append(bytes, std::max<ssize_t>(count, 0));
    return count > 0;
}

std::string Line::take_through(std::string_view end) {
    while (unread_.find(end) == std::string::npos) {
        if (!read_more()) {
            return {};
        }
    }
    const std::string taken = unread_.substr(0, unread_.find(end) + end.size());
    unread_.erase(0, taken.size());
    return taken;
}

Answer Line::receive() {
    constexpr std::string_view length = "Content-Length: ";
    Answer answer{.head = take_through("\r\n\r\n")};
    answer.status = answer.head.empty() ? 0 : std::stoi(answer.head.substr(answer.head.find(' ')));
    if (const size_t at = answer.head.find(length); at != std::string::npos) {
        const size_t size = std::stoul(answer.head.substr(at + length.size()));
        while (unread_.size() < size && read_more()) {
        }
        answer.body = unread_.substr(0, size);
        unread_.erase(0, size);
    }
    return answer;
}

ServerEvent Line::next(std::string_view name) {
    for (std::string block = take_through("\n\n"); !block.empty(); block = take_through("\n\n")) {
        std::map<std::string_view, std::string> fields;
        for (const std::string_view line : split(block, '\n')) {
            fields[line.substr(0, line.find(':'))] = trim(line.substr(line.find(':') + 1));
        }
        if (fields["event"] == name) {
            return {fields["event"], fields["id"], parse_json(fields["data"])};
        }
    }
    return {};
}

Console::Console(Scratch& scratch, const Words& more)
    : scratch(scratch), process(start_console(scratch, more)) {
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(20);
    Json said;
    while (!said.is_object() && std::chrono::steady_clock::now() < deadline) {
        std::this_thread::sleep_for(std::chrono::microseconds(300));
        said = parse_json_if_any(process.output_so_far());
    }
    url = said.at("url");
    token = said.at("token");
    port = said.at("port");
}

std::string Console::request(std::string_view route, const Json& body,
                             std::string_view headers) const {
    const std::string text = body.is_null() ? "" : to_text(body);
    return fmt::format(
        "{} HTTP/1.1\r\nHost: 127.0.0.1:{}\r\nAuthorization: Bearer {}\r\nContent-Length: "
        "{}\r\n{}\r\n{}",
        route, port, token, text.size(), headers, text);
}

Answer Console::exchange(std::string_view bytes) const {
    Line line(port);
    line.send(bytes);
    return line.receive();
}

Line Console::stream(const std::string& path, std::string_view headers) const {
    Line line(port);
    line.send(request("GET " + path, {}, headers));
    if (const Answer answer = line.receive(); answer.status != 200) {
        throw failed("stream", answer.body);
    }
    return line;
}

// Chromium has a home of its own, so that the scratch's processes are only the product's.
Result Console::browse(const std::string& script, const Words& arguments) const {
    const fs::path home = scratch.root / "browser";
    make_folders(home);
    Words argv{"env",
               "HOME=" + home.string(),
               fmt::format("NODE_PATH={}/node_modules", DRIVER_DIR),
               "CHROMIUM=" + find_program("chromium").value_or("chromium").string(),
               "SCREENSHOTS=" + environment("SQUADS_SCREENSHOTS"),
               "CONSOLE=" + url,
               fs::path(ASSISTANTS_DIR) / "node/node",
               fmt::format("{}/tests/console/browser/{}.cjs", SOURCE_DIR, script)};
    argv.insert(argv.end(), arguments.begin(), arguments.end());
    return scratch.spawn(argv).wait();
}

}  // namespace squads::testing
