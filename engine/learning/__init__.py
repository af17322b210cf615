"""Training, scoring and comparing classifiers, and preparing the rows that they learn from."""
