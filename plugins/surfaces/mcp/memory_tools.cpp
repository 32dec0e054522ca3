#include "toolbox.hpp"
#include "wording.hpp"

namespace squads::mcp {

std::vector<Tool> with_memory_tools(std::string_view definitions) {
    auto tools = from_text<std::vector<Tool>>(definitions);
    const auto memory = from_text<std::vector<Tool>>(
#include "memory_tools.json.inc"
    );
    tools.insert(tools.end(), memory.begin(), memory.end());
    return tools;
}

std::string search_memory(const Host& host, const Json& arguments) {
    Json request = arguments;
    request["text"] = arguments["query"];
    return text_of(host.call("memory.query", request));
}

std::string learn(const Host& host, const Json& arguments) {
    return text_of(host.call("learnings.add", arguments));
}

}  // namespace squads::mcp
