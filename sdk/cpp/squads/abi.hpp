// Both directions of a call across the C ABI, as used by the wrapper and by the host.
#pragma once

#include <squads/core.h>

#include <squads/error.hpp>

namespace squads::abi {

inline squads_bytes bytes(std::string_view text) {
    return {text.data(), text.size()};
}

inline std::string_view view(squads_bytes bytes) {
    return {bytes.data, bytes.size};
}

inline void write(const squads_sink& sink, std::string_view text) {
    sink.write(sink.context, bytes(text));
}

// A sink that hands each write to `receive`, which must outlive it and must not throw.
template <class Receive>
squads_sink sink(Receive& receive) {
    return {&receive, [](void* context, squads_bytes bytes) {
                (*static_cast<Receive*>(context))(view(bytes));
            }};
}

// The called side: runs `body`, and turns an exception into a status and a Problem.
template <class Body>
squads_status guard(const squads_sink& problems, Body body) noexcept {
    try {
        body();
        return SQUADS_OK;
    } catch (...) {
        const Error error = current_error();
        write(problems, to_text(error.problem()));
        return error.status();
    }
}

// The same, for a body that returns the one document to write.
template <class Body>
squads_status answer(const squads_sink& out, Body body) noexcept {
    return guard(out, [&] { write(out, to_text(body())); });
}

// The calling side: turns a status, and the last document written with it, into an exception.
inline void check(squads_status status, std::string_view last_written) {
    if (status == SQUADS_OK) {
        return;
    }
    const Json problem = parse_json_if_any(last_written);
    if (!problem.contains("message")) {
        throw failed("plugin", "a plugin failed without saying why");
    }
    throw Error(status == SQUADS_INVALID ? SQUADS_INVALID : SQUADS_FAILED, problem.get<Problem>());
}

// Makes a call that writes one document to the sink it is given, and returns that document.
template <class Call>
std::string receive(Call call) {
    std::string document;
    auto keep = [&](std::string_view text) { document = text; };
    const squads_sink out = sink(keep);
    const squads_status status = call(&out);
    check(status, document);
    return document;
}

}  // namespace squads::abi
