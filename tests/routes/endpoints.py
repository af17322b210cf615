API_RULES = {name: {"post": {"admin"}} for name in ["api-highlight", "api-feedback", "api-events"]}
PUBLIC = {"api-schema", "api-docs", "api-elsewhere"}
