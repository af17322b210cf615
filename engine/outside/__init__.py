"""Models that Evenhand did not train. Whatever they send is checked before it counts as an answer."""
