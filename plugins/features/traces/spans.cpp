#include "spans.hpp"

#include <fmt/format.h>
#include <xxhash.h>

#include <squads/plan.hpp>
#include <squads/support/calendar.hpp>
#include <squads/support/format.hpp>

namespace squads::traces {
namespace {

constexpr size_t text_bytes = 16 << 10;
constexpr size_t most_tasks_with_text = 100;

std::string hex_digest(std::string_view text) {
    return fmt::format("{:016x}", XXH3_64bits(text.data(), text.size()));
}

void add_attribute(Json& owner, const char* key, const Json& value) {
    if (value.is_string() && value.get_ref<const std::string&>().empty()) {
        return;
    }
    Json& attribute = owner["attributes"].emplace_back();
    attribute["key"] = key;
    if (value.is_number_integer()) {
        attribute["value"]["intValue"] = to_text(value);
    } else {
        attribute["value"][value.is_string() ? "stringValue" : "doubleValue"] = value;
    }
}

void set_failure(Json& span, std::string_view message) {
    constexpr int status_error = 2;
    span["status"]["code"] = status_error;
    span["status"]["message"] = message;
}

// Langfuse wants counts that do not overlap; in the GenAI conventions, the input includes the
// cache.
void add_usage(Json& span, const Tokens& tokens, Micros cost) {
    add_attribute(span, "gen_ai.usage.input_tokens",
                  tokens.input + tokens.cache_read + tokens.cache_write);
    add_attribute(span, "gen_ai.usage.output_tokens", tokens.output);
    add_attribute(span, "gen_ai.usage.cache_read.input_tokens", tokens.cache_read);
    add_attribute(span, "gen_ai.usage.cache_creation.input_tokens", tokens.cache_write);
    add_attribute(span, "squads.cost_usd", to_usd(cost));
    Json counts;
    counts["input"] = tokens.input;
    counts["output"] = tokens.output;
    counts["cache_read_input_tokens"] = tokens.cache_read;
    counts["cache_creation_input_tokens"] = tokens.cache_write;
    add_attribute(span, "langfuse.observation.type", "generation");
    add_attribute(span, "langfuse.observation.usage_details", to_text(counts));
    add_attribute(span, "langfuse.observation.cost_details", to_text({{"total", to_usd(cost)}}));
}

std::string text_of(const Prompt& prompt, const std::string& task) {
    std::string text;
    for (const PromptPart& part : prompt) {
        if (part.value == Value::Task) {
            text += task;
        } else if (part.value) {
            text += fmt::format("{{{{{}}}}}", name_of(*part.value));
        } else {
            text += part.text.empty() ? "{{" + part.artifact + part.path + "}}" : part.text;
        }
    }
    return text;
}

class Tracer {
public:
    Tracer(const Host& host, const RunReport& run, const Masker* masker, Told& told)
        : host_(host), run_(run), masker_(masker), told_(told) {}

    Json spans() {
        const std::int64_t took = std::max<std::int64_t>(run_.duration_ms - told_.duration_ms, 0);
        began_ = told_.exports == 0 ? parse_iso_time(run_.started_at).value_or(0) : now_ms() - took;
        Json spans = Json::array({run_span()});
        std::map<std::string, const TaskReport*> reports;
        for (const TaskReport& task : run_.results) {
            reports[run_.id + "/" + task.task] = &task;
        }
        ExecutionFilter filter;
        filter.id = run_.id + "/";
        for (const Execution& execution :
             host_.get<std::vector<Execution>>("journal.executions", filter)) {
            const Told::Task now{execution.status, execution.duration_ms.value_or(0),
                                 to_micros(execution.cost_usd.value_or(0)),
                                 execution.tokens.value_or(Tokens())};
            const TaskReport* task = reports[execution.id];
            if (task != nullptr && told_.tasks[task->task] != now) {
                const Told::Task before = std::exchange(told_.tasks[task->task], now);
                spans.push_back(task_span(execution, *task, before, now));
            }
        }
        ++told_.exports;
        told_.duration_ms = run_.duration_ms;
        return spans;
    }

private:
    std::string span_id(std::string_view task) const {
        return hex_digest(fmt::format("{} {}/{}", told_.exports, run_.id, task));
    }

    Json span(const std::string& name, std::string_view task, std::int64_t begin,
              std::int64_t end) const {
        constexpr int kind_internal = 1;
        Json span;
        span["traceId"] = hex_digest(run_.id) + hex_digest(run_.id + run_.started_at);
        span["spanId"] = span_id(task);
        span["name"] = name;
        span["kind"] = kind_internal;
        span["startTimeUnixNano"] = fmt::format("{}000000", begin);
        span["endTimeUnixNano"] = fmt::format("{}000000", std::max(begin, end));
        add_attribute(span, "squads.run", run_.id);
        add_attribute(span, "langfuse.trace.name", run_.target);
        return span;
    }

    std::string shown(std::string_view text) const {
        return clip(masker_->mask(clip(text, 2 * text_bytes)), text_bytes);
    }

    Json run_span() const {
        Json root = span(run_.target, "", began_, now_ms());
        add_attribute(root, "squads.project", run_.project.filename());
        add_attribute(root, "squads.status", run_.status);
        add_attribute(root, "squads.run.cost_usd", run_.cost_usd);
        if (run_.status != RunStatus::Completed) {
            set_failure(root, name_of(run_.status));
        }
        if (masker_ != nullptr) {
            add_attribute(root, "input.value", shown(run_.task));
        }
        return root;
    }

    Json task_span(const Execution& execution, const TaskReport& task, const Told::Task& before,
                   const Told::Task& now) {
        const std::int64_t begin =
            std::max(parse_iso_time(execution.started_at).value_or(0), began_);
        Json child =
            span(task.task, task.task, begin, begin + now.duration_ms - before.duration_ms);
        child["parentSpanId"] = span_id("");
        add_attribute(child, "squads.squad", execution.squad);
        add_attribute(child, "langfuse.observation.metadata.squad", execution.squad);
        add_attribute(child, "squads.agent", execution.agent);
        add_attribute(child, "squads.backend", execution.backend);
        add_attribute(child, "squads.status", execution.status);
        add_attribute(child, "squads.check", execution.checked);
        add_attribute(child, "squads.attempts", task.attempts);
        if (now.tokens != before.tokens || now.cost_micros != before.cost_micros) {
            add_attribute(child, "gen_ai.operation.name", "invoke_agent");
            add_attribute(child, "gen_ai.request.model", execution.model);
            add_usage(child, Tokens(now.tokens).add(before.tokens, -1),
                      now.cost_micros - before.cost_micros);
        }
        if (execution.status == TaskStatus::Failed) {
            set_failure(child, masker_ == nullptr ? task.error_code.value_or("failed")
                                                  : shown(execution.error));
        }
        if (masker_ != nullptr && ++with_text_ <= most_tasks_with_text) {
            add_text(child, task);
        }
        return child;
    }

    void add_text(Json& child, const TaskReport& task) const {
        try {
            const auto planned =
                host_.get<PlanTask>("journal.task", {{"id", run_.id}, {"task", task.task}});
            add_attribute(child, "input.value",
                          shown(planned.command + text_of(planned.prompt, run_.task)));
            if (task.artifact_path) {
                add_attribute(child, "output.value",
                              shown(read_plain_file(*task.artifact_path, max_input_bytes)));
            }
        } catch (const Error& error) {
            host_.debug(error.what());
        }
    }

    const Host& host_;
    const RunReport& run_;
    const Masker* masker_;
    Told& told_;
    std::int64_t began_ = 0;
    size_t with_text_ = 0;
};

}  // namespace

Json trace_of(const Host& host, const RunReport& run, const Masker* masker, Told& told) {
    Json request;
    Json& resource = request["resourceSpans"].emplace_back();
    add_attribute(resource["resource"], "service.name", "squads");
    add_attribute(resource["resource"], "service.version", SQUADS_VERSION);
    Json& scope = resource["scopeSpans"].emplace_back();
    scope["scope"]["name"] = "squads";
    scope["spans"] = Tracer(host, run, masker, told).spans();
    return request;
}

}  // namespace squads::traces
