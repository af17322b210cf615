RULES = {"erase": {"admin"}, "erase-item": {"admin"}, "erase-model-file": {"admin"}}
