from django.urls import path

from audits import views

urlpatterns = [
    path("audits/<int:pk>/", views.audit, name="audit"),
    path("findings/<int:pk>/", views.finding, name="finding"),
    path("findings/<int:pk>/send/", views.send, name="send-mismatches"),
    path("findings/<int:pk>/dismiss/", views.dismiss, name="dismiss"),
    path("suites/<int:pk>/", views.suite, name="suite"),
]
