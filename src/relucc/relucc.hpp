#pragma once

// The public interface. Exactly these headers are installed; all others may change at any time.

#include "relucc/circuit/builder.hpp"
#include "relucc/circuit/circuit.hpp"
#include "relucc/circuit/flatten.hpp"
#include "relucc/circuit/gate.hpp"
#include "relucc/circuit/interpreter.hpp"
#include "relucc/circuit/text.hpp"
#include "relucc/core/error.hpp"
#include "relucc/core/exact.hpp"
#include "relucc/core/number_format.hpp"
#include "relucc/core/port.hpp"
#include "relucc/core/progress.hpp"
#include "relucc/core/range.hpp"
#include "relucc/core/type.hpp"
#include "relucc/driver/compile.hpp"
#include "relucc/network/affine.hpp"
#include "relucc/network/certificate.hpp"
#include "relucc/network/file.hpp"
#include "relucc/network/network.hpp"
#include "relucc/network/record.hpp"
#include "relucc/readers/read.hpp"
