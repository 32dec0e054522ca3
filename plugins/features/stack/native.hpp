// A service that runs without Docker, in its own folder of the stack's.
#pragma once

#include "process.hpp"
#include "stack.hpp"

namespace squads::stack {

class NativeServer {
public:
    NativeServer(const Stack& stack, const Service& service)
        : stack_(stack), service_(service), folder_(stack.folder() / service.name) {}

    // Nothing unless the process that we started is still there.
    std::optional<Process> process() const;

    // It does not wait for the server to be ready. Hold the stack's lock for these two.
    void start() const;
    bool stop() const;

    std::string log(size_t lines) const;

private:
    fs::path record() const { return folder_ / "process.json"; }

    const Stack& stack_;
    const Service& service_;
    fs::path folder_;
};

}  // namespace squads::stack
