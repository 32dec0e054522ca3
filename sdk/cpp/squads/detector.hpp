// Write a detector that reads transcripts as a class of static members:
//
//   static constexpr const char* rules;  // The JSON that `describe` writes.
//   static std::vector<TranscriptPlace> locate();
//   static void read(const char* path, std::string_view bookmark, const Findings&);
//
// and make it a plugin with `SQUADS_DETECTOR(Class, "name", "1.0.0", "One line")`.
#pragma once

#include <squads/detector.h>

#include <squads/abi.hpp>
#include <squads/money.hpp>

namespace squads {

struct TranscriptPlace {
    std::string folder;
    std::string pattern;    // For a path from the folder, as a shell's, but `*` matches `/` too.
    int depth = 1;          // How many names such a path may have.
    std::string companion;  // Added to a file's name, it names one whose changes count as its own.
    SQUADS_FIELDS(folder, pattern, depth, companion)
};

// squads_model_call, in C++'s types.
struct ModelCall {
    std::string_view id;
    std::string_view session;
    std::string_view folder;
    std::string_view model;
    std::int64_t at = 0;
    Tokens tokens;
    Micros cost_micros = 0;
};

class Findings {
public:
    explicit Findings(const squads_findings& out) : out_(out) {}

    void call(const ModelCall& call) const {
        const squads_model_call raw{abi::bytes(call.id),
                                    abi::bytes(call.session),
                                    abi::bytes(call.folder),
                                    abi::bytes(call.model),
                                    call.at,
                                    call.tokens.input,
                                    call.tokens.output,
                                    call.tokens.cache_write,
                                    call.tokens.cache_write_hour,
                                    call.tokens.cache_read,
                                    call.cost_micros};
        out_.call(out_.context, &raw);
    }

    void limit(std::string_view window, std::int64_t at, std::int64_t resets_at,
               std::int64_t used_percent) const {
        const squads_rate_limit raw{abi::bytes(window), at, resets_at, used_percent};
        out_.limit(out_.context, &raw);
    }

    void unreadable(std::int64_t count, std::int64_t first_line) const {
        out_.unreadable(out_.context, count, first_line);
    }

    void bookmark(std::string_view bytes) const { out_.bookmark(out_.context, abi::bytes(bytes)); }

private:
    const squads_findings& out_;
};

// For a plugin that has other tables too: `plugin.provide(SQUADS_DETECTOR_V1, &detector_table<T>)`.
template <class Detector>
inline constexpr squads_detector_v1 detector_table{
    [](const squads_sink* out) noexcept {
        return abi::guard(*out, [&] { abi::write(*out, Detector::rules); });
    },
    [](const squads_sink* out) noexcept { return abi::answer(*out, Detector::locate); },
    [](const char* path, squads_bytes bookmark, const squads_findings* findings,
       const squads_sink* out) noexcept {
        return abi::guard(*out,
                          [&] { Detector::read(path, abi::view(bookmark), Findings(*findings)); });
    }};

template <class Detector>
const void* find_detector_table(const char* id) noexcept {
    return id == std::string_view(SQUADS_DETECTOR_V1) ? &detector_table<Detector> : nullptr;
}

}  // namespace squads

#define SQUADS_DETECTOR(Detector, name, version, description)                                \
    const squads_plugin* squads_plugin_entry() {                                             \
        static const squads_plugin self{SQUADS_ABI,  name,                                   \
                                        "detector",  version,                                \
                                        description, squads::find_detector_table<Detector>}; \
        return &self;                                                                        \
    }
