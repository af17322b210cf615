from django.urls import path

from catalog import views

urlpatterns = [
    path("projects/<int:pk>/questions/new/", views.new_question, name="new-question"),
    path("questions/<int:pk>/wording/", views.reword, name="reword"),
    path("questions/<int:pk>/guideline/", views.guideline, name="guideline"),
    path("questions/<int:pk>/rubric/", views.rubric, name="rubric"),
    path("questions/<int:pk>/consensus/", views.consensus_rule, name="consensus-rule"),
    path("models/<int:pk>/try/", views.try_model, name="try"),
]
