"""Runs moves for a search: compact states, and the compiled code that reads them and makes their successors.

The search methods themselves are in `educe.planning`, and know nothing of the working memory.
"""
