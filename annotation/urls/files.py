from django.urls import path

from annotation.views import uploads

urlpatterns = [
    path("questions/<int:pk>/upload/", uploads.upload, name="upload"),
    path("batches/<int:pk>/upload/", uploads.add_texts, name="add-texts"),
]
