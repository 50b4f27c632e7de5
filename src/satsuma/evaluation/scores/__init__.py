"""How good the stored predictions are, and how sure that is."""
