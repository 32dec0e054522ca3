#include "control.hpp"

#include <squads/support/text.hpp>

namespace squads::claude::control {
namespace {

constexpr const char* paid_tools = "Agent|Task|Skill|WebFetch|WebSearch";

std::string line(const Json& message) {
    return to_text(message) + "\n";
}

std::string request(const std::string& id, const Json& body) {
    return line({{"type", "control_request"}, {"request_id", id}, {"request", body}});
}

std::string response(const std::string& id, const Json& body) {
    return line({{"type", "control_response"},
                 {"response", {{"subtype", "success"}, {"request_id", id}, {"response", body}}}});
}

Json hook(const char* callback, const char* tools = nullptr) {
    // A hook that times out lets the call through, so ours must outlast a runner that is suspended.
    constexpr int week_in_seconds = 7 * 24 * 3600;
    Json hook{{"hookCallbackIds", Json::array({callback})}, {"timeout", week_in_seconds}};
    if (tools != nullptr) {
        hook["matcher"] = tools;
    }
    return hook;
}

Json decision(const char* verdict, std::string_view reason) {
    return {{"hookSpecificOutput",
             {{"hookEventName", "PreToolUse"},
              {"permissionDecision", verdict},
              {"permissionDecisionReason", reason}}}};
}

}  // namespace

bool calls_a_model(std::string_view tool) {
    return std::ranges::count(split(paid_tools, '|'), tool) > 0;
}

std::string initialize(const AttemptSpec& spec) {
    Json hooks;
    // A user's own Stop hook can send the model back to work, and compaction is a call of its own.
    for (const char* event : {"UserPromptSubmit", "PostToolBatch", "Stop", "SubagentStop",
                              "PreCompact", "PostCompact"}) {
        hooks[event].push_back(hook(gate_hook));
    }
    hooks["PreToolUse"].push_back(hook(gate_hook, paid_tools));
    if (spec.permissions != Permissions::Full) {
        hooks["PreToolUse"].push_back(hook(shell_hook, "Bash"));
    }
    Json body{{"subtype", "initialize"}, {"hooks", hooks}};
    for (const Subagent& subagent : spec.equipment.value_or(Equipment{}).subagents) {
        Json& entry = body["agents"][subagent.name];
        entry = {{"description", subagent.description},
                 {"prompt", subagent.prompt},
                 {"model", subagent.model.empty() ? "inherit" : subagent.model}};
        if (subagent.permissions == Permissions::Read) {
            entry["tools"] = {"Read", "Grep", "Glob"};
        }
    }
    return request("initialize", body);
}

std::string user_message(std::string_view text, const std::string& uuid) {
    // Without client_composed, a leading "/" runs a command and "@path" pastes in that file.
    Json message{{"type", "user"},
                 {"client_composed", true},
                 {"message", {{"role", "user"}, {"content", text}}}};
    if (!uuid.empty()) {
        message["uuid"] = uuid;
    }
    return line(message);
}

std::string ask_for_totals(const std::string& request_id) {
    return request(request_id, {{"subtype", "get_usage"}, {"skip_behaviors", true}});
}

std::string interrupt() {
    return request("interrupt", {{"subtype", "interrupt"}, {"cancel_queued", true}});
}

std::string pass_hook(const std::string& request_id) {
    return response(request_id, Json::object());
}

std::string stop_at_hook(const std::string& request_id, bool before_tool) {
    Json answer = before_tool ? decision("deny", stop_reason) : Json::object();
    answer.update({{"continue", false}, {"stopReason", stop_reason}});
    return response(request_id, answer);
}

std::string deny_at_hook(const std::string& request_id, std::string_view reason) {
    return response(request_id, decision("deny", reason));
}

std::string allow_at_hook(const std::string& request_id) {
    return response(request_id, decision("allow", "It is the project's check command."));
}

std::string allow_call(const std::string& request_id, const Json& input) {
    return response(request_id, {{"behavior", "allow"}, {"updatedInput", input}});
}

std::string deny_call(const std::string& request_id, std::string_view reason) {
    return response(request_id, {{"behavior", "deny"}, {"message", reason}});
}

std::string refuse_request(const std::string& request_id) {
    return line({{"type", "control_response"},
                 {"response",
                  {{"subtype", "error"},
                   {"request_id", request_id},
                   {"error", "Nobody is here to answer."}}}});
}

}  // namespace squads::claude::control
