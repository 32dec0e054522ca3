// Makes a backend of any program that config names: the prompt on stdin, the answer on stdout.
#include <fmt/format.h>

#include <squads/plugin.hpp>
#include <squads/support/estimate.hpp>
#include <squads/support/program_state.hpp>

namespace squads::command {

class Command {
public:
    static BackendInfo info() {
        return {.permissions = {Permissions::Read, Permissions::Edit, Permissions::Full},
                .paid = false,
                .takes_program = true,
                .tiers = {{"haiku", ""}, {"sonnet", ""}, {"opus", ""}}};
    }

    Command(const Start& start, Out& out) : model_(start.spec.model) {
        if (start.spec.program.empty()) {
            throw invalid("bad_value", "this backend needs a program",
                          "Name one in config.yaml: backends: {NAME: {command: [PROGRAM, ...]}}");
        }
        program_ = start.spec.program.front();
        Launch launch{.environment = {{"PWD", start.spec.workspace}},
                      .writable = state_of_program(start.spec.program),
                      .needs = needs_of_program(start.spec.program)};
        for (const std::string& argument : start.spec.program) {
            if (model_.empty() && argument.find("{model}") != std::string::npos) {
                throw invalid("bad_value", "the command has {model} in it, but no model is named",
                              "Add `model:` beside `command:` in config.yaml, or give --model.");
            }
            launch.argv.push_back(replace_all(argument, "{model}", model_));
        }
        const std::string prompt = prompt_with_briefing(start);
        prompt_bytes_ = prompt.size();
        out.emit(launch);
        out.input(prompt);
    }

    void feed(Stream from, std::string_view bytes, Out& out) {
        if (from == Stream::Stdout) {
            answer_bytes_ += bytes.size();
            out.answer(bytes);
        }
        (from == Stream::Stdout ? output_ : errors_).feed(bytes);
    }

    void finish(int exit_status, Out& out) {
        if (answer_bytes_ > 0) {
            out.emit(usage_by_size(model_, prompt_bytes_, answer_bytes_));
        }
        if (exit_status != 0) {
            if (!output_.text().empty()) {
                out.emit(Said{output_.text()});
            }
            out.emit(explain(exit_status));
        }
    }

private:
    Failure explain(int exit_status) const {
        const std::string cause = errors_.text().empty() ? output_.text() : errors_.text();
        Failure failure =
            provider_failure(0, cause, fmt::format("Log in to {}, or set its API key.", program_));
        // Several lines on stdout are an answer, whatever they speak of.
        const bool is_answer = errors_.text().empty() && cause.find('\n') != std::string::npos;
        if (failure.kind != FailureKind::Error && !is_answer) {
            return failure;
        }
        return {exit_status > 128 ? FailureKind::Crash : FailureKind::Error,
                fmt::format("{} {}{}{}", program_, describe_exit(exit_status),
                            cause.empty() ? "" : ": ", cause)};
    }

    std::string program_;
    std::string model_;
    size_t prompt_bytes_ = 0;
    size_t answer_bytes_ = 0;
    Tail output_;
    Tail errors_;
};

}  // namespace squads::command

SQUADS_PLUGIN(plugin, "command", "backend", SQUADS_VERSION,
              "Any program that answers a prompt on stdin") {
    plugin.backend<squads::command::Command>();
}
