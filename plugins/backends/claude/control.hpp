// The lines that we write to Claude Code's stdin. One that is not JSON would be fatal to it.
#pragma once

#include <squads/attempt.hpp>

namespace squads::claude::control {

inline constexpr const char* gate_hook = "gate";
inline constexpr const char* shell_hook = "shell";
inline constexpr const char* stop_reason = "The run has been stopped.";

// Whether a tool makes model calls of its own.
bool calls_a_model(std::string_view tool);

// Registers our hooks. Claude Code calls them over stdout and waits for the answer, so the gate
// stands before every model call of the conversation and of each subagent.
std::string initialize(const AttemptSpec& spec);

// `uuid` lets us follow the message; it may be empty.
std::string user_message(std::string_view text, const std::string& uuid);

std::string ask_for_totals(const std::string& request_id);
std::string interrupt();

std::string pass_hook(const std::string& request_id);
std::string stop_at_hook(const std::string& request_id, bool before_tool);
std::string deny_at_hook(const std::string& request_id, std::string_view reason);
std::string allow_at_hook(const std::string& request_id);
std::string allow_call(const std::string& request_id, const Json& input);
std::string deny_call(const std::string& request_id, std::string_view reason);
std::string refuse_request(const std::string& request_id);

}  // namespace squads::claude::control
