module operators(input signed [3:0] a, input [1:0] b, output [3:0] y, output reg z);
  assign y = b == 0 ? a >>> b : a * b / b;
  always @* case (b) 0: z = a[b]; 1: z = ^a; default: z = a < 2; endcase
endmodule
