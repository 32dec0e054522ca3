// Its format is the members' bytes in order, so only the build that wrote it can read it.
#include "loader/digest.hpp"

namespace squads::loader {
namespace {

template <class T>
concept Optional = requires(T value) { value.has_value(); };

template <class T>
void pack(const T& value, std::string& bytes) {
    if constexpr (std::is_scalar_v<T>) {
        bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
    } else if constexpr (std::is_same_v<T, std::string>) {
        pack(value.size(), bytes);
        bytes += value;
    } else if constexpr (std::is_same_v<T, Json>) {
        pack(to_text(value), bytes);
    } else if constexpr (Record<T>) {
        std::apply([&](const auto&... field) { (pack(field, bytes), ...); }, value.fields());
    } else if constexpr (Optional<T>) {
        pack(value.has_value(), bytes);
        if (value) {
            pack(*value, bytes);
        }
    } else if constexpr (requires { value.second; }) {
        pack(value.first, bytes);
        pack(value.second, bytes);
    } else {
        pack(value.size(), bytes);
        for (const auto& item : value) {
            pack(item, bytes);
        }
    }
}

class Unpacker {
public:
    explicit Unpacker(std::string_view bytes) : rest_(bytes) {}

    bool is_done() const { return rest_.empty(); }

    std::string_view text() { return take(number()); }

    size_t number() {
        size_t value = 0;
        unpack(value);
        return value;
    }

    template <class T>
    void unpack(T& value) {
        if constexpr (std::is_scalar_v<T>) {
            take(sizeof value).copy(reinterpret_cast<char*>(&value), sizeof value);
        } else if constexpr (std::is_same_v<T, std::string>) {
            value = text();
        } else if constexpr (std::is_same_v<T, Json>) {
            value = parse_json(text());
        } else if constexpr (Record<T>) {
            std::apply([&](auto&... field) { (this->unpack(field), ...); }, value.fields());
        } else if constexpr (Optional<T>) {
            if (take(1)[0] != 0) {
                unpack(value.emplace());
            }
        } else if constexpr (requires { typename T::mapped_type; }) {
            for (size_t count = number(); count > 0; --count) {
                unpack(value[std::string(text())]);
            }
        } else {
            value.resize(std::min(number(), rest_.size()));
            for (auto& item : value) {
                unpack(item);
            }
        }
    }

private:
    std::string_view take(size_t count) {
        if (count > rest_.size()) {
            throw failed("plugin", "the digest of the plugins' manifests is damaged",
                         "Install squads again.");
        }
        return std::exchange(rest_, rest_.substr(count)).substr(0, count);
    }

    std::string_view rest_;
};

}  // namespace

Digest::Digest(const fs::path& path) : bytes_(read_file_if_present(path).value_or("")) {
    for (Unpacker entries(bytes_); !entries.is_done();) {
        const size_t key = entries.number();
        entries_[key] = entries.text();
    }
}

std::string Digest::make(const std::vector<fs::path>& manifests) {
    std::string bytes;
    for (const fs::path& path : manifests) {
        const std::string text = read_file(path);
        std::string entry;
        pack(from_text<Manifest>(text), entry);
        pack(std::pair(std::hash<std::string_view>()(text), entry), bytes);
    }
    return bytes;
}

std::optional<Manifest> Digest::find(std::string_view text) const {
    std::optional<Manifest> manifest;
    if (const auto entry = entries_.find(std::hash<std::string_view>()(text));
        entry != entries_.end()) {
        Unpacker(entry->second).unpack(manifest.emplace());
    }
    return manifest;
}

}  // namespace squads::loader
