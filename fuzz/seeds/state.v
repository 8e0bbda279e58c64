module state(input clk, reset, input [1:0] a, output reg [1:0] q = 1, output [1:0] y);
  reg [1:0] ram[0:3];
  initial ram[1] = 2;
  always @(posedge clk, posedge reset) if (reset) q <= 0; else q <= q + a;
  always @(posedge clk) ram[q] <= a;
  assign y = ram[a];
endmodule
