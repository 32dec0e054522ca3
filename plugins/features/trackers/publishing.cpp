#include "publishing.hpp"

#include <fmt/format.h>

#include <squads/stories.hpp>
#include <squads/support/format.hpp>
#include <squads/support/locked_file.hpp>
#include <squads/support/tally.hpp>

#include "pushing.hpp"

namespace squads::trackers {
namespace {

constexpr std::string_view announcement = "A pull request is ready for review:";

RunOrigin origin_of(const Host& host, const Publication& request) {
    RunOrigin origin = find_origin(host, request.run);
    origin.ticket = request.ticket.empty() ? origin.ticket : request.ticket;
    return origin;
}

// As code, a name can be no link, mention or markup.
std::string as_code(std::string_view text) {
    const std::string line = replace_all(clip(printable_line(one_line(text)), 120), "|", "\\|");
    return line.empty() ? ""
           : line.find('`') == std::string::npos
               ? "`" + line + "`"
               : fmt::format("{0} {1} {0}", fence_for(line), line);
}

std::string verdict_of(const TaskReport& task) {
    if (task.status != TaskStatus::Completed) {
        return fmt::format("**{}**", name_of(task.status));
    }
    if (!task.receipt || task.receipt->result == CheckResult::Unchecked) {
        return "not checked";
    }
    return fmt::format("{} {}{}", as_code(task.receipt->check.value_or("")),
                       name_of(task.receipt->result),
                       task.receipt->failed_before ? ", and failed before" : "");
}

bool is_whole(const RunReport& run) {
    return std::ranges::none_of(run.results, [](const TaskReport& task) {
        return counts(task) && task.status != TaskStatus::Completed;
    });
}

std::string receipts_of(const RunReport& run) {
    std::string text = "| Task | Check | Files | Agent | Cost |\n| --- | --- | --- | --- | --- |\n";
    Row tests;
    for (const TaskReport& task : run.results) {
        if (!counts(task)) {
            continue;
        }
        const Receipt receipt = task.receipt.value_or(Receipt());
        text += fmt::format("| {} | {} | {} | {} | {} |\n", as_code(task.task), verdict_of(task),
                            receipt.changed_files, as_code(task.backend + " " + task.model),
                            format_usd(task.cost_usd));
        std::ranges::transform(receipt.changed_tests, std::back_inserter(tests), as_code);
    }
    if (!tests.empty()) {
        text +=
            fmt::format("\nExisting tests were changed or deleted: {}\n", fmt::join(tests, ", "));
    }
    return text;
}

std::string last_words(const RunReport& run) {
    constexpr size_t longest = 2500;
    for (const TaskReport& task : run.results | std::views::reverse) {
        if (task.artifact_path && is_file(*task.artifact_path) && task.receipt &&
            task.receipt->commit) {
            const std::string said = clip(trim(read_plain_file(*task.artifact_path)), longest);
            return said.empty() ? ""
                                : fmt::format("\n{0} said:\n\n{1}text\n{2}\n{1}\n",
                                              as_code(task.task), fence_for(said), printable(said));
        }
    }
    return {};
}

class Publisher {
public:
    Publisher(const Host& host, const Publication& request)
        : request_(request),
          project_(host),
          remote_(project_, request.checkout),
          forge_(project_.forge()),
          run_(host.get<RunReport>("journal.run", {{"id", request.run}})),
          origin_(origin_of(host, request)) {
        forge_.require_credential();
        const Row bases{request.base, request.begun_on, project_.settings.base, "main", "master"};
        if (std::ranges::count(bases, request.branch) > 0) {
            throw invalid("usage", fmt::format("a pull request needs a branch of its own, not '{}'",
                                               request.branch));
        }
    }

    Reply publish() {
        const Descriptor lock = lock_folder(project_.state_folder("publishing"));
        find_ticket();
        const std::optional<PullRequest> known =
            current_pull(forge_.pull_requests({request_.branch}));
        const bool is_over = known && known->state != PullState::Open;
        if (!is_over) {
            push();
        }
        const PullRequest pull = known ? *known : forge_.open_pull_request(new_pull());
        const bool commented = !is_over && tell_ticket(pull);
        Reply reply{.data = {{"id", run_.id},
                             {"branch", request_.branch},
                             {"commit", request_.commit},
                             {"pushed", !is_over},
                             {"pullRequest", pull},
                             {"ticket", ticket_ ? Json(ticket_->id) : Json()},
                             {"commented", commented}},
                    .view = {view::text(
                        pull.created ? "Opened the pull request " + pull.url
                        : is_over ? fmt::format("Nothing was pushed, as its pull request is {}: {}",
                                                name_of(pull.state), pull.url)
                                  : "Its pull request is open and up to date: " + pull.url)}};
        if (commented) {
            reply.view.push_back(view::text(fmt::format("Commented on {}.", ticket_->id)));
        }
        return reply;
    }

private:
    // A story may name a ticket in a tracker that is not set up here.
    void find_ticket() {
        if (origin_.ticket.empty()) {
            return;
        }
        try {
            tracker_ = project_.tracker();
            ticket_ = tracker_->fetch(origin_.ticket);
        } catch (const Error& error) {
            if (!request_.ticket.empty()) {
                throw;
            }
            project_.host.warn(fmt::format("{} gets no comment: {}", origin_.ticket, error.what()));
        }
    }

    void push() const {
        remote_.require_own_branch(request_, forge_);
        if (const size_t own = remote_.commits_not_there(request_.begun_at); own > 0) {
            project_.host.warn(
                fmt::format("the branch also has {} of yours that had not been pushed",
                            format_count(own, "commit")));
        }
        project_.host.progress("Pushing " + request_.branch);
        remote_.push(request_.commit, request_.branch, forge_);
    }

    std::string title() const {
        if (!trim(request_.title).empty()) {
            return request_.title;
        }
        const std::string_view task = first_line(trim(run_.task));
        const std::string words = !origin_.title.empty() ? origin_.title
                                  : ticket_              ? ticket_->title
                                  : !task.empty()        ? std::string(task)
                                                         : run_.target;
        // Jira finds a ticket's pull requests by its key in their titles.
        const bool needs_key = ticket_ && tracker_->type != forge_.type &&
                               words.find(ticket_->id) == std::string::npos;
        return clip(printable_line(needs_key ? ticket_->id + ": " + words : words), 120);
    }

    NewPullRequest new_pull() const {
        const Settings& settings = project_.settings;
        std::string body;
        if (ticket_) {
            const bool closes = tracker_->site.address == forge_.site.address && is_whole(run_);
            body = fmt::format("{} {}\n\n", closes ? "Resolves" : "Ticket:", ticket_->url);
        }
        body += fmt::format(
            "Written by agents in the squads run {}, for {}.{}\n\n{}{}", as_code(run_.id),
            format_usd(run_.cost_usd),
            is_whole(run_) ? ""
                           : " **The run did not complete, so this is only a part of its work.**",
            receipts_of(run_), last_words(run_));
        const bool goes_back = forge_.site.fork.empty() && remote_.has_branch(request_.begun_on);
        const std::string base = !request_.base.empty()   ? request_.base
                                 : !settings.base.empty() ? settings.base
                                 : goes_back              ? request_.begun_on
                                                          : "";
        return {request_.branch, base, title(), body, request_.draft || settings.draft};
    }

    bool tell_ticket(const PullRequest& pull) const {
        if (!ticket_ || links_to(*ticket_, pull.url)) {
            return false;
        }
        try {
            tracker_->comment({ticket_->id, fmt::format("{} <{}>\n\n{}", announcement, pull.url,
                                                        receipts_of(run_))});
            return true;
        } catch (const Error& error) {
            throw failed(
                error.problem().code,
                fmt::format("the pull request {} is open, but the comment on {} failed: {}",
                            pull.url, ticket_->id, error.what()),
                fmt::format("Repeat the command to add it, once only. {}", error.problem().hint));
        }
    }

    const Publication& request_;
    const Project project_;
    const Remote remote_;
    const Connection forge_;
    const RunReport run_;
    const RunOrigin origin_;
    std::optional<Connection> tracker_;
    std::optional<Ticket> ticket_;
};

}  // namespace

Reply publish(const Host& host, const Publication& request) {
    return Publisher(host, request).publish();
}

std::optional<std::string> announced_pull(const Ticket& ticket) {
    for (const TicketComment& comment : ticket.comments | std::views::reverse) {
        const std::string_view line = first_line(trim(comment.body));
        if (const size_t at = line.find("http");
            line.starts_with(announcement) && at != std::string_view::npos) {
            return clip(printable_line(line.substr(at, line.find_first_of(" >)]", at) - at)), 300);
        }
    }
    return std::nullopt;
}

// The link of pull request 1 begins that of 12.
bool links_to(const Ticket& ticket, const std::string& url) {
    return std::ranges::any_of(ticket.comments, [&](const TicketComment& comment) {
        const std::string& body = comment.body;
        for (size_t at = body.find(url); at != std::string::npos; at = body.find(url, at + 1)) {
            if (std::isdigit(static_cast<unsigned char>(body[at + url.size()])) == 0) {
                return true;
            }
        }
        return false;
    });
}

}  // namespace squads::trackers
