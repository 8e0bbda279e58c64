#pragma once

#include "relucc/explain/view.hpp"  // where it has moved
