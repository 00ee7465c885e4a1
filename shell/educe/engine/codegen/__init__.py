"""Rules to Python source."""
