#include "hook_entry.hpp"

namespace squads::hooks {
namespace {

struct Entry {
    Pointer pointer;
    Additions additions;
};

Pointer event_list(const EntryShape& shape) {
    return Pointer("/hooks") / shape.event;
}

// The entries in a list, or in the groups in it.
std::vector<Pointer> entries_in(const JsonEditor& editor, const Pointer& list, bool grouped) {
    std::vector<Pointer> entries;
    const Json* items = editor.find(list);
    for (size_t index = 0; items != nullptr && items->is_array() && index < items->size();
         ++index) {
        const std::vector<Pointer> more =
            grouped ? entries_in(editor, list / index / "hooks", false) : std::vector{list / index};
        entries.insert(entries.end(), more.begin(), more.end());
    }
    return entries;
}

std::optional<Entry> find_entry(const JsonEditor& editor, const EntryShape& shape) {
    for (const Pointer& pointer : entries_in(editor, event_list(shape), shape.grouped)) {
        if (auto additions = additions_in(text_at(editor, pointer / shape.command_key))) {
            return Entry{pointer, std::move(*additions)};
        }
    }
    return std::nullopt;
}

// Returns the keys that it added.
Additions make_room(JsonEditor& editor, const EntryShape& shape) {
    Additions additions;
    ensure_container(editor, Pointer(), Json::object());
    for (const auto& [key, value] : shape.required.items()) {
        if (editor.find(Pointer() / key) == nullptr) {
            editor.append(Pointer(), key, value);
            additions.insert(key);
        }
    }
    if (ensure_container(editor, Pointer("/hooks"), Json::object())) {
        additions.insert("hooks");
    }
    if (ensure_container(editor, event_list(shape), Json::array())) {
        additions.insert(shape.event);
    }
    return additions;
}

void give_room_back(JsonEditor& editor, const EntryShape& shape, const Additions& additions) {
    for (const Pointer& pointer : {event_list(shape), Pointer("/hooks")}) {
        if (additions.contains(pointer.back()) && editor.is_hollow(pointer)) {
            editor.erase(pointer);
        }
    }
    // Hooks that the user has added since need the required settings as much as ours did.
    if (additions.contains("hooks") && editor.find(Pointer("/hooks")) != nullptr) {
        return;
    }
    for (const auto& [key, value] : shape.required.items()) {
        const Json* found = editor.find(Pointer() / key);
        if (additions.contains(key) && found != nullptr && *found == value) {
            editor.erase(Pointer() / key);
        }
    }
}

void erase_entry(JsonEditor& editor, const EntryShape& shape, const Pointer& entry) {
    editor.erase(entry);
    const Pointer list = entry.parent_pointer();
    if (shape.grouped && editor.is_hollow(list)) {
        editor.erase(list.parent_pointer());
    }
}

}  // namespace

std::string with_entry(const fs::path& path, const Content& settings, const EntryShape& shape,
                       const HookCommand& command) {
    Additions additions;
    JsonEditor editor = open_settings(path, settings, shape.comments, additions);
    if (const std::optional<Entry> entry = find_entry(editor, shape)) {
        const Pointer pointer = entry->pointer / shape.command_key;
        const Json line = command_line(command, entry->additions);
        if (*editor.find(pointer) != line) {
            editor.replace(pointer, line);
        }
        return editor.text();
    }
    additions.merge(make_room(editor, shape));
    Json entry = shape.options;
    entry[shape.command_key] = command_line(command, additions);
    editor.append(event_list(shape), "",
                  shape.grouped ? Json{{"hooks", Json::array({entry})}} : entry);
    return editor.text();
}

Content without_entry(const fs::path& path, const Content& settings, const EntryShape& shape) {
    Additions additions;
    JsonEditor editor = open_settings(path, settings, shape.comments, additions);
    // Merging two branches' settings can leave more than one.
    while (std::optional<Entry> entry = find_entry(editor, shape)) {
        erase_entry(editor, shape, entry->pointer);
        additions.merge(entry->additions);
    }
    give_room_back(editor, shape, additions);
    return close_settings(editor, additions);
}

}  // namespace squads::hooks
