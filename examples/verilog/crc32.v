// The CRC-32 of zlib and Ethernet, over a message whose first byte is the lowest.
//   relucc compile examples/verilog/crc32.v --param BYTES=9 -o crc32.safetensors
module crc32 #(
    parameter BYTES = 4
) (
    input  [8*BYTES-1:0] message,
    output [       31:0] crc
);
  reg [31:0] remainder;
  integer k;

  always @* begin
    remainder = 32'hffffffff;
    for (k = 0; k < 8 * BYTES; k = k + 1)
      remainder = (remainder >> 1) ^ ({32{remainder[0] ^ message[k]}} & 32'hedb88320);
  end

  assign crc = ~remainder;
endmodule
