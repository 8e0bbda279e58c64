// An arithmetic and logic unit on two's-complement words.
//   relucc compile examples/verilog/alu.v --param WIDTH=16 -o alu.safetensors
module alu #(
    parameter WIDTH = 8
) (
    input             [      3:0] op,
    input  signed     [WIDTH-1:0] a,
    input  signed     [WIDTH-1:0] b,
    output reg signed [WIDTH-1:0] y,
    output                        zero,
    output                        overflow
);
  wire signed [    WIDTH:0] sum = op[0] ? a - b : a + b;
  wire signed [2*WIDTH-1:0] product = a * b;
  wire [$clog2(WIDTH)-1:0] distance = b;

  always @* begin
    case (op)
      0, 1: y = sum;
      2: y = product;
      3: y = product >>> WIDTH;
      // Verilog makes a division by zero x, which no network can give.
      4: y = b == 0 ? -1 : a / b;
      5: y = b == 0 ? a : a % b;
      6: y = a & b;
      7: y = a | b;
      8: y = a ^ b;
      9: y = a << distance;
      10: y = $unsigned(a) >> distance;
      11: y = a >>> distance;
      12: y = a < b;
      13: y = $unsigned(a) < $unsigned(b);
      14: y = a < 0 ? -a : a;
      15: y = a > b ? a : b;
    endcase
  end

  assign zero = y == 0;
  assign overflow = op < 2 && sum[WIDTH] != sum[WIDTH-1];
endmodule
