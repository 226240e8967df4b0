"""Diagnosis models on a graph of students, questions and skills."""
