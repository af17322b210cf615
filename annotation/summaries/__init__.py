"""What a gate's labels add up to, stored so that no page has to read them all. None of it is evidence."""
