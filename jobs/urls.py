from django.urls import path

from jobs import views

urlpatterns = [
    path("readyz", views.readyz, name="readyz"),
    path("projects/<int:pk>/jobs/", views.jobs, name="jobs"),
    path("jobs/<int:pk>/", views.job, name="job"),
    path("jobs/<int:pk>/cancel/", views.cancel, name="cancel-job"),
    path("jobs/<int:pk>/retry/", views.retry, name="retry-job"),
]
