"""The speed benchmark: the tuned path beside a plain float32 reference."""
