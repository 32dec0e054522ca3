#include "runner/prompt.hpp"

#include <fmt/format.h>

#include <squads/support/format.hpp>

namespace squads::runner {
namespace {

std::string value_of(Value value, const PlanTask& task, const Plan& plan,
                     const journal::RunRecord& run, const fs::path& directory) {
    switch (value) {
        case Value::Task:
            return plan.task;
        case Value::Workspace:
            return directory;
        case Value::Agent:
            return task.name;
        case Value::Role:
            return task.role.empty() ? task.name : task.role;
        case Value::OutputPath:
            return run.artifact(task.name);
        case Value::ArtifactDir:
            return run.artifact_folder();
    }
    return {};
}

}  // namespace

std::string render(const Prompt& prompt, const PlanTask& task, const Plan& plan,
                   const journal::RunRecord& run, const fs::path& directory,
                   const Handoff& handoff) {
    std::string text;
    for (const PromptPart& part : prompt) {
        if (part.value) {
            text += value_of(*part.value, task, plan, run, directory);
        } else if (!part.artifact.empty()) {
            text += handoff(part.artifact);
        } else if (!part.path.empty()) {
            text += run.artifact(part.path);
        } else {
            text += part.text;
        }
    }
    return text;
}

std::string read_handoff(const std::string& ancestor, const fs::path& artifact) {
    constexpr const char* note =
#include "large_handoff.md.inc"
        ;
    std::error_code missing;
    const std::uintmax_t size = fs::file_size(artifact, missing);
    if (missing || size <= max_inline_handoff_bytes) {
        return read_file(artifact);
    }
    return fmt::format(note, fmt::arg("task", ancestor), fmt::arg("size", format_bytes(size)),
                       fmt::arg("path", artifact.string()));
}

Equipment unpack(Equipment equipment) {
    for (const auto& [name, path] : equipment.mcp_files) {
        const Json file = Json::parse(read_file(path), nullptr, false);
        const Json::json_pointer server = Json::json_pointer("/mcpServers") / name;
        if (!file.contains(server)) {
            throw failed(
                "io", fmt::format("the MCP server '{}' is no longer in {}", name, path.string()));
        }
        equipment.mcp_servers[name] = file[server];
    }
    return equipment;
}

std::string continuation_prompt() {
    return
#include "continue.md.inc"
        ;
}

std::string rework_prompt(std::string_view evidence) {
    constexpr const char* frame =
#include "rework.md.inc"
        ;
    return fmt::format(frame, fmt::arg("evidence", trim(evidence)));
}

std::string message_prompt(std::string_view text) {
    constexpr const char* frame =
#include "message.md.inc"
        ;
    return fmt::format(frame, fmt::arg("text", text));
}

}  // namespace squads::runner
