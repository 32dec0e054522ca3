// A host for one thread of a surface. See threads.h.
#pragma once

#include <squads/threads.h>

#include <exception>
#include <squads/host.hpp>

namespace squads {

// Calls `work(own, warnings)`. What operations warn of is appended to `warnings`, for `work` to
// take between its calls.
template <class Work>
void with_own_host(const Host& host, Work work) {
    struct Context {
        Work& work;
        Row warnings;
        std::exception_ptr thrown;
    } context{work};
    auto keep = [&](std::string_view line) { context.warnings.emplace_back(line); };
    const squads_sink warnings = abi::sink(keep);
    const auto call = [](void* given, const squads_host* own) noexcept {
        auto& [work, kept, thrown] = *static_cast<Context*>(given);
        try {
            work(Host(own), kept);
        } catch (...) {
            thrown = std::current_exception();
        }
    };
    const squads_host* raw = host.raw();
    const auto* table = static_cast<const squads_threads_v1*>(raw->find(raw, SQUADS_THREADS_V1));
    abi::receive([&](const squads_sink* out) {
        return table->with_own_host(raw, &warnings, call, &context, out);
    });
    if (context.thrown) {
        std::rethrow_exception(context.thrown);
    }
}

}  // namespace squads
