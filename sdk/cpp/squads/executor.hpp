// Write an executor as a class of static functions:
//
//   static ExecutorInfo info();
//   static Json check(const Host&, const Venue&);
//   static Wrapped wrap(const Dispatch&);
//
// and offer it with `offer_executor<Class>(plugin)`.
#pragma once

#include <squads/executor.h>

#include <squads/dispatch.hpp>
#include <squads/plugin.hpp>

namespace squads {

template <class Executor>
void offer_executor(Plugin& plugin) {
    static constexpr squads_executor_v1 table{
        [](const squads_sink* out) noexcept {
            return abi::answer(*out, [] { return Executor::info(); });
        },
        [](const squads_host* host, squads_bytes request, const squads_sink* out) noexcept {
            return abi::answer(*out, [&] {
                return Executor::check(Host(host), from_text<Venue>(abi::view(request)));
            });
        },
        [](squads_bytes dispatch, const squads_sink* out) noexcept {
            return abi::answer(
                *out, [&] { return Executor::wrap(from_text<Dispatch>(abi::view(dispatch))); });
        }};
    plugin.provide(SQUADS_EXECUTOR_V1, &table);
}

}  // namespace squads
