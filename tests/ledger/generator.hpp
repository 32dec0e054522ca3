// Writes a seeded tree of Claude Code transcripts, and keeps the calls that it holds.
#pragma once

#include <fmt/format.h>

#include <random>
#include <set>
#include <squads/money.hpp>
#include <squads/support/files.hpp>
#include <squads/support/format.hpp>

namespace squads::testing {

// Each befalls one reply or file in five.
enum class Quirk { NoRequestId, ReplayedSideChain, NullSpeed, NullCache, Spaced, NewSession };

struct GeneratedCall {
    std::int64_t at = 0;
    std::string session;
    std::string folder;
    std::string model;
    Tokens tokens;
};

// With or without quirks there are replies of several lines whose counts grow, resumed sessions
// that repeat earlier ones, subagents, errors, decoy counts and last lines that are cut off.
class TranscriptGenerator {
public:
    std::vector<GeneratedCall> calls;
    size_t bytes = 0;

    TranscriptGenerator(const fs::path& claude_folder, unsigned seed, std::set<Quirk> quirks = {})
        : projects_(claude_folder / "projects"), dice_(seed), quirks_(std::move(quirks)) {
        constexpr const char* words[] = {"return", "usage", "const", "token",  "user",  "é",
                                         "index",  "queue", "error", "日本語", "value", "the"};
        for (int line = 0; line < 4000; ++line) {
            line_starts_.push_back(code_.size());
            code_ += fmt::format(R"({:6}\t  {}(\"{} {} {}\", {{{}: {}}});\n)", line,
                                 words[below(12)], words[below(12)], words[below(12)],
                                 words[below(12)], words[below(12)], below(999));
        }
    }

    // Sessions have up to twice `replies` replies.
    void write(size_t total_bytes, size_t replies = 50) {
        Session last;
        for (size_t count = 0; bytes < total_bytes; ++count) {
            Session session{
                id(""), fmt::format("/home/dev/work/project{}", below(24)),
                1'780'272'000'000 + static_cast<std::int64_t>(below(60 * 86'400)) * 1000};
            if (count > 0 && below(6) == 0) {
                session.folder = last.folder;
                session.now = last.now + 60'000;
                session.text = has(Quirk::NewSession) ? replace_all(last.text, last.id, session.id)
                                                      : last.text;
            }
            converse(session, 1 + below(2 * replies));
            if (befalls(Quirk::ReplayedSideChain)) {
                save(session, session.id + "/subagents/agent-aside.jsonl",
                     replace_all(session.text, R"("req_)", R"("req_again)"));
            }
            save(session, session.id + ".jsonl",
                 session.text + (count % 7 == 0
                                     ? R"({"type":"assistant","message":{"usage":{"input_tokens":9)"
                                     : ""));
            last = std::move(session);
        }
    }

private:
    struct Session {
        std::string id;
        std::string folder;
        std::int64_t now = 0;
        std::string text;
        bool is_subagent = false;
    };

    size_t below(size_t limit) { return dice_() % limit; }
    std::int64_t count_below(size_t limit) { return static_cast<std::int64_t>(below(limit)); }
    bool has(Quirk quirk) const { return quirks_.contains(quirk); }
    bool befalls(Quirk quirk) { return has(quirk) && below(5) == 0; }

    std::string id(std::string_view prefix) {
        return fmt::format("{}{:016x}{:08x}", prefix, dice_(), dice_() >> 32);
    }

    // Up to so many lines of code, as the inside of a JSON string.
    std::string_view code(size_t most_lines) {
        const size_t first = below(line_starts_.size() - most_lines - 1);
        return Span{line_starts_[first], line_starts_[first + 1 + below(most_lines)]}.of(code_);
    }

    void add(Session& session, std::string_view type, const std::string& fields) {
        session.text += fmt::format(
            R"({{"parentUuid":"{}","isSidechain":{},"userType":"external","cwd":"{}","sessionId":"{}",)"
            R"("version":"2.1.140","gitBranch":"main",{},"type":"{}","uuid":"{}","timestamp":"{}"}})"
            "\n",
            id(""), session.is_subagent, session.folder, session.id, fields, type, id(""),
            format_iso_time(session.now));
        session.now += count_below(2000);
    }

    void reply(Session& session, const std::string& model) {
        session.now += 1000 + count_below(90'000);
        const bool null_cache = befalls(Quirk::NullCache);
        const std::int64_t written = null_cache ? 0 : count_below(4000);
        const Tokens tokens{1 + count_below(11), 10 + count_below(900), written,
                            below(3) == 0 ? written : 0, count_below(120'000)};
        calls.push_back({session.now, session.id, session.folder, model, tokens});
        const std::string message = id("msg_");
        const std::string request =
            befalls(Quirk::NoRequestId) ? "" : fmt::format(R"(,"requestId":"{}")", id("req_"));
        const char* speed = befalls(Quirk::NullSpeed) ? R"(,"speed":null)" : "";
        const bool grows = below(2) == 0;
        for (size_t left = 1 + below(4); left > 0; --left) {
            add(session, "assistant",
                fmt::format(
                    R"("message":{{"model":"{}","id":"{}","type":"message","role":"assistant",)"
                    R"("content":[{{"type":"text","text":"{}"}}],"usage":{{"input_tokens":{},)"
                    R"("cache_creation_input_tokens":{},"cache_read_input_tokens":{},)"
                    R"("cache_creation":{{"ephemeral_5m_input_tokens":{},)"
                    R"("ephemeral_1h_input_tokens":{}}},"output_tokens":{}{}}}}}{})",
                    model, message, code(30), tokens.input,
                    null_cache ? "null" : std::to_string(written), tokens.cache_read,
                    written - tokens.cache_write_hour, tokens.cache_write_hour,
                    grows && left > 1 ? 1 : tokens.output, speed, request));
        }
    }

    void converse(Session& session, size_t replies) {
        constexpr const char* models[] = {"claude-sonnet-4-5-20250929", "claude-opus-4-5-20251101",
                                          "claude-opus-4-1-20250805", "claude-haiku-4-5-20251001"};
        const std::string model = models[below(4)];
        for (size_t count = 0; count < replies; ++count) {
            reply(session, model);
            std::string_view decoy;
            if (!session.is_subagent && below(20) == 0) {
                Session subagent{session.id, session.folder, session.now, "", true};
                converse(subagent, 1 + below(replies / 2 + 1));
                save(subagent, fmt::format("{}/subagents/{}.jsonl", session.id, id("agent-")),
                     subagent.text);
                decoy = R"(,"usage":{"input_tokens":777,"output_tokens":777})";
            } else if (below(50) == 0) {
                add(session, "assistant",
                    R"("message":{"id":"none","model":"<synthetic>","usage":{"input_tokens":0}})");
            }
            add(session, "user",
                fmt::format(R"("toolUseResult":{{"stdout":"{0}"{1}}},"message":{{"role":"user",)"
                            R"("content":[{{"type":"tool_result","content":"{0}"}}]}})",
                            code(150), decoy));
        }
    }

    void save(const Session& session, const std::string& name, std::string text) {
        if (befalls(Quirk::Spaced)) {
            text = replace_all(replace_all(text, "\":", "\": "), ",\"", ", \"");
        }
        const fs::path path = projects_ / replace_all(session.folder, "/", "-") / name;
        make_folders(path.parent_path());
        write_file(path, text);
        bytes += text.size();
    }

    fs::path projects_;
    std::mt19937_64 dice_;
    std::set<Quirk> quirks_;
    std::string code_;
    std::vector<size_t> line_starts_;
};

}  // namespace squads::testing
