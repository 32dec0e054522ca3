#include "creating.hpp"

#include <fmt/format.h>

#include <squads/support/locked_file.hpp>

#include "contents.hpp"
#include "ticket_files.hpp"
#include "trash.hpp"

namespace squads::stories {
namespace {

constexpr const char* usual_import_feature = "tickets";

// A story is put together here, where git ignores it, and moved to its place in one step.
class Staging {
public:
    explicit Staging(const Layout& layout) {
        constexpr std::string_view prefix = ".staging-";
        layout.make(layout.trash());
        for (const std::string& name : names_in(layout.trash())) {
            std::error_code error;
            const auto changed = fs::last_write_time(layout.trash() / name, error);
            if (name.starts_with(prefix) && !error &&
                fs::file_time_type::clock::now() - changed > std::chrono::hours(24)) {
                fs::remove_all(layout.trash() / name, error);
            }
        }
        std::string pattern = layout.trash() / (std::string(prefix) + "XXXXXX");
        if (::mkdtemp(pattern.data()) == nullptr) {
            throw io_error("create", pattern);
        }
        holder_ = pattern;
        make_folders(folder() / "attachments");
    }
    Staging(const Staging&) = delete;
    ~Staging() {
        std::error_code ignored;
        fs::remove_all(holder_, ignored);
    }

    fs::path folder() const { return holder_ / "story"; }

private:
    fs::path holder_;
};

// Empty if the project has none.
std::string tracker_of(const Host& host) {
    try {
        return host.call("tracker.type", Json::object()).data.at("tracker").get<std::string>();
    } catch (const Error& error) {
        if (error.problem().code != "unknown_operation") {
            throw;
        }
        return {};
    }
}

std::string checked_ticket_id(const std::string& tracker, std::string_view typed) {
    std::string id(trim(typed));
    id.erase(0, id.starts_with('#') ? 1 : 0);
    if (tracker == "jira") {
        std::ranges::transform(id, id.begin(),
                               [](unsigned char letter) { return std::toupper(letter); });
    }
    const bool is_word = !id.empty() && id.size() <= 100 &&
                         std::isalnum(static_cast<unsigned char>(id[0])) != 0 &&
                         std::ranges::all_of(id, [](unsigned char letter) {
                             return std::isalnum(letter) != 0 ||
                                    std::string_view("-_./#").find(static_cast<char>(letter)) !=
                                        std::string_view::npos;
                         });
    const bool fits = tracker == "jira"     ? is_issue_key(id)
                      : tracker == "azure"  ? is_number(id)
                      : tracker == "github" ? is_number(id.substr(id.find('#') + 1))
                                            : true;
    if (!is_word || !fits) {
        throw invalid("bad_ticket_id",
                      fmt::format("'{}' is not the id of a ticket{}", clip(typed, 60),
                                  tracker.empty() ? "" : " on " + tracker),
                      tracker == "azure" || tracker == "github" ? "One looks like 42."
                                                                : "One looks like ENG-7.");
    }
    return id;
}

std::string nonblank_slug(std::string_view text, std::string_view what) {
    std::string slug = slug_of(text);
    if (slug.empty()) {
        throw invalid("bad_name",
                      fmt::format("the {} '{}' has no letter or digit to name a folder by", what,
                                  clip(text, 60)));
    }
    return slug;
}

std::string feature_folder(const Layout& layout, const std::string& typed) {
    const std::string slug = nonblank_slug(typed, "feature");
    const Row names = feature_names(layout);
    const auto found = std::ranges::find(names, slug, slug_of);
    return std::ranges::count(names, typed) > 0 ? typed : found != names.end() ? *found : slug;
}

std::string story_folder(const std::string& id) {
    return is_issue_key(id) ? id : nonblank_slug(id, "story");
}

// Two stories with one slug would have one plan.
std::optional<std::string> namesake(const Layout& layout, const Story& story, bool force) {
    const Row names = names_in(layout.stories() / story.feature);
    const auto found = std::ranges::find(names, slug_of(story.id), slug_of);
    if (found != names.end() && !force) {
        throw invalid("exists", fmt::format("the story {}/{} exists", story.feature, *found),
                      "With --force, it goes to the trash and this one takes its place.");
    }
    return found == names.end() ? std::nullopt : std::optional(*found);
}

// Returns whether it took the place of another.
bool shelve(const Layout& layout, const Story& story, const Staging& staging, bool force) {
    const Descriptor lock = layout.lock();
    const std::optional<std::string> old = namesake(layout, story, force);
    layout.make(layout.stories() / story.feature);
    keep_ignore_patterns(layout);
    list_feature(layout, story.feature);
    if (old) {
        const std::string name = story.feature + "/" + *old;
        Discarded item{.kind = "story", .name = name, .paths = {"stories/" + name}};
        move_to_trash(layout, item);
    }
    if (::rename(staging.folder().c_str(), story.folder(layout).c_str()) != 0) {
        throw io_error("create", story.folder(layout));
    }
    return old.has_value();
}

Reply write_story(const Host& host, const NewStory& request, Story story, const Ticket& ticket) {
    const Layout layout{host.places().project};
    namesake(layout, story, request.force);
    const Staging staging(layout);
    const std::vector<KeptFile> files =
        download_attachments(host, ticket, staging.folder() / "attachments",
                             request.no_attachments ? 0 : request.attachment_mb);
    const std::string text = write_intake(story.feature, ticket, files);
    write_file(staging.folder() / "intake.md", text);
    const bool replaced = shelve(layout, story, staging, request.force);
    story.intake = read_intake(text);
    Reply reply{
        .data = {{"name", story.name()},
                 {"feature", story.feature},
                 {"id", story.id},
                 {"title", story.intake.title},
                 {"ticket", story.intake.ticket},
                 {"path", story.path(layout)},
                 {"attachments", files}},
        .view = {view::text("Created " + display_path(story.path(layout), host.places().current))}};
    if (replaced) {
        reply.view.push_back(view::note("The earlier story is in the trash: squads restore"));
    }
    reply.view.push_back(
        view::note(fmt::format("{}: squads new-plan {}",
                               ticket.description.empty() ? "Fill it in, then plan it" : "Plan it",
                               shell_quote(story.name()))));
    return reply;
}

}  // namespace

Reply import_ticket(const Host& host, const NewStory& request) {
    const Layout layout{host.places().project};
    Story story{
        feature_folder(layout, request.feature.empty() ? usual_import_feature : request.feature)};
    auto ticket = host.get<Ticket>("tracker.fetch", TicketId{request.id});
    ticket.id = checked_ticket_id("", ticket.id);
    ticket.title = trim(request.title).empty() ? ticket.title : request.title;
    story.id = story_folder(ticket.id);
    return write_story(host, request, std::move(story), ticket);
}

Reply new_story(const Host& host, const NewStory& request) {
    if (trim(request.feature).empty() ||
        (trim(request.id).empty() && trim(request.title).empty())) {
        throw invalid("usage", "a story needs a feature, and a --title or an --id",
                      R"(For example: squads new-story checkout --title "Pay by invoice")");
    }
    const std::string tracker = request.no_tracker ? "" : tracker_of(host);
    const bool has_ticket = !tracker.empty() && !trim(request.id).empty();
    if (has_ticket && !request.no_fetch) {
        return import_ticket(host, request);
    }
    Ticket ticket{.title = request.title, .description = request.description, .tracker = tracker};
    ticket.id = has_ticket ? checked_ticket_id(tracker, request.id) : "";
    Story story{feature_folder(Layout{host.places().project}, request.feature)};
    story.id = trim(request.id).empty()
                   ? nonblank_slug(request.title, "title")
                   : story_folder(has_ticket ? ticket.id : std::string(trim(request.id)));
    return write_story(host, request, std::move(story), ticket);
}

Reply link_ticket(const Host& host, const LinkRequest& request) {
    const Layout layout{host.places().project};
    const bool is_url = request.id.find("://") != std::string::npos;
    const std::string id =
        is_url ? host.get<Ticket>("tracker.fetch", TicketId{request.id}).id : request.id;
    const std::string ticket = checked_ticket_id(tracker_of(host), id);
    const Story story = find_story(host.places(), request.story);
    const Descriptor lock = layout.lock();
    LockedFile file(story.path(layout), max_input_bytes);
    file.assign(with_ticket(read_own_file(story.path(layout)), ticket));
    file.commit();
    for (const PlanFile& plan : story.plans) {
        list_ticket(layout, plan, ticket);
    }
    return {.data = {{"name", story.name()}, {"ticket", ticket}, {"path", story.path(layout)}},
            .view = {view::text(fmt::format("Linked {} to {}.", story.name(), ticket))}};
}

}  // namespace squads::stories
