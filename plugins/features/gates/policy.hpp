// What follows from a hook that has failed.
#pragma once

#include "invocation.hpp"

namespace squads::gates {

struct Consequence {
    Judgement judgement;
    bool reopens = false;
    std::string warning;  // Empty if the judgement's failure says it all.
};

// `reopens` is how often hooks have reopened the task already.
Consequence consequence_of(const Invocation& hook, int reopens);

}  // namespace squads::gates
