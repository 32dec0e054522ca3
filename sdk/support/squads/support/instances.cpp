#define SQUADS_INSTANCE template
#include <squads/support/precompiled.hpp>
