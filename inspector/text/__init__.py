"""The user's text on its way in: the buffer that is edited, files, and pasted ids."""
