"""The tables of the two papers, on the code that the product runs."""
