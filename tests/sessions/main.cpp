#include <gtest/gtest.h>

#include "support/isolation.hpp"
#include "support/own_processes.hpp"

int main(int argc, char** argv) {
    testing::InitGoogleTest(&argc, argv);
    squads::testing::isolate();
    return squads::testing::with_own_processes([] { return RUN_ALL_TESTS(); });
}
