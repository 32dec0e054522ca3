#include "documents.hpp"

#include <fmt/format.h>

#include <squads/support/git.hpp>

#include "plan_tasks.hpp"
#include "progress.hpp"
#include "trash.hpp"

namespace squads::stories {
namespace {

Reply document_reply(const fs::path& path, const std::string& text, Json facts) {
    facts.update({{"path", path}, {"text", text}, {"revision", revision_of(text)}});
    return {.data = std::move(facts), .view = {view::document(text)}};
}

Reply save_document(const fs::path& path, const DocumentRequest& request) {
    if (!request.text || request.revision.empty()) {
        throw invalid("usage", "a save needs the text, and the revision that a read gave");
    }
    if (request.text->size() > max_input_bytes) {
        throw invalid("limit", "the text is larger than the limit of 16 MiB");
    }
    require_utf8(*request.text, path);
    LockedFile file(path, max_input_bytes);
    if (revision_of(read_own_file(path)) != request.revision) {
        throw invalid("conflict", path.string() + " has changed since it was read",
                      "Read it again, and make your change there.");
    }
    file.assign(*request.text);
    file.commit();
    return {.data = {{"path", path}, {"revision", revision_of(*request.text)}}};
}

fs::path earlier_version(const Layout& layout, const PlanFile& plan) {
    const std::string path = "plans/" + plan.name();
    for (const Discarded& item : read_trash(layout)) {
        if (std::ranges::count(item.paths, path) > 0) {
            return item.folder(layout) / path;
        }
    }
    throw invalid("usage", fmt::format("the trash has no earlier version of {}", plan.name()),
                  "Name a second plan to compare it with.");
}

// git's hunks, without the lines that name the files.
std::string hunks_between(const Host& host, const fs::path& from, const fs::path& to) {
    for (const fs::path& path : {from, to}) {
        read_own_file(path);
    }
    const Row arguments{"diff",
                        "--no-index",
                        "--no-color",
                        "--no-ext-diff",
                        "--no-textconv",
                        "--text",
                        "--ignore-cr-at-eol",
                        "--",
                        from,
                        to};
    const ProcessResult result = Git(host, host.places().project).outcome(arguments);
    if (result.exit_status != 1 || result.output.empty()) {
        Git::require_success(arguments, result);
    }
    const size_t first = result.output.find("\n@@");
    return first == std::string::npos ? "" : result.output.substr(first + 1);
}

}  // namespace

Reply read_story(const Host& host, const DocumentRequest& request) {
    const Layout layout{host.places().project};
    const Story story = find_story(host.places(), request.target);
    Row plans;
    std::ranges::transform(story.plans, std::back_inserter(plans), &PlanFile::name);
    const std::string text = read_own_file(story.path(layout));
    return document_reply(story.path(layout), text,
                          {{"name", story.name()},
                           {"feature", story.feature},
                           {"id", story.id},
                           {"title", story.intake.title},
                           {"ticket", story.intake.ticket},
                           {"plans", plans},
                           {"attachments", names_in(story.folder(layout) / "attachments")}});
}

Reply describe_plan(const Layout& layout, const PlanFile& plan) {
    const Progress progress(layout);
    const LastRun* last = progress.last_run(plan);
    const std::string text = read_own_file(plan.path(layout));
    Json tasks = Json::array();
    for (const PlannedTask& task : read_tasks(text).tasks) {
        tasks.push_back({{"number", task.label}, {"title", task.title}, {"line", task.line}});
    }
    return document_reply(plan.path(layout), text,
                          {{"name", plan.feature.empty() ? plan.file : plan.name()},
                           {"feature", plan.feature},
                           {"number", plan.number},
                           {"title", plan.head.title},
                           {"story", plan.story.empty() ? "" : plan.feature + "/" + plan.story},
                           {"ticket", plan.ticket},
                           {"status", progress.status(plan)},
                           {"generatedBy", plan.head.generator},
                           {"planningRun", plan.head.origin.run},
                           {"lastRun", last == nullptr ? "" : last->run},
                           {"tasks", std::move(tasks)}});
}

Reply read_plan(const Host& host, const DocumentRequest& request) {
    return describe_plan({host.places().project}, find_plan(host.places(), request.target));
}

Reply save_story(const Host& host, const DocumentRequest& request) {
    return save_document(find_story(host.places(), request.target).path({host.places().project}),
                         request);
}

Reply save_plan(const Host& host, const DocumentRequest& request) {
    return save_document(find_plan(host.places(), request.target).path({host.places().project}),
                         request);
}

Reply diff_plans(const Host& host, const DiffRequest& request) {
    const Places& places = host.places();
    const Layout layout{places.project};
    const PlanFile plan = find_plan(places, request.plan, request.feature);
    const fs::path from = request.other.empty() ? earlier_version(layout, plan) : plan.path(layout);
    const fs::path to = request.other.empty()
                            ? plan.path(layout)
                            : find_plan(places, request.other, request.feature).path(layout);
    const std::string hunks = hunks_between(host, from, to);
    Json lines = Json::array();
    std::map<char, size_t> counts;
    for (const std::string_view line : split(hunks, '\n')) {
        const char mark = line.empty() ? ' ' : line[0];
        const char* kind = mark == '+' ? "added" : mark == '-' ? "removed" : "same";
        ++counts[mark];
        if (mark != '\\') {
            lines.push_back({{"kind", mark == '@' ? "hunk" : kind},
                             {"text", line.substr(mark == '@' || line.empty() ? 0 : 1)}});
        }
    }
    const std::string shown = fmt::format("--- {}\n+++ {}\n{}", display_path(from, places.current),
                                          display_path(to, places.current), hunks);
    return {.data = {{"from", from},
                     {"to", to},
                     {"added", counts['+']},
                     {"removed", counts['-']},
                     {"lines", std::move(lines)}},
            .view = {hunks.empty() ? view::text("The two are the same.") : view::document(shown)}};
}

}  // namespace squads::stories
