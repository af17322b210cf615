from django.urls import path

from audits.views import outside, results, suites, tables
from engine.reports.output import FORMATS

urlpatterns = [
    path("audits/<int:pk>/", results.audit, name="audit"),
    path("audits/<int:pk>/larger/", results.audit_larger, name="larger-audit"),
    path("findings/<int:pk>/", results.finding, name="finding"),
    path("findings/<int:pk>/send/", results.send, name="send-mismatches"),
    path("findings/<int:pk>/dismiss/", results.dismiss, name="dismiss"),
    path("findings/<int:pk>/assign/", results.assign, name="assign-finding"),
    path("findings/<int:pk>/comment/", results.comment, name="comment-finding"),
    path("findings/<int:pk>/ratings/", results.more_ratings, name="more-ratings"),
    path("projects/<int:pk>/prediction-tables/", tables.tables, name="prediction-tables"),
    path("projects/<int:pk>/prediction-tables/upload/", tables.upload, name="upload-predictions"),
    path("prediction-tables/<int:pk>/audit/", tables.audit_again, name="audit-table"),
    path("suites/<int:pk>/", suites.suite, name="suite"),
    path("questions/<int:pk>/suite/", suites.current_suite, name="current-suite"),
    path("questions/<int:pk>/suite/write/", suites.write, name="write-templates"),
    path("questions/<int:pk>/suite/preview/", suites.preview, name="preview-templates"),
    path("questions/<int:pk>/suite/drafter/", suites.drafter, name="drafter"),
    path("questions/<int:pk>/suite/draft/", suites.draft, name="draft-templates"),
    path("projects/<int:pk>/dimensions/", suites.dimensions, name="dimensions"),
    path(
        "projects/<int:pk>/dimensions/<int:dimension>/remove/",
        suites.remove_dimension,
        name="remove-dimension",
    ),
    path("questions/<int:pk>/outside-model/", outside.register, name="register-model"),
    path("models/<int:pk>/token/", outside.change_secret, name="model-token"),
    path("models/<int:pk>/variants/", outside.variants, name="model-variants"),
    path("models/<int:pk>/scores/", outside.scores, name="model-scores"),
    path("datasets/<int:pk>/for-training/", outside.export_training, name="export-training"),
    *(
        path(
            f"{kind}s/<int:pk>/report.{extension}",
            view,
            {"extension": extension},
            name=f"{kind}-report-{extension}",
        )
        for kind, view in (("audit", results.audit_report), ("project", results.project_report))
        for extension in FORMATS
    ),
]
