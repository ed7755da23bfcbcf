"""Try: what can be worked out from the samples is, with the real nodes. Nothing is sent or stored."""
