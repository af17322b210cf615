from annotation.urls import files, labelling

urlpatterns = [*labelling.urlpatterns, *files.urlpatterns]
