"""Measure the grader against right answers, known mistakes and automatic mutants."""
