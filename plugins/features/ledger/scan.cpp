#include "scan.hpp"

#include <fmt/format.h>

#include <atomic>
#include <future>
#include <mutex>
#include <squads/support/format.hpp>

namespace squads::ledger {
namespace {

constexpr size_t batch_calls = 1000;
constexpr std::int64_t commit_every_ms = 1000;
constexpr std::int64_t bytes_for_a_thread = 2 << 20;
// With more, they only wait for the database.
constexpr std::int64_t most_threads = 4;
constexpr std::int64_t year_9999_ms = 253'370'764'800'000;

struct SharedScan {
    const Host& host;
    const std::vector<TranscriptFile>& files;
    Intake& intake;
    std::int64_t all_bytes = 0;
    std::atomic<size_t> next_file = 0;
    std::atomic<std::int64_t> read_bytes = 0;

    std::mutex turn;  // For all that follows, and for `intake`.
    std::exception_ptr error;
    std::vector<std::string> failures;
    std::int64_t committed_at = now_ms();

    void write(const Batch& batch) {
        intake.add(batch);
        if (now_ms() - committed_at < commit_every_ms) {
            return;
        }
        if (read_bytes < all_bytes) {
            host.progress(fmt::format("Reading new transcripts: {}% of {}",
                                      100 * read_bytes / all_bytes, format_bytes(all_bytes)));
        }
        intake.commit();
        committed_at = now_ms();
    }
};

class Scanner {
public:
    explicit Scanner(SharedScan& shared) : shared_(shared) {}

    void run() {
        for (size_t next = shared_.next_file++; next < shared_.files.size();
             next = shared_.next_file++) {
            read(shared_.files[next]);
            hand_over(batch_calls);
        }
        hand_over(0);
    }

private:
    static Scanner& of(void* context) { return *static_cast<Scanner*>(context); }

    void read(const TranscriptFile& file) {
        current_ = {&file};
        seed_ = hash_of(file.reader->tool);
        const squads_findings findings{
            this, [](void* self, const squads_model_call* call) { of(self).take(*call); },
            [](void* self, const squads_rate_limit* limit) { of(self).take(*limit); },
            [](void* self, std::int64_t count, std::int64_t first_line) {
                of(self).current_.unreadable = count;
                of(self).current_.first_unreadable = first_line;
            },
            [](void* self, squads_bytes bytes) { of(self).current_.bookmark = abi::view(bytes); }};
        try {
            abi::receive([&](const squads_sink* out) {
                return file.reader->table->read(file.path.c_str(), abi::bytes(file.bookmark),
                                                &findings, out);
            });
            batch_.files.push_back(std::move(current_));
        } catch (const Error& error) {
            const std::lock_guard lock(shared_.turn);
            if (is_file(file.path)) {
                shared_.failures.emplace_back(error.what());
            }
        }
        shared_.read_bytes += file.unread_bytes;
    }

    void take(const squads_model_call& call) {
        const Reader* reader = current_.file->reader;
        const Batch::Source* last = batch_.sources.empty() ? nullptr : &batch_.sources.back();
        if (last == nullptr || last->reader != reader || last->session != abi::view(call.session) ||
            last->folder != abi::view(call.folder) || last->model != abi::view(call.model)) {
            batch_.sources.push_back({reader, std::string(abi::view(call.session)),
                                      std::string(abi::view(call.folder)),
                                      std::string(abi::view(call.model))});
        }
        const auto count = [](std::int64_t given) {
            return std::clamp<std::int64_t>(given, 0, 1'000'000'000'000);
        };
        const Batch::Call found{batch_.sources.size() - 1,
                                hash_of(abi::view(call.id), seed_),
                                std::clamp<std::int64_t>(call.at, 0, year_9999_ms),
                                count(call.cost_micros),
                                {count(call.input), count(call.output), count(call.cache_write),
                                 std::min(count(call.cache_write_hour), count(call.cache_write)),
                                 count(call.cache_read)}};
        // A call's records mostly follow one another, and are far cheaper to join here.
        Batch::Call* before = batch_.calls.empty() ? nullptr : &batch_.calls.back();
        if (before != nullptr && before->key == found.key && before->source == found.source) {
            *before = {found.source, found.key, std::min(before->at, found.at),
                       std::max(before->cost, found.cost), highest(before->tokens, found.tokens)};
            return;
        }
        batch_.calls.push_back(found);
        hand_over(4 * batch_calls);
    }

    void take(const squads_rate_limit& limit) {
        Batch::Limit& latest =
            batch_.limits[{current_.file->reader->tool, std::string(abi::view(limit.window))}];
        if (limit.at >= latest.at) {
            latest = {std::min(limit.at, year_9999_ms),
                      std::clamp<std::int64_t>(limit.resets_at, 0, year_9999_ms),
                      limit.used_percent};
        }
    }

    // Writes the batch if it has so many calls. While another thread writes, this one reads on,
    // until it holds too much. It cannot throw, because detectors call it.
    void hand_over(size_t calls) noexcept {
        if (batch_.calls.size() < calls) {
            return;
        }
        std::unique_lock lock(shared_.turn, std::try_to_lock);
        if (!lock) {
            if (calls > 0 && batch_.calls.size() < 12 * batch_calls) {
                return;
            }
            lock.lock();
        }
        try {
            if (!shared_.error) {
                shared_.write(batch_);
            }
        } catch (...) {
            shared_.error = std::current_exception();
            shared_.next_file = shared_.files.size();
        }
        batch_ = {};
    }

    SharedScan& shared_;
    Batch batch_;
    Batch::Finished current_;
    std::int64_t seed_ = 0;
};

}  // namespace

std::vector<std::string> scan(const Host& host, const std::vector<TranscriptFile>& files,
                              Intake& intake) {
    SharedScan shared{host, files, intake};
    for (const TranscriptFile& file : files) {
        shared.all_bytes += file.unread_bytes;
    }
    const auto work = [&] { Scanner(shared).run(); };
    const std::int64_t threads =
        std::min({shared.all_bytes / bytes_for_a_thread, std::int64_t{std::ssize(files)},
                  most_threads, std::int64_t{std::thread::hardware_concurrency()}});
    std::vector<std::future<void>> helpers;
    for (std::int64_t count = 1; count < threads; ++count) {
        helpers.push_back(std::async(std::launch::async, work));
    }
    work();
    for (std::future<void>& helper : helpers) {
        helper.get();
    }
    if (shared.error) {
        std::rethrow_exception(shared.error);
    }
    std::ranges::sort(shared.failures);
    return std::move(shared.failures);
}

}  // namespace squads::ledger
