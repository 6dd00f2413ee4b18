"""The pages of the gate, beyond a ticket's own: shipping, autonomy and the freeze."""
