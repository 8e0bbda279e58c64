# Adds 1 to a binary number, written lowest bit first, and returns to its start.
states carry back
halt done
symbols 0 1 _
blank _

carry 1 -> 0 R carry
carry * -> 1 L back
back  _ -> _ R done
back  * -> * L back
