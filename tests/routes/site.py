from tests.routes import LINGUISTS, READERS

RULES = {"project-settings": LINGUISTS | READERS}
