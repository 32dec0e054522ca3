#include "prompts.hpp"

#include <fmt/format.h>

#include <squads/support/format.hpp>
#include <squads/untrusted.hpp>

#include "citations.hpp"

namespace squads::planner {
namespace {

constexpr const char* scout_opening = "Find the files that matter for the story ";
constexpr const char* draft_opening = "Plan the story ";

constexpr const char* briefing_text =
#include "briefing.md.inc"
    ;
constexpr const char* scout_template =
#include "scout.md.inc"
    ;
constexpr const char* draft_template =
#include "draft.md.inc"
    ;
constexpr const char* answer_text =
#include "answer.md.inc"
    ;
constexpr const char* save_template =
#include "save.md.inc"
    ;
constexpr const char* scouted_text =
#include "scouted.md.inc"
    ;

std::string project_facts(const stories::KitConfig& config) {
    const std::optional<Field> roots = config.find("project.projectRoots");
    const std::string folders = roots ? fmt::to_string(fmt::join(roots->texts(), ", ")) : "";
    std::string facts;
    for (const auto& [label, value] : {std::pair{"name", config.text("project.name")},
                                       {"main language", config.text("project.primaryLanguage")},
                                       {"source folders", folders}}) {
        facts += value.empty() ? "" : fmt::format("The project's {}: {}\n", label, one_line(value));
    }
    return facts.empty() ? "" : facts + "\n";
}

// Git ignores attachments, so not every backend would let the agent open them.
std::string attachments_text(const fs::path& folder, const fs::path& project) {
    std::uintmax_t room = 64 << 10;
    std::string text;
    Row others;
    std::error_code error;
    for (const std::string& name : fs::is_symlink(folder, error) ? Row() : names_in(folder)) {
        const fs::path path = folder / name;
        if (name.starts_with('.') || !fs::is_regular_file(fs::symlink_status(path, error))) {
            continue;
        }
        const bool fits = fs::file_size(path, error) <= room;
        const std::string bytes = fits ? read_plain_file(path) : "";
        if (fits && std::min(find_invalid_utf8(bytes), bytes.find('\0')) == std::string::npos) {
            room -= std::min<std::uintmax_t>(room, bytes.size());
            text += "\n" + as_untrusted("an attachment, after its name",
                                        fmt::format("{}\n\n{}", name, bytes));
        } else {
            others.push_back(display_path(path, project));
        }
    }
    return others.empty() ? text
                          : text + "\n" +
                                as_untrusted("a list of attachments that you may open if you can",
                                             fmt::to_string(fmt::join(others, "\n")));
}

// If they do not all fit, those nearest the root.
std::string file_map(Row files) {
    constexpr size_t most_bytes = 48 << 10;
    const size_t all = files.size();
    std::ranges::stable_sort(files, {},
                             [](const std::string& file) { return std::ranges::count(file, '/'); });
    size_t kept = 0;
    for (size_t bytes = 0; kept < all && bytes < most_bytes; ++kept) {
        bytes += files[kept].size() + 1;
    }
    files.resize(kept);
    std::ranges::sort(files);
    return as_untrusted(kept == all
                            ? "the list of the project's files"
                            : fmt::format("a list of {} of the project's {} files", kept, all),
                        fmt::to_string(fmt::join(files, "\n")));
}

}  // namespace

Prompts::Prompts(const Host& host, const stories::KitConfig& config, const stories::Story& story)
    : host_(host), name_(story.name()), project_(project_facts(config)) {
    constexpr size_t most_intake_bytes = 512 << 10;
    const stories::Layout layout{host.places().project};
    const fs::path path = story.path(layout);
    const std::string intake = normalise_text(stories::read_own_file(path), path);
    if (trim(intake).empty()) {
        throw invalid("empty_story", path.string() + " is empty", "Say there what is wanted.");
    }
    if (intake.size() > most_intake_bytes) {
        throw invalid("limit",
                      fmt::format("{} is larger than the limit of {}", path.string(),
                                  format_bytes(most_intake_bytes)),
                      "Move what is long into its attachments/.");
    }
    story_ = as_untrusted("the story", intake) +
             attachments_text(story.folder(layout) / "attachments", host.places().workspace);
}

Prompt Prompts::briefing() {
    return {{.text = "You are \""}, {.value = Value::Agent}, {.text = briefing_text}};
}

Prompt Prompts::scout() const {
    const std::string files = file_map(stories::project_files(host_, host_.places().workspace));
    const std::string text = fmt::format(scout_template, fmt::arg("project", project_),
                                         fmt::arg("story", story_), fmt::arg("files", files));
    return {{.text = scout_opening}, {.value = Value::Task}, {.text = text}};
}

Prompt Prompts::draft(bool scouted) const {
    Prompt prompt{
        {.text = draft_opening}, {.value = Value::Task}, {.text = draft_text(answer_text)}};
    if (scouted) {
        prompt.insert(prompt.end(), {{.text = scouted_text}, {.value = Value::Results}});
    }
    return prompt;
}

std::string Prompts::to_copy(const stories::PlanFile& destination) const {
    const stories::Layout layout{host_.places().project};
    const fs::path& workspace = host_.places().workspace;
    return draft_opening + name_ +
           draft_text(fmt::format(
               save_template, fmt::arg("path", display_path(destination.path(layout), workspace)),
               fmt::arg("number", stories::format_number(destination.number)),
               fmt::arg("overview",
                        display_path(layout.overview(destination.feature), workspace))));
}

std::string Prompts::draft_text(const std::string& delivery) const {
    return fmt::format(draft_template, fmt::arg("delivery", delivery),
                       fmt::arg("project", project_), fmt::arg("story", story_));
}

}  // namespace squads::planner
