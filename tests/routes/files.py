RULES = {"upload": {"admin"}, "add-texts": {"admin"}}
