from django.contrib.auth.views import LoginView, LogoutView
from django.urls import path

from accounts.forms import LoginForm
from accounts.views import links, projects

urlpatterns = [
    path(
        "login/", LoginView.as_view(template_name="accounts/login.html", form_class=LoginForm), name="login"
    ),
    path("logout/", LogoutView.as_view(), name="logout"),
    path("link/<slug:token>/", links.follow, name="link"),
    path("projects/new/", projects.new_project, name="new-project"),
    path("projects/<int:pk>/people/", projects.people, name="people"),
    path("projects/<int:pk>/people/<int:user_id>/", projects.set_roles, name="set-roles"),
    path("projects/<int:pk>/invitations/<int:link_id>/", projects.withdraw_invitation, name="withdraw"),
    path("projects/<int:pk>/standards/", projects.standards, name="standards"),
    path("projects/<int:pk>/log/", projects.events, name="events"),
]
