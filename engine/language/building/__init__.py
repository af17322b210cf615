"""Scripts that rebuild the files in ../data. Nothing imports them at run time."""
