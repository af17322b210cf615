from django.urls import include, path

from evenhand import views
from evenhand.demo import tour

handler500 = "evenhand.middleware.server_error"
urlpatterns = [
    path("", views.home, name="home"),
    path("healthz", views.healthz, name="healthz"),
    path("questions/<int:pk>/", views.question, name="question"),
    path("projects/<int:pk>/settings/", views.project_settings, name="project-settings"),
    path("demo/switch/", tour.switch_role, name="demo-switch"),
    path("demo/tour/<int:number>/", tour.go, name="demo-tour"),
    path("", include("evenhand.erasure.urls")),
    path("", include("api.urls")),
    path("", include("recordings.urls")),
    path("", include("retraining.urls")),
    path("", include("monitoring.urls")),
    path("", include("audits.urls")),
    path("", include("annotation.urls")),
    path("", include("catalog.urls")),
    path("", include("jobs.urls")),
    path("", include("accounts.urls")),
]
