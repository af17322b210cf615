from django.urls import path

from recordings.views import assessing, playing, uploading

urlpatterns = [
    path("projects/<int:pk>/recordings/", playing.recordings, name="recordings"),
    path("projects/<int:pk>/recordings/measure/", playing.measure, name="measure-recordings"),
    path("projects/<int:pk>/recordings/receive/", uploading.receive, name="receive-recording"),
    path("questions/<int:pk>/recordings/", uploading.upload, name="upload-recordings"),
    path("questions/<int:pk>/recordings/discard/", uploading.discard, name="discard-recordings"),
    path("questions/<int:pk>/assess/", assessing.assess, name="assess"),
    path("batches/<int:pk>/recordings/", uploading.add_to_batch, name="add-recordings"),
    path("projects/<int:pk>/label/media/", playing.desk_media, name="desk-media"),
    path("recordings/<int:pk>/", playing.recording, name="recording"),
    path("recordings/<int:pk>/media/", playing.media, name="recording-media"),
    path("recordings/<int:pk>/transcript/", playing.correct, name="correct-transcript"),
    path("assessments/<int:pk>/", assessing.assessment, name="assessment"),
]
