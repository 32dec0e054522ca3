#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include <bit>
#include <charconv>
#include <cstring>
#include <ranges>
#include <squads/support/files.hpp>
#include <squads/support/lines.hpp>
#include <squads/support/transcripts/records.hpp>

namespace squads::transcripts {
namespace {

constexpr size_t npos = std::string_view::npos;

// Small enough that it is still in the processor's cache when it is searched.
constexpr size_t chunk_bytes = size_t{128} << 10;

struct Position {
    std::int64_t offset = 0;       // Of the first record that has not been taken.
    std::int64_t size = 0;         // Of the file, at that reading.
    std::int64_t fingerprint = 0;  // Of the bytes at the start, and of those before the offset.
    std::int64_t lines = 0;
    std::int64_t unreadable = 0;
    std::int64_t first_unreadable = 0;
};

// With no indentation, a record ends at the first closing brace that neither a comma nor another
// closing bracket follows. `end` is that of its first line.
size_t unindented_length(std::string_view text, size_t end) {
    while (true) {
        const size_t begin = end + 1;
        end = text.find('\n', begin);
        if (end == npos || end + 1 == text.size()) {
            return npos;
        }
        const std::string_view line = trim(text.substr(begin, end - begin));
        const bool is_inner =
            (line == "}" || line.ends_with("{}")) && (text[end + 1] == '}' || text[end + 1] == ']');
        if (line.ends_with('}') && !is_inner) {
            return end + 1;
        }
    }
}

// The length of the first record with its line feed, or npos if more of it is to come.
size_t record_length(std::string_view text) {
    size_t end = text.find('\n');
    if (end <= 5 && trim(text.substr(0, end)).ends_with('{')) {
        if (text.substr(end + 1).starts_with('"')) {
            return unindented_length(text, end);
        }
        while (end != npos && end + 1 < text.size() &&
               (text[end + 1] == ' ' || text[end + 1] == '\t')) {
            end = text.find('\n', end + 1);
        }
        if (end == npos || end + 1 == text.size()) {
            return npos;
        }
        end = text[end + 1] == '}' ? text.find('\n', end + 1) : end;
    }
    return end == npos ? npos : end + 1;
}

std::string_view first_object(std::string_view text) {
    int depth = 0;
    bool in_string = false;
    for (size_t at = 0; text.starts_with('{') && at < text.size(); ++at) {
        if (text[at] == '\\') {
            ++at;
        } else if (text[at] == '"') {
            in_string = !in_string;
        } else if (!in_string && text[at] == '{') {
            ++depth;
        } else if (!in_string && text[at] == '}' && --depth == 0) {
            return text.substr(0, at + 1);
        }
    }
    return {};
}

// After a crash, the next record is written straight after the one that was cut off.
std::string_view last_object(std::string_view text) {
    int depth = 0;
    bool in_string = false;
    for (size_t at = text.size(); text.ends_with('}') && at-- > 1;) {
        if (text[at] == '"') {
            const size_t backslashes = at - 1 - text.find_last_not_of('\\', at - 1);
            in_string = in_string == (backslashes % 2 == 1);
        } else if (!in_string && text[at] == '}') {
            ++depth;
        } else if (!in_string && text[at] == '{' && --depth == 0) {
            return text.substr(at);
        }
    }
    return {};
}

std::string_view bare(std::string_view record) {
    return trim(record.substr(record.starts_with("\xEF\xBB\xBF") ? 3 : 0));
}

class RecordFile {
public:
    RecordFile(const char* path, const Findings& findings, const RecordFormat& format)
        : file_(open_file(path, O_RDONLY)), format_(format), reading_{path, findings} {}

    void resume(std::string_view bookmark);
    void read_to_end();
    void leave_bookmark();

private:
    auto numbers() {
        return std::array{&position_.offset,      &position_.size,
                          &position_.fingerprint, &position_.lines,
                          &position_.unreadable,  &position_.first_unreadable,
                          &reading_.earlier.at,   &reading_.earlier.replayed_until};
    }

    auto texts() {
        Earlier& earlier = reading_.earlier;
        return std::array{&earlier.session, &earlier.folder, &earlier.model, &earlier.note};
    }

    size_t read_at(std::int64_t offset, char* into, size_t count) const;
    std::int64_t fingerprint() const;
    size_t take_whole_records(std::string_view text);
    void take(std::string_view record);
    void take_unended(std::string_view text);
    bool take_object(std::string_view text);
    std::string_view take_leading_objects(std::string_view text);
    void take_trailing_objects(std::string_view text);
    bool is_marked(std::string_view record) const;
    void count_unreadable();

    Descriptor file_;
    const RecordFormat& format_;
    Reading reading_;
    Position position_;
    std::vector<char> buffer_;
    bool ends_damaged_ = false;  // Past the offset, so the next reading judges it anew.
};

size_t RecordFile::read_at(std::int64_t offset, char* into, size_t count) const {
    const ssize_t got = TEMP_FAILURE_RETRY(::pread(file_.get(), into, count, offset));
    if (got < 0) {
        throw io_error("read", reading_.path);
    }
    return static_cast<size_t>(got);
}

std::int64_t RecordFile::fingerprint() const {
    constexpr std::int64_t most = 1024;
    const std::int64_t each = std::clamp<std::int64_t>(position_.offset, 0, most);
    char bytes[2 * most];
    size_t count = read_at(0, bytes, each);
    count += read_at(position_.offset - each, bytes + count, each);
    return static_cast<std::int64_t>(XXH3_64bits(bytes, count));
}

void RecordFile::resume(std::string_view bookmark) {
    struct stat status{};
    ::fstat(file_.get(), &status);
    reading_.modified_at = std::int64_t{status.st_mtime} * 1000;
    const std::vector<std::string_view> fields = split(bookmark, '\0');
    if (fields.size() != numbers().size() + texts().size()) {
        return;
    }
    auto field = fields.begin();
    for (std::int64_t* number : numbers()) {
        std::from_chars(field->begin(), field->end(), *number);
        ++field;
    }
    for (std::string* text : texts()) {
        *text = *field++;
    }
    // One that has changed without growing has been rewritten.
    if (status.st_size <= position_.size || fingerprint() != position_.fingerprint) {
        position_ = {};
        reading_.earlier = {};
    }
}

void RecordFile::leave_bookmark() {
    position_.fingerprint = fingerprint();
    std::string bookmark;
    for (const std::int64_t* number : numbers()) {
        bookmark.append(std::to_string(*number)) += '\0';
    }
    for (const std::string* text : texts()) {
        bookmark.append(*text) += '\0';
    }
    if (ends_damaged_) {
        count_unreadable();
    }
    reading_.findings.unreadable(position_.unreadable, position_.first_unreadable);
    reading_.findings.bookmark(bookmark);
}

void RecordFile::read_to_end() {
    buffer_.resize(chunk_bytes + Value::padding);
    position_.size = position_.offset;
    size_t held = 0;
    bool too_long = false;  // The bytes held are the rest of a record that is being passed over.
    while (true) {
        const size_t room = buffer_.size() - Value::padding;
        if (held == room && room > max_line_bytes) {
            too_long = true;
            held = 0;
        } else if (held == room) {
            buffer_.resize((room < max_line_bytes / 2 ? 2 * room : max_line_bytes + 2) +
                           Value::padding);
        }
        const size_t got =
            read_at(position_.size, &buffer_[held], buffer_.size() - Value::padding - held);
        if (got == 0) {
            break;
        }
        position_.size += static_cast<std::int64_t>(got);
        std::string_view text(buffer_.data(), held + got);
        if (too_long) {
            const size_t end = text.find('\n');
            if (end == npos) {
                continue;
            }
            too_long = false;
            count_unreadable();
            ++position_.lines;
            text.remove_prefix(end + 1);
        }
        text.remove_prefix(take_whole_records(text));
        held = text.size();
        position_.offset = position_.size - static_cast<std::int64_t>(held);
        std::memmove(buffer_.data(), text.data(), held);
    }
    ends_damaged_ = too_long;
    take_unended({buffer_.data(), held});
}

// What follows the last line feed. Whole records need none.
void RecordFile::take_unended(std::string_view text) {
    const std::string_view last = bare(text);
    const std::string_view rest =
        last.ends_with('}') && take_object(last) ? "" : take_leading_objects(last);
    if (rest.size() < last.size()) {
        const std::string_view taken =
            text.substr(0, rest.empty() ? npos : static_cast<size_t>(rest.data() - text.data()));
        position_.offset += std::ssize(taken);
        position_.lines += std::ranges::count(taken, '\n');
    }
    if (rest.ends_with('}')) {
        // Unless a call is found there, that brace may be within a record still being written.
        const Earlier earlier = reading_.earlier;
        const size_t reported = reading_.reported;
        take_trailing_objects(rest);
        ends_damaged_ = reading_.reported > reported;
        reading_.earlier = earlier;
    }
}

size_t RecordFile::take_whole_records(std::string_view text) {
    size_t taken = 0;
    for (size_t length = record_length(text); length != npos;
         length = record_length(text.substr(taken))) {
        const std::string_view record = text.substr(taken, length);
        take(bare(record));
        const bool formatted = record.substr(0, 6).find('\n') != npos;
        position_.lines += formatted ? std::ranges::count(record, '\n') : 1;
        taken += length;
    }
    return taken;
}

void RecordFile::take(std::string_view record) {
    if (record.empty() ||
        (record.starts_with('{') && record.ends_with('}') && !is_marked(record))) {
        return;
    }
    if (take_object(record)) {
        return;
    }
    if (const std::string_view rest = take_leading_objects(record); !rest.empty()) {
        count_unreadable();
        take_trailing_objects(rest);
    }
}

// Returns whether the text is an object.
bool RecordFile::take_object(std::string_view text) {
    const std::optional<Value> object = text.empty() ? std::nullopt : Value::parse(text);
    if (object && !format_.take(*object, reading_)) {
        count_unreadable();
    }
    return object.has_value();
}

// Returns what is left.
std::string_view RecordFile::take_leading_objects(std::string_view text) {
    for (std::string_view first = first_object(text); take_object(first);
         first = first_object(text)) {
        text = trim(text.substr(first.size()));
    }
    return text;
}

void RecordFile::take_trailing_objects(std::string_view text) {
    std::vector<std::string_view> objects;
    for (std::string_view last = last_object(text); !last.empty(); last = last_object(text)) {
        objects.push_back(last);
        text = trim(text.substr(0, text.size() - last.size()));
    }
    for (const std::string_view object : objects | std::views::reverse) {
        if (const std::optional<Value> rescued = Value::parse(object)) {
            format_.take(*rescued, reading_);
        }
    }
}

// Sixteen places at a time, by three of the marker's bytes. strstr() took a fifth of a whole scan,
// and memmem() is slower still.
bool holds(std::string_view text, std::string_view marker) {
    using Bytes = char __attribute__((vector_size(16)));
    const size_t last = marker.size() - 1;
    size_t at = 0;
    const auto agree = [&](size_t offset) {
        Bytes bytes;
        std::memcpy(&bytes, &text[at + offset], sizeof bytes);
        return bytes == marker[offset];
    };
    for (; at + last + sizeof(Bytes) <= text.size(); at += sizeof(Bytes)) {
        const auto [low, high] =
            std::bit_cast<std::array<std::uint64_t, 2>>(agree(0) & agree(last / 2) & agree(last));
        if ((low | high) != 0 && text.substr(at, sizeof(Bytes) + last).find(marker) != npos) {
            return true;
        }
    }
    return text.find(marker, at) != npos;
}

// Zeros, as a crash leaves them, may have taken the place of a marker.
bool RecordFile::is_marked(std::string_view record) const {
    return std::ranges::any_of(format_.markers,
                               [&](const char* marker) { return holds(record, marker); }) ||
           record.find('\0') != npos;
}

void RecordFile::count_unreadable() {
    if (position_.unreadable++ == 0) {
        position_.first_unreadable = position_.lines + 1;
    }
}

}  // namespace

std::int64_t Reading::time(Value timestamp) {
    if (const std::int64_t given = timestamp.time(); given > 0) {
        earlier.at = given;
    }
    return earlier.at > 0 ? earlier.at : modified_at;
}

void Reading::report(const Usage& usage, Value timestamp) {
    const Tokens& tokens = usage.tokens;
    if (tokens == Tokens{}) {
        return;
    }
    ++reported;
    const std::int64_t at = time(timestamp);
    if (earlier.session.empty()) {
        earlier.session = path.stem();
    }
    const std::string made_up = usage.call.empty()
                                    ? fmt::format("{} {} {} {}", timestamp.time(), tokens.input,
                                                  tokens.cache_write, tokens.cache_read)
                                    : "";
    findings.call({usage.call.empty() ? made_up : usage.call, earlier.session, earlier.folder,
                   usage.model.empty() ? earlier.model : usage.model, at, tokens,
                   usage.cost_micros.value_or(0)});
}

void read_records(const char* path, std::string_view bookmark, const Findings& findings,
                  const RecordFormat& format) {
    RecordFile file(path, findings, format);
    file.resume(bookmark);
    file.read_to_end();
    file.leave_bookmark();
}

bool are_counts(Value usage, std::initializer_list<std::string_view> keys) {
    bool has_any = false;
    for (const std::string_view key : keys) {
        const Value count = usage[key];
        if (count.exists() && (!count.is_number() || count.number() < 0)) {
            return false;
        }
        has_any |= count.exists();
    }
    return has_any || !usage.exists();
}

}  // namespace squads::transcripts
