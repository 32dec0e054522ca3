#include "runner/executors.hpp"

#include <fmt/format.h>

#include <squads/support/text.hpp>

namespace squads::runner {
namespace {

const squads_executor_v1& table_of(const Executor& executor) {
    return executor.plugin->table<squads_executor_v1>(SQUADS_EXECUTOR_V1);
}

}  // namespace

Wrapped Executor::wrap(Dispatch dispatch) const {
    dispatch.venue = venue;
    dispatch.checked = checked.value();
    const std::string text = to_text(dispatch);
    auto wrapped = from_text<Wrapped>(abi::receive(
        [&](const squads_sink* out) { return table_of(*this).wrap(abi::bytes(text), out); }));
    if (wrapped.argv.empty()) {
        throw failed("plugin", fmt::format("the executor '{}' gave no command", kind.name));
    }
    return wrapped;
}

Executors::Executors(const loader::Session& session, const Plan& plan, const RunSettings& settings,
                     const Setup& setup)
    : session_(session),
      ordered_(settings.executor),
      configured_(setup.executor),
      distrusted_(plan.distrusted) {
    const SandboxSettings sandbox =
        settings.sandbox ? overlaid(setup.sandbox, *settings.sandbox) : setup.sandbox;
    preferred_sandbox_ = sandbox.executor.value_or("");
    for (const loader::InstalledPlugin& plugin : session.registry().plugins()) {
        const auto said = plugin.manifest.tables.find(SQUADS_EXECUTOR_V1);
        if (said != plugin.manifest.tables.end()) {
            for (const ExecutorKind& kind : said->second.get<ExecutorInfo>().kinds) {
                all_.push_back({kind, &plugin, {kind.name, sandbox, plan.project, plan.workspace}});
            }
        }
    }
    if (settings.sandbox && !ordered_) {
        const bool goes_away = std::ranges::any_of(all_, [&](const Executor& executor) {
            return executor.kind.remote && executor.kind.name == configured_;
        });
        ordered_ = goes_away ? configured_ : any_sandbox;
    }
    // Going to another machine is no way out of a sandbox.
    const bool wants_sandbox =
        settings.sandbox || distrusted_ || configured_ == any_sandbox ||
        std::ranges::any_of(all_, [&](const Executor& executor) {
            return executor.kind.confines && executor.kind.name == configured_;
        });
    for (Executor& executor : all_) {
        if (executor.kind.remote) {
            executor.kind.confines = executor.venue.sandboxed = wants_sandbox;
        }
    }
}

Executor* Executors::named(const std::string& name) {
    if (name.empty() || name == local_executor) {
        return nullptr;
    }
    Row known{local_executor, any_sandbox};
    for (Executor& executor : all_) {
        const std::string& own = executor.kind.name;
        if (own == name ||
            (name == any_sandbox && executor.kind.confines && !executor.kind.remote &&
             (preferred_sandbox_.empty() || preferred_sandbox_ == own))) {
            return &executor;
        }
        known.push_back(own);
    }
    if (name == any_sandbox) {
        throw invalid("unknown_executor",
                      preferred_sandbox_.empty()
                          ? "no installed plugin offers a sandbox"
                          : fmt::format("`sandbox.executor` in config is '{}', which is no sandbox",
                                        preferred_sandbox_),
                      "See `squads doctor`.");
    }
    throw invalid("unknown_executor", fmt::format("there is no executor '{}'", name),
                  suggest(name, known));
}

Executor* Executors::floor() {
    if (!floor_) {
        floor_ = named(configured_);
        try {
            if (distrusted_ && !confines(*floor_)) {
                require(named(any_sandbox));
                floor_ = named(any_sandbox);
            }
        } catch (const Error& error) {
            session_.warn(fmt::format("this run holds a stranger's words, and has no sandbox: {}",
                                      error.what()));
        }
    }
    return *floor_;
}

Executor* Executors::choose(const std::string& wanted) {
    if (ordered_) {
        return named(*ordered_);
    }
    Executor* own = named(wanted);
    return wanted.empty() || (confines(floor()) && !confines(own)) ? floor() : own;
}

void Executors::require(Executor* executor) const {
    if (executor != nullptr && !executor->checked && !executor->obstacle) {
        const std::string text = to_text(executor->venue);
        try {
            executor->checked = parse_json(abi::receive([&](const squads_sink* out) {
                return table_of(*executor).check(&session_, abi::bytes(text), out);
            }));
        } catch (const Error& error) {
            executor->obstacle = Error(SQUADS_INVALID, error.problem());
        }
    }
    if (executor != nullptr && executor->obstacle) {
        throw Error(*executor->obstacle);
    }
}

}  // namespace squads::runner
