// Sends a run's trace to each configured service, all at once and with one try each.
#include <fmt/format.h>

#include <future>
#include <squads/plugin.hpp>
#include <squads/support/http.hpp>

#include "destinations.hpp"
#include "spans.hpp"

namespace squads::traces {
namespace {

constexpr std::chrono::seconds patience{2};

// "name=value,name=value", with the values percent-encoded.
http::Pairs otlp_headers(const ServiceSettings& settings) {
    std::string list = settings["OTEL_EXPORTER_OTLP_TRACES_HEADERS"];
    list = list.empty() ? settings["OTEL_EXPORTER_OTLP_HEADERS"] : list;
    http::Pairs headers;
    for (const std::string_view item : split(list, ',')) {
        if (const size_t sign = item.find('='); sign != std::string_view::npos) {
            headers.emplace_back(trim(item.substr(0, sign)),
                                 http::unescape(trim(item.substr(sign + 1))));
        }
    }
    return headers;
}

// By the name under which what they have been told is kept.
std::map<std::string, http::Request> requests_for(const ServiceSettings& settings) {
    std::map<std::string, http::Request> requests;
    if (const std::string url = otlp_url(settings); !url.empty()) {
        requests["otlp"].url = url;
        requests["otlp"].credentials = otlp_headers(settings);
    }
    if (const std::string url = langfuse_url(settings); !url.empty() && url != otlp_url(settings)) {
        http::Request& request = requests["langfuse"];
        request.url = url;
        request.service = "Langfuse";
        request.headers = {{"x-langfuse-ingestion-version", "4"}};
        request.credentials =
            http::basic(settings["LANGFUSE_PUBLIC_KEY"], settings["LANGFUSE_SECRET_KEY"]);
    }
    for (auto& [name, request] : requests) {
        request.method = "POST";
        request.headers.emplace_back("Content-Type", "application/json");
        request.timeout = patience;
        request.retry.attempts = 1;
    }
    return requests;
}

using Exports = std::map<std::string, Told>;

Exports read_record(const Host& host, const fs::path& path) {
    try {
        return is_file(path) ? from_text<Exports>(read_plain_file(path, max_input_bytes))
                             : Exports();
    } catch (const std::exception& error) {
        host.debug(error.what());
        return {};
    }
}

Reply export_run(const Host& host, const Ended& ended) {
    const ServiceSettings settings(host);
    std::optional<Masker> masker;
    if (const std::string asked = fold_case(settings["SQUADS_TRACE_TEXT"]);
        asked == "1" || asked == "true") {
        masker.emplace(host, settings);
    }
    const auto run = host.get<RunReport>("journal.run", {{"id", ended.run}});
    const fs::path path = run.run_dir / "traced.json";
    Exports record = read_record(host, path);
    Exports hoped = record;
    std::map<std::string, std::future<http::Response>> answers;
    for (auto& [name, request] : requests_for(settings)) {
        request.body = to_text(trace_of(host, run, masker ? &*masker : nullptr, hoped[name]));
        answers[name] = std::async(std::launch::async, http::fetch, std::move(request));
    }
    for (auto& [name, answer] : answers) {
        try {
            answer.get();
            record[name] = hoped[name];
        } catch (const Error& error) {
            host.warn(fmt::format("the run's trace was not exported: {}", error.what()));
        }
    }
    if (!record.empty() && run.status != RunStatus::Completed) {
        replace_file(path, to_text(Json(record)));
    }
    return {};
}

}  // namespace
}  // namespace squads::traces

SQUADS_PLUGIN(plugin, "trace-exporter", "feature", SQUADS_VERSION,
              "Sends a run's trace to an OTLP endpoint or to Langfuse") {
    plugin.operation({"traces.export"}, squads::traces::export_run);
}
