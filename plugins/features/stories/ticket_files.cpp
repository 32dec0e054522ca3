#include "ticket_files.hpp"

#include <fmt/format.h>

#include <squads/support/format.hpp>

#include "contents.hpp"

namespace squads::stories {
namespace {

constexpr const char* intake_template =
#include "intake.md.inc"
    ;

// Never a path or a hidden file, such as .gitignore, nor one that another already has.
std::string attachment_name(std::string_view given, const std::vector<KeptFile>& earlier) {
    constexpr size_t most_stem_bytes = 160;
    constexpr size_t most_ending_bytes = 16;
    std::string name = printable_line(given.substr(given.find_last_of("/\\") + 1));
    std::ranges::replace_if(
        name,
        [](char byte) { return std::string_view("`|<>:\"*?").find(byte) != std::string::npos; },
        '_');
    name = trim(name.erase(0, name.find_first_not_of(".- ")));
    const size_t dot = name.rfind('.');
    const std::string ending =
        dot != std::string::npos && name.size() - dot <= most_ending_bytes ? name.substr(dot) : "";
    name.resize(name.size() - ending.size());
    const std::string stem = name.empty() ? "attachment" : clip(name, most_stem_bytes);
    name = stem + ending;
    const auto folded_name = [](const KeptFile& file) { return fold_case(file.file); };
    for (int copy = 1; std::ranges::count(earlier, fold_case(name), folded_name) > 0; ++copy) {
        name = fmt::format("{} ({}){}", stem, copy, ending);
    }
    return name;
}

void download(const Host& host, const AttachmentDownload& request, KeptFile& kept) {
    const std::string too_large =
        "it is over the limit of " + format_bytes(static_cast<std::uint64_t>(request.max_bytes));
    if (request.attachment.size.value_or(0) > request.max_bytes) {
        kept.reason = too_large;
        return;
    }
    try {
        host.progress("Fetching " + kept.file);
        kept.size = host.call("tracker.download", request).data.at("bytes").get<std::int64_t>();
        kept.saved = true;
    } catch (const Error& error) {
        const std::string& code = error.problem().code;
        if (code != "too_large" && code != "not_found" && code != "gone") {
            throw failed(code, fmt::format("cannot fetch '{}': {}", kept.file, error.what()),
                         "No story was written. Try again, or give --no-attachments.");
        }
        kept.reason = code == "too_large" ? too_large : "the tracker no longer has it";
    }
}

// The planner and `list` go by this file's headings, which no line in a fence can be taken for.
std::string fenced(std::string_view words) {
    std::string text = replace_all(replace_all(std::string(trim(words)), "\r\n", "\n"), "\r", "\n");
    std::erase(text, '\0');
    const std::string fence = fence_for(text);
    return fmt::format("{0}\n{1}\n{0}", fence, text);
}

std::string source_block(const Ticket& ticket) {
    if (ticket.url.empty()) {
        return "";
    }
    std::string block = fmt::format(
        "> **Fetched from {}:** [{}]({})\n> *Fetched {}.*\n\n"
        "## Source — work item (from tracker)\n\n",
        as_cell(ticket.tracker), ticket.id, as_cell(ticket.url), format_iso_time(now_ms()));
    const std::string labels = fmt::to_string(fmt::join(ticket.labels, ", "));
    for (const auto& [label, value] : {std::pair{"Title", ticket.title},
                                       {"Type", ticket.type},
                                       {"Status", ticket.status},
                                       {"Assignee", ticket.assignee},
                                       {"Labels", labels}}) {
        if (!trim(value).empty()) {
            block += fmt::format("**{}:** {}  \n", label, printable_line(one_line(value)));
        }
    }
    return block + "\n---\n";
}

std::string comments_section(const Ticket& ticket) {
    std::string section = ticket.comments.empty() ? "" : "\n## Comments\n";
    for (const TicketComment& comment : ticket.comments) {
        section += fmt::format("\nFrom {}, {}:\n\n{}\n", as_cell(comment.author),
                               as_cell(comment.created_at), fenced(comment.body));
    }
    return section;
}

std::string attachments_table(const std::vector<KeptFile>& files) {
    std::string table = "| File | Size | Status |\n|------|------|--------|";
    for (const KeptFile& kept : files) {
        table += fmt::format("\n| `attachments/{}` | {} | {} |", kept.file,
                             kept.size ? format_bytes(static_cast<std::uint64_t>(*kept.size)) : "",
                             kept.saved ? "saved" : "left out: " + kept.reason);
    }
    return files.empty() ? "<!-- Put files in attachments/, and say here what each is. -->" : table;
}

}  // namespace

std::vector<KeptFile> download_attachments(const Host& host, const Ticket& ticket,
                                           const fs::path& folder, double most_megabytes) {
    const std::int64_t most_bytes = std::llround(std::min(most_megabytes, 1e6) * (1 << 20));
    std::vector<KeptFile> files;
    for (const Attachment& attachment : ticket.attachments) {
        KeptFile kept{attachment_name(attachment.filename, files), attachment.size};
        if (most_megabytes <= 0) {
            kept.reason = "attachments were not asked for";
        } else {
            download(host, {attachment, folder / kept.file, most_bytes}, kept);
            if (!kept.saved) {
                host.warn(fmt::format("left out the attachment '{}': {}", kept.file, kept.reason));
            }
        }
        files.push_back(std::move(kept));
    }
    return files;
}

std::string write_intake(const std::string& feature, const Ticket& ticket,
                         const std::vector<KeptFile>& files) {
    return source_block(ticket) +
           fmt::format(intake_template, fmt::arg("feature", feature),
                       fmt::arg("tracker", ticket.tracker.empty() ? "none" : ticket.tracker),
                       fmt::arg("ticket", ticket.id.empty() ? "" : " `" + ticket.id + "`"),
                       fmt::arg("title", fenced(one_line(ticket.title))),
                       fmt::arg("description", fenced(ticket.description)),
                       fmt::arg("criteria", fenced(ticket.acceptance_criteria)),
                       fmt::arg("comments", comments_section(ticket)),
                       fmt::arg("attachments", attachments_table(files)));
}

}  // namespace squads::stories
