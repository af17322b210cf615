from django.urls import path

from annotation.views import agreement, batches, desk, notes, rulings, scales, work

urlpatterns = [
    path("projects/<int:pk>/label/", desk.desk, name="desk"),
    path("projects/<int:pk>/rule/", rulings.adjudicate, name="adjudicate"),
    path("batches/<int:pk>/", batches.batch, name="batch"),
    path("batches/<int:pk>/set-aside/", batches.set_aside, name="set-aside"),
    path("batches/<int:pk>/round/", batches.fresh_round, name="fresh-round"),
    path("batches/<int:pk>/agreement/", agreement.agreement, name="agreement"),
    path("batches/<int:pk>/consensus/", scales.batch_consensus, name="consensus"),
    path("questions/<int:pk>/merge/", scales.merge_levels, name="merge-levels"),
    path("batches/<int:pk>/spot-check/", batches.spot_check, name="spot-check"),
    path("batches/<int:pk>/relabel/", batches.relabel, name="relabel"),
    path("batches/<int:pk>/review/", batches.review, name="send-for-review"),
    path("projects/<int:pk>/work/", work.work, name="work"),
    path("projects/<int:pk>/work/raters/", work.change_rater, name="change-rater"),
    path("projects/<int:pk>/notes/", notes.notes, name="notes"),
    path("batches/<int:pk>/assign/", work.assign, name="assign"),
    path("batches/<int:pk>/calibration/", work.calibration, name="calibration"),
    path("batches/<int:pk>/admit/", work.admit, name="admit"),
    path("batches/<int:pk>/close/", work.close, name="close-batch"),
    path("batches/<int:pk>/resume/", work.resume, name="resume-batch"),
]
