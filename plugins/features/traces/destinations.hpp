// Where the user has asked for traces to go.
#pragma once

#include <squads/support/service_settings.hpp>

namespace squads::traces {

struct Ended {
    std::string run;
    SQUADS_FIELDS(run)
};

// Each of these is empty if that service is not configured.

inline std::string otlp_url(const ServiceSettings& settings) {
    std::string protocol = settings["OTEL_EXPORTER_OTLP_TRACES_PROTOCOL"];
    protocol = protocol.empty() ? settings["OTEL_EXPORTER_OTLP_PROTOCOL"] : protocol;
    if (fold_case(protocol) == "grpc" || fold_case(settings["OTEL_TRACES_EXPORTER"]) == "none" ||
        fold_case(settings["OTEL_SDK_DISABLED"]) == "true") {
        return {};
    }
    const std::string whole = settings["OTEL_EXPORTER_OTLP_TRACES_ENDPOINT"];
    return whole.empty() ? settings.url("OTEL_EXPORTER_OTLP_ENDPOINT", "/v1/traces") : whole;
}

inline std::string langfuse_url(const ServiceSettings& settings) {
    if (settings["LANGFUSE_PUBLIC_KEY"].empty() || settings["LANGFUSE_SECRET_KEY"].empty() ||
        fold_case(settings["LANGFUSE_ENABLED"]) == "false") {
        return {};
    }
    return settings.url(
        settings["LANGFUSE_BASE_URL"].empty() ? "LANGFUSE_HOST" : "LANGFUSE_BASE_URL",
        "/api/public/otel/v1/traces");
}

}  // namespace squads::traces
