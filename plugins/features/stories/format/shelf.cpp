#include "shelf.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <charconv>
#include <set>
#include <unordered_map>

namespace squads::stories {
namespace {

constexpr size_t plan_head_bytes = 2048;
constexpr size_t intake_head_bytes = 4096;

// Neither hidden ones nor links.
Row entries_of(const fs::path& folder, bool folders) {
    Row names;
    // A directory_iterator takes longer to build its paths than the files take to read.
    const std::unique_ptr<DIR, int (*)(DIR*)> listing(::opendir(folder.c_str()), ::closedir);
    while (const dirent* entry = listing ? ::readdir(listing.get()) : nullptr) {
        struct stat status{};
        const bool is_asked =
            entry->d_type == DT_UNKNOWN && ::lstat((folder / entry->d_name).c_str(), &status) == 0;
        const unsigned type = is_asked ? IFTODT(status.st_mode) : entry->d_type;
        if (entry->d_name[0] != '.' && type == (folders ? DT_DIR : DT_REG)) {
            names.emplace_back(entry->d_name);
        }
    }
    std::ranges::sort(names);
    return names;
}

// Reads the beginnings of many files below one folder, with no walk from the root for each.
class Skimmer {
public:
    explicit Skimmer(const fs::path& folder)
        : folder_(::open(folder.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC)) {}

    // Valid until the next. A file that cannot be read counts as empty.
    std::optional<std::string_view> read(const std::string& path, size_t most) {
        const Descriptor file(
            ::openat(folder_.get(), path.c_str(), O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK));
        if (!file && errno == ENOENT) {
            return std::nullopt;
        }
        buffer_.resize(std::max(buffer_.size(), most));
        const ssize_t count = file ? ::read(file.get(), buffer_.data(), most) : 0;
        return std::string_view(buffer_.data(), static_cast<size_t>(std::max<ssize_t>(count, 0)));
    }

private:
    Descriptor folder_;
    std::string buffer_;
};

std::optional<Intake> load_intake(Skimmer& folder, const std::string& id) {
    const std::string path = id + "/intake.md";
    const std::optional<std::string_view> text = folder.read(path, intake_head_bytes);
    if (!text) {
        return std::nullopt;
    }
    const bool is_cut = text->size() == intake_head_bytes;
    Intake intake = read_intake(is_cut ? text->substr(0, text->rfind('\n')) : *text);
    if (is_cut && (intake.tracker.empty() || intake.title.empty() || intake.ticket.empty())) {
        intake = read_intake(folder.read(path, 1 << 20).value_or(""));
    }
    // A blank id says that there is no ticket, and a number may be anything.
    if (intake.ticket.empty() && !intake.has_ticket_line && is_issue_key(id)) {
        intake.ticket = id;
    }
    return intake;
}

// Finds the story of each of a feature's plans by a whole id.
class Owners {
public:
    explicit Owners(std::vector<Story>& stories) {
        for (Story& story : stories) {
            by_id_.emplace(story.id, &story);
            by_subject_.emplace(slug_of(story.id), &story);
            by_ticket_.emplace(fold_case(story.intake.ticket), &story);
        }
        by_ticket_.erase("");
    }

    Story* of(const PlanFile& plan) const {
        if (!plan.head.origin.story.empty()) {
            Story* named = look_up(by_id_, plan.head.origin.story);
            return named != nullptr ? named : look_up(by_subject_, plan.subject);
        }
        for (Story* story : {look_up(by_subject_, plan.subject),
                             look_up(by_ticket_, fold_case(plan.head.cited_id)),
                             look_up(by_id_, plan.head.cited_id)}) {
            if (story != nullptr) {
                return story;
            }
        }
        return with_ticket_in_name(plan.subject);
    }

private:
    using Index = std::unordered_map<std::string, Story*>;

    static Story* look_up(const Index& index, const std::string& key) {
        const auto found = index.find(key);
        return found == index.end() ? nullptr : found->second;
    }

    // "SLUG-TICKET". An assistant may have chosen the slug, but a bare number is too weak for that.
    Story* with_ticket_in_name(const std::string& subject) const {
        for (size_t dash = subject.find('-'); dash != std::string::npos;
             dash = subject.find('-', dash + 1)) {
            Story* story = look_up(by_ticket_, subject.substr(dash + 1));
            if (story != nullptr && (is_issue_key(story->intake.ticket) ||
                                     slug_of(story->id) == subject.substr(0, dash))) {
                return story;
            }
        }
        return nullptr;
    }

    Index by_id_;
    Index by_subject_;
    Index by_ticket_;
};

// A path into `folder` becomes the name of what is there; anything else stays as it is.
std::string as_name(const Places& places, const fs::path& folder, const std::string& target) {
    std::error_code error;
    for (const fs::path& base : {places.current, places.project}) {
        const fs::path path = fs::canonical(base / target, error);
        const fs::path inside =
            error ? fs::path() : path.lexically_relative(fs::weakly_canonical(folder, error));
        if (std::distance(inside.begin(), inside.end()) >= 2 && *inside.begin() != "..") {
            return *inside.begin() / *std::next(inside.begin());
        }
    }
    return target.substr(0, target.find_last_not_of('/') + 1);
}

bool plan_answers_to(const PlanFile& plan, std::string_view wanted) {
    const std::string prefix = fold_case(plan.feature) + "/";
    wanted.remove_prefix(wanted.starts_with(prefix) ? prefix.size() : 0);
    const std::string file = fold_case(plan.file);
    if (is_number(wanted)) {
        int number = -1;
        std::from_chars(wanted.data(), wanted.data() + wanted.size(), number);
        return number == plan.number;
    }
    return wanted == file || wanted == std::string_view(file).substr(0, file.size() - 3);
}

// Beside a finished plan, a partial one has to be asked for by its file's name.
void prefer_finished(std::vector<PlanFile>& plans) {
    if (std::ranges::count(plans, false, &PlanFile::partial) > 0) {
        std::erase_if(plans, [](const PlanFile& plan) { return plan.partial; });
    }
}

template <class Item>
void narrow(std::vector<Item>& items, const Layout& layout, const std::string& feature) {
    if (!feature.empty()) {
        std::erase_if(items, [name = find_feature(layout, feature)](const Item& item) {
            return item.feature != name;
        });
    }
}

template <class Item>
Item only_one(std::vector<Item> items, std::string_view kind, const std::string& target) {
    if (items.size() > 1) {
        Row names;
        std::ranges::transform(items, std::back_inserter(names), &Item::name);
        throw invalid("ambiguous", fmt::format("more than one {} answers to '{}'", kind, target),
                      suggest("", names));
    }
    return std::move(items.front());
}

Error unknown_item(const Layout& layout, bool is_plan, const std::string& target) {
    Row names;
    for (const std::string& feature : feature_names(layout)) {
        const std::string prefix = target.find('/') == std::string::npos ? "" : feature + "/";
        for (const PlanFile& plan :
             is_plan ? plan_names(layout, feature) : std::vector<PlanFile>()) {
            names.push_back(prefix + plan.file);
        }
        for (const std::string& id :
             is_plan ? Row() : entries_of(layout.stories() / feature, true)) {
            names.push_back(prefix + id);
        }
    }
    const std::string kind = is_plan ? "plan" : "story";
    return invalid("unknown_" + kind, fmt::format("there is no {} '{}'", kind, target),
                   names.empty() ? fmt::format("Make one with `squads new-{}`.", kind)
                                 : suggest(target, names));
}

}  // namespace

std::vector<PlanFile> Feature::all_plans() const {
    std::vector<PlanFile> plans = loose_plans;
    for (const Story& story : stories) {
        plans.insert(plans.end(), story.plans.begin(), story.plans.end());
    }
    std::ranges::stable_sort(plans, {}, &PlanFile::number);
    return plans;
}

std::optional<PlanFile> plan_named(const std::string& feature, const std::string& file) {
    constexpr std::string_view joiner = "-story-";
    constexpr std::string_view partial = ".partial";
    constexpr int highest = 1'000'000;
    int number = 0;
    const char* end = file.data() + file.size();
    std::string_view rest(std::from_chars(file.data(), end, number).ptr, end);
    if (number <= 0 || number > highest || !rest.starts_with(joiner) || !rest.ends_with(".md")) {
        return std::nullopt;
    }
    rest = rest.substr(joiner.size(), rest.size() - joiner.size() - 3);
    const bool is_partial = rest.ends_with(partial);
    rest.remove_suffix(is_partial ? partial.size() : 0);
    return PlanFile{feature, file, number, fold_case(rest), is_partial};
}

std::vector<PlanFile> plan_names(const Layout& layout, const std::string& feature) {
    const Row files = entries_of(layout.plans() / feature, false);
    std::vector<PlanFile> plans;
    plans.reserve(files.size());
    for (const std::string& file : files) {
        if (std::optional<PlanFile> plan = plan_named(feature, file)) {
            plans.push_back(std::move(*plan));
        }
    }
    if (!std::ranges::is_sorted(plans, {}, &PlanFile::number)) {
        std::ranges::stable_sort(plans, {}, &PlanFile::number);
    }
    return plans;
}

Row feature_names(const Layout& layout) {
    std::set<std::string> names;
    for (const fs::path& folder : {layout.stories(), layout.plans()}) {
        std::ranges::move(entries_of(folder, true), std::inserter(names, names.end()));
    }
    return {names.begin(), names.end()};
}

Feature read_feature(const Layout& layout, const std::string& name) {
    Feature feature{name};
    Skimmer stories(layout.stories() / name);
    for (const std::string& id : entries_of(layout.stories() / name, true)) {
        if (std::optional<Intake> intake = load_intake(stories, id)) {
            feature.stories.push_back({name, id, std::move(*intake)});
        }
    }
    const Owners owners(feature.stories);
    Skimmer plans(layout.plans() / name);
    for (PlanFile& plan : plan_names(layout, name)) {
        plan.head = read_plan_head(plans.read(plan.file, plan_head_bytes).value_or(""));
        Story* story = owners.of(plan);
        plan.story = story != nullptr ? story->id : "";
        plan.ticket = story != nullptr && !story->intake.ticket.empty() ? story->intake.ticket
                                                                        : plan.head.origin.ticket;
        (story != nullptr ? story->plans : feature.loose_plans).push_back(std::move(plan));
    }
    return feature;
}

std::vector<Story> match_stories(const Places& places, const std::string& target) {
    const Layout layout{places.project};
    const Row features = feature_names(layout);
    const std::string typed = features.empty() ? "" : as_name(places, layout.stories(), target);
    const std::string wanted = fold_case(typed);
    const bool may_be_ticket = wanted.find_first_of("0123456789") != std::string::npos;
    std::array<std::vector<Story>, 3> ranks;  // As typed, in another case, and by its ticket.
    for (const std::string& feature : features) {
        const auto is_named = [&](const std::string& id) {
            return fold_case(id) == wanted ||
                   fold_case(fmt::format("{}/{}", feature, id)) == wanted;
        };
        if (!may_be_ticket &&
            std::ranges::none_of(entries_of(layout.stories() / feature, true), is_named)) {
            continue;
        }
        for (Story& story : read_feature(layout, feature).stories) {
            if (is_named(story.id)) {
                ranks.at(story.id == typed || story.name() == typed ? 0 : 1)
                    .push_back(std::move(story));
            } else if (may_be_ticket && fold_case(story.intake.ticket) == wanted) {
                ranks[2].push_back(std::move(story));
            }
        }
    }
    return !ranks[0].empty() ? ranks[0] : !ranks[1].empty() ? ranks[1] : ranks[2];
}

std::vector<PlanFile> match_plans(const Places& places, const std::string& target) {
    const Layout layout{places.project};
    const Row features = feature_names(layout);
    const std::string wanted =
        features.empty() ? "" : fold_case(as_name(places, layout.plans(), target));
    const auto answers = [&](const PlanFile& plan) { return plan_answers_to(plan, wanted); };
    std::vector<PlanFile> found;
    for (const std::string& feature : features) {
        if (std::ranges::any_of(plan_names(layout, feature), answers)) {
            std::ranges::copy_if(read_feature(layout, feature).all_plans(),
                                 std::back_inserter(found), answers);
        }
    }
    prefer_finished(found);
    return found;
}

std::string find_feature(const Layout& layout, const std::string& name) {
    const Row names = feature_names(layout);
    auto found = std::ranges::find(names, name);
    found = found != names.end() ? found : std::ranges::find(names, slug_of(name), slug_of);
    if (found == names.end()) {
        throw invalid("unknown_feature", fmt::format("there is no feature '{}'", name),
                      names.empty() ? "`squads new-story` begins one." : suggest(name, names));
    }
    return *found;
}

Story find_story(const Places& places, const std::string& target, const std::string& feature) {
    const Layout layout{places.project};
    std::vector<Story> found = match_stories(places, target);
    narrow(found, layout, feature);
    if (found.empty()) {
        throw unknown_item(layout, false, target);
    }
    return only_one(std::move(found), "story", target);
}

PlanFile find_plan(const Places& places, const std::string& target, const std::string& feature) {
    const Layout layout{places.project};
    std::vector<PlanFile> found = match_plans(places, target);
    narrow(found, layout, feature);
    if (found.empty()) {
        std::vector<Story> stories = match_stories(places, target);
        narrow(stories, layout, feature);
        if (stories.empty()) {
            throw unknown_item(layout, true, target);
        }
        const Story story = only_one(std::move(stories), "story", target);
        if (story.plans.empty()) {
            throw invalid("no_plan", fmt::format("the story {} has no plan yet", story.name()),
                          "Draft one: squads new-plan " + shell_quote(story.name()));
        }
        found = story.plans;
        prefer_finished(found);
    }
    return only_one(std::move(found), "plan", target);
}

}  // namespace squads::stories
