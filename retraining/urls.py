from django.urls import include, path

from retraining import cards, freezing, starter, views
from retraining.mitigation import views as mitigation

urlpatterns = [
    path("", include("retraining.masking.urls")),
    path("projects/<int:pk>/starter/", starter.starter_pack, name="starter-pack"),
    path("questions/<int:pk>/freeze/", freezing.freeze, {"trial": False}, name="freeze"),
    path("questions/<int:pk>/trial/", freezing.freeze, {"trial": True}, name="freeze-trial"),
    path("datasets/<int:pk>/", views.dataset, name="dataset"),
    path("datasets/<int:pk>/train/", views.train, name="train"),
    path("datasets/<int:pk>/compare/", mitigation.compare, name="compare"),
    path("comparisons/<int:pk>/", mitigation.comparison, name="comparison"),
    path("comparisons/<int:pk>/train/", mitigation.choose, name="choose-method"),
    path("models/<int:pk>/", views.model, name="model"),
    path("models/<int:pk>/card/", cards.card, name="model-card"),
    path("models/<int:pk>/sign-off/", views.sign_off, name="sign-off"),
    path("models/<int:pk>/evaluate/", views.evaluate, name="evaluate"),
    path("models/<int:pk>/promote/", views.promote, name="promote"),
    path("models/<int:pk>/roll-back/", views.roll_back, name="roll-back"),
]
