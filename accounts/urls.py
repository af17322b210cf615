from django.contrib.auth.views import LogoutView
from django.urls import path

from accounts.views import links, log, projects, signing_in

urlpatterns = [
    path("login/", signing_in.Login.as_view(), name="login"),
    path("login/forgotten/", signing_in.forgotten, name="forgotten"),
    path("login/sso/", signing_in.begin_sign_on, name="sign-on"),
    path("login/sso/done/", signing_in.finish_sign_on, name="signed-on"),
    path("logout/", LogoutView.as_view(), name="logout"),
    path("account/", signing_in.account, name="account"),
    path("link/<slug:token>/", links.follow, name="link"),
    path("projects/new/", projects.new_project, name="new-project"),
    path("projects/<int:pk>/people/", projects.people, name="people"),
    path("projects/<int:pk>/people/<int:user_id>/", projects.set_roles, name="set-roles"),
    path("projects/<int:pk>/people/<int:user_id>/reset/", projects.offer_reset, name="offer-reset"),
    path("projects/<int:pk>/invitations/<int:link_id>/", projects.withdraw_invitation, name="withdraw"),
    path("projects/<int:pk>/standards/", projects.standards, name="standards"),
    path("projects/<int:pk>/log/", log.events, name="events"),
    path("projects/<int:pk>/log/export/", log.export, name="export-events"),
    path("projects/<int:pk>/log/check/", log.check, name="check-events"),
]
