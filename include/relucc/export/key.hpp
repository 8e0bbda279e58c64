#pragma once

#include "relucc/explain/key.hpp"  // where it has moved
