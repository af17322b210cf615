from django.urls import path

from annotation.views import batches, desk, rulings

urlpatterns = [
    path("projects/<int:pk>/label/", desk.desk, name="desk"),
    path("projects/<int:pk>/rule/", rulings.adjudicate, name="adjudicate"),
    path("batches/<int:pk>/", batches.batch, name="batch"),
    path("batches/<int:pk>/set-aside/", batches.set_aside, name="set-aside"),
    path("batches/<int:pk>/round/", batches.fresh_round, name="fresh-round"),
]
