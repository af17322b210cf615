import pytest

from api.actions import create_token
from recordings.actions import adding
from tests.recorded import LEVELS


@pytest.fixture(autouse=True)
def storage(settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path
    return tmp_path


@pytest.fixture(autouse=True, scope="module")
def no_extraction_by_itself():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(adding, "installed", lambda: False)
        yield


@pytest.fixture
def question(cast):
    return cast.ask("Confidence", "ordered", LEVELS, flagged=[2])


@pytest.fixture
def api(cast, client):
    def with_token(purpose="work", user=cast.admin):
        secret = create_token(cast.project, name="Test", purpose=purpose, actor=user)[1]
        return type(client)(headers={"Authorization": f"Bearer {secret}"})

    return with_token
