"""A consultation in a browser: the pages, and the server and the static site that carry them."""
