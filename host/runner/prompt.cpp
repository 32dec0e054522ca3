#include "runner/prompt.hpp"

#include <fmt/format.h>

#include <squads/support/format.hpp>

namespace squads::runner {
namespace {

// Past a megabyte in all, the rest go by their paths.
std::string results_for(const PlanTask& task, const journal::RunRecord& run,
                        const Handoff& handoff) {
    std::string text;
    for (const std::string& name : task.depends_on) {
        const std::string result = text.size() < max_inline_handoff_bytes
                                       ? handoff(name)
                                       : "In the file " + run.artifact(name);
        text += trim(result).empty() ? ""
                                     : fmt::format("<result from={}>\n{}\n</result>\n\n",
                                                   to_text(name), trim(result));
    }
    return text;
}

std::string as_quotation(std::string_view text) {
    return "> " + replace_all(std::string(trim(text)), "\n", "\n> ");
}

std::string value_of(Value value, const PlanTask& task, const Plan& plan,
                     const journal::RunRecord& run, const fs::path& directory,
                     const Handoff& handoff) {
    switch (value) {
        case Value::Task:
            return plan.task;
        case Value::Workspace:
            return directory;
        case Value::Agent:
            return task.owner.empty() ? task.name : task.owner;
        case Value::Role:
            return !task.role.empty() ? task.role : task.owner.empty() ? task.name : task.owner;
        case Value::OutputPath:
            return run.artifact(task.name);
        case Value::ArtifactDir:
            return run.artifact_folder();
        case Value::Results:
            return results_for(task, run, handoff);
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
            text += value_of(*part.value, task, plan, run, directory, handoff);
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
    if (missing || size <= max_inline_handoff_bytes || fs::is_symlink(artifact)) {
        return read_plain_file(artifact);
    }
    return fmt::format(note, fmt::arg("task", ancestor), fmt::arg("size", format_bytes(size)),
                       fmt::arg("path", artifact.string()));
}

Equipment unpack(Equipment equipment) {
    for (const auto& [name, path] : equipment.mcp_files) {
        const Json file = parse_json_if_any(read_file(path));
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

// Another's words are quoted, so that no line of them can pass for the user's.
std::string message_prompt(const Message& message) {
    constexpr const char* from_user =
#include "message.md.inc"
        ;
    constexpr const char* from_other =
#include "from_other.md.inc"
        ;
    return message.from == lead_name ? fmt::format(from_user, fmt::arg("text", message.text))
                                     : fmt::format(from_other, fmt::arg("sender", message.from),
                                                   fmt::arg("text", as_quotation(message.text)));
}

std::string notes_prompt(std::string_view notes) {
    constexpr const char* frame =
#include "notes.md.inc"
        ;
    return fmt::format(frame, fmt::arg("notes", trim(notes)));
}

std::string plan_first_prompt() {
    return
#include "plan_first.md.inc"
        ;
}

std::string verdict_prompt(bool approved, std::string_view plan, std::string_view remark) {
    constexpr const char* yes =
#include "approved.md.inc"
        ;
    constexpr const char* no =
#include "declined.md.inc"
        ;
    return fmt::format(fmt::runtime(approved ? yes : no), fmt::arg("remark", remark),
                       fmt::arg("plan", as_quotation(plan)));
}

std::string stall_prompt(std::string_view cause) {
    constexpr const char* frame =
#include "stalled.md.inc"
        ;
    return fmt::format(frame, fmt::arg("cause", cause));
}

std::string same_file_prompt(std::string_view path, std::string_view agent, std::string_view task) {
    constexpr const char* frame =
#include "same_file.md.inc"
        ;
    return fmt::format(frame, fmt::arg("path", path), fmt::arg("agent", agent),
                       fmt::arg("task", task));
}

}  // namespace squads::runner
