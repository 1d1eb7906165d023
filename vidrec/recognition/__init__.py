"""The two papers and the verdict. Arrays in, arrays out."""
