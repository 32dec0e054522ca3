#include "health.hpp"

#include <future>
#include <squads/support/format.hpp>
#include <squads/tables.hpp>
#include <thread>

#include "overview.hpp"

namespace squads::stack {
namespace {

using service::State;
using service::Verdict;

struct Finding {
    std::string name;
    State status = State::Stopped;
    std::string detail;
    bool core = false;
    bool external = false;
    std::string log;
    SQUADS_FIELDS(name, status, detail, core, external, log)
};

// The thread owns all that it uses, so it can be left behind.
std::future<Verdict> begin_probe(const Host& host, const Patient& patient,
                                 std::int64_t timeout_ms) {
    std::promise<Verdict> promise;
    std::future<Verdict> future = promise.get_future();
    const squads_service_v1* table = nullptr;
    try {
        table = &table_from<squads_service_v1>(host, patient.service->plugin, SQUADS_SERVICE_V1);
    } catch (const Error& error) {
        promise.set_value({State::Unhealthy, error.what()});
        return future;
    }
    std::thread([table, promise = std::move(promise),
                 request = to_text(service::Probe{patient.address, timeout_ms})]() mutable {
        Verdict verdict;
        try {
            verdict = from_text<Verdict>(abi::receive(
                [&](const squads_sink* out) { return table->probe(abi::bytes(request), out); }));
        } catch (...) {
            verdict.detail = current_error().what();
        }
        // After the libraries' own thread-locals are gone, as the process may end at once.
        promise.set_value_at_thread_exit(verdict);
    }).detach();
    return future;
}

std::string last_words(const Stack& stack, const Service& service) {
    try {
        return log_of(stack, service, 10);
    } catch (const Error& error) {
        return error.what();
    }
}

Reply show_health(const std::vector<Finding>& findings) {
    const auto healthy = std::ranges::count(findings, State::Healthy, &Finding::status);
    Reply reply;
    reply.data = {{"services", findings}, {"healthy", healthy}, {"total", findings.size()}};
    if (findings.empty()) {
        reply.view = {view::text("No service is in use, and squads needs none."),
                      view::note("`squads stack up` starts the optional ones.")};
        return reply;
    }
    std::vector<Row> rows;
    View logs;
    for (const Finding& finding : findings) {
        const bool is_well = finding.status == State::Healthy;
        rows.push_back({is_well ? "✓" : "✗", finding.name, std::string(name_of(finding.status)),
                        finding.detail});
        reply.failed |= finding.core && !is_well;
        if (!finding.log.empty()) {
            logs.push_back(view::heading("The log of " + finding.name));
            logs.push_back(view::text(std::string(trim(finding.log))));
        }
    }
    reply.view = {view::table({}, std::move(rows)),
                  view::text(fmt::format("{}/{} services healthy", healthy, findings.size()))};
    reply.view.insert(reply.view.end(), logs.begin(), logs.end());
    return reply;
}

}  // namespace

std::vector<Verdict> probe_all(const Host& host, const std::vector<Patient>& patients,
                               std::int64_t timeout_ms) {
    std::vector<std::future<Verdict>> futures;
    for (const Patient& patient : patients) {
        futures.push_back(begin_probe(host, patient, timeout_ms));
    }
    const auto end = std::chrono::steady_clock::now() + std::chrono::milliseconds(timeout_ms + 250);
    std::vector<Verdict> verdicts;
    for (std::future<Verdict>& future : futures) {
        Verdict verdict = future.wait_until(end) == std::future_status::ready
                              ? future.get()
                              : Verdict{State::Silent};
        if (verdict.state == State::Silent) {
            verdict.detail = "no answer in " + format_duration(timeout_ms);
        }
        verdict.detail = clip(verdict.detail, 300);
        verdicts.push_back(std::move(verdict));
    }
    return verdicts;
}

Reply health(const Host& host, const HealthRequest& request) {
    const Stack stack(host);
    std::vector<Patient> patients;
    for (const Service* service : stack.all()) {
        if (std::string address = stack.variables(*service)[service->address]; !address.empty()) {
            patients.push_back({service, std::move(address)});
        }
    }
    const auto timeout_ms = static_cast<std::int64_t>(std::clamp(request.timeout * 1000, 1.0, 6e5));
    const std::vector<Verdict> verdicts = probe_all(host, patients, timeout_ms);
    std::vector<Finding> findings;
    for (size_t at = 0; at < patients.size(); ++at) {
        const Service& service = *patients[at].service;
        Finding finding{service.name, verdicts[at].state, verdicts[at].detail, service.core,
                        stack.is_external(service)};
        if (request.verbose && finding.status != State::Healthy && !finding.external) {
            finding.log = last_words(stack, service);
        }
        findings.push_back(std::move(finding));
    }
    return show_health(findings);
}

}  // namespace squads::stack
