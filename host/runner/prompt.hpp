// Turns a plan's prompt pieces into the text that an agent is sent.
#pragma once

#include <squads/plan.hpp>

#include "journal/records.hpp"

namespace squads::runner {

inline constexpr size_t max_inline_handoff_bytes = size_t{1} << 20;

// Gives the text that stands for an ancestor's artifact.
using Handoff = std::function<std::string(const std::string& ancestor)>;

std::string render(const Prompt& prompt, const PlanTask& task, const Plan& plan,
                   const journal::RunRecord& run, const fs::path& directory,
                   const Handoff& handoff);

// An artifact's content; for a large one, a note of where it is.
std::string read_handoff(const std::string& ancestor, const fs::path& artifact);

// With the settings of its MCP servers read in.
Equipment unpack(Equipment equipment);

// In place of the prompt, when an attempt continues an earlier one's conversation.
std::string continuation_prompt();

std::string rework_prompt(std::string_view evidence);

std::string message_prompt(const Message& message);
std::string notes_prompt(std::string_view notes);
std::string plan_first_prompt();
std::string verdict_prompt(bool approved, std::string_view plan, std::string_view remark);
std::string stall_prompt(std::string_view cause);
std::string same_file_prompt(std::string_view path, std::string_view agent, std::string_view task);

}  // namespace squads::runner
