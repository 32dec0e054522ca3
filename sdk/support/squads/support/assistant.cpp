#include <fmt/format.h>

#include <boost/uuid/random_generator.hpp>
#include <boost/uuid/uuid_io.hpp>
#include <set>
#include <squads/support/assistant.hpp>
#include <squads/support/files.hpp>

namespace squads {
namespace {

LineSplitter::Receive as_events(Stream from, const EventStreams::Receive& receive) {
    return [from, &receive](std::string_view line) {
        if (const Json event = parse_json_if_any(line); event.is_object()) {
            receive(from, Node(event));
        }
    };
}

// "git log -3" is allowed by its verb; "git -C . status" and "CI=1 make" only as they stand.
std::string rule_for(std::string_view command) {
    const std::vector<std::string_view> words = split(command, ' ');
    if (words[0].find('=') != std::string_view::npos ||
        (words.size() > 1 && words[1].starts_with('-'))) {
        return shell_rule(std::string(command), "");
    }
    const bool has_verb =
        words.size() > 1 && std::ranges::all_of(words[1], [](unsigned char letter) {
            return std::islower(letter) != 0;
        });
    return shell_rule(
        fmt::to_string(fmt::join(words.begin(), words.begin() + (has_verb ? 2 : 1), " ")), " *");
}

// One for each part of "a && b | c".
std::string rules_for(std::string_view command) {
    const std::string outside = replace_all(outside_quotes(command), ">&", ">>");
    Row rules;
    for (size_t begin = 0, end = 0; begin < command.size(); begin = end + 1) {
        end = std::min(outside.find_first_of("&|;\n", begin), command.size());
        const std::string_view part = trim(command.substr(begin, end - begin));
        if (!part.empty() && !part.starts_with("cd ") && rules.size() < 5) {
            rules.push_back(to_text(rule_for(part)));
        }
    }
    return rules.empty() ? "\"Bash\"" : fmt::to_string(fmt::join(rules, ", "));
}

}  // namespace

void EventStreams::feed(Stream from, std::string_view bytes, const Receive& receive) {
    if (from == Stream::Stderr) {
        errors_.feed(bytes);
    } else {
        (from == Stream::Stdout ? output_ : transcript_).feed(bytes, as_events(from, receive));
    }
}

void EventStreams::finish(const Receive& receive) {
    transcript_.finish(as_events(Stream::Transcript, receive));
    output_.finish(as_events(Stream::Stdout, receive));
}

Failure EventStreams::crash(std::string_view assistant, int exit_status) const {
    return {FailureKind::Crash,
            fmt::format("{} {} without a result{}{}", assistant, describe_exit(exit_status),
                        errors().empty() ? "" : ": ", errors())};
}

Failure provider_failure(std::int64_t status, std::string_view text, std::string_view login_hint) {
    const auto says = [folded = fold_case(text)](std::initializer_list<std::string_view> phrases) {
        return std::ranges::any_of(phrases, [&](std::string_view phrase) {
            return folded.find(phrase) != std::string::npos;
        });
    };
    const auto failure = [&](FailureKind kind, std::string_view cause, std::string_view hint) {
        return Failure{
            kind,
            fmt::format("{}{}{}{}", cause, status > 0 ? fmt::format(" (HTTP {})", status) : "",
                        text.empty() ? "" : ": ", trim(text)),
            std::string(hint)};
    };
    if (status == 402 ||
        says({"usage limit", "daily quota", "insufficient_quota", "quota exceeded. check",
              "exceeded your current quota", "credit balance"})) {
        return failure(FailureKind::Quota, "the quota or credit is used up",
                       "Add credit, wait for the reset, or name another backend after this one.");
    }
    if (status == 401 || status == 403 ||
        says({"api key not valid", "invalid api key", "incorrect api key", "no api key",
              "not logged in", "unauthorized", "authenticationerror"})) {
        return failure(FailureKind::Auth, "authentication failed", login_hint);
    }
    if (says({"context length", "context_length", "context window", "prompt is too long",
              "exceeds the maximum number of tokens"})) {
        return failure(FailureKind::ContextTooLong, "the prompt is too long for the model",
                       "Hand a large artifact over as {{name_path}} instead of {{name}}.");
    }
    if (status == 429 || says({"rate limit", "ratelimit", "too many requests"})) {
        return failure(FailureKind::RateLimit, "rate limited",
                       "Wait a little, or lower --parallel.");
    }
    if (status == 404 || says({"model not found", "model_not_found", "unknown model"})) {
        return failure(FailureKind::Model, "no such model", "Choose another with --model.");
    }
    if (status >= 500 || says({"overloaded", "connection error", "connection refused",
                               "could not connect", "econnrefused", "fetch failed"})) {
        return failure(FailureKind::Outage,
                       status == 529 ? "the service is overloaded" : "the service is not answering",
                       "Try again later, or give --retry N.");
    }
    return failure(FailureKind::Error, "the request failed", "");
}

ToolCall describe_call(const AttemptSpec& spec, const std::string& tool, Node arguments) {
    static const std::set<std::string> editors{"write",      "edit",    "multiedit", "notebookedit",
                                               "write_file", "replace", "create",    "add",
                                               "update",     "delete"};
    const std::string fingerprint =
        arguments.exists() ? fmt::format("{:x}", std::hash<Json>()(arguments.json())) : "";
    for (const char* key : {"command", "cmd", "file_path", "filePath", "notebook_path", "pattern",
                            "path", "dir_path", "url", "query", "description", "skill"}) {
        if (std::string_view detail = arguments[key].text(); !detail.empty()) {
            detail.remove_prefix(
                detail.starts_with(spec.workspace + "/") ? spec.workspace.size() + 1 : 0);
            return {tool, clip(detail, 1000), editors.contains(fold_case(tool)), fingerprint};
        }
    }
    return {tool, "", false, fingerprint};
}

Row rules_of(const AttemptSpec& spec) {
    Row rules;
    for (const std::string& entry : spec.allowed_tools) {
        int depth = 0;
        rules.emplace_back();
        for (const char letter : entry) {
            depth += letter == '(' ? 1 : letter == ')' ? -1 : 0;
            if (depth == 0 && (letter == ',' || letter == ' ')) {
                rules.emplace_back();
            } else {
                rules.back() += letter;
            }
        }
    }
    std::erase(rules, "");
    return rules;
}

ShellGrants::ShellGrants(const AttemptSpec& spec) : any(spec.permissions == Permissions::Full) {
    if (spec.permissions == Permissions::Edit && !spec.check_command.empty()) {
        exact.push_back(spec.check_command);
        if (is_one_plain_command(spec.check_command)) {
            prefixes.push_back(spec.check_command);
        }
    }
    for (const std::string& rule : rules_of(spec)) {
        any |= rule == "Bash" || rule == "Bash(*)";
        if (rule.starts_with("Bash(") && rule.ends_with(')') && rule != "Bash(*)") {
            const std::string pattern =
                replace_all(replace_all(rule.substr(5, rule.size() - 6), "\\(", "("), "\\)", ")");
            const size_t wild = std::min(pattern.find(":*"), pattern.find('*'));
            if (const std::string_view command = trim(std::string_view(pattern).substr(0, wild));
                !command.empty()) {
                (wild == std::string::npos ? exact : prefixes).emplace_back(command);
            }
        }
    }
}

bool ShellGrants::allow(std::string_view command) const {
    command = trim(command);
    const auto begins = [&](const std::string& prefix) {
        return command == prefix || command.starts_with(prefix + " ");
    };
    return any || std::ranges::count(exact, command) > 0 ||
           (is_one_plain_command(command) && std::ranges::any_of(prefixes, begins));
}

std::string outside_quotes(std::string_view command) {
    std::string outside(command);
    char quote = 0;
    for (char& letter : outside) {
        if (quote == 0) {
            quote = letter == '"' || letter == '\'' ? letter : '\0';
        } else if (std::exchange(letter, '"') == quote) {
            quote = 0;
        }
    }
    return outside;
}

bool is_one_plain_command(std::string_view command) {
    const std::string outside = outside_quotes(trim(command));
    // Braces expand only around a comma or a range, which HEAD@{1} has not.
    const bool expands =
        outside.find('{') != std::string::npos &&
        (outside.find(',') != std::string::npos || outside.find("..") != std::string::npos);
    return !expands && trim(command).find_first_of("`$\\\n") == std::string::npos &&
           outside.find_first_of(";&|<>()") == std::string::npos;
}

Denial shell_denial(const AttemptSpec& spec, const ToolCall& call) {
    return {call.tool, call.detail,
            spec.permissions == Permissions::Read
                ? fmt::format("The step is read-only, so it runs only single commands that "
                              "allowedTools name and that change nothing. "
                              "Beyond that it needs `permissions: edit`, with {} in allowedTools.",
                              rules_for(call.detail))
                : fmt::format("To allow this, add {} to the step's allowedTools.",
                              rules_for(call.detail))};
}

Denial write_denial(const AttemptSpec& spec, const ToolCall& call) {
    return {call.tool, call.detail,
            spec.permissions == Permissions::Read
                ? "The step is read-only. To allow this, give it `permissions: edit`."
                : "The step may write only in the workspace. To allow this, give it `permissions: "
                  "full`."};
}

std::string shell_rule(std::string command, std::string_view ending) {
    for (const std::string_view escaped : {R"(\\)", R"(\()", R"(\))"}) {
        command = replace_all(std::move(command), escaped.substr(1), escaped);
    }
    return fmt::format("Bash({}{})", command, ending);
}

std::string prompt_with_briefing(const Start& start) {
    const bool briefs = start.spec.conversation.empty() && !start.spec.briefing.empty();
    return fmt::format(
        "{}Your assignment:\n\n{}",
        briefs ? fmt::format("Standing instructions:\n\n{}\n\n", trim(start.spec.briefing)) : "",
        start.prompt);
}

std::string own_folder(const char* variable, std::string_view in_home) {
    const std::string named = variable == nullptr ? "" : environment(variable);
    return named.empty() ? fmt::format("{}/{}", environment("HOME"), in_home) : named;
}

Needs needs_of_any_provider() {
    return {
        .variables = {"ANTHROPIC_*", "OPENAI_*", "GEMINI_*", "GOOGLE_API_KEY",
                      "GOOGLE_GENERATIVE_AI_API_KEY", "GOOGLE_GEMINI_BASE_URL", "OPENROUTER_*",
                      "AZURE_OPENAI_*", "DEEPSEEK_*", "GROQ_*", "MISTRAL_*", "XAI_*", "OLLAMA_*"},
        .hosts = {"api.anthropic.com", "api.openai.com", "generativelanguage.googleapis.com",
                  "openrouter.ai"}};
}

std::string new_uuid() {
    return to_string(boost::uuids::random_generator()());
}

}  // namespace squads
