from annotation.urls import files, groups, labelling

urlpatterns = [*labelling.urlpatterns, *files.urlpatterns, *groups.urlpatterns]
