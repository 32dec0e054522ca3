// One run of a hook, in the terms of version 1 of the hook contract: what the script is told, and
// what is logged of it.
#pragma once

#include <squads/turn.hpp>

#include "settings.hpp"

namespace squads::gates {

struct Invocation {
    HookRequest request;
    Event event = Event::Idle;
    Settings settings;
    fs::path script;
    std::int64_t began = 0;
    std::int64_t duration_ms = 0;
    CommandResult result;

    // The task, or the teammate that is idle.
    const std::string& subject() const {
        return request.task ? request.task->name : request.teammate;
    }
};

// What was asked of a task, which is the first part of its prompt.
std::string description_of(const PlanTask& task);

CommandRequest command_request(const Invocation& hook);

// Logs are also the count of a task's reopens, which so outlives the runner.
void write_log(const Invocation& hook, bool reopened);
int count_reopens(const Invocation& hook);

}  // namespace squads::gates
