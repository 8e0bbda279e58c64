#pragma once

#include "relucc/algorithms/graph_input.hpp"  // where it has moved
