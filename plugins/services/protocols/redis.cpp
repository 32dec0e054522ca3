#include <hiredis/hiredis.h>

#include <boost/url/parse.hpp>
#include <boost/url/url_view.hpp>
#include <squads/service.hpp>
#include <squads/support/text.hpp>

#include "deadline.hpp"
#include "entry.hpp"

namespace squads::services {
namespace {

using Context = std::unique_ptr<redisContext, decltype(&redisFree)>;

timeval time_left(const Deadline& deadline) {
    const std::int64_t left = deadline.left_ms();
    return {left / 1000, left % 1000 * 1000};
}

// Healthy if the command gets the `expected` answer.
service::Verdict ask(const Context& context, const Row& command, std::string_view expected,
                     const Deadline& deadline) {
    using enum service::State;
    std::vector<const char*> words;
    for (const std::string& word : command) {
        words.push_back(word.c_str());
    }
    redisSetTimeout(context.get(), time_left(deadline));
    const std::unique_ptr<void, decltype(&freeReplyObject)> owned(
        redisCommandArgv(context.get(), static_cast<int>(words.size()), words.data(), nullptr),
        freeReplyObject);
    const bool timed_out = errno == EAGAIN || errno == ETIMEDOUT;
    const auto* reply = static_cast<const redisReply*>(owned.get());
    if (reply == nullptr) {
        if (context->err != REDIS_ERR_PROTOCOL && context->err != REDIS_ERR_EOF && timed_out) {
            return {Silent};
        }
        return {Unhealthy, context->errstr};
    }
    const std::string answer = reply->str == nullptr ? "" : std::string(reply->str, reply->len);
    if (answer == expected) {
        return {Healthy};
    }
    // A server that does not know AUTH quotes its arguments.
    return {Unhealthy,
            fmt::format("it answers {} with: {}", command[0],
                        command.size() > 1 ? replace_all(answer, command.back(), "…") : answer)};
}

}  // namespace

service::Verdict probe_redis(const service::Probe& probe, const char*) {
    using enum service::State;
    const Deadline deadline(probe.timeout_ms);
    const auto url = boost::urls::parse_uri(probe.address);
    if (!url || url->scheme() != "redis" ||
        (url->has_port() && url->port() != std::to_string(url->port_number()))) {
        return {Unhealthy, "only an address like redis://:PASSWORD@HOST:PORT can be checked"};
    }
    const Context context(
        redisConnectWithTimeout(url->host_address().c_str(),
                                url->has_port() ? url->port_number() : 6379, time_left(deadline)),
        redisFree);
    if (!context || context->err != 0) {
        return {deadline.has_passed() ? Silent : Stopped, context ? context->errstr : ""};
    }
    if (!url->password().empty()) {
        Row login{"AUTH", url->user(), url->password()};
        std::erase(login, "");
        if (service::Verdict verdict = ask(context, login, "OK", deadline);
            verdict.state != Healthy) {
            return verdict;
        }
    }
    return ask(context, {"PING"}, "PONG", deadline);
}

}  // namespace squads::services
