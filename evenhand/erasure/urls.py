from django.urls import include, path

from evenhand.erasure import endpoints, views

# The API's own package lies below erasing, and cannot call it.
v1 = [path("recordings/<int:pk>/erase/", endpoints.EraseRecordingView.as_view(), name="api-erase-recording")]
urlpatterns = [
    path("projects/<int:pk>/erase/", views.search, name="erase"),
    path("texts/<int:pk>/erase/", views.item, name="erase-item"),
    path("models/<int:pk>/erase/", views.model_file, name="erase-model-file"),
    path("api/v1/", include(v1)),
]
