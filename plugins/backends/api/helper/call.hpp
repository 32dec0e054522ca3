// One request to a model: it streams the reply, and reports what it uses while it does.
#pragma once

#include <variant>

#include "answer.hpp"
#include "setback.hpp"

namespace squads::api {

const Dialect& usual_dialect(const Settings& settings);

// Throws unless the provider accepts the key. It calls no model.
void try_key(const Settings& settings);

// The reply's text is added to `answer` as it arrives, and stays there after a setback.
std::variant<Completion, Setback> call_model(const Dialect& dialect, const Settings& settings,
                                             const Question& question, AnswerText& answer);

}  // namespace squads::api
