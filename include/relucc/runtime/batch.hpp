#pragma once

#include "relucc/core/batch.hpp"  // where it has moved
