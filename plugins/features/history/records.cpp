#include "records.hpp"

#include <fmt/format.h>

#include <squads/orders.hpp>
#include <squads/stories.hpp>
#include <squads/support/calendar.hpp>
#include <squads/support/format.hpp>

#include "logs.hpp"

namespace squads::history {
namespace {

// Any key may be missing, or be of another type.
template <class T>
T value_at(const Json& object, const char* pointer, T usual = {}) {
    try {
        return object.at(Json::json_pointer(pointer)).get<T>();
    } catch (const Json::exception&) {
        return usual;
    }
}

std::string text_at(const Json& object, const char* pointer) {
    return value_at<std::string>(object, pointer);
}

std::optional<Json> load_record(const Host& host, const fs::path& path) {
    try {
        Json record = parse_json(read_plain_file(path, max_input_bytes));
        record["runId"] = path.stem();
        if (!record.contains("status")) {
            record["status"] =
                value_at<bool>(record, "/success") ? RunStatus::Completed : RunStatus::Failed;
        }
        return record;
    } catch (const std::exception& error) {
        host.warn(fmt::format("cannot read the record {}: {}", path.string(), error.what()));
        return std::nullopt;
    }
}

// One that is going on, or whose runner was killed, has no record or only that of an earlier stop.
void add_unfinished(const Host& host, std::vector<Json>& records) {
    for (const auto& run : host.get<std::vector<RunReport>>("journal.runs", {{"limit", 100}})) {
        if (run.target != planning_target ||
            (run.status != RunStatus::Running && run.status != RunStatus::Interrupted)) {
            continue;
        }
        auto record = std::ranges::find(records, run.id,
                                        [](const Json& each) { return text_at(each, "/runId"); });
        record = record != records.end() ? record : records.insert(record, Json::object());
        record->update(host.call("planning.identity", {{"run", run.id}}).data);
        const size_t slash = run.task.find('/');
        record->update(
            {{"runId", run.id},
             {"status", run.status},
             {"feature", run.task.substr(0, slash)},
             {"storyId", run.task.substr(slash + 1)},
             {"startedAt", run.started_at},
             {"durationMs", run.duration_ms},
             {"costUsd", run.cost_usd},
             {"partial", run.status != RunStatus::Running && value_at<bool>(*record, "/partial")}});
    }
}

// Newest first.
std::vector<Json> read_records(const Host& host, const std::string& prefix) {
    const fs::path runs = runs_folder(host.places().project);
    std::vector<Json> records;
    for (const std::string& name : names_in(runs)) {
        if (name.starts_with(prefix) && name.ends_with(".json") && !name.starts_with('.')) {
            if (std::optional<Json> record = load_record(host, runs / name)) {
                records.push_back(std::move(*record));
            }
        }
    }
    add_unfinished(host, records);
    std::erase_if(records, [&](const Json& record) {
        return !text_at(record, "/runId").starts_with(prefix);
    });
    std::ranges::stable_sort(records, std::greater(),
                             [](const Json& record) { return text_at(record, "/startedAt"); });
    return records;
}

Json find_record(const Host& host, const std::string& run) {
    const bool last = run.empty() || run == "last";
    std::vector<Json> found = read_records(host, last ? "" : run);
    if (found.empty()) {
        throw invalid("unknown_run",
                      last ? "nothing has been planned here yet"
                           : fmt::format("there is no planning run '{}'", run),
                      "See `squads plan runs`.");
    }
    if (found.size() > 1 && !last) {
        throw invalid("ambiguous", fmt::format("more than one planning run begins with '{}'", run),
                      "Give more of the id.");
    }
    return std::move(found.front());
}

Block records_table(const std::vector<Json>& records) {
    Block table = view::table(
        {"run", "story", "model", "time", "tokens", "cached", "findings", "outcome"}, {});
    for (const Json& record : records) {
        const auto count = [&](const char* pointer) {
            return value_at<std::int64_t>(record, pointer);
        };
        table.rows.push_back(
            {text_at(record, "/runId"),
             text_at(record, "/feature") + "/" + text_at(record, "/storyId"),
             text_at(record, "/model"), format_duration(count("/durationMs")),
             std::to_string(count("/stats/inputTokens") + count("/stats/outputTokens")),
             fmt::format("{:.0f}%", 100 * value_at<double>(record, "/stats/cacheHitRatio")),
             std::to_string(count("/validation/issuesCount")),
             value_at<bool>(record, "/partial") ? "partial" : text_at(record, "/status")});
    }
    return table;
}

// Thinking and account details are left out, whatever the log has of them.
RunEvent from_kit_event(Json event, std::string& stage) {
    static const std::map<std::string, std::string> types{
        {"started", "began"},         {"done", "ended"},
        {"stage_started", "started"}, {"assistant_text", "text"},
        {"tool_call", "tool"},        {"stage_complete", "completed"},
        {"error", "failed"},          {"thinking_block_stopped", "thinking"}};
    const std::string kind = text_at(event, "/kind");
    stage = kind == "stage_started" ? text_at(event, "/stage") : stage;
    for (const char* key : {"kind", "runId", "account", "email", "organization"}) {
        event.erase(key);
    }
    if (kind.starts_with("thinking")) {
        event = {{"milliseconds", value_at<std::int64_t>(event, "/durationMs")},
                 {"characters", value_at<std::int64_t>(event, "/chars")}};
    }
    RunEvent result{.task = stage, .type = types.contains(kind) ? types.at(kind) : kind};
    for (const char* pointer : {"/delta", "/message", "/toolCall/name", "/toolCall/input/path",
                                "/path", "/detail", "/model"}) {
        const std::string part = text_at(event, pointer);
        result.text += part.empty() || result.text.empty() ? part : " " + part;
    }
    result.data = std::move(event);
    return result;
}

RunEvent from_exported_event(const Json& event) {
    RunEvent result{.at = parse_iso_time(text_at(event, "/at")).value_or(0),
                    .task = text_at(event, "/task"),
                    .type = text_at(event, "/type"),
                    .data = value_at<Json>(event, "/data")};
    result.text = trim(text_at(event, "/data/text") + text_at(event, "/data/error") +
                       text_at(event, "/data/tool") + " " + text_at(event, "/data/detail"));
    return result;
}

std::vector<RunEvent> events_in(std::string_view log) {
    std::vector<RunEvent> events;
    std::string stage = "draft";
    for (const std::string_view line : split(log, '\n')) {
        const Json written = parse_json_if_any(line);
        if (!written.is_object() || text_at(written, "/kind") == "thinking_delta") {
            continue;
        }
        const bool is_kits = written.contains("kind");
        RunEvent event = is_kits ? from_kit_event(written, stage) : from_exported_event(written);
        if (is_kits && event.type == "text" && !events.empty() && events.back().type == "text") {
            events.back().text += event.text;
            continue;
        }
        event.sequence = static_cast<std::int64_t>(events.size() + 1);
        events.push_back(std::move(event));
    }
    for (RunEvent& event : events) {
        event.data = event.type == "text" ? Json{{"text", event.text}} : std::move(event.data);
    }
    return events;
}

}  // namespace

Reply keep_record(const Host& host, const KeepRequest& request) {
    const Json& record = request.record;
    const std::string id = record.at("runId");
    if (!is_plain_name(id)) {
        throw invalid("bad_name", "a record needs the id of a run");
    }
    const fs::path runs = runs_folder(request.project);
    make_folders(runs);
    replace_file(runs / (id + ".json"), to_text(record, 2) + "\n");
    Json last;
    for (const char* key : {"stats", "completedAt", "provider", "model", "version"}) {
        last[key] = record.at(key);
    }
    replace_file(request.project / ".squad/.last-run.json", to_text(last, 2) + "\n");
    link_log(runs, id);
    retain_logs(host, request.project);
    return {};
}

Reply list_records(const Host& host, const RecordsRequest& request) {
    std::vector<Json> records = read_records(host, "");
    records.resize(request.limit == 0 ? records.size() : std::min(request.limit, records.size()));
    const Json last = parse_json_if_any(
        read_file_if_present(host.places().project / ".squad/.last-run.json", max_input_bytes)
            .value_or(""));
    return {.data = {{"runs", records}, {"lastRun", last.is_object() ? last : Json()}},
            .view = {records.empty() ? view::text("Nothing has been planned here yet.")
                                     : records_table(records)}};
}

Reply show_record(const Host& host, const RecordRequest& request) {
    return {.data = find_record(host, request.run)};
}

Reply replay(const Host& host, const RecordRequest& request) {
    const Json record = find_record(host, request.run);
    const std::string id = record.at("runId");
    const std::vector<RunEvent> events =
        host.get<bool>("journal.has", {{"id", id}})
            ? host.get<std::vector<RunEvent>>("journal.events", {{"id", id}, {"limit", 100'000}})
            : events_in(read_log(runs_folder(host.places().project), id).value_or(""));
    Block table = view::table({}, {});
    for (const RunEvent& event : events) {
        table.rows.push_back({event.task, event.type, clip(one_line(event.text), 200)});
    }
    return {.data = {{"run", record}, {"events", events}},
            .view = {records_table(std::vector<Json>(1, record)),
                     events.empty() ? view::note("Its events are no longer kept.") : table}};
}

}  // namespace squads::history
