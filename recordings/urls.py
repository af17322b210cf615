from django.urls import path

from recordings.views import playing

urlpatterns = [
    path("recordings/<int:pk>/media/", playing.media, name="recording-media"),
]
