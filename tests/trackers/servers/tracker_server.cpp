#include "tracker_server.hpp"

#include <httplib.h>

#include "service.hpp"

namespace squads::testing {
namespace {

constexpr const char* jira_user = "dana@example.com";

std::string basic_header(const std::string& user, const std::string& password) {
    return httplib::make_basic_authentication_header(user, password).second;
}

SeenRequest seen_from(const httplib::Request& in) {
    SeenRequest seen{in.method, in.path, {in.params.begin(), in.params.end()}, {}, in.body};
    for (const auto& [name, value] : in.headers) {
        seen.headers[fold_case(name)] = value;
    }
    return seen;
}

bool is_like(const SeenRequest& request, const std::string& method, const std::string& path) {
    return (method.empty() || method == request.method) &&
           request.path.find(path) != std::string::npos;
}

}  // namespace

std::string SeenRequest::parameter(const std::string& name, const std::string& otherwise) const {
    return query.contains(name) ? query.at(name) : otherwise;
}

std::string SeenRequest::header(const std::string& name) const {
    return headers.contains(name) ? headers.at(name) : "";
}

struct TrackerServer::State {
    Store store;
    std::string token;
    httplib::Server server;
    std::thread thread;
    std::mutex mutex;
    std::condition_variable released;
    std::vector<Fault> faults;
    std::vector<SeenRequest> seen;
    int delay_ms = 0;
    fs::path bare;

    void authenticate(const SeenRequest& request) const {
        const std::string expected = store.service == Service::JiraCloud
                                         ? basic_header(jira_user, token)
                                     : store.service == Service::Azure ? basic_header("", token)
                                                                       : "Bearer " + token;
        if (request.header("authorization") != expected) {
            throw refusal(401, "Bad credentials: " + request.header("authorization"));
        }
    }

    // Git's smart protocol, for pushes alone.
    Served serve_push(const SeenRequest& request) const {
        if (request.header("authorization") != basic_header("x-access-token", token)) {
            return {401, "", {{"WWW-Authenticate", "Basic realm=\"git\""}}};
        }
        const bool greets = request.method == "GET";
        Scratch scratch;
        scratch.write("input", request.body);
        const std::string out =
            scratch
                .shell(fmt::format("git receive-pack --stateless-rpc {} {} < input",
                                   greets ? "--advertise-refs" : "", shell_quote(bare.string())))
                .out;
        return {200,
                (greets ? "001f# service=git-receive-pack\n0000" : "") + out,
                {{"Content-Type", fmt::format("application/x-git-receive-pack-{}",
                                              greets ? "advertisement" : "result")}}};
    }

    Served answer(const SeenRequest& request) {
        const bool is_jira = store.service < Service::Azure;
        const auto error = [&](int status, const char* words) {
            return json_answer(is_jira
                                   ? Json{{"errorMessages", {words}}, {"errors", Json::object()}}
                                   : Json{{"message", words}},
                               status);
        };
        try {
            if (request.path.starts_with("/acme/shop.git/")) {
                return serve_push(request);
            }
            authenticate(request);
            if (request.method == "POST" &&
                !request.header("content-type").starts_with("application/json")) {
                throw refusal(415, "Unsupported Media Type");
            }
            return (is_jira                           ? serve_jira
                    : store.service == Service::Azure ? serve_azure
                                                      : serve_github)(store, request);
        } catch (const Error& refused) {
            return error(std::stoi(refused.problem().code), refused.what());
        } catch (const std::exception& unreadable) {
            return error(400, unreadable.what());
        }
    }

    std::optional<Fault> fault_for(const SeenRequest& request) {
        for (Fault& fault : faults) {
            if (is_like(request, fault.method, fault.path) && fault.after-- <= 0 &&
                fault.times-- > 0) {
                return fault;
            }
        }
        return std::nullopt;
    }

    void serve(const httplib::Request& in, httplib::Response& out) {
        std::unique_lock lock(mutex);
        const SeenRequest request = seen.emplace_back(seen_from(in));
        const std::optional<Fault> fault = fault_for(request);
        Served served = !fault || fault->takes_effect ? answer(request) : Served();
        if (fault) {
            served = {fault->status, fault->body, fault->headers};
            released.wait(lock, [&] { return !fault->hangs || faults.empty(); });
        }
        const std::chrono::milliseconds delay(delay_ms);
        lock.unlock();
        std::this_thread::sleep_for(delay);
        out.status = served.status;
        served.headers.emplace("Content-Type",
                               served.body.starts_with('<') ? "text/html" : "application/json");
        out.headers = {served.headers.begin(), served.headers.end()};
        out.body = served.body;
        if (fault && fault->drops) {
            out.set_content_provider(1000, "application/json",
                                     [](size_t, size_t, httplib::DataSink& sink) {
                                         sink.write("{\"is", 4);
                                         return false;
                                     });
        }
    }
};

TrackerServer::TrackerServer(Service service) : state_(std::make_unique<State>()) {
    State& state = *state_;
    const auto serve = [&state](const httplib::Request& in, httplib::Response& out) {
        state.serve(in, out);
    };
    int listener = -1;
    state.server.Get(".*", serve).Post(".*", serve).set_tcp_nodelay(true).set_keep_alive_timeout(1);
    state.server.set_socket_options([&listener](int socket) { listener = socket; });
    state.server.new_task_queue = [] { return new httplib::ThreadPool(20); };
    const int port = state.server.bind_to_any_port("127.0.0.1");
    ::listen(listener, 128);  // The library's backlog of 5 would stall a burst for a second.
    state.store.service = service;
    state.store.url = fmt::format("http://127.0.0.1:{}", port);
    state.token = fmt::format("planted-{}-token-{}-dummy", type(), port);
    state.thread = std::thread([&state] { state.server.listen_after_bind(); });
    eventually([&] { return state.server.is_running(); });
}

TrackerServer::~TrackerServer() {
    release();
    state_->server.stop();
    state_->thread.join();
}

namespace {

void configure(Scratch& scratch, const TrackerServer& server, Service service,
               const char* section) {
    const bool is_jira = service < Service::Azure;
    const std::string prefix = is_jira                     ? "JIRA"
                               : service == Service::Azure ? "AZURE_DEVOPS"
                                                           : "GITHUB";
    scratch.variables[prefix + "_HOST"] = server.url();
    scratch.variables[prefix + (is_jira                     ? "_API_TOKEN"
                                : service == Service::Azure ? "_PAT"
                                                            : "_TOKEN")] = server.token();
    if (service == Service::JiraCloud) {
        scratch.variables["JIRA_EMAIL"] = jira_user;
    }
    scratch.write(".squad/config.yaml",
                  scratch.read(".squad/config.yaml") +
                      fmt::format("{}:\n  type: {}\n  {}\n", section, server.type(),
                                  is_jira ? "project: ENG" : "workspace: acme\n  project: shop"));
}

}  // namespace

void TrackerServer::connect(Scratch& scratch) const {
    configure(scratch, *this, state_->store.service, "tracker");
}

void TrackerServer::take_pull_requests(Scratch& scratch) const {
    configure(scratch, *this, state_->store.service, "pullRequests");
}

std::string TrackerServer::add(ServedTicket ticket) {
    const std::scoped_lock lock(state_->mutex);
    return id_of(add_ticket(state_->store, std::move(ticket)).number);
}

void TrackerServer::add_pull(ServedPull pull) {
    const std::scoped_lock lock(state_->mutex);
    add_pull_to(state_->store, std::move(pull));
}

void TrackerServer::fail(Fault fault) {
    const std::scoped_lock lock(state_->mutex);
    state_->faults.push_back(std::move(fault));
}

void TrackerServer::release() {
    const std::scoped_lock lock(state_->mutex);
    state_->faults.clear();
    state_->released.notify_all();
}

void TrackerServer::delay(int milliseconds) {
    const std::scoped_lock lock(state_->mutex);
    state_->delay_ms = milliseconds;
}

std::string TrackerServer::serve_git(const fs::path& bare) {
    const std::scoped_lock lock(state_->mutex);
    state_->bare = bare;
    return url() + "/acme/shop.git";
}

const std::string& TrackerServer::url() const {
    return state_->store.url;
}

const std::string& TrackerServer::token() const {
    return state_->token;
}

const char* TrackerServer::type() const {
    const Service service = state_->store.service;
    return service < Service::Azure ? "jira" : service == Service::Azure ? "azure" : "github";
}

std::string TrackerServer::id_of(int number) const {
    return fmt::format("{}{}", state_->store.service < Service::Azure ? "ENG-" : "", number);
}

std::vector<ServedTicket> TrackerServer::tickets() const {
    const std::scoped_lock lock(state_->mutex);
    return state_->store.tickets;
}

std::vector<ServedPull> TrackerServer::pulls() const {
    const std::scoped_lock lock(state_->mutex);
    return state_->store.pulls;
}

std::vector<SeenRequest> TrackerServer::requests(const std::string& method,
                                                 const std::string& path) const {
    const std::scoped_lock lock(state_->mutex);
    std::vector<SeenRequest> found = state_->seen;
    std::erase_if(found,
                  [&](const SeenRequest& request) { return !is_like(request, method, path); });
    return found;
}

}  // namespace squads::testing
