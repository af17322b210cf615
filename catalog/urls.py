from django.urls import path

from catalog import views

urlpatterns = [
    path("projects/<int:pk>/questions/new/", views.new_question, name="new-question"),
    path("questions/<int:pk>/wording/", views.reword, name="reword"),
    path("questions/<int:pk>/guideline/", views.guideline, name="guideline"),
    path("models/<int:pk>/try/", views.try_model, name="try"),
]
