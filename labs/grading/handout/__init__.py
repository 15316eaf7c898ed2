"""Writes the handouts. write.py is the way in."""
