#pragma once

#include "relucc/circuit/gate.hpp"

/// The typing rules that the gate table names. Each gives the result's type or throws InputError.
namespace relucc::typing {

using Signature = const GateSignature&;

Type constant(Signature gate);
Type identity(Signature gate);
Type mux(Signature gate);
Type table(Signature gate);
Type comparison(Signature gate);
Type convert(Signature gate);

Type one_word(Signature gate);
Type two_words(Signature gate);
Type many_words(Signature gate);
Type word_to_bit(Signature gate);
Type shift(Signature gate);
Type slice(Signature gate);
Type concat(Signature gate);
Type decode(Signature gate);
Type signed_word(Signature gate);
Type signed_add(Signature gate);
Type signed_comparison(Signature gate);
Type sign_extend(Signature gate);

Type add(Signature gate);
Type sub(Signature gate);
Type neg(Signature gate);
Type mul(Signature gate);
Type div(Signature gate);
Type min(Signature gate);
Type max(Signature gate);
Type median(Signature gate);

Type abs(Signature gate);
Type relu(Signature gate);
Type floor(Signature gate);
Type ceil(Signature gate);
Type whole(Signature gate);
Type fraction(Signature gate);
Type one_fixed(Signature gate);
Type encode(Signature gate);
Type affine(Signature gate);
Type number_to_bit(Signature gate);
Type half_line(Signature gate);
Type interval(Signature gate);
Type point(Signature gate);

}  // namespace relucc::typing
