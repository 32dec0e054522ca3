#pragma once

#include <squads/host.hpp>

namespace squads::runs {

struct AnswerRequest {
    std::string run;
    std::string task;
    std::string text;
    std::string question;  // If given, nothing is answered once the task asks something else.
    SQUADS_FIELDS(run, task, text, question)
};

Reply approve(const Host& host, const AnswerRequest& request);
Reply deny(const Host& host, const AnswerRequest& request);

}  // namespace squads::runs
