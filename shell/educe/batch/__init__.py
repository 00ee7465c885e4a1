"""Many cases at once: a table is cut into chunks, which are worked out here or on workers, and kept in order."""
