from django.urls import path

from annotation.views import browsing, uploads

urlpatterns = [
    path("questions/<int:pk>/upload/", uploads.upload, name="upload"),
    path("batches/<int:pk>/upload/", uploads.add_texts, name="add-texts"),
    path("questions/<int:pk>/texts/", browsing.browse, name="browse"),
    path("questions/<int:pk>/export/", browsing.export, name="export"),
    path("questions/<int:pk>/build/", browsing.build, name="build-batch"),
    path("questions/<int:pk>/take-out/", browsing.take_out, name="take-out"),
    path("texts/<int:pk>/", browsing.item, name="item"),
]
