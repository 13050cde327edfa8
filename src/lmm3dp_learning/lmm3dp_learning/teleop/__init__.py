"""What moves the arm during a demonstration. `source.py` has the protocol."""
