// A vending machine: it collects coins, sells at PRICE, then pays back one unit a step.
//   relucc compile examples/verilog/vending.v --steps 8 -o vending.safetensors
module vending #(
    parameter PRICE = 5
) (
    input            clk,
    input            reset,
    input      [1:0] coin,
    input            cancel,
    output           vend,
    output           refund,
    output reg [3:0] credit = 0
);
  localparam COLLECT = 2'd1, SELL = 2'd2, PAY_BACK = 2'd3;
  reg [1:0] state = COLLECT;

  always @(posedge clk or posedge reset) begin
    if (reset) begin
      state  <= COLLECT;
      credit <= 0;
    end else begin
      case (state)
        COLLECT: begin
          credit <= credit + coin;
          if (credit + coin >= PRICE) state <= SELL;
          else if (cancel) state <= PAY_BACK;
        end
        SELL: begin
          credit <= credit - PRICE;
          state  <= PAY_BACK;
        end
        PAY_BACK: begin
          if (credit == 0) state <= COLLECT;
          else credit <= credit - 1;
        end
        default: state <= 2'bxx;  // never reached, which relucc proves for the steps unrolled
      endcase
    end
  end

  assign vend   = state == SELL;
  assign refund = state == PAY_BACK && credit != 0;
endmodule
