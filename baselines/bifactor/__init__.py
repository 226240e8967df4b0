"""The bifactor model: one level for each student, and a departure from it on each skill."""
