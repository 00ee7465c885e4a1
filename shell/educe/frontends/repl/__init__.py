"""The interactive shell: it reads lines, and shows the replies of `educe.commands`."""
