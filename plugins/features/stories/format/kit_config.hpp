// squad-kit's keys in config.yaml: the project's value, or else the user's.
#pragma once

#include <list>
#include <squads/host.hpp>
#include <squads/support/field.hpp>

namespace squads::stories {

class KitConfig {
public:
    explicit KitConfig(const Places& places) {
        for (const fs::path& folder : {places.project / ".squad", places.user}) {
            if (is_file(folder / "config.yaml")) {
                documents_.push_back(Document::load(folder / "config.yaml"));
            }
        }
    }

    // `keys` is "planner.budget.maxCostUsd", and must outlive the result.
    std::optional<Field> find(std::string_view keys) const {
        for (const Document& document : documents_) {
            Field field(document);
            for (const std::string_view key : split(keys, '.')) {
                field = field[key];
            }
            if (field) {
                return field;
            }
        }
        return std::nullopt;
    }

    std::string text(std::string_view keys, const std::string& usual = {}) const {
        const std::optional<Field> field = find(keys);
        return field ? field->text() : usual;
    }

    bool flag(std::string_view keys, bool usual) const {
        const std::optional<Field> field = find(keys);
        return field ? field->yes_or_no() : usual;
    }

private:
    std::list<Document> documents_;
};

}  // namespace squads::stories
