#pragma once

#include "relucc/algorithms/machine_text.hpp"  // where it has moved
