#pragma once

#include "relucc/export/benchmark.hpp"  // where it has moved
