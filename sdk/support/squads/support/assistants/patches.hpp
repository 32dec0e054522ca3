// The tool `apply_patch`, which assistants give OpenAI's models in place of their own editors.
#pragma once

#include <squads/support/assistant.hpp>
#include <squads/support/text.hpp>

namespace squads {

inline constexpr const char* patch_tool = "apply_patch";

inline ToolCall patch_of(const AttemptSpec& spec, std::string_view path, std::string fingerprint) {
    const Json arguments{{"path", path}};
    return {patch_tool, describe_call(spec, patch_tool, Node(arguments)).detail, true,
            std::move(fingerprint)};
}

// As describe_call, but a patch is one call for each file that it names. Never empty.
inline std::vector<ToolCall> describe_calls(const AttemptSpec& spec, const std::string& tool,
                                            Node arguments) {
    const ToolCall whole = describe_call(spec, tool, arguments);
    if (tool != patch_tool) {
        return {whole};
    }
    // The patch is the one argument, under a name that varies, or under none.
    std::string patch = arguments.text();
    for (const auto& [name, value] : arguments.entries()) {
        patch += "\n" + value.text();
    }
    std::vector<ToolCall> calls;
    for (const std::string_view line : split(patch, '\n')) {
        for (const std::string_view header :
             {"*** Add File:", "*** Update File:", "*** Delete File:", "*** Move to:"}) {
            if (line.starts_with(header) && !trim(line.substr(header.size())).empty()) {
                calls.push_back(
                    patch_of(spec, trim(line.substr(header.size())), whole.fingerprint));
            }
        }
    }
    return calls.empty() ? std::vector{whole} : calls;
}

}  // namespace squads
