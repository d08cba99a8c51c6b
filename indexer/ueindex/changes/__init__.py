"""What a commit, a branch or a list of files changes: the project's state before it, and after."""
