"""The front door: graph description, command line and evaluation."""
