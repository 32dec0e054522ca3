#include "settings.hpp"

#include <fmt/format.h>

#include <squads/support/text.hpp>

namespace squads::hooks {
namespace {

constexpr const char* added_braces = "braces";
constexpr std::string_view empty_settings = "{}\n";

bool is_blank(std::string_view text) {
    return trim(text).empty() || trim(text) == "\uFEFF";
}

}  // namespace

JsonEditor open_settings(const fs::path& path, const Content& settings, bool comments,
                         Additions& additions) {
    std::string text = settings.value_or("");
    if (is_blank(text)) {
        text += empty_settings;
        additions.insert(settings ? added_braces : added_file);
    }
    return {path, std::move(text), comments};
}

Content close_settings(const JsonEditor& editor, const Additions& additions) {
    const std::string& text = editor.text();
    if (additions.contains(added_file) && trim(text) == trim(empty_settings)) {
        return std::nullopt;
    }
    if (additions.contains(added_braces) && text.ends_with(empty_settings)) {
        const std::string before = text.substr(0, text.size() - empty_settings.size());
        return is_blank(before) ? before : text;
    }
    return text;
}

bool ensure_container(JsonEditor& editor, const Pointer& pointer, const Json& empty) {
    const Json* found = editor.find(pointer);
    if (found == nullptr) {
        editor.append(pointer.parent_pointer(), pointer.back(), empty);
        return true;
    }
    if (found->type() != empty.type()) {
        throw invalid("settings",
                      fmt::format("{}: {} must be {}", editor.document().locate(*found),
                                  pointer.empty() ? "the settings" : "'" + pointer.back() + "'",
                                  empty.is_array() ? "a list" : "an object"));
    }
    return false;
}

std::string text_at(const JsonEditor& editor, const Pointer& pointer) {
    const Json* found = editor.find(pointer);
    return found != nullptr && found->is_string() ? found->get<std::string>() : "";
}

}  // namespace squads::hooks
