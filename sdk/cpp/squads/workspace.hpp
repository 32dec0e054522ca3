// Write a workspace as a plain class, of which the host makes one object for each run:
//
//   static WorkspaceInfo info();
//   static Arrangement arrange(const Host&, const ArrangeRequest&);
//   explicit Class(const OpenedRun&);
//   Entered enter(const Host&, const Turn&);
//   void snapshot(const Host&, const Turn&);         optional
//   Judgement finish(const Host&, const Turn&);
//
// and offer it with `offer_workspace<Class>(plugin)`. workspace.h says which may run at once.
#pragma once

#include <squads/workspace.h>

#include <squads/plugin.hpp>
#include <squads/turn.hpp>

namespace squads {
namespace detail {

template <class Workspace>
class WorkspaceThunks {
    static squads_status describe(const squads_sink* out) noexcept {
        return abi::answer(*out, [] { return Workspace::info(); });
    }

    static squads_status arrange(const squads_host* host, squads_bytes request,
                                 const squads_sink* out) noexcept {
        return abi::answer(*out, [&] {
            return Workspace::arrange(Host(host), from_text<ArrangeRequest>(abi::view(request)));
        });
    }

    static squads_status open(squads_bytes run, const squads_sink* out,
                              squads_workspace** workspace) noexcept {
        return abi::guard(*out, [&] {
            *workspace = reinterpret_cast<squads_workspace*>(
                std::make_unique<Workspace>(from_text<OpenedRun>(abi::view(run))).release());
        });
    }

    template <auto member>
    static squads_status call(squads_workspace* workspace, const squads_host* host,
                              squads_bytes turn, const squads_sink* out) noexcept {
        return abi::guard(*out, [&] {
            const auto invoke = [&] {
                return (reinterpret_cast<Workspace*>(workspace)->*member)(
                    Host(host), from_text<Turn>(abi::view(turn)));
            };
            if constexpr (std::is_void_v<decltype(invoke())>) {
                invoke();
            } else {
                abi::write(*out, to_text(invoke()));
            }
        });
    }

    static constexpr squads_workspace_call snapshot() {
        if constexpr (requires { &Workspace::snapshot; }) {
            return call<&Workspace::snapshot>;
        }
        return nullptr;
    }

    static void release(squads_workspace* workspace) noexcept {
        delete reinterpret_cast<Workspace*>(workspace);
    }

public:
    static constexpr squads_workspace_v1 table{
        describe, arrange, open, call<&Workspace::enter>, snapshot(), call<&Workspace::finish>,
        release};
};

}  // namespace detail

template <class Workspace>
void offer_workspace(Plugin& plugin) {
    plugin.provide(SQUADS_WORKSPACE_V1, &detail::WorkspaceThunks<Workspace>::table);
}

}  // namespace squads
