#include "extraction.hpp"

#include <fmt/format.h>

#include <squads/memory.hpp>
#include <squads/plan.hpp>
#include <squads/report.hpp>
#include <squads/support/config.hpp>
#include <squads/support/format.hpp>
#include <squads/support/locked_file.hpp>

#include "sources.hpp"

namespace squads::conversations {
namespace {

constexpr std::string_view instructions =
#include "extract.md.inc"
    ;

// One pasted log must not crowd out all the rest.
constexpr size_t message_bytes = 6 << 10;
constexpr size_t excerpt_bytes = 60 << 10;
constexpr size_t most_excerpts = 50;
constexpr std::int64_t excerpt_timeout_ms = 5 * 60'000;

// As much of one session as a model is given at once.
struct Excerpt {
    std::vector<Message> messages;
    std::vector<std::int64_t> ids;
    size_t bytes = 0;

    const Message& first() const { return messages.front(); }
};

Filter filter_for(const Host& host, const ExtractRequest& request) {
    Filter filter;
    filter.project = host.places().project;
    filter.session = request.session;
    filter.limit = 0;
    if (request.hours || request.session.empty()) {
        const double span_ms = request.hours.value_or(24) * 3'600'000;
        filter.since = std::llround(std::max(static_cast<double>(now_ms()) - span_ms, 0.0));
    }
    return filter;
}

std::vector<Excerpt> pending_excerpts(Archive& archive, const Filter& filter) {
    std::set<std::string> running;
    for (const RunReport& run : archive.host.get<std::vector<RunReport>>(
             "journal.runs", {{"running", true}, {"all", true}, {"limit", 0}})) {
        running.insert(run.id);
    }
    std::vector<std::int64_t> ids = archive.unextracted(filter, running);
    std::ranges::reverse(ids);
    std::vector<Excerpt> excerpts;
    std::map<std::string, size_t> latest;  // Each session's last excerpt.
    for (const std::int64_t id : ids) {
        Message message = archive.read(id);
        if (message.role == "thinking") {
            continue;
        }
        // The user may have stored a secret since this was kept.
        message.content = clip(archive.mask(std::move(message.content)), message_bytes);
        const auto [open, is_new] = latest.try_emplace(message.session);
        if (is_new || excerpts[open->second].bytes + message.content.size() > excerpt_bytes) {
            open->second = excerpts.size();
            excerpts.emplace_back();
        }
        Excerpt& excerpt = excerpts[open->second];
        excerpt.bytes += message.content.size();
        excerpt.ids.push_back(id);
        excerpt.messages.push_back(std::move(message));
    }
    if (excerpts.size() > most_excerpts) {
        archive.host.warn(
            fmt::format("this takes the oldest {} of {} excerpts; run it again for more",
                        most_excerpts, excerpts.size()));
        excerpts.resize(most_excerpts);
    }
    return excerpts;
}

Json start_for(const Host& host, const std::vector<Excerpt>& excerpts,
               const ExtractRequest& request) {
    Plan plan;
    plan.target = "memory extract";
    plan.source = "conversations";
    plan.budget_micros = to_micros(request.budget);
    plan.defaults.model = "haiku";
    plan.defaults.timeout_ms = excerpt_timeout_ms;
    plan.defaults.backends = load_config(host.places()).backends;
    for (const Excerpt& excerpt : excerpts) {
        std::string text = fmt::format("{}\n<conversation>\n", instructions);
        for (const Message& message : excerpt.messages) {
            text += fmt::format("[{}]\n{}\n\n", message.role, message.content);
        }
        PlanTask& task = plan.tasks.emplace_back();
        task.name = fmt::format("excerpt-{}", plan.tasks.size());
        task.role = "Distils conversations";
        task.permissions = Permissions::Read;
        task.prompt.emplace_back().text = text + "</conversation>\n";
        const Distilled distilled{host.places().project, excerpt.first().session,
                                  excerpt.first().squad, excerpt.ids};
        task.on_finish = Call{keep_operation, distilled};
    }
    RunSettings settings;
    settings.backend = request.backend;
    settings.model = request.model;
    return {{"plan", plan}, {"settings", settings}};
}

Reply summary_of(const std::vector<Excerpt>& excerpts) {
    Reply reply;
    reply.data["excerpts"] = Json::array();
    std::vector<Row> rows;
    size_t messages = 0;
    for (const Excerpt& excerpt : excerpts) {
        const Message& first = excerpt.first();
        Json& item = reply.data["excerpts"].emplace_back();
        item["session"] = first.session;
        item["messages"] = excerpt.ids.size();
        item["bytes"] = excerpt.bytes;
        messages += excerpt.ids.size();
        rows.push_back({first.session, std::to_string(excerpt.ids.size()),
                        format_bytes(excerpt.bytes), clip(one_line(first.content), 80)});
    }
    reply.data["messages"] = messages;
    reply.view.push_back(rows.empty()
                             ? view::text("There is nothing new to extract.")
                             : view::table({"session", "messages", "size", "begins"}, rows));
    return reply;
}

void send_to_mem0(Archive& archive, const std::vector<Excerpt>& excerpts, Reply& reply) {
    size_t memories = 0;
    for (const Excerpt& excerpt : excerpts) {
        archive.host.progress(fmt::format("Sending to mem0: {} of {}",
                                          &excerpt - excerpts.data() + 1, excerpts.size()));
        memories += archive.host.get<size_t>("conversations.to_mem0", Capture{excerpt.messages});
        archive.mark_extracted(excerpt.ids);
    }
    reply.data["memories"] = memories;
    reply.view.push_back(
        view::text(fmt::format("Memories that mem0 made or changed: {}", memories)));
}

}  // namespace

bool is_extraction_prompt(std::string_view text) {
    return text.find(first_line(instructions)) != std::string_view::npos &&
           text.find("</conversation>") != std::string_view::npos;
}

Reply extract(const Host& host, const ExtractRequest& request) {
    Archive archive(host);
    Filter filter = filter_for(host, request);
    read_transcripts(archive, filter.project);
    ask_bridge(archive, filter);
    const Descriptor turn = lock_folder(archive.folder);
    const std::vector<Excerpt> excerpts = pending_excerpts(archive, filter);
    filter.since = 0;
    filter.limit = 1;
    if (!request.session.empty() && archive.find(filter).empty()) {
        throw invalid("unknown_session",
                      fmt::format("this project has no conversation '{}'", request.session),
                      "`squads memory extract --dry-run --hours 720` lists sessions.");
    }
    const bool with_mem0 = !request.local && !archive.settings["MEM0_API_URL"].empty();
    Reply reply = summary_of(excerpts);
    reply.data["to"] = with_mem0 ? "mem0" : "learnings";
    reply.data["dryRun"] = request.dry_run;
    if (excerpts.empty()) {
        return reply;
    }
    if (request.dry_run) {
        reply.view.push_back(view::note(
            with_mem0 ? "Nothing was sent. These would go to mem0."
                      : fmt::format("Nothing was sent. A read-only run of at most {} would make "
                                    "learnings of these.",
                                    format_usd(request.budget))));
    } else if (with_mem0) {
        send_to_mem0(archive, excerpts, reply);
    } else {
        reply.follow = host.get<Follow>("engine.start", start_for(host, excerpts, request));
        for (const Excerpt& excerpt : excerpts) {
            archive.give_to_run(excerpt.ids, reply.follow->run);
        }
    }
    return reply;
}

Reply keep_learnings(const Host& host, const Distilled& distilled) {
    Archive archive(host);
    memory::DistilRequest request;
    request.project = distilled.project;
    request.squad = is_plain_name(distilled.squad) ? distilled.squad : "";
    request.answer = archive.mask(read_plain_file(distilled.artifact, max_input_bytes));
    request.context = "conversation " + clip(one_line(distilled.session), 40);
    Reply reply = host.call("memory.distil", request);
    archive.mark_extracted(distilled.ids);
    return reply;
}

}  // namespace squads::conversations
