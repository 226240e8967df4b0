"""`diagnose`: each student's mastery of each skill, and the teacher's report."""
