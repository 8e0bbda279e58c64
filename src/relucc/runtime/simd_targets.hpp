#pragma once

// To be included before Highway, which compiles a file once for each instruction set. The sets left
// out add nothing to these loops, or have vectors of no fixed size, which arrays cannot hold.
#define HWY_DISABLED_TARGETS \
  (HWY_SSSE3 | HWY_AVX3_DL | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV)
