from audits.actions.observed import upload_table
from evenhand.demo import cast as players
from tests.routes import READERS, STEERERS

RULES = {
    "prediction-tables": READERS,
    "upload-predictions": STEERERS,
    "audit-table": STEERERS,
    "more-ratings": {"manager"},
}
API_RULES = {
    "api-prediction-tables": {"get": READERS, "post": STEERERS},
    "api-audit-table": {"post": STEERERS},
    "api-more-ratings": {"post": {"manager"}},
}


def _table(question):
    """The demo has none."""
    columns = {"truth": "label", "prediction": "model", "sources": {"sex": "perceived"}, "cuts": {}}
    file = b"label,model,sex\n0,1,F\n1,1,M\n"
    upload_table(question.project, file, name="Walk", **columns, actor=players.member("admin"))
    return question.project.prediction_tables.latest("pk")


ROWS = {"prediction-tables": _table}
