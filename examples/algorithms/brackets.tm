# A transducer that reads brackets, and writes 1 whenever all that it has read are matched.
# The head's distance from a mark on the tape is the depth.
states start inside
halt reject
symbols 0 1
input ( )
output 0 1

# state input symbol -> symbol move state output
start  ( * -> 1 S inside 0
inside ( * -> * R inside 0
inside ) 0 -> 0 L inside 0
inside ) 1 -> 0 S start  1
