// What every target of this repository begins with, as a precompiled header.
//
// Compiling the JSON parser, its writer and the conversions of the SDK's records would cost each
// target several seconds. They are declared here, and compiled once, in instances.cpp.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <ranges>
#include <set>
#include <span>
#include <squads/attempt.hpp>
#include <squads/error.hpp>
#include <squads/host.hpp>
#include <squads/inventory.hpp>
#include <squads/operation.hpp>
#include <squads/orders.hpp>
#include <squads/plan.hpp>
#include <squads/report.hpp>
#include <squads/setup.hpp>
#include <squads/turn.hpp>
#include <unordered_map>
#include <variant>

#ifndef SQUADS_INSTANCE
#define SQUADS_INSTANCE extern template
#endif

// NOLINTBEGIN(bugprone-macro-parentheses)
#define SQUADS_RECORD(Type)                                \
    SQUADS_INSTANCE void write_record(Json&, const Type&); \
    SQUADS_INSTANCE void read_record(const Json&, Type&);
// NOLINTEND(bugprone-macro-parentheses)

namespace squads {

SQUADS_INSTANCE std::string to_text<>(const Json&, int);
SQUADS_INSTANCE Json parse_json<>(std::string_view);
SQUADS_INSTANCE Json parse_json_if_any<>(std::string_view);

namespace detail {
SQUADS_RECORD(Answer)
SQUADS_RECORD(Argument)
SQUADS_RECORD(ArrangeRequest)
SQUADS_RECORD(Arrangement)
SQUADS_RECORD(Ask)
SQUADS_RECORD(AttemptSpec)
SQUADS_RECORD(BackendConfig)
SQUADS_RECORD(BackendEntry)
SQUADS_RECORD(BackendInfo)
SQUADS_RECORD(Block)
SQUADS_RECORD(Call)
SQUADS_RECORD(CloseInput)
SQUADS_RECORD(CommandRequest)
SQUADS_RECORD(CommandResult)
SQUADS_RECORD(Conversation)
SQUADS_RECORD(Delivered)
SQUADS_RECORD(Denial)
SQUADS_RECORD(DeskRequest)
SQUADS_RECORD(Done)
SQUADS_RECORD(Edits)
SQUADS_RECORD(Entered)
SQUADS_RECORD(Equipment)
SQUADS_RECORD(EventFilter)
SQUADS_RECORD(Execution)
SQUADS_RECORD(ExecutionFilter)
SQUADS_RECORD(Failure)
SQUADS_RECORD(Follow)
SQUADS_RECORD(Gate)
SQUADS_RECORD(Health)
SQUADS_RECORD(HookRequest)
SQUADS_RECORD(Inventory)
SQUADS_RECORD(Judgement)
SQUADS_RECORD(Launch)
SQUADS_RECORD(Message)
SQUADS_RECORD(MessageFilter)
SQUADS_RECORD(Needs)
SQUADS_RECORD(Notice)
SQUADS_RECORD(OpenedRun)
SQUADS_RECORD(Operation)
SQUADS_RECORD(Order)
SQUADS_RECORD(OrderRequest)
SQUADS_RECORD(Placement)
SQUADS_RECORD(Places)
SQUADS_RECORD(Plan)
SQUADS_RECORD(PlanPreview)
SQUADS_RECORD(PlanTask)
SQUADS_RECORD(PluginEntry)
SQUADS_RECORD(PostRequest)
SQUADS_RECORD(Problem)
SQUADS_RECORD(Proceed)
SQUADS_RECORD(ProcessRequest)
SQUADS_RECORD(ProcessResult)
SQUADS_RECORD(PromptPart)
SQUADS_RECORD(Receipt)
SQUADS_RECORD(Reply)
SQUADS_RECORD(RunEvent)
SQUADS_RECORD(RunReport)
SQUADS_RECORD(RunSettings)
SQUADS_RECORD(Said)
SQUADS_RECORD(SandboxSettings)
SQUADS_RECORD(Setup)
SQUADS_RECORD(SetupRequest)
SQUADS_RECORD(SharedCap)
SQUADS_RECORD(SkippedPlugin)
SQUADS_RECORD(Statement)
SQUADS_RECORD(Steer)
SQUADS_RECORD(Stop)
SQUADS_RECORD(Subagent)
SQUADS_RECORD(TaskDefaults)
SQUADS_RECORD(TaskPreview)
SQUADS_RECORD(TaskReport)
SQUADS_RECORD(Team)
SQUADS_RECORD(Thought)
SQUADS_RECORD(Throttled)
SQUADS_RECORD(Tokens)
SQUADS_RECORD(ToolCall)
SQUADS_RECORD(Transcript)
SQUADS_RECORD(Turn)
SQUADS_RECORD(Usage)
SQUADS_RECORD(WorkTask)
SQUADS_RECORD(WorkspaceInfo)
}  // namespace detail

}  // namespace squads
