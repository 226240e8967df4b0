"""From files to an answer log and its split."""
