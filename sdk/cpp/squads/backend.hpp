// Write a backend as a plain class, of which the host makes one object for each attempt:
//
//   static BackendInfo info();
//   Class(const Start&, Out&);
//   void feed(Stream, std::string_view bytes, Out&);   optional
//   void steer(const Steer&, Out&);                    optional
//   void proceed(Out&);                                optional
//   void answer(const Answer&, Out&);                  needed if it emits an Ask
//   void stop(const Stop&, Out&);                      optional; without it, the process is ended
//   void finish(int exit_status, Out&);
//
// Any of them may throw, which fails the attempt.
#pragma once

#include <squads/backend.h>

#include <squads/attempt.hpp>
#include <squads/host.hpp>

namespace squads {

enum class Stream {
    Stdout = SQUADS_STDOUT,
    Stderr = SQUADS_STDERR,
    Transcript = SQUADS_TRANSCRIPT
};

struct Start {
    Host host;  // May be kept for the whole attempt.
    AttemptSpec spec;
    std::string_view prompt;  // Valid only in the constructor.
};

class Out {
public:
    explicit Out(const squads_attempt_out* out) : out_(out) {}

    template <Record Event>
    void emit(const Event& event) {
        abi::write(out_->event, encode_tagged(event));
    }

    void input(std::string_view bytes) { abi::write(out_->input, bytes); }
    void answer(std::string_view bytes) { abi::write(out_->answer, bytes); }

private:
    const squads_attempt_out* out_;
};

namespace detail {

template <class Backend>
class BackendThunks {
    static_assert(
        requires {
            { Backend::info() } -> std::same_as<BackendInfo>;
        }, "a backend needs: static squads::BackendInfo info()");
    static_assert(std::is_constructible_v<Backend, const Start&, Out&>,
                  "a backend needs a constructor (const squads::Start&, squads::Out&)");
    static_assert(
        requires(Backend& backend, Out& out) { backend.finish(0, out); },
        "a backend needs: void finish(int exit_status, squads::Out&)");

    static Backend* object(squads_attempt* attempt) { return reinterpret_cast<Backend*>(attempt); }

    template <class Body>
    static squads_status guarded(const squads_attempt_out* raw, Body body) noexcept {
        Out out(raw);
        return abi::guard(raw->event, [&] { body(out); });
    }

    static squads_status describe(const squads_sink* out) noexcept {
        return abi::guard(*out, [&] { abi::write(*out, to_text(Backend::info())); });
    }

    static squads_status start(const squads_host* host, squads_bytes spec, squads_bytes prompt,
                               const squads_attempt_out* raw, squads_attempt** attempt) noexcept {
        return guarded(raw, [&](Out& out) {
            const Start start{Host(host), from_text<AttemptSpec>(abi::view(spec)),
                              abi::view(prompt)};
            *attempt =
                reinterpret_cast<squads_attempt*>(std::make_unique<Backend>(start, out).release());
        });
    }

    static squads_status feed(squads_attempt* attempt, squads_stream from, squads_bytes bytes,
                              const squads_attempt_out* raw) noexcept {
        return guarded(raw, [&]([[maybe_unused]] Out& out) {
            if constexpr (requires { &Backend::feed; }) {
                object(attempt)->feed(static_cast<Stream>(from), abi::view(bytes), out);
            }
        });
    }

    static void obey([[maybe_unused]] Backend& backend, const Json& order, Out& out) {
        if (order.at("type") == Stop::type) {
            if constexpr (requires { &Backend::stop; }) {
                backend.stop(order.get<Stop>(), out);
            } else {
                throw failed("stopped", "stopped before it had finished");
            }
        }
        if constexpr (requires { &Backend::steer; }) {
            if (order.at("type") == Steer::type) {
                backend.steer(order.get<Steer>(), out);
            }
        }
        if constexpr (requires { &Backend::answer; }) {
            if (order.at("type") == Answer::type) {
                backend.answer(order.get<Answer>(), out);
            }
        }
        if constexpr (requires { &Backend::proceed; }) {
            if (order.at("type") == Proceed::type) {
                backend.proceed(out);
            }
        }
    }

    static squads_status send(squads_attempt* attempt, squads_bytes order,
                              const squads_attempt_out* raw) noexcept {
        return guarded(
            raw, [&](Out& out) { obey(*object(attempt), parse_json(abi::view(order)), out); });
    }

    static squads_status finish(squads_attempt* attempt, int32_t exit_status,
                                const squads_attempt_out* raw) noexcept {
        return guarded(raw, [&](Out& out) { object(attempt)->finish(exit_status, out); });
    }

    static void release(squads_attempt* attempt) noexcept { delete object(attempt); }

public:
    static constexpr squads_backend_v1 table{describe, start, feed, send, finish, release};
};

}  // namespace detail
}  // namespace squads
