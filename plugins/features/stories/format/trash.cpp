#include "trash.hpp"

#include <fmt/format.h>

#include <squads/support/format.hpp>

namespace squads::stories {
namespace {

constexpr const char* note_name = "discarded.json";

bool is_there(const fs::path& path) {
    std::error_code ignored;
    return fs::exists(fs::symlink_status(path, ignored));
}

void move_path(const Layout& layout, const fs::path& from, const fs::path& to) {
    layout.make(from.parent_path());
    layout.make(to.parent_path());
    if (::rename(from.c_str(), to.c_str()) != 0) {
        throw io_error("move", from);
    }
}

void open_bin(const Layout& layout, Discarded& item) {
    keep_ignore_patterns(layout);
    std::int64_t time = now_ms();
    do {
        item.id = replace_all(replace_all(format_iso_time(time++), ":", "-"), ".", "-");
    } while (is_there(item.folder(layout)));
    layout.make(item.folder(layout));
    note_in_trash(layout, item);
}

// A note may have come with a cloned project.
bool stays_on_the_shelf(const std::string& path) {
    const std::vector<std::string_view> steps = split(path, '/');
    return steps.size() >= 2 && steps.size() <= 3 &&
           (steps[0] == "stories" || steps[0] == "plans") &&
           std::ranges::none_of(
               steps, [](std::string_view step) { return step.empty() || step.starts_with('.'); });
}

std::optional<Discarded> read_note(const fs::path& folder) {
    try {
        auto item = from_text<Discarded>(read_own_file(folder / note_name));
        // A command that was killed has moved only some.
        std::erase_if(item.paths, [&](const std::string& path) {
            return !stays_on_the_shelf(path) || !is_there(folder / path);
        });
        return item;
    } catch (const std::exception&) {
        return std::nullopt;
    }
}

}  // namespace

void note_in_trash(const Layout& layout, const Discarded& item) {
    replace_file(item.folder(layout) / note_name, to_text(item, 2) + "\n");
}

void move_to_trash(const Layout& layout, Discarded& item) {
    open_bin(layout, item);
    for (const std::string& path : item.paths) {
        move_path(layout, layout.root() / path, item.folder(layout) / path);
    }
}

void copy_to_trash(const Layout& layout, Discarded& item) {
    open_bin(layout, item);
    for (const std::string& path : item.paths) {
        const fs::path copy = item.folder(layout) / path;
        layout.make(copy.parent_path());
        write_file(copy, read_plain_file(layout.root() / path));
        sync_path(copy);
    }
}

void take_from_trash(const Layout& layout, const Discarded& item, bool swap) {
    Discarded present{.kind = item.kind, .name = item.name};
    std::ranges::copy_if(item.paths, std::back_inserter(present.paths),
                         [&](const std::string& path) { return is_there(layout.root() / path); });
    if (!present.paths.empty() && !swap) {
        throw invalid("exists", fmt::format("there is a newer .squad/{}", present.paths[0]),
                      "With --force, that goes to the trash in its turn.");
    }
    if (!present.paths.empty()) {
        move_to_trash(layout, present);
    }
    for (const std::string& path : item.paths) {
        move_path(layout, item.folder(layout) / path, layout.root() / path);
    }
    fs::remove_all(item.folder(layout));
}

std::vector<Discarded> read_trash(const Layout& layout) {
    std::vector<Discarded> items;
    for (const std::string& id : names_in(layout.trash())) {
        const fs::path folder = layout.trash() / id;
        if (id.starts_with('.') || !is_folder(folder)) {
            continue;
        }
        std::optional<Discarded> item = read_note(folder);
        if (!item) {
            item.emplace().name = fmt::to_string(fmt::join(names_in(folder), ", "));
        }
        item->id = id;
        items.push_back(std::move(*item));
    }
    std::ranges::reverse(items);
    return items;
}

}  // namespace squads::stories
