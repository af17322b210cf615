from django.urls import path

from monitoring.views import choices, dashboards, rows, texts

urlpatterns = [
    path("projects/<int:pk>/monitoring/", dashboards.overview, name="monitoring-overview"),
    path("projects/<int:pk>/privacy/", choices.policy, name="monitoring-policy"),
    path("projects/<int:pk>/notices/", choices.notices, name="notices"),
    path("projects/<int:pk>/notices/remove/", choices.remove_channel, name="remove-channel"),
    path("projects/<int:pk>/try/", texts.try_it, name="try-it"),
    path("projects/<int:pk>/disagreements/", texts.disagreements, name="disagreements"),
    path("questions/<int:pk>/try/", rows.try_live, name="try-row"),
    path("models/<int:pk>/try-row/", rows.try_version, name="try-model-row"),
    path("questions/<int:pk>/monitoring/", dashboards.dashboard, name="monitoring"),
    path("questions/<int:pk>/reports/", dashboards.gather_reports, name="gather-reports"),
    path("alerts/<int:pk>/", dashboards.alert, name="alert"),
]
