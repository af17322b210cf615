from django.urls import include, path, re_path
from django.views.decorators.cache import cache_page
from drf_spectacular.views import SpectacularJSONAPIView

from api import views
from api.resources import events, predicting, serving

v1 = [
    path("highlight/", serving.HighlightView.as_view(), name="api-highlight"),
    path("predict/", predicting.PredictView.as_view(), name="api-predict"),
    path("feedback/", serving.FeedbackView.as_view(), name="api-feedback"),
    path("events/", events.EventsView.as_view(), name="api-events"),
    path("", include("api.resources.urls")),
    path("schema/", cache_page(600)(SpectacularJSONAPIView.as_view()), name="api-schema"),
    path("docs/", views.docs, name="api-docs"),
    re_path(r"^(?P<rest>[\s\S]*)\Z", views.elsewhere, name="api-elsewhere"),
]
urlpatterns = [
    path("api/v1/", include(v1)),
    path("projects/<int:pk>/tokens/", views.tokens, name="tokens"),
    path("projects/<int:pk>/tokens/revoke/", views.revoke, name="revoke-token"),
]
