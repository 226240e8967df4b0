"""Reading a user's own file: cells -> columns -> values -> answer log."""
