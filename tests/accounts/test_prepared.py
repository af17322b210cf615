from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.contrib.sessions.models import Session
from django.db import connection
from django.utils import timezone

from accounts.models import Membership, User
from accounts.prepared import prepared, prepared_first
from tests.cast import Cast, finish_jobs, signed_in


@prepared
def held_by(user, project):
    return Membership.objects.filter(user=user, project=project).select_related("user").order_by("role")


@prepared_first
def joined(name, before):
    return User.objects.filter(name=name, last_login__lt=before).values_list("email", flat=True)


def test_each_call_gives_what_the_orm_gives_for_its_own_arguments(cast, django_assert_num_queries):
    # More calls than PostgreSQL takes to settle on one plan.
    for user in 4 * [cast.admin, cast.ann, cast.manager]:
        expected = [*Membership.objects.filter(user=user).order_by("role").values_list("pk", "role")]
        assert [(row.pk, row.role) for row in held_by(user, cast.project)] == expected
        with django_assert_num_queries(1):
            rows = held_by(user, cast.project)
            assert {(row.user.email, row.project.name) for row in rows} == {(user.email, cast.project.name)}
    Membership.objects.filter(user=cast.ann).delete()
    assert held_by(cast.ann, cast.project) == []


def test_strings_stay_values_and_times_compare_as_times(cast):
    now, name = timezone.now(), "O'Neil %s; --"
    User.objects.filter(pk=cast.ann.pk).update(name=name, last_login=now)
    assert joined(name, now + timedelta(seconds=1)) == cast.ann.email
    assert joined(name, now) is joined("O'Neil", now + timedelta(seconds=1)) is None


def test_threads_get_their_own_rows(transactional_db):
    cast = Cast()

    def names(user):
        found = {row.user.name for _ in range(50) for row in held_by(user, cast.project)}
        connection.close()
        return found

    people = [cast.admin, cast.ann, cast.ben, cast.manager]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(names, people)) == [{user.name} for user in people]


@pytest.mark.parametrize("ended", ["session", "account"])
def test_an_expired_session_or_a_closed_account_is_signed_out(cast, ended):
    client = signed_in(cast.ann)
    assert client.get("/").status_code == 200
    if ended == "session":
        Session.objects.update(expire_date=timezone.now() - timedelta(seconds=1))
    else:
        User.objects.filter(pk=cast.ann.pk).update(is_active=False)
    assert client.get("/").url.startswith("/login/")


def test_the_sweep_deletes_expired_sessions_alone(cast):
    gone, kept = (signed_in(user).session.session_key for user in (cast.ann, cast.ben))
    Session.objects.filter(pk=gone).update(expire_date=timezone.now() - timedelta(seconds=1))
    finish_jobs()
    assert [session.pk for session in Session.objects.all()] == [kept]


def test_an_id_too_large_for_the_database_is_not_found(cast):
    assert signed_in(cast.admin).get(f"/questions/{10**30}/").status_code == 404
