"""Files with a row for each student, and a column or a group of columns for each question."""
