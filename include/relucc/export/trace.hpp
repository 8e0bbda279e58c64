#pragma once

#include "relucc/explain/trace.hpp"  // where it has moved
