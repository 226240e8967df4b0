"""`diagnose`: each student's mastery of each skill, with a report and a model to keep."""
