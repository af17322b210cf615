"""Training, scoring and comparing classifiers, and preparing the rows that they learn from."""

# The gold texts of each of two answers that a comparison needs. It is here so that pages need no numpy.
MIN_PER_ANSWER = 10
