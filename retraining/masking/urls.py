from django.urls import path

from retraining.masking import views

urlpatterns = [
    path("projects/<int:pk>/masking/", views.masking, name="masking"),
    path("projects/<int:pk>/masking/words/", views.words, name="masking-words"),
    path("projects/<int:pk>/masking/preview/", views.preview, name="masking-preview"),
]
