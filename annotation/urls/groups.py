from django.urls import path

from annotation.views import groups

urlpatterns = [
    path("questions/<int:pk>/groups/", groups.groups, name="groups"),
    path("questions/<int:pk>/groups/upload/", groups.upload, name="upload-groups"),
    path("questions/<int:pk>/groups/perceived/", groups.perceived, name="perceived-grouping"),
    path("questions/<int:pk>/groups/cross/", groups.cross, name="cross-groupings"),
    path("groupings/<int:pk>/", groups.grouping, name="grouping"),
    path("groupings/<int:pk>/send/", groups.send, name="send-grouping"),
]
