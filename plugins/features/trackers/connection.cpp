#include "connection.hpp"

#include <fmt/format.h>

#include <squads/support/secrets.hpp>

namespace squads::trackers {
namespace {

Choice overlay(Choice choice, const Choice& changes) {
    if (!changes.type.empty() && changes.type != choice.type) {
        return changes;
    }
    for (const auto field :
         {&Choice::host, &Choice::workspace, &Choice::project, &Choice::repository}) {
        choice.*field = (changes.*field).empty() ? choice.*field : changes.*field;
    }
    if (const size_t slash = choice.project.find('/'); slash != std::string::npos) {
        choice.workspace = choice.project.substr(0, slash);
        choice.project.erase(0, slash + 1);
    }
    return choice;
}

// The origin is written anew, so that the client cannot see another host than the one that the
// credential was looked up for.
std::string address_from(const std::string& typed) {
    const std::string origin = origin_of_address(typed);
    if (origin.empty()) {
        throw invalid("bad_url", "the tracker's host is not an http(s) address",
                      "Give one such as https://acme.atlassian.net, without a user or password.");
    }
    const size_t scheme = typed.find("://");
    const size_t end_of_host =
        typed.find_first_of("/?#", scheme == std::string::npos ? 0 : scheme + 3);
    std::string path = typed.substr(std::min(end_of_host, typed.size()));
    path.erase(std::min(path.find_first_of("?#"), path.size()));
    return origin + path.erase(path.find_last_not_of('/') + 1);
}

}  // namespace

Connection::Connection(const Host& host, const Offer<TrackerInfo>& offer, const Choice& choice)
    : type(offer.plugin),
      title(offer.info.title),
      site{choice.host, choice.workspace, choice.project, choice.repository},
      host_(&host) {
    const Places& places = host.places();
    // In squad-kit's files, a Jira site is the `workspace`.
    if (offer.info.address.empty() && site.workspace.find('.') != std::string::npos) {
        site.address = site.address.empty() ? site.workspace : site.address;
        site.workspace.clear();
    }
    const std::string users = users_address(places, type);
    site.address = !site.address.empty() ? site.address
                   : !users.empty()      ? users
                                         : offer.info.address;
    if (site.address.empty()) {
        throw missing_credential(places, type);
    }
    site.address = address_from(site.address);
    const std::string origin = origin_of_address(site.address);
    if (origin == origin_of_address(users) && site.address == origin) {
        site.address = address_from(users);
    }
    std::optional<Credential> credential = find_credential(places, type, site.address);
    if (!credential) {
        missing_ = missing_credential(places, type, site.address);
        const bool is_known = origin == offer.info.address || origin == origin_of_address(users);
        if (!offer.info.anonymous || !is_known) {
            require_credential();
        }
        return;
    }
    site.user = credential->user;
    site.secret = credential->secret;
    site.workspace = site.workspace.empty() ? credential->details["organization"] : site.workspace;
    site.project = site.project.empty() ? credential->details["project"] : site.project;
    source_ = credential->source;
    is_from_environment_ = credential->is_from_environment();
}

void Connection::require_credential() const {
    if (missing_) {
        throw Error(*missing_);
    }
}

std::string Connection::project_name() const {
    return site.workspace + (site.workspace.empty() || site.project.empty() ? "" : "/") +
           site.project;
}

template <class Answer>
Answer Connection::call(squads_tracker_call squads_tracker_v1::* function,
                        const Json& request) const {
    const squads_tracker_call chosen =
        table_from<squads_tracker_v1>(*host_, type, SQUADS_TRACKER_V1).*function;
    if (chosen == nullptr) {
        throw invalid("no_pull_requests", title + " has no pull requests");
    }
    const std::string where = to_text(site);
    const std::string what = to_text(request);
    try {
        return from_text<Answer>(abi::receive([&](const squads_sink* out) {
            return chosen(host_->raw(), abi::bytes(where), abi::bytes(what), out);
        }));
    } catch (const Error& error) {
        Problem problem = error.problem();
        const Row may_need_one{"auth", "forbidden", "not_found", "rate_limited"};
        if (missing_ && std::ranges::count(may_need_one, problem.code) > 0) {
            problem.hint = fmt::format("It was asked without a token, as {}. {}", missing_->what(),
                                       missing_->problem().hint);
        } else if (problem.code == "auth" || problem.code == "forbidden") {
            problem.hint = trim(fmt::format(
                "{} It is from {}; {} `squads secrets set {}`.", problem.hint, source_,
                is_from_environment_
                    ? "change that variable, which wins over a stored token, or unset it and use"
                    : "store another with",
                type));
        }
        throw Error(error.status(), std::move(problem));
    }
}

FoundTickets Connection::search(const TicketQuery& query) const {
    return call<FoundTickets>(&squads_tracker_v1::search, query);
}

Ticket Connection::fetch(const std::string& id) const {
    return call<Ticket>(&squads_tracker_v1::fetch, TicketId{id});
}

Downloaded Connection::download(const AttachmentDownload& request) const {
    return call<Downloaded>(&squads_tracker_v1::download, request);
}

Ticket Connection::create(const NewTicket& request) const {
    require_credential();
    return call<Ticket>(&squads_tracker_v1::create, request);
}

void Connection::comment(const NewComment& request) const {
    require_credential();
    call<Nothing>(&squads_tracker_v1::comment, request);
}

void Connection::probe() const {
    require_credential();
    call<Nothing>(&squads_tracker_v1::probe, Nothing());
}

std::vector<PullRequest> Connection::pull_requests(const PullQuery& query) const {
    return call<std::vector<PullRequest>>(&squads_tracker_v1::pull_requests, query);
}

PullRequest Connection::open_pull_request(const NewPullRequest& request) const {
    require_credential();
    return call<PullRequest>(&squads_tracker_v1::open_pull_request, request);
}

Project::Project(const Host& host)
    : host(host),
      settings(load_settings(host.places())),
      offers_(offers_of<TrackerInfo>(host, SQUADS_TRACKER_V1)) {}

const Choice& Project::remote() const {
    if (!remote_) {
        remote_ = recognise_remote(host, settings, offers_);
    }
    return *remote_;
}

const Offer<TrackerInfo>& Project::offer_for(const std::string& type) const {
    const auto found = std::ranges::find(offers_, type, &Offer<TrackerInfo>::plugin);
    if (found == offers_.end()) {
        Row names;
        std::ranges::transform(offers_, std::back_inserter(names), &Offer<TrackerInfo>::plugin);
        throw invalid("unknown_tracker",
                      fmt::format("no plugin knows the tracker '{}'", clip(type, 60)),
                      suggest(type, names));
    }
    return *found;
}

std::string Project::tracker_type() const {
    return settings.tracker.type.empty() ? remote().type : settings.tracker.type;
}

Connection Project::tracker(const Choice& changes) const {
    Choice choice = overlay({settings.tracker.type}, overlay(settings.tracker, changes));
    const bool is_whole =
        !choice.type.empty() && ((!choice.workspace.empty() && !choice.project.empty()) ||
                                 offer_for(choice.type).info.remotes.empty());
    if (!is_whole) {
        Choice near = remote();
        near.repository.clear();
        if (!choice.workspace.empty() && fold_case(choice.workspace) != fold_case(near.workspace)) {
            near.project.clear();
        }
        choice = overlay(near, choice);
    }
    if (choice.type.empty() && choice.workspace.empty()) {
        throw invalid(
            "no_tracker",
            fmt::format("this project has no tracker, and no git remote '{}' that is on one",
                        settings.remote),
            "Choose one: squads config set tracker.type jira (or azure, or github).");
    }
    // squads-cli's `issues -o ORG` asks GitHub, wherever it is typed.
    return {host, offer_for(choice.type.empty() ? "github" : choice.type), choice};
}

Choice Project::forge_choice() const {
    const Choice& tracker = settings.tracker;
    const std::string& wanted = settings.pulls.type;
    const bool is_remote = !remote().type.empty() && (wanted.empty() || wanted == remote().type);
    const bool tracker_can = !tracker.type.empty() && !offer_for(tracker.type).info.remotes.empty();
    const Choice choice = overlay(is_remote     ? remote()
                                  : tracker_can ? tracker
                                                : Choice(),
                                  settings.pulls);
    return overlay({choice.type}, choice);
}

bool Project::has_forge() const {
    return !forge_choice().type.empty();
}

Connection Project::forge() const {
    const Choice choice = forge_choice();
    if (choice.type.empty()) {
        throw invalid(
            "no_pull_requests",
            fmt::format("no server that takes pull requests is known for the git remote '{}'",
                        settings.remote),
            "Name one with `squads config set pullRequests.type github` (or azure), and "
            "pullRequests.host, .workspace and .project.");
    }
    Connection forge(host, offer_for(choice.type), choice);
    Site& site = forge.site;
    site.repository = site.repository.empty() ? site.project : site.repository;
    if (remote().type == choice.type &&
        fold_case(remote().workspace) != fold_case(site.workspace)) {
        site.fork = remote().workspace;
    }
    return forge;
}

fs::path Project::state_folder(std::string_view purpose) const {
    fs::path folder = cache_file(host.places().state / "trackers", purpose, host.places().project);
    make_folders(folder);
    return folder;
}

}  // namespace squads::trackers
