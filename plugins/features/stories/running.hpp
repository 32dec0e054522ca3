// Stories and plans as targets of `run`, `show` and `validate`.
#pragma once

#include <squads/catalog.hpp>
#include <squads/stories.hpp>

#include "shelf.hpp"

namespace squads::stories {

struct OriginRequest {
    std::string run;
    SQUADS_FIELDS(run)
};

Reply find_target(const Host& host, const catalog::Lookup& request);
Reply compile_plan(const Host& host, const catalog::PlanRequest& request);
Reply show_plan(const Host& host, const catalog::ShowRequest& request);
Reply validate_plan(const Host& host, const catalog::Lookup& request);
Reply validate_story(const Host& host, const catalog::Lookup& request);

Reply origin_of_run(const Host& host, const OriginRequest& request);
Reply note_progress(const Host& host, const EndedRun& ended);

}  // namespace squads::stories
