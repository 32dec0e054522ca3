#include "settings.hpp"

#include <fmt/format.h>

#include <squads/support/locked_file.hpp>
#include <squads/support/yaml_edit.hpp>

#include "project.hpp"

namespace squads::roster {

Reply set_squad_key(const Host& host, const SettingRequest& request) {
    const fs::path path = Project(host).squad_file(request.squad);
    LockedFile file(path, max_input_bytes);
    const std::string text = file.text();
    read_squad(Page(path, text));
    const std::vector<markdown::Line> lines = markdown::split_lines(text);
    if (const auto front = markdown::find_front_matter(lines)) {
        const Lines own =
            Lines(lines).subspan(front->opening + 1, front->closing - front->opening - 1);
        file.assign(with_key_set(text, own, span_in(text, lines[front->closing].text).begin,
                                 request.key, request.value));
    } else if (!request.value.empty()) {
        const size_t top = text.starts_with("\uFEFF") ? 3 : 0;
        file.replace({top, top}, fmt::format("---{0}{1}: {2}{0}---{0}", markdown::line_end_of(text),
                                             request.key, request.value));
    }
    read_squad(Page(path, file.text()));
    file.commit();
    return {.data = path};
}

}  // namespace squads::roster
