from django.urls import path

from evenhand.erasure import views

urlpatterns = [
    path("projects/<int:pk>/erase/", views.search, name="erase"),
    path("texts/<int:pk>/erase/", views.item, name="erase-item"),
    path("models/<int:pk>/erase/", views.model_file, name="erase-model-file"),
]
